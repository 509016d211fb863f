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
// `x` and `y` are from pixel_x and pixel_y.
KERNEL triangle_hit hit_triangle_at(const camera *camera, const projected_mesh *mesh,
                                    lane_int triangle, lane_float x, lane_float y) {
    const lane_float4 record = lane_gather4(mesh->triangles, triangle);
    triangle_hit hit;
    hit.vertex[0] = lane_bits(record.x);
    hit.vertex[1] = lane_bits(record.y);
    hit.vertex[2] = lane_bits(record.z);
    hit.object = lane_bits(record.w) & TRIANGLE_OBJECT;
    // The corners are sheared so that the ray is the z axis, which keeps far triangles precise.
    lane_float across[3], down[3];
    for (int i = 0; i < 3; i++) {
        const lane_float4 clip = lane_gather4(mesh->clip, hit.vertex[i]);
        const lane_float w = projective_w(camera, clip.z);
        across[i] = clip.x - x * w;
        down[i] = clip.y - y * w;
        hit.color_bits[i] = clip.w;
    }
    const lane_float a = across[1] * down[2] - across[2] * down[1];
    const lane_float b = across[2] * down[0] - across[0] * down[2];
    const lane_float c = across[0] * down[1] - across[1] * down[0];
    // Snapping can put a pixel just outside its triangle, so the weights are clamped.
    const lane_float scale = 1.0f / (a + b + c);
    hit.from_behind = lane_less(0.0f, scale);
    hit.weight[0] = lane_saturate(a * scale);
    hit.weight[1] = lane_min(lane_saturate(b * scale), 1.0f - hit.weight[0]);
    hit.weight[2] = 1.0f - hit.weight[0] - hit.weight[1];
    return hit;
}

KERNEL triangle_hit hit_triangle(const camera *camera, const projected_mesh *mesh,
                                 lane_int triangle, int x, int y) {
    return hit_triangle_at(camera, mesh, triangle, pixel_x(camera, x), pixel_y(camera, y));
}

KERNEL lane_float4 interpolate(const float *records, const triangle_hit *hit) {
    lane_float4 sum = {lane(0.0f), lane(0.0f), lane(0.0f), lane(0.0f)};
    for (int i = 0; i < 3; i++) {
        const lane_float4 record = lane_gather4(records, hit->vertex[i]);
        sum.x += record.x * hit->weight[i];
        sum.y += record.y * hit->weight[i];
        sum.z += record.z * hit->weight[i];
        sum.w += record.w * hit->weight[i];
    }
    return sum;
}

// log2 of the meters that a pixel covers on a surface seen at an angle with this cosine. A slanted
// footprint is long and thin: its length alone would blur, and its width alone would shimmer.
KERNEL lane_float log2_footprint(const camera *camera, lane_float depth, lane_float cosine) {
    const lane_float log2_stretch = -lane_log2(lane_max(lane_abs(cosine), 0.005f));
    return lane_log2(projective_w(camera, depth) * (0.8f / camera->focal)) +
           lane_max(0.6f * log2_stretch, log2_stretch - 1.0f);
}
