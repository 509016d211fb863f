// The sky, as seen, as reflected, as haze and as ambient light.
#pragma once

#include "frame/jobs.h"
#include "lanes/vec3.h"

// The sky without clouds or the sun's disk. `rise` is used as the direction's z, from 0 to 1.
KERNEL vec3 sky_color(const frame_constants *view, vec3 direction, lane_float rise) {
    const kernel_settings *settings = &view->settings;
    const lane_float low = 1.0f / (1.0f + rise * (3.0f + 22.0f * rise));
    const lane_float sunward =
        lane_saturate(0.5f + 0.5f * vec3_dot(direction, vec3_of(view->lights.sun)));
    // The glow around the sun has two lobes, with the powers 8 and 128.
    const lane_float wide = lane_square(lane_square(lane_square(sunward)));
    const lane_float narrow = lane_square(lane_square(lane_square(lane_square(wide))));
    const vec3 clear =
        vec3_mix(vec3_of(settings->zenith_color), vec3_of(settings->horizon_color), low);
    return vec3_add_scaled(clear, vec3_of(settings->glow_color), (wide * low + narrow) * low);
}

// The share of a surface's light that gets through the haze.
KERNEL lane_float haze_clearness(const frame_constants *view, lane_float distance) {
    return lane_exp(distance * (view->settings.haze * -1e-3f));
}

KERNEL vec3 haze_color(const frame_constants *view, vec3 direction) {
    return sky_color(view, direction, lane_max(direction.z, 0.0f));
}

// The diffuse light of the sky and the sun.
KERNEL vec3 sky_and_sun(const frame_constants *view, vec3 normal) {
    const vec3 ambient = vec3_scale(vec3_of(view->settings.ambient_color), 0.7f + 0.3f * normal.z);
    return vec3_add_scaled(ambient, vec3_of(view->settings.sun_color),
                           lane_max(vec3_dot(normal, vec3_of(view->lights.sun)), 0.0f));
}
