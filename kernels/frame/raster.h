// The raster stage's shared half: clipping, snapping and exact edge tests. How triangles are
// shared out and walked is up to each back end.
#pragma once

#include "frame/albedo.h"

enum {
    RASTER_SPAN = 64,       // Edge functions fit 32 bits within this many pixels of their origin.
    MAX_CLIPPED_CORNERS = 8 // Each of five planes can add one.
};

typedef struct raster_point {
    int32_t x, y;
    float depth_key;
    int32_t flags;
} raster_point;

// Inclusive; empty where left > right.
typedef struct pixel_box {
    int left, top, right, bottom;
} pixel_box;

typedef struct lane_box {
    lane_int left, top, right, bottom;
    lane_mask drawn, needs_clipping;
} lane_box;

typedef struct raster_triangle {
    int32_t edge[3], edge_dx[3], edge_dy[3]; // At the origin, and for each pixel from it.
    int origin_x, origin_y;
    float x, y, depth_key, depth_key_dx,
        depth_key_dy; // The depth plane, anchored at the farthest corner.
} raster_triangle;

// The first pixel whose center is at or after a coordinate, and the last at or before one.
#define FIRST_PIXEL(subpixels) (((subpixels) + (SUBPIXELS / 2 - 1)) >> 8)
#define LAST_PIXEL(subpixels) (((subpixels) - SUBPIXELS / 2) >> 8)

// The pixel bounding boxes of triangles, one per lane. Most undrawn triangles are culled here.
KERNEL lane_box raster_boxes(const raster_job *job, int triangle) {
    const lane_float4 corners = lane_load4(job->mesh.triangles + 4 * (ptrdiff_t)triangle);
    const lane_float4 a = lane_gather4(job->mesh.screen, lane_bits(corners.x));
    const lane_float4 b = lane_gather4(job->mesh.screen, lane_bits(corners.y));
    const lane_float4 c = lane_gather4(job->mesh.screen, lane_bits(corners.z));
    const lane_int ax = lane_bits(a.x), bx = lane_bits(b.x), cx = lane_bits(c.x);
    const lane_int ay = lane_bits(a.y), by = lane_bits(b.y), cy = lane_bits(c.y);
    lane_box box;
    box.left = lane_int_max(FIRST_PIXEL(lane_int_min(ax, lane_int_min(bx, cx))), 0);
    box.top = lane_int_max(FIRST_PIXEL(lane_int_min(ay, lane_int_min(by, cy))), 0);
    box.right =
        lane_int_min(LAST_PIXEL(lane_int_max(ax, lane_int_max(bx, cx))), job->camera.width - 1);
    box.bottom =
        lane_int_min(LAST_PIXEL(lane_int_max(ay, lane_int_max(by, cy))), job->camera.height - 1);

    const lane_int all = lane_bits(a.w) & lane_bits(b.w) & lane_bits(c.w);
    const lane_int any = lane_bits(a.w) | lane_bits(b.w) | lane_bits(c.w);
    const lane_mask in_view = lane_int_equal((all & OUTSIDE_VIEW) | (any & HIDDEN_VERTEX), 0) &
                              lane_int_less(lane_sequence(triangle), job->mesh.triangle_count);
    const lane_mask whole = lane_int_equal(any & (OUTSIDE_NEAR | OUTSIDE_GUARD), 0);
    box.needs_clipping = in_view & ~whole;
    box.drawn =
        in_view & whole & ~lane_int_less(box.right, box.left) & ~lane_int_less(box.bottom, box.top);
    return box;
}

typedef struct clip_corner {
    float at[3];
    int vertex; // -1 if clipping made it.
} clip_corner;

KERNEL float clip_distance(const camera *camera, const clip_corner *corner, int plane) {
    if (plane == 0)
        return corner->at[2] - NEAR_DEPTH;
    const float across = corner->at[(plane - 1) >> 1];
    return (float)GUARD_BAND * lane_first(projective_w(camera, lane(corner->at[2]))) +
           (plane & 1 ? across : -across);
}

