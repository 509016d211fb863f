// Forward shading: a GGX highlight and diffuse light from the sun and from every lamp in reach.
#pragma once

#include "shader.h"

KERNEL surface_light forward_lighting(const water_job *job, const water_pixel *pixel,
                                      const shading_point *surface) {
    vec3 diffuse = sky_and_sun(&job->view, surface->normal);
    highlights sum = sun_highlight(&job->view, surface);
    EACH_LAMP(lamp, job, pixel) {
        const gathered_light arriving = light_from(job, pixel, lamp);
        const lane_float cosine = add_highlight(&sum, surface, arriving.direction, arriving.color);
        diffuse = vec3_add_scaled(diffuse, arriving.color, cosine);
    }
    const surface_light light = {diffuse, reflected_share(sum, surface)};
    return light;
}
