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

#define MATERIAL_STEP(material)                                                             \
    SHARED_KERNEL attributes material##_surface(const water_job *job, water_pixel *pixel) { \
        return material##_material(job, pixel);                                             \
    }
MATERIAL_STEP(stylized)
MATERIAL_STEP(classic)
MATERIAL_STEP(ocean)

#define LIGHTING_STEP(unused, no_material, lighting) \
    LIT_COLOR(lighting##_color, lighting##_lighting)
WATER_LIGHTINGS(LIGHTING_STEP, , )

#define VARIANT_BODY(unused, material, lighting)                         \
    WATER_BODY(water_##material##_##lighting, material##_surface, false, \
               lighting##_color(job, &pixel, &surface))
WATER_VARIANTS(VARIANT_BODY, )

KERNEL attributes chosen_material(const water_job *job, water_pixel *pixel) {
    switch ((int)job->view.settings.material) {
    case MATERIAL_classic:
        return classic_surface(job, pixel);
    case MATERIAL_ocean:
        return ocean_surface(job, pixel);
    default:
        return stylized_surface(job, pixel);
    }
}

INSPECTING_BODY(water_inspect, chosen_material, (int)job->view.settings.material == MATERIAL_ocean)
