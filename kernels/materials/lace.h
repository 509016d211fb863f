// Foam as a net of bubbles, which thickens into a sheet as there is more of it.
//
// The texture's histogram is uniform, so thresholding it at an amount covers that share of the
// water. Blending the phases of flow mapping would blur its threads. So each phase is thresholded
// on its own, with a part of the amount, and one net dissolves while the next one grows.
#pragma once

#include "materials/blend.h"

// The lace's texture, `repeats` times as small as the mapping has it.
KERNEL lane_float4 sample_lace(const water_job *job, texture_site site, int log2_repeats,
                               int phase) {
    const mapping *mapping = &job->foam_mapping;
    const float repeats = (float)(1 << log2_repeats);
    const lane_float4 texel = sample_uv(
        &job->lace,
        pixel_size(&job->lace, site.log2_footprint + (mapping->log2_scale + (float)log2_repeats)),
        map_u(mapping, site.x, site.y) * repeats + 0.755f * (float)phase,
        map_v(mapping, site.x, site.y) * repeats + 0.57f * (float)phase, 8);
    const lane_float4 centered = {texel.x - 0.5f, texel.y - 0.5f, texel.z - 0.5f, texel.w - 0.5f};
    return centered;
}

typedef struct lace_sums {
    lane_float clear;     // The share that no phase covers.
    lane_float thickness; // From 0 at the rim of a thread to 1 in a sheet.
    lane_float slope[2];
} lace_sums;

// Adds one phase's net, with smaller nets along its threads, and single bubbles where they show.
KERNEL void add_net(const water_job *job, texture_site site, int phase, lane_float coverage,
                    lace_sums *sums) {
    const lane_float level = site.log2_footprint + (job->foam_mapping.log2_scale + 8.0f);
    const lane_float4 net = sample_lace(job, site, 0, phase);
    lane_float4 fine = float4_all(0.0f);
    LANE_KEEP_LOOP
    for (int log2_repeats = 2; log2_repeats <= 4; log2_repeats += 2) {
        const lane_float weight =
            lane_saturate((float)(5 - log2_repeats) - level) * (2.0f / (float)log2_repeats);
        if (!lane_any(lane_less(0.0f, weight)))
            break;
        const lane_float4 texel = sample_lace(job, site, log2_repeats, phase);
        fine.x += texel.x * weight;
        fine.y += texel.y * weight;
        fine.z += texel.z * weight;
    }
    const lane_float excess = coverage - (0.5f + net.z + 0.45f * fine.z);
    const lane_float rim = 0.12f + 0.08f * lane_max(level, 0.0f);
    // Coarse mip levels have averaged the threads away, and there the coverage itself is shown.
    const lane_float averaged = lane_saturate((level - 2.5f) * 0.35f);
    const lane_float cover = lane_mix(
        lane_saturate(excess / rim + 0.4f) * lane_saturate(8.0f * coverage), coverage, averaged);
    sums->clear *= 1.0f - cover;
    sums->thickness += cover * lane_saturate(1.3f * excess + 0.35f * averaged - 0.55f * fine.z);
    sums->slope[0] += cover * (net.x + 0.6f * fine.x);
    sums->slope[1] += cover * (net.y + 0.6f * fine.y);
}

// Foam that covers about `amount` of the water, over a pale cloud of the bubbles beneath it.
KERNEL attributes lace_foam(const water_job *job, const water_pixel *pixel, lane_float amount) {
    const kernel_settings *settings = &job->view.settings;
    // A broad noise gathers thin foam into streaks along the wind, and bends the tiles out of line.
    const lane_float streak = sample_at(&job->lace, &job->streak_mapping, pixel->site).w - 0.5f;
    amount = lane_saturate(amount * (1.0f + 3.2f * streak * (1.0f - amount)));
    const lane_float log2_clear = lane_log2(1.0f - 0.97f * amount);

    const flow_phases *phases = &job->phases[0];
    lace_sums sums = {lane(1.0f), lane(0.0f), {lane(0.0f), lane(0.0f)}};
    LANE_KEEP_LOOP
    for (int i = 0; i < 2; i++) {
        texture_site site = pixel->site;
        site.x += 0.06f * settings->foam_tile * streak -
                  (pixel->flow[0] + job->drift[0]) * phases->age[i];
        site.y -= (pixel->flow[1] + job->drift[1]) * phases->age[i];
        site.log2_footprint -= 0.5f;
        const float share = phases->weight[i] / (phases->weight[0] + phases->weight[1]);
        add_net(job, site, i, 1.0f - lane_exp2(log2_clear * share), &sums);
    }
    const lane_float thickness = lane_saturate(sums.thickness);
    const lane_float cover = (1.0f - sums.clear) * (0.3f + 0.7f * thickness);
    const lane_float opacity = lane_mix(amount * (0.06f + 0.35f * amount), 1.0f, cover);
    const vec3 color = vec3_mix(vec3_of(settings->foam_under_color),
                                vec3_scale(vec3_of(settings->foam_color), 0.7f + 0.3f * thickness),
                                cover / lane_max(opacity, 1e-4f));
    const float bump = 1.5f * settings->foam_normal_scale;
    return foam_attributes(color, opacity,
                           vec3_make(sums.slope[0] * bump, sums.slope[1] * bump, 0.0f));
}
