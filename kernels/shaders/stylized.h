// Clear water with a color gradient, flow-mapped ripples, and foam that a mask erodes.
#pragma once

#include "shader.h"

KERNEL attributes stylized_material(const water_job *job, water_pixel *pixel) {
    const kernel_settings *settings = &job->view.settings;
    const lane_float4 ripples = sample_flow_mapped(&job->normal, &job->normal_mapping, job->phases,
                                                   2, pixel->site, pixel->velocity);
    const lane_float steepness = pixel->fade * (2.0f * settings->normal_scale);
    const vec3 normal = shading_normal(job, pixel, ripples.x * steepness, ripples.y * steepness);
    refract(job, pixel, normal);
    const attributes water = graded_water(job, pixel, 2, normal);

    const lane_float amount = lane_max(wake_foam(job, pixel), edge_foam(job, pixel)) * pixel->fade;
    // No foam shows below this amount, so most pixels skip sampling the mask.
    const float least = 0.05f;
    if (!lane_any(pixel->active & lane_less(least, amount)))
        return water;
    const lane_float mask =
        job->mask.mean[0] + sample_flow_mapped(&job->mask, &job->foam_mapping, job->phases, 2,
                                               foam_site(job, pixel), pixel->velocity)
                                .x;
    // Coarse mip levels average the mask toward its mean, so the rim widens to keep the coverage.
    const lane_float averaged =
        lane_saturate((pixel->site.log2_footprint + (job->foam_mapping.log2_scale + 7.0f)) * 0.25f);
    const lane_float rim = settings->foam_softness + 0.5f * averaged;
    // Even the thickest foam keeps a few holes, and a thin veil runs ahead of it.
    const lane_float excess = 0.8f * amount - mask;
    const lane_float veil = 0.3f * lane_smoothstep(excess * 2.5f + 0.75f);
    const lane_float cover =
        lane_max(lane_saturate(excess / rim + 0.5f), veil) * lane_saturate((amount - least) * 6.0f);
    const vec3 color =
        vec3_scale(vec3_of(settings->foam_color), 0.7f + 0.3f * lane_saturate(2.0f * excess));
    return over(foam_attributes(color, cover, vec3_all(0.0f)), water);
}
