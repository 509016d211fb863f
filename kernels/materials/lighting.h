// What a lighting is given, what it gives back, and the terms that it can be made of.
#pragma once

#include "frame/sky.h"
#include "frame/volume.h"
#include "materials/pixel.h"

// What every lighting works out from the attributes first.
typedef struct shading_point {
    vec3 color, normal, to_eye;
    lane_float foam;   // The share of the surface that is foam.
    vec3 f0;           // Reflectance at normal incidence.
    lane_float cosine; // Between the normal and the eye.
    lane_float alpha;  // GGX width.
} shading_point;

// `diffuse` multiplies the surface's color, and `specular` is added to the result.
typedef struct surface_light {
    vec3 diffuse, specular;
} surface_light;

KERNEL lane_float fifth_power(lane_float x) {
    return lane_square(lane_square(x)) * x;
}

// Schlick's approximation, between the reflectances at normal and at grazing incidence.
KERNEL vec3 F_Schlick(vec3 f0, lane_float f90, lane_float cosine) {
    return vec3_mix(f0, vec3_all(f90), fifth_power(1.0f - cosine));
}

KERNEL shading_point make_shading_point(const water_pixel *pixel, const attributes *surface) {
    shading_point made;
    made.color = surface->color;
    made.foam = surface->foam;
    made.normal = surface->normal;
    made.to_eye = vec3_scale(pixel->direction, -1.0f);
    // `specular` is in units of 8% reflectance.
    made.f0 = vec3_mix(vec3_all(surface->specular * 0.08f), surface->color, surface->metallic);
    made.cosine = lane_clamp(vec3_dot(made.normal, made.to_eye), 0.01f, 1.0f);
    made.alpha = lane_min(lane_square(surface->roughness) + pixel->lost_width, 1.0f);
    return made;
}

// Returns the share of the sky that is reflected, and puts its color in `sky`. A rough surface seen
// at a slant shows facets that lean toward the eye, which reflect less, and from higher up.
KERNEL vec3 sky_reflection(const frame_constants *view, const shading_point *surface, vec3 *sky) {
    const vec3 mirrored =
        vec3_sub(vec3_scale(surface->normal, 2.0f * surface->cosine), surface->to_eye);
    *sky = sky_color(view, mirrored, lane_abs(mirrored.z) + surface->alpha);
    const vec3 share = F_Schlick(surface->f0, 1.0f - surface->alpha,
                                 lane_min(surface->cosine + 0.7f * surface->alpha, 1.0f));
    return vec3_scale(share, view->settings.reflection);
}

// Highlights, summed as two colors, so that the surface's own reflectance is applied only once.
typedef struct highlights {
    vec3 all, grazing; // `grazing` is weighted by Schlick's (1 - v.h)^5.
} highlights;

// The GGX distribution (Walter et al. 2007) is alpha^2 / (pi * this). It and the next function give
// only their denominators, so that a highlight needs one division.
KERNEL lane_float D_GGX_denominator(lane_float n_dot_h, lane_float alpha_squared) {
    return lane_square(1.0f - lane_square(n_dot_h) * (1.0f - alpha_squared));
}

// Smith's height-correlated visibility (Heitz 2014) is 0.5 / this.
KERNEL lane_float V_SmithGGXCorrelated_denominator(lane_float n_dot_v, lane_float n_dot_l,
                                                   lane_float alpha_squared) {
    const lane_float rest = 1.0f - alpha_squared;
    return n_dot_l * lane_sqrt(lane_square(n_dot_v) * rest + alpha_squared) +
           n_dot_v * lane_sqrt(lane_square(n_dot_l) * rest + alpha_squared);
}

// Adds one light's Cook-Torrance highlight, and returns the cosine between the normal and the
// light. The halfway vector is never formed: its two cosines follow from the angle between the
// light and the eye. The usual 1 / pi is already in the light's color.
KERNEL lane_float add_highlight(highlights *sum, const shading_point *surface, vec3 to_light,
                                vec3 color) {
    const lane_float alpha_squared = lane_square(surface->alpha);
    const lane_float facing = vec3_dot(surface->normal, to_light), cosine = lane_saturate(facing);
    const lane_float between = lane_max(1.0f + vec3_dot(to_light, surface->to_eye), 1e-6f);
    const lane_float per_length = lane_rsqrt(2.0f * between);
    const lane_float n_dot_h =
        lane_saturate((facing + vec3_dot(surface->normal, surface->to_eye)) * per_length);
    const lane_float denominator =
        D_GGX_denominator(n_dot_h, alpha_squared) *
        V_SmithGGXCorrelated_denominator(surface->cosine, cosine, alpha_squared);
    const lane_float strength = 0.5f * alpha_squared * cosine / denominator;
    sum->all = vec3_add_scaled(sum->all, color, strength);
    sum->grazing =
        vec3_add_scaled(sum->grazing, color, strength * fifth_power(1.0f - between * per_length));
    return cosine;
}

KERNEL highlights sun_highlight(const frame_constants *view, const shading_point *surface) {
    highlights sum = {vec3_all(0.0f), vec3_all(0.0f)};
    add_highlight(&sum, surface, vec3_of(view->lights.sun), vec3_of(view->settings.sun_color));
    return sum;
}

KERNEL vec3 reflected_share(highlights sum, const shading_point *surface) {
    return vec3_add(sum.grazing, vec3_mul(vec3_sub(sum.all, sum.grazing), surface->f0));
}

// A bit for each of 32 lamps that the culling stage listed for the pixels' tile.
KERNEL unsigned listed_lamps(const lights *lights, const water_pixel *pixel, int word) {
    const uint32_t *list =
        lights->lists + (pixel->y / LIGHT_TILE * lights->tile_pitch + pixel->x / LIGHT_TILE);
    return list[word * lights->tile_rows * lights->tile_pitch];
}

KERNEL vec3 toward_lamp(const water_job *job, const water_pixel *pixel, unsigned lamp) {
    return vec3_sub(vec3_of(job->view.lights.lamps[(int)lamp].position), pixel->position);
}

KERNEL bool in_reach(const water_job *job, const water_pixel *pixel, unsigned lamp) {
    return lamp_reaches(&job->view.lights.lamps[(int)lamp], toward_lamp(job, pixel, lamp));
}

// A loop that declares `lamp` as the index of each lamp that reaches the pixels. Do not `break` it.
#define EACH_LAMP(lamp, job, pixel)                                                  \
    for (int word_ = 0; word_ * 32 < (job)->view.lights.lamp_count; word_++)         \
        for (unsigned bits_ = listed_lamps(&(job)->view.lights, pixel, word_), lamp; \
             bits_ && (lamp = (unsigned)(word_ * 32 + lowest_bit(bits_)), true);     \
             bits_ &= bits_ - 1)                                                     \
            if (in_reach(job, pixel, lamp))

// The light that arrives at the pixels from one lamp.
KERNEL gathered_light light_from(const water_job *job, const water_pixel *pixel, unsigned lamp) {
    const struct lamp *source = &job->view.lights.lamps[(int)lamp];
    const incoming_light incoming =
        lamp_light(source, toward_lamp(job, pixel, lamp), BULB_SOFTNESS);
    const gathered_light light = {vec3_scale(vec3_of(source->color), incoming.strength),
                                  incoming.direction};
    return light;
}
