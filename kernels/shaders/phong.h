// A Blinn-Phong highlight of the sun. Lamps are left out.
#pragma once

#include "shader.h"

KERNEL surface_light phong_lighting(const water_job *job, const water_pixel *pixel,
                                    const shading_point *surface) {
    (void)pixel;
    const kernel_settings *settings = &job->view.settings;
    const vec3 sun = vec3_of(job->view.lights.sun);
    const vec3 halfway = vec3_normalize(vec3_add(sun, surface->to_eye));
    const lane_float highlight =
        lane_pow(lane_saturate(vec3_dot(surface->normal, halfway)), settings->phong_exponent) *
        lane_saturate(vec3_dot(surface->normal, sun) * 20.0f) * settings->phong_smoothness;
    const vec3 tint = vec3_mix(vec3_all(1.0f), surface->color, settings->phong_tint);
    const surface_light light = {
        sky_and_sun(&job->view, surface->normal),
        vec3_scale(vec3_mul(vec3_of(settings->sun_color), tint), highlight)};
    return light;
}
