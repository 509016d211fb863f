// The depth of a finished frame, for callers that composite it.
#pragma once

#include "frame/visibility.h"

// While a frame is shaded, its records keep the depth of the backdrop, which each body needs.
KERNEL void merge_depth(const depth_job *job, int x, int y, int unused) {
    (void)unused;
    const ptrdiff_t pixel = pixel_index(&job->camera, x, y);
    const lane_float4 record = lane_load4(job->colors + 4 * pixel);
    lane_float inverse_depth = lane(0.5f / SKY_DEPTH);
    for (int body = 0; body < job->bodies.count; body++)
        inverse_depth =
            lane_max(inverse_depth, load_key(job->bodies.keys[body], pixel).inverse_depth);
    lane_store4(job->colors + 4 * pixel, record.x, record.y, record.z,
                lane_min(record.w, 1.0f / inverse_depth));
}
