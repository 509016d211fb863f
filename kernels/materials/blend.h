// Water and foam as sets of attributes, and how one goes over the other.
#pragma once

#include "materials/pixel.h"

// The share of the bed that silt hides. A coarse mip level of the foam mask breaks it into billows.
KERNEL lane_float silt_cloud(const water_job *job, const water_pixel *pixel, const mapping *mapping,
                             int phases) {
    texture_site site = pixel->site;
    site.log2_footprint = lane_max(site.log2_footprint, -4.0f - mapping->log2_scale);
    const lane_float billows =
        sample_flow_mapped(&job->mask, mapping, job->phases, phases, site, pixel->flow).x;
    return 1.0f - lane_exp(pixel->tracers[1] * lane_max(1.0f + 4.5f * billows, 0.0f) *
                           lane_min(pixel->thickness, 1.0f) * -2.5f);
}

// Water of a color and an opacity, with any silt, whose billows are flow-mapped in 2 or 3 `phases`.
KERNEL attributes water_attributes(const water_job *job, const water_pixel *pixel,
                                   const mapping *silt_mapping, int phases, vec3 color,
                                   lane_float opacity, vec3 normal) {
    const kernel_settings *settings = &job->view.settings;
    opacity *= settings->opacity;
    // Light scatters out through a crest. From above, little else shows a wave.
    color = vec3_scale(color, pixel->wake_light);
    if (job->waves.flow.fields[FIELD_tracers] &&
        lane_any(pixel->active & lane_less(0.0f, pixel->tracers[1]))) {
        const lane_float cloud = silt_cloud(job, pixel, silt_mapping, phases);
        opacity = lane_mix(opacity, 1.0f, cloud);
        color = vec3_mix(color, vec3_of(settings->silt_color), cloud / lane_max(opacity, 1e-4f));
    }
    const attributes water = {color,
                              normal,
                              opacity,
                              lane(settings->roughness),
                              lane(settings->specular),
                              lane(settings->metallic),
                              lane(0.0f)};
    return water;
}

// Water whose color and opacity both depend on its thickness along the view ray.
KERNEL attributes graded_water(const water_job *job, const water_pixel *pixel, int phases,
                               vec3 normal) {
    const gradient *gradient = &job->gradient;
    vec3 color = vec3_of(gradient->color[0]);
    LANE_KEEP_LOOP
    for (int stop = 1; stop < gradient->count; stop++)
        color = vec3_mix(
            color, vec3_of(gradient->color[stop]),
            lane_saturate((pixel->thickness - gradient->start[stop]) * gradient->rate[stop]));
    const lane_float clear =
        lane_exp(pixel->thickness * (-1.0f / job->view.settings.opacity_thickness));
    return water_attributes(job, pixel, &job->foam_mapping, phases, color, 1.0f - clear, normal);
}

// `tilt` is the horizontal part of the foam's own normal, already scaled by its mask.
KERNEL attributes foam_attributes(vec3 color, lane_float opacity, vec3 tilt) {
    const attributes foam = {color, tilt, opacity, lane(0.9f), lane(0.0f), lane(0.0f), lane(1.0f)};
    return foam;
}

// Porter-Duff "over" for the color. The other attributes are mixed by the top's opacity.
KERNEL attributes over(attributes top, attributes bottom) {
    const lane_float showing = bottom.opacity * (1.0f - top.opacity);
    attributes both;
    both.opacity = top.opacity + showing;
    both.color =
        vec3_scale(vec3_add_scaled(vec3_scale(top.color, top.opacity), bottom.color, showing),
                   1.0f / lane_max(both.opacity, 1e-4f));
    both.normal = vec3_normalize(vec3_add_scaled(bottom.normal, top.normal, bottom.normal.z));
    both.roughness = lane_mix(bottom.roughness, top.roughness, top.opacity);
    both.specular = lane_mix(bottom.specular, top.specular, top.opacity);
    both.metallic = lane_mix(bottom.metallic, top.metallic, top.opacity);
    both.foam = lane_mix(bottom.foam, top.foam, top.opacity);
    return both;
}

// Where to sample the foam's texture. Two zigzags bend it, so that a straight trail shows no tile.
KERNEL texture_site foam_site(const water_job *job, const water_pixel *pixel) {
    texture_site site = pixel->site;
    const lane_float turns[2] = {map_u(&job->foam_warp, site.x, site.y),
                                 map_v(&job->foam_warp, site.x, site.y)};
    site.x += lane_abs(lane_fraction(turns[0]) - 0.5f) * job->foam_warp_meters;
    site.y += lane_abs(lane_fraction(turns[1]) - 0.5f) * job->foam_warp_meters;
    return site;
}

// Foam from 0 in still water to 1 in a fast wake, or the lasting foam tracer if that is greater.
KERNEL lane_float wake_foam(const water_job *job, const water_pixel *pixel) {
    return lane_max(lane_saturate(pixel->wake_speed * (1.0f / job->view.settings.foam_speed)),
                    pixel->tracers[0]);
}

// From 1 at the waterline to 0 at edge_foam_depth.
KERNEL lane_float edge_foam(const water_job *job, const water_pixel *pixel) {
    const float depth = job->view.settings.edge_foam_depth;
    return depth > 0.0f ? lane_saturate(1.0f - pixel->depth * (1.0f / depth)) : lane(0.0f);
}
