// Between the world and the picture.
#pragma once

#include "frame/texture.h"
#include "lanes/vec3.h"

enum {
    SUBPIXELS = 256,
    GUARD_BAND = 8192, // Pixels from the center within which triangles need no clipping.

    OUTSIDE_NEAR = 1,
    OUTSIDE_VIEW = 31, // The near plane, and the four sides.
    OUTSIDE_GUARD = 32,
};

KERNEL ptrdiff_t pixel_index(const camera *camera, int x, int y) {
    return (ptrdiff_t)y * camera->pitch + x;
}

// A pixel's center, from the center of the picture.
KERNEL lane_float pixel_x(const camera *camera, int x) {
    return lane_to_float(lane_sequence(x)) + 0.5f * (float)(1 - camera->width);
}

KERNEL lane_float pixel_y(const camera *camera, int y) {
    return lane((float)y + 0.5f * (float)(1 - camera->height));
}

// The point that a pixel sees at a depth of 1.
KERNEL vec3 pixel_ray(const camera *camera, int x, int y) {
    const float scale = 1.0f / camera->focal;
    vec3 ray = vec3_add_scaled(vec3_of(camera->forward), vec3_of(camera->down),
                               pixel_y(camera, y) * scale);
    return vec3_add_scaled(ray, vec3_of(camera->right), pixel_x(camera, x) * scale);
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

// A record of projected_mesh.screen.
KERNEL lane_float4 to_screen(const camera *camera, vec3 clip) {
    lane_float inverse_depth = 1.0f / lane_max(clip.z, NEAR_DEPTH);
    lane_float half_width = clip.z * (0.5f * (float)camera->width);
    lane_float half_height = clip.z * (0.5f * (float)camera->height);
    lane_int flags = flag_if_less(clip.z, lane(NEAR_DEPTH), OUTSIDE_NEAR) |
                     flag_if_less(clip.x, -half_width, 2) | flag_if_less(half_width, clip.x, 4) |
                     flag_if_less(clip.y, -half_height, 8) | flag_if_less(half_height, clip.y, 16) |
                     flag_if_less(clip.z * (float)GUARD_BAND,
                                  lane_max(lane_abs(clip.x), lane_abs(clip.y)), OUTSIDE_GUARD);
    lane_float4 screen = {lane_from_bits(snap(clip.x * inverse_depth, camera->width)),
                          lane_from_bits(snap(clip.y * inverse_depth, camera->height)),
                          inverse_depth, lane_from_bits(flags)};
    return screen;
}

KERNEL lane_float4 object_varying(vec3 normal, lane_float color_bits) {
    const lane_float4 varying = {normal.x, normal.y, normal.z,
                                 lane_square(texel_field(color_bits, 8, 3)) * GLOW_RANGE};
    return varying;
}

KERNEL void emit_vertex(const camera *camera, const projected_mesh *mesh, int vertex, vec3 position,
                        lane_float color_bits, lane_float4 varying) {
    vec3 clip = to_view(camera, position);
    clip.x *= camera->focal;
    clip.y *= camera->focal;
    lane_float4 screen = to_screen(camera, clip);
    const ptrdiff_t at = (ptrdiff_t)vertex * 4;
    lane_store4(mesh->clip + at, clip.x, clip.y, clip.z, color_bits);
    lane_store4(mesh->screen + at, screen.x, screen.y, screen.z, screen.w);
    lane_store4(mesh->varying + at, varying.x, varying.y, varying.z, varying.w);
}
