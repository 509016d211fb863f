// Sparkle: glints with no loop over lamps.
#pragma once

#include "shader.h"

#define FAINTEST_GLINT 0.004f

// The sparkle mask, from 0 to 1, which is high where the peaks of two panning textures coincide.
KERNEL lane_float sparkle_peaks(const water_job *job, const water_pixel *pixel) {
    // Mip levels would average the peaks away, so the textures double in size instead, whenever a
    // texel would get smaller than a pixel. Glints are too sparse for the seam to show.
    const lane_float log2_texels = pixel->site.log2_footprint + job->sparkle_mapping[0].log2_scale +
                                   (float)job->sparkle.log2_size - 0.3f;
    const lane_int halvings = lane_to_int(lane_clamp(-log2_texels, 0.0f, (float)SPARKLE_OCTAVES));
    const lane_float scale = lane_to_float(1 << halvings);
    lane_float4 texels[2];
    for (int i = 0; i < 2; i++) {
        const mapping *mapping = &job->sparkle_mapping[i];
        texels[i] = sample_finest(
            &job->sparkle,
            map_u(mapping, pixel->site.x, pixel->site.y) * scale + job->sparkle_pan[i][0],
            map_v(mapping, pixel->site.x, pixel->site.y) * scale + job->sparkle_pan[i][1]);
    }
    return lane_saturate((texels[0].x * texels[1].y - job->view.settings.sparkle_threshold) *
                         4.0f) *
           lane_saturate(-log2_texels);
}

// With sparkle_focus, the sparkle mask brightens two highlights: the sun's, and that of the lamp in
// the glint map. Without it, the mask brightens what is under the water.
KERNEL surface_light sparkle_lighting(const water_job *job, const water_pixel *pixel,
                                      const shading_point *surface) {
    const kernel_settings *settings = &job->view.settings;
    const lights *lights = &job->view.lights;
    surface_light light = {sky_and_sun(&job->view, surface->normal), vec3_all(0.0f)};
    volume_place place;
    const bool near_lamps = locate_in_volume(lights, pixel->position, &place);
    if (near_lamps)
        light.diffuse = add_volume_light(light.diffuse, lights, &place, surface->normal);
    vec3 source = pixel->behind;
    lane_float share = 1.0f - surface->alpha;
    if (settings->sparkle_focus > 0.0f) {
        highlights sum = sun_highlight(&job->view, surface);
        if (near_lamps) {
            const gathered_light lamp = glinting_lamp(&job->view, job->body, &place);
            add_highlight(&sum, surface, lamp.direction, lamp.color);
        }
        light.specular = source = reflected_share(sum, surface);
        // Most of the water reflects too little to sparkle, and there the textures are not read.
        share *= lane_saturate(vec3_luminance(source) * (1.0f / FAINTEST_GLINT) - 1.0f);
        if (!lane_any(pixel->active & lane_less(0.0f, share)))
            return light;
    }
    const vec3 tinted = vec3_mix(vec3_all(vec3_luminance(source)), source, settings->sparkle_tint);
    light.specular = vec3_add_scaled(
        light.specular, tinted, sparkle_peaks(job, pixel) * share * settings->sparkle_intensity);
    return light;
}
