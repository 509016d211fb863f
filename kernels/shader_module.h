// What a user's shader is compiled into: a shared object for the CPU, or a cubin for a GPU.
//
// The Python package includes this first, and then the texts of a material and a lighting. It
// defines MATERIAL and LIGHTING as their functions' names. For a user's material it also defines
// DETAILED, as whether that has detail waves.
#pragma once

#if defined(LANES_CUDA)
#include "cuda/map_kernel.cuh"
#define EXPORT(name) extern "C" MAP_KERNEL(name##_kernel, name, water_job)
#else
#include "cpu/map_task.h"
#define EXPORT(name) MAP_TASK(name##_kernel, name, water_job)
#endif

#include "frame/water.h"

DECLARE_MATERIAL(MATERIAL);
DECLARE_LIGHTING(LIGHTING);

// A pixel that is not a number becomes black. The bloom would spread it over much of the picture.
KERNEL vec3 finite_color(vec3 color) {
    return vec3_make(lane_clamp(color.x, 0.0f, 1e9f), lane_clamp(color.y, 0.0f, 1e9f),
                     lane_clamp(color.z, 0.0f, 1e9f));
}

LIT_COLOR(lit_color, LIGHTING)
WATER_BODY(shade_water, MATERIAL, false, finite_color(lit_color(job, &pixel, &surface)))
EXPORT(shade_water)

#if defined(DETAILED)
INSPECTING_BODY(inspect_water, MATERIAL, DETAILED)
EXPORT(inspect_water)
#endif
