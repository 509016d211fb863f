// Two panning normal samples, and color, transparency and foam that fall off from the shore.
#pragma once

#include "shader.h"

// A power-law falloff with the water's thickness, which is largest at the shore.
KERNEL lane_float shore_weight(const water_pixel *pixel, float offset, float falloff) {
    return lane_pow(lane_max(pixel->thickness + offset, 1e-4f), -falloff);
}

KERNEL attributes classic_material(const water_job *job, water_pixel *pixel) {
    const kernel_settings *settings = &job->view.settings;
    lane_float slope[2] = {lane(0.0f), lane(0.0f)};
    for (int i = 0; i < 2; i++) {
        const lane_float4 texel = sample_at(&job->normal, &job->panning_normals[i], pixel->site);
        slope[0] += texel.x - job->normal.mean[0];
        slope[1] += texel.y - job->normal.mean[1];
    }
    const lane_float steepness = pixel->fade * (2.0f * settings->normal_scale);
    const vec3 normal = shading_normal(job, pixel, slope[0] * steepness, slope[1] * steepness);
    const lane_float foam_weight =
        shore_weight(pixel, settings->shore_foam_offset, settings->shore_foam_falloff) +
        2.0f * pixel->tracers[0];
    refract(job, pixel, normal);

    const vec3 color = vec3_mix(
        vec3_of(settings->deep_color), vec3_of(settings->shallow_color),
        lane_saturate(shore_weight(pixel, settings->color_offset, settings->color_falloff)));
    const lane_float transparency = lane_saturate(
        shore_weight(pixel, settings->transparency_offset, settings->transparency_falloff));
    const lane_float pattern = sample_at(&job->foam, &job->panning_foam, pixel->site).z;
    return over(
        foam_attributes(vec3_of(settings->foam_color),
                        lane_saturate(foam_weight * pattern) * pixel->fade, vec3_all(0.0f)),
        water_attributes(job, pixel, &job->panning_foam, 2, color, 1.0f - transparency, normal));
}
