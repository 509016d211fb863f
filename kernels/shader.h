// All that a material or a lighting is written against, built in or not. docs/shaders.md is its
// manual.
#pragma once

#include "materials/blend.h"
#include "materials/detail.h"
#include "materials/lace.h"
#include "materials/lighting.h"

// PARAMETER(name, type, default, minimum, maximum, "effect") declares job->parameters.name. The
// Python package reads these from the text, so that a shader can be described without compiling it.
#define PARAMETER(...)

// A material gives the surface's attributes. It may call `refract`, which changes the pixel.
#define DECLARE_MATERIAL(name) KERNEL attributes name(const water_job *job, water_pixel *pixel)

// A lighting gives the light on that surface.
#define DECLARE_LIGHTING(name)                                                \
    KERNEL surface_light name(const water_job *job, const water_pixel *pixel, \
                              const shading_point *surface)