// One step of Sutherland-Hodgman clipping.
KERNEL int clip_to_plane(const camera *camera, const clip_corner *from, int count, int plane,
                         clip_corner *to) {
    int kept = 0;
    for (int i = 0; i < count && kept < MAX_CLIPPED_CORNERS; i++) {
        const clip_corner *a = &from[i], *b = &from[i + 1 < count ? i + 1 : 0];
        const bool a_inside = clip_distance(camera, a, plane) >= 0.0f;
        if (a_inside)
            to[kept++] = *a;
        if (a_inside == (clip_distance(camera, b, plane) >= 0.0f) || kept == MAX_CLIPPED_CORNERS)
            continue;
        // Always from inside to outside, so the triangles on both sides of an edge cut it alike.
        const clip_corner *in = a_inside ? a : b, *out = a_inside ? b : a;
        const float t = clip_distance(camera, in, plane) /
                        (clip_distance(camera, in, plane) - clip_distance(camera, out, plane));
        for (int axis = 0; axis < 3; axis++)
            to[kept].at[axis] = in->at[axis] + (out->at[axis] - in->at[axis]) * t;
        to[kept++].vertex = -1;
    }
    return kept;
}

KERNEL raster_point screen_point(const raster_job *job, int vertex) {
    const float *record = job->mesh.screen + 4 * (ptrdiff_t)vertex;
    raster_point point;
    memcpy(&point, __builtin_assume_aligned(record, sizeof point), sizeof point);
    return point;
}

KERNEL bool raster_has_flag(const raster_job *job, int triangle, int flag) {
    return job->mesh.triangles[4 * (ptrdiff_t)triangle + 3] & flag;
}

// A triangle's corners on the screen. False if it has to be clipped instead.
KERNEL bool raster_corners(const raster_job *job, int triangle, raster_point corners[3]) {
    for (int i = 0; i < 3; i++)
        corners[i] = screen_point(job, job->mesh.triangles[4 * (ptrdiff_t)triangle + i]);
    return !((corners[0].flags | corners[1].flags | corners[2].flags) &
             (OUTSIDE_NEAR | OUTSIDE_GUARD));
}

// A clipped triangle as a convex polygon on the screen. Returns the number of corners.
RARE_KERNEL int raster_polygon(const raster_job *job, int triangle,
                               raster_point polygon[MAX_CLIPPED_CORNERS]) {
    const int32_t *vertices = job->mesh.triangles + 4 * (ptrdiff_t)triangle;
    clip_corner corners[2][MAX_CLIPPED_CORNERS];
    int count = 3;
    for (int i = 0; i < 3; i++) {
        memcpy(corners[0][i].at, job->mesh.clip + 4 * (ptrdiff_t)vertices[i], sizeof(float[3]));
        corners[0][i].vertex = vertices[i];
    }
    for (int plane = 0; plane < 5; plane++)
        count = clip_to_plane(&job->camera, corners[plane & 1], count, plane, corners[~plane & 1]);
    for (int i = 0; i < count; i++) {
        const clip_corner *corner = &corners[1][i];
        const lane_float4 screen = to_screen(&job->camera, vec3_of(corner->at));
        const raster_point made = {lane_int_first(lane_bits(screen.x)),
                                   lane_int_first(lane_bits(screen.y)), lane_first(screen.z), 0};
        polygon[i] = corner->vertex < 0 ? made : screen_point(job, corner->vertex);
    }
    return count;
}

KERNEL pixel_box raster_clipped_box(const raster_job *job, int triangle) {
    raster_point polygon[MAX_CLIPPED_CORNERS];
    pixel_box box = {job->camera.width, job->camera.height, -1, -1};
    for (int i = raster_polygon(job, triangle, polygon) - 1; i >= 0; i--) {
        box.left = int_min(box.left, int_max(FIRST_PIXEL(polygon[i].x), 0));
        box.top = int_min(box.top, int_max(FIRST_PIXEL(polygon[i].y), 0));
        box.right = int_max(box.right, int_min(LAST_PIXEL(polygon[i].x), job->camera.width - 1));
        box.bottom = int_max(box.bottom, int_min(LAST_PIXEL(polygon[i].y), job->camera.height - 1));
    }
    return box;
}

