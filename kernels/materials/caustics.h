// Caustics: the pattern of light that ripples focus on the bed.
#pragma once

#include "materials/pixel.h"

// The factor for the bed's light. Caustics move light about and add none, so its mean is 1.
KERNEL lane_float caustic_gain(const water_job *job, const water_pixel *pixel) {
    const kernel_settings *settings = &job->view.settings;
    const lane_float depth = pixel->thickness * lane_abs(pixel->direction.z);
    // Caustics come into focus over the first third of a meter, and fade out by caustic_depth.
    const lane_float focus =
        lane_saturate(3.0f * depth) * lane_saturate(1.0f - depth / settings->caustic_depth);
    if (!lane_any(pixel->active & lane_less(0.0f, focus)))
        return lane(1.0f);
    // This finds where the bed's light entered the water. Refraction scales its slant by about 3/4.
    const lane_float toward_sun = 0.75f * depth, wobble = 0.6f * lane_saturate(depth);
    const lane_float reach = lane_min(pixel->thickness, 100.0f);
    const texture_site site = {pixel->position.x + pixel->direction.x * reach +
                                   job->view.lights.sun[0] * toward_sun + pixel->slope[0] * wobble,
                               pixel->position.y + pixel->direction.y * reach +
                                   job->view.lights.sun[1] * toward_sun + pixel->slope[1] * wobble,
                               pixel->site.log2_footprint};
    lane_float net = lane(0.0f);
    SAMPLING_LOOP
    for (int i = 0; i < 2; i++)
        net += sample_at(&job->caustics, &job->caustic_mapping[i], site).x;
    const float mean = fmaxf(2.0f * job->caustics.mean[0], 1e-3f);
    return 1.0f + (net / mean - 1.0f) * focus * settings->caustics;
}
