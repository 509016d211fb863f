// Conversions of a frame's depth.
#pragma once

#include "frame/visibility.h"

// Rewrites an orthographic view's keys to hold 1 / depth, which is what shading reads.
KERNEL void convert_orthographic_keys(const raster_job *job, int x, int y, int) {
    const ptrdiff_t pixel = pixel_index(&job->camera, x, y);
    const pixel_key key = load_key(job->keys, pixel);
    const lane_mask drawn = lane_less(0.0f, key.inverse_depth);
    if (!lane_any(drawn))
        return;
    const triangle_hit hit = hit_triangle(&job->camera, &job->mesh, key.triangle, x, y);
    const lane_float depth = lane_max(interpolate(job->mesh.clip, &hit).z, NEAR_DEPTH);
    lane_store2((float *)(job->keys + pixel), lane_from_bits(key.triangle),
                lane_select(drawn, 1.0f / depth, 0.0f));
}

// While a frame is shaded, its records keep the depth of the backdrop, which each body needs. This
// gives them the depth of the nearest water instead, for callers that composite the frame.
KERNEL void merge_depth(const depth_job *job, int x, int y, int) {
    const ptrdiff_t pixel = pixel_index(&job->camera, x, y);
    const lane_float4 record = lane_load4(job->colors + 4 * pixel);
    lane_float inverse_depth = lane(0.5f / SKY_DEPTH);
    for (int body = 0; body < job->bodies.count; body++)
        inverse_depth =
            lane_max(inverse_depth, load_key(job->bodies.keys[body], pixel).inverse_depth);
    lane_store4(job->colors + 4 * pixel, record.x, record.y, record.z,
                lane_min(record.w, 1.0f / inverse_depth));
}