// `facing` is 1 or -1, whichever makes the inside positive.
KERNEL void setup_edge(raster_triangle *triangle, int edge, raster_point from, raster_point to,
                       int facing) {
    const int32_t dx = (to.x - from.x) * facing, dy = (to.y - from.y) * facing;
    // The top-left fill rule: of two triangles that share an edge, only one owns the pixels on it.
    const bool top_left = dy < 0 || (dy == 0 && dx > 0);
    const int64_t exact = (int64_t)dx * (triangle->origin_y * SUBPIXELS + SUBPIXELS / 2 - from.y) -
                          (int64_t)dy * (triangle->origin_x * SUBPIXELS + SUBPIXELS / 2 - from.x) -
                          !top_left;
    // Steps are whole pixels, so dropping the subpixel bits changes no sign. Nor does the clamp,
    // since RASTER_SPAN steps cannot bring so large a value back to zero.
    const int64_t value = exact >> 8, limit = 1 << 30;
    triangle->edge[edge] = (int32_t)(value < -limit ? -limit : value > limit ? limit : value);
    triangle->edge_dx[edge] = -dy;
    triangle->edge_dy[edge] = dx;
}

// Prepares a triangle for the RASTER_SPAN pixels from an origin. False if it has no area, or if it
// is one-sided and seen from behind.
KERNEL bool raster_setup(raster_point a, raster_point b, raster_point c, bool one_sided,
                         int origin_x, int origin_y, raster_triangle *triangle) {
    const int64_t area = (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
    if (area == 0 || (one_sided && area > 0))
        return false;
    const int facing = area > 0 ? 1 : -1;
    triangle->origin_x = origin_x;
    triangle->origin_y = origin_y;
    setup_edge(triangle, 0, a, b, facing);
    setup_edge(triangle, 1, b, c, facing);
    setup_edge(triangle, 2, c, a, facing);

    const float scale = (float)SUBPIXELS / (float)area;
    const float to_b = b.depth_key - a.depth_key, to_c = c.depth_key - a.depth_key;
    triangle->depth_key_dx = (to_b * (float)(c.y - a.y) - to_c * (float)(b.y - a.y)) * scale;
    triangle->depth_key_dy = (to_c * (float)(b.x - a.x) - to_b * (float)(c.x - a.x)) * scale;
    const raster_point farther = a.depth_key < b.depth_key ? a : b;
    const raster_point farthest = farther.depth_key < c.depth_key ? farther : c;
    triangle->x = (float)farthest.x / (float)SUBPIXELS - 0.5f;
    triangle->y = (float)farthest.y / (float)SUBPIXELS - 0.5f;
    triangle->depth_key = farthest.depth_key;
    return true;
}

// Evaluates an edge function, which is negative outside the edge.
KERNEL lane_int raster_edge(const raster_triangle *triangle, int edge, lane_int x, lane_int y) {
    return (x - triangle->origin_x) * triangle->edge_dx[edge] +
           (y - triangle->origin_y) * triangle->edge_dy[edge] + triangle->edge[edge];
}

KERNEL lane_mask raster_covers(const lane_int edges[3]) {
    return lane_int_less(-1, edges[0] | edges[1] | edges[2]);
}

KERNEL lane_float raster_depth_key(const raster_triangle *triangle, lane_int x, lane_int y) {
    const lane_float rise = lane_fma(lane_to_float(x) - triangle->x, triangle->depth_key_dx,
                                     (lane_to_float(y) - triangle->y) * triangle->depth_key_dy);
    return lane_max(rise, 0.0f) + triangle->depth_key;
}
