// The material's color alone. The cost of each other lighting is counted above this one.
#pragma once

#include "shader.h"

KERNEL surface_light unlit_lighting(const water_job *job, const water_pixel *pixel,
                                    const shading_point *surface) {
    (void)job, (void)pixel, (void)surface;
    const surface_light light = {vec3_all(1.0f), vec3_all(0.0f)};
    return light;
}
