// Open water: flow-mapped detail waves, light through the crests, and soft and hard foam.
#pragma once

#include "shader.h"

KERNEL attributes ocean_foam(const water_job *job, const water_pixel *pixel, lane_float whitecaps,
                             lane_float edge, vec3 water_color) {
    const kernel_settings *settings = &job->view.settings;
    texture_site site = foam_site(job, pixel);
    site.x += pixel->waves.slope[0] * settings->foam_distortion;
    site.y += pixel->waves.slope[1] * settings->foam_distortion;
    const lane_float4 texel =
        sample_flow_mapped(&job->foam, &job->foam_mapping, job->phases, 3, site, pixel->velocity);
    const lane_float soft = lane_saturate(texel.z + job->foam.mean[2]);
    const lane_float height = lane_saturate(texel.w + job->foam.mean[3]);

    const lane_float shallow = lane_saturate((height + settings->foam_shallow_offset) *
                                             pixel->depth * settings->foam_shallow_scale);
    const lane_float amount = lane_saturate(shallow * whitecaps + edge);
    const lane_float soft_opacity =
        lane_min(settings->foam_soft_base +
                     speed_of(pixel->velocity) * settings->foam_soft_velocity,
                 settings->foam_soft_max) *
        (whitecaps + 1.0f) * amount * soft;
    const lane_float erosion = (1.0f + settings->foam_hardness_intensity) *
                               (1.0f - amount * (1.0f / (1.0f - settings->foam_hardness_width)));
    const lane_float hard_opacity = lane_saturate(height - lane_saturate(erosion));
    const lane_float mask = lane_saturate(hard_opacity * settings->foam_normal_blend);

    const vec3 under = vec3_mix(water_color, vec3_of(settings->foam_under_color), 0.5f);
    const vec3 surface = vec3_scale(vec3_of(settings->foam_color), 0.8f + 0.3f * height);
    const lane_float bump = mask * (2.0f * settings->foam_normal_scale);
    return foam_attributes(vec3_mix(under, surface, mask),
                           lane_saturate(lane_max(hard_opacity, soft_opacity)),
                           vec3_make(texel.x * bump, texel.y * bump, 0.0f));
}

KERNEL attributes ocean_material(const water_job *job, water_pixel *pixel) {
    const kernel_settings *settings = &job->view.settings;
    const wave_sample detail = detail_waves(job, pixel);
    const vec3 normal = shading_normal(job, pixel, detail.slope[0], detail.slope[1]);
    refract(job, pixel, normal);
    attributes water = graded_water(job, pixel, 3, normal);

    // Light comes through where a wave is high and thin, and its face is turned to the viewer.
    const lane_float high = pixel->waves.height + detail.height - 0.5f * pixel->divergence;
    const lane_float lift = lane_saturate((high - 0.35f) * 1.8f);
    const lane_float turned = -(normal.x * pixel->direction.x + normal.y * pixel->direction.y);
    const lane_float seen = lane_mix(1.0f, settings->crest_overhead, lane_abs(pixel->direction.z));
    water.color =
        vec3_mix(water.color, vec3_of(settings->crest_color),
                 lane_saturate(lift * lift * (0.7f * seen + 1.5f * turned) * settings->crest_glow));

    // Gusts much larger than the flipbook's tile keep its whitecaps from lining up in the distance.
    lane_float gust = lane(1.0f);
    if (settings->foam_patchiness > 0.0f && job->waves.sea.count == 0)
        gust = lane_max(
            gust + (sample_at(&job->mask, &job->gust_mapping, pixel->site).x - job->mask.mean[0]) *
                       (3.0f * settings->foam_patchiness),
            0.0f);
    const lane_float foam = pixel->waves.foam * gust + detail.foam + wake_foam(job, pixel);
    const lane_float whitecaps =
        lane_saturate((foam + settings->foam_offset) * settings->foam_scale) * pixel->fade;
    const lane_float edge = edge_foam(job, pixel) * pixel->fade;
    if (!lane_any(pixel->active & lane_less(0.0f, whitecaps + edge)))
        return water;
    if (settings->foam_lace != 0.0f)
        return over(lace_foam(job, pixel, lane_max(whitecaps, edge)), water);
    return over(ocean_foam(job, pixel, whitecaps, edge, water.color), water);
}
