// Reading a visibility buffer: which triangle a pixel sees, and where on it.
#pragma once

#include "frame/camera.h"

typedef struct pixel_key {
    lane_int triangle;
    lane_float inverse_depth; // 0 where nothing was drawn.
} pixel_key;

typedef struct triangle_hit {
    lane_int vertex[3], object;
    lane_float color_bits[3];
    lane_float weight[3];
    lane_mask from_behind; // Its corners run clockwise on the screen.
} triangle_hit;

KERNEL pixel_key load_key(const uint64_t *keys, ptrdiff_t pixel) {
    pixel_key key;
    lane_float triangle;
    lane_load2(keys + pixel, &triangle, &key.inverse_depth);
    key.triangle = lane_bits(triangle);
    return key;
}

// The barycentric weights come from the pixel's ray, so they are right for clipped triangles too.
// A record for each corner of a triangle.
typedef struct corner_records {
    lane_float4 of[3];
} corner_records;

KERNEL corner_records gather_corners(const float *records, const triangle_hit *hit) {
    corner_records corners;
    for (int i = 0; i < 3; i++)
        corners.of[i] = lane_gather4(records, hit->vertex[i]);
    return corners;
}

// Fills in a hit's vertices and its object.
KERNEL triangle_hit load_triangle(const projected_mesh *mesh, lane_int triangle) {
    const lane_float4 record = lane_gather4(mesh->triangles, triangle);
    triangle_hit hit;
    hit.vertex[0] = lane_bits(record.x);
    hit.vertex[1] = lane_bits(record.y);
    hit.vertex[2] = lane_bits(record.z);
    hit.object = lane_bits(record.w) & TRIANGLE_OBJECT;
    return hit;
}

// Fills in the rest, from the corners' clip coordinates. `x` and `y` are as pixel_x and pixel_y
// give.
KERNEL void locate_hit(const camera *camera, const corner_records *clip, lane_float x, lane_float y,
                       triangle_hit *hit) {
    // The corners are sheared so that the ray is the z axis, which keeps far triangles precise.
    lane_float across[3], down[3];
    for (int i = 0; i < 3; i++) {
        const lane_float w = projective_w(camera, clip->of[i].z);
        across[i] = clip->of[i].x - x * w;
        down[i] = clip->of[i].y - y * w;
        hit->color_bits[i] = clip->of[i].w;
    }
    const lane_float a = across[1] * down[2] - across[2] * down[1];
    const lane_float b = across[2] * down[0] - across[0] * down[2];
    const lane_float c = across[0] * down[1] - across[1] * down[0];
    // Snapping can put a pixel just outside its triangle, so the weights are clamped.
    const lane_float scale = 1.0f / (a + b + c);
    hit->from_behind = lane_less(0.0f, scale);
    hit->weight[0] = lane_saturate(a * scale);
    hit->weight[1] = lane_min(lane_saturate(b * scale), 1.0f - hit->weight[0]);
    hit->weight[2] = 1.0f - hit->weight[0] - hit->weight[1];
}

KERNEL triangle_hit hit_triangle(const camera *camera, const projected_mesh *mesh,
                                 lane_int triangle, int x, int y) {
    triangle_hit hit = load_triangle(mesh, triangle);
    const corner_records clip = gather_corners(mesh->clip, &hit);
    locate_hit(camera, &clip, pixel_x(camera, x), pixel_y(camera, y), &hit);
    return hit;
}

KERNEL lane_float4 blend_corners(const corner_records *corners, const triangle_hit *hit) {
    lane_float4 sum = {lane(0.0f), lane(0.0f), lane(0.0f), lane(0.0f)};
    for (int i = 0; i < 3; i++) {
        sum.x += corners->of[i].x * hit->weight[i];
        sum.y += corners->of[i].y * hit->weight[i];
        sum.z += corners->of[i].z * hit->weight[i];
        sum.w += corners->of[i].w * hit->weight[i];
    }
    return sum;
}

KERNEL lane_float4 interpolate(const float *records, const triangle_hit *hit) {
    const corner_records corners = gather_corners(records, hit);
    return blend_corners(&corners, hit);
}

// log2 of the meters that a pixel covers on a surface seen at an angle with this cosine. A slanted
// footprint is long and thin: its length alone would blur, and its width alone would shimmer.
KERNEL lane_float log2_footprint(const camera *camera, lane_float depth, lane_float cosine) {
    const lane_float log2_stretch = -lane_log2(lane_max(lane_abs(cosine), 0.005f));
    return lane_log2(projective_w(camera, depth) * (0.8f / camera->focal)) +
           lane_max(0.6f * log2_stretch, log2_stretch - 1.0f);
}
