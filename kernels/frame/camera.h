// Transforms between world space and screen space.
#pragma once

#include "frame/texture.h"
#include "lanes/vec3.h"

enum {
    SUBPIXELS = 256,
    GUARD_BAND = 8192, // Pixels from the center within which triangles need no clipping.

    OUTSIDE_NEAR = 1,
    OUTSIDE_VIEW = 31, // The near plane, and the four sides.
    OUTSIDE_GUARD = 32,
    HIDDEN_VERTEX = 64, // No triangle that has it is drawn.
};

KERNEL ptrdiff_t pixel_index(const camera *camera, int x, int y) {
    return (ptrdiff_t)y * camera->pitch + x;
}

// A pixel's center, from the center of the picture.
KERNEL lane_float pixel_x(const camera *camera, int x) {
    return lane_to_float(lane_sequence(x)) - camera->last_pixel[0];
}

KERNEL lane_float pixel_y(const camera *camera, int y) {
    return lane((float)y - camera->last_pixel[1]);
}

// The point that a pixel sees at a depth of 1.
KERNEL vec3 pixel_ray(const camera *camera, int x, int y) {
    const float scale = camera->inverse_focal;
    vec3 ray = vec3_add_scaled(vec3_of(camera->center_ray), vec3_of(camera->down),
                               pixel_y(camera, y) * scale);
    return vec3_add_scaled(ray, vec3_of(camera->right), pixel_x(camera, x) * scale);
}

// The homogeneous w at a depth, which x and y are divided by.
KERNEL lane_float projective_w(const camera *camera, lane_float depth) {
    return camera->orthographic ? lane(1.0f) : depth;
}

// The point that a pixel sees at a depth, from its pixel_ray.
KERNEL vec3 point_on_ray(const camera *camera, vec3 ray, lane_float depth) {
    return camera->orthographic ? vec3_add_scaled(ray, vec3_of(camera->forward), depth - 1.0f)
                                : vec3_scale(ray, depth);
}

// The unit vector along which the camera looks at a point.
KERNEL vec3 sight_line(const camera *camera, vec3 point) {
    return camera->orthographic ? vec3_of(camera->forward) : vec3_normalize(point);
}

// A positive measure of depth that is larger for nearer things, and is linear across the screen on
// any plane.
KERNEL lane_float depth_key(const camera *camera, lane_float depth) {
    return camera->orthographic ? lane_max(ORTHOGRAPHIC_FAR - depth, 1e-3f) : 1.0f / depth;
}

KERNEL vec3 to_view(const camera *camera, vec3 position) {
    return vec3_make(vec3_dot(position, vec3_of(camera->right)),
                     vec3_dot(position, vec3_of(camera->down)),
                     vec3_dot(position, vec3_of(camera->forward)));
}

KERNEL lane_int snap(lane_float from_center, int size) {
    lane_float inside = lane_clamp(from_center, (float)-GUARD_BAND, (float)GUARD_BAND);
    return lane_to_int(lane_floor(inside * (float)SUBPIXELS + 0.5f)) + size * (SUBPIXELS / 2);
}

KERNEL lane_int flag_if_less(lane_float a, lane_float b, int flag) {
    return lane_int_select(lane_less(a, b), flag, 0);
}

// Converts a clip-space position to a record of projected_mesh.screen.
KERNEL lane_float4 to_screen(const camera *camera, vec3 clip) {
    const lane_float w = projective_w(camera, clip.z), depth = lane_max(clip.z, NEAR_DEPTH);
    const lane_float inverse_w = 1.0f / projective_w(camera, depth);
    const lane_float half_width = w * (0.5f * (float)camera->width);
    const lane_float half_height = w * (0.5f * (float)camera->height);
    const lane_int flags =
        flag_if_less(clip.z, lane(NEAR_DEPTH), OUTSIDE_NEAR) |
        flag_if_less(clip.x, -half_width, 2) | flag_if_less(half_width, clip.x, 4) |
        flag_if_less(clip.y, -half_height, 8) | flag_if_less(half_height, clip.y, 16) |
        flag_if_less(w * (float)GUARD_BAND, lane_max(lane_abs(clip.x), lane_abs(clip.y)),
                     OUTSIDE_GUARD);
    const lane_float4 screen = {lane_from_bits(snap(clip.x * inverse_w, camera->width)),
                                lane_from_bits(snap(clip.y * inverse_w, camera->height)),
                                depth_key(camera, depth), lane_from_bits(flags)};
    return screen;
}

// Stores a vertex's records of `clip` and `screen`.
KERNEL void project_vertex(const camera *camera, const projected_mesh *mesh, int vertex,
                           vec3 position, lane_float color_bits, lane_int flags) {
    vec3 clip = to_view(camera, position);
    const lane_float w = projective_w(camera, clip.z);
    clip.x = clip.x * camera->focal + w * camera->shift[0];
    clip.y = clip.y * camera->focal + w * camera->shift[1];
    const lane_float4 screen = to_screen(camera, clip);
    const ptrdiff_t at = (ptrdiff_t)vertex * 4;
    lane_store4(mesh->clip + at, clip.x, clip.y, clip.z, color_bits);
    lane_store4(mesh->screen + at, screen.x, screen.y, screen.z,
                lane_from_bits(lane_bits(screen.w) | flags));
}

KERNEL void project_vertices(const project_job *job, int vertex, int, int) {
    const lane_float4 placed = lane_load4(job->positions + 4 * (ptrdiff_t)vertex);
    project_vertex(&job->camera, &job->mesh, vertex, vec3_xyz(placed), placed.w, lane_integer(0));
}
