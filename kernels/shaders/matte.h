// Diffuse light from the sky, the sun and the light volume, with no highlights.
#pragma once

#include "shader.h"

KERNEL surface_light matte_lighting(const water_job *job, const water_pixel *pixel,
                                    const shading_point *surface) {
    const surface_light light = {diffuse_light(&job->view, pixel->position, surface->normal),
                                 vec3_all(0.0f)};
    return light;
}
