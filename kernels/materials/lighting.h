// The ways to light a material's attributes.
#pragma once

#include "frame/sky.h"
#include "frame/volume.h"
#include "materials/pixel.h"

// What every lighting works out from the attributes first.
typedef struct shading_point {
    vec3 normal, to_eye;
    vec3 f0;           // Reflectance at normal incidence.
    lane_float cosine; // Between the normal and the eye.
    lane_float alpha;  // GGX width.
} shading_point;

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
    made.normal = surface->normal;
    made.to_eye = vec3_scale(pixel->direction, -1.0f);
    // `specular` is in units of 8% reflectance.
    made.f0 = vec3_mix(vec3_all(surface->specular * 0.08f), surface->color, surface->metallic);
    made.cosine = lane_clamp(vec3_dot(made.normal, made.to_eye), 0.01f, 1.0f);
    // Ripples that mip levels average away become roughness, as a pixel grows from 3 cm to 2 m.
    const lane_float averaged = lane_saturate((pixel->site.log2_footprint + 5.0f) * (1.0f / 6));
    made.alpha = lane_min(lane_square(surface->roughness) + 0.08f * averaged, 1.0f);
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

// The baseline, above which the cost of each other lighting is counted.
KERNEL surface_light no_lighting(void) {
    const surface_light light = {vec3_all(1.0f), vec3_all(0.0f)};
    return light;
}

KERNEL surface_light matte_lighting(const water_job *job, const water_pixel *pixel,
                                    const shading_point *surface, vec3 color) {
    (void)color;
    const surface_light light = {diffuse_light(&job->view, pixel->position, surface->normal),
                                 vec3_all(0.0f)};
    return light;
}

KERNEL surface_light phong_lighting(const water_job *job, const water_pixel *pixel,
                                    const shading_point *surface, vec3 color) {
    (void)pixel;
    const kernel_settings *settings = &job->view.settings;
    const vec3 sun = vec3_of(job->view.lights.sun);
    const vec3 halfway = vec3_normalize(vec3_add(sun, surface->to_eye));
    const lane_float highlight =
        lane_pow(lane_saturate(vec3_dot(surface->normal, halfway)), settings->phong_exponent) *
        lane_saturate(vec3_dot(surface->normal, sun) * 20.0f) * settings->phong_smoothness;
    const vec3 tint = vec3_mix(vec3_all(1.0f), color, settings->phong_tint);
    const surface_light light = {
        sky_and_sun(&job->view, surface->normal),
        vec3_scale(vec3_mul(vec3_of(settings->sun_color), tint), highlight)};
    return light;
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

KERNEL surface_light forward_lighting(const water_job *job, const water_pixel *pixel,
                                      const shading_point *surface, vec3 color) {
    (void)color;
    const lights *lights = &job->view.lights;
    vec3 diffuse = sky_and_sun(&job->view, surface->normal);
    highlights sum = sun_highlight(&job->view, surface);
    const uint32_t *list =
        lights->lists + (pixel->y / LIGHT_TILE * lights->tile_pitch + pixel->x / LIGHT_TILE);
    for (int word = 0; word * 32 < lights->lamp_count; word++)
        for (unsigned bits = list[word * lights->tile_rows * lights->tile_pitch]; bits;
             bits &= bits - 1) {
            const lamp *lamp = &lights->lamps[word * 32 + lowest_bit(bits)];
            const vec3 to_lamp = vec3_sub(vec3_of(lamp->position), pixel->position);
            if (!lamp_reaches(lamp, to_lamp))
                continue;
            const incoming_light incoming = lamp_light(lamp, to_lamp, BULB_SOFTNESS);
            const vec3 arriving = vec3_scale(vec3_of(lamp->color), incoming.strength);
            diffuse = vec3_add_scaled(diffuse, arriving,
                                      add_highlight(&sum, surface, incoming.direction, arriving));
        }
    const surface_light light = {diffuse, reflected_share(sum, surface)};
    return light;
}
