// The water stage's kernels for the built-in materials and lightings.
#pragma once

#include "catalog.h"
#include "frame/water.h"
#include "shaders/classic.h"
#include "shaders/forward.h"
#include "shaders/matte.h"
#include "shaders/ocean.h"
#include "shaders/phong.h"
#include "shaders/sparkle.h"
#include "shaders/stylized.h"
#include "shaders/unlit.h"

#define LIGHTING_STEP(unused, no_material, lighting) \
    LIT_COLOR(lighting##_color, lighting##_lighting)
WATER_LIGHTINGS(LIGHTING_STEP, , )

#define VARIANT_BODY(unused, material, lighting)                          \
    WATER_BODY(water_##material##_##lighting, material##_material, false, \
               lighting##_color(job, &pixel, &surface))
WATER_VARIANTS(VARIANT_BODY, )

KERNEL attributes chosen_material(const water_job *job, water_pixel *pixel) {
    switch ((int)job->view.settings.material) {
    case MATERIAL_classic:
        return classic_material(job, pixel);
    case MATERIAL_ocean:
        return ocean_material(job, pixel);
    default:
        return stylized_material(job, pixel);
    }
}

INSPECTING_BODY(water_inspect, chosen_material, (int)job->view.settings.material == MATERIAL_ocean)
