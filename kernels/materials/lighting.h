// The ways to light a material's attributes.
#pragma once

#include "frame/lamps.h"
#include "frame/sky.h"
#include "materials/pixel.h"

// What every lighting works out from the attributes first.
typedef struct reflector {
    vec3 normal, to_eye;
    vec3 head_on;      // Reflectance at normal incidence.
    lane_float cosine; // Between the normal and the eye.
    lane_float alpha;  // GGX width.
} reflector;

typedef struct surface_light {
    vec3 diffuse, specular;
} surface_light;

KERNEL lane_float fifth_power(lane_float x) {
    return lane_square(lane_square(x)) * x;
}

KERNEL vec3 schlick_fresnel(vec3 head_on, lane_float grazing, lane_float cosine) {
    return vec3_mix(head_on, vec3_all(grazing), fifth_power(1.0f - cosine));
}

KERNEL reflector make_reflector(const water_pixel *pixel, const attributes *surface) {
    reflector made;
    made.normal = surface->normal;
    made.to_eye = vec3_scale(pixel->direction, -1.0f);
    made.head_on = vec3_mix(vec3_all(surface->specular * 0.08f), surface->color, surface->metallic);
    made.cosine = lane_clamp(vec3_dot(made.normal, made.to_eye), 0.01f, 1.0f);
    // The ripples that mip levels average away, from 3 cm to 2 m a pixel, come back as roughness.
    const lane_float averaged = lane_saturate((pixel->site.log2_footprint + 5.0f) * (1.0f / 6));
    made.alpha = lane_min(lane_square(surface->roughness) + 0.08f * averaged, 1.0f);
    return made;
}

// The share of the sky that is reflected, and that sky. A rough surface seen at a slant shows the
// facets that lean toward the eye, which reflect less, and from higher up.
KERNEL vec3 sky_reflection(const stage_view *view, const reflector *surface, vec3 *sky) {
    const vec3 mirrored =
        vec3_sub(vec3_scale(surface->normal, 2.0f * surface->cosine), surface->to_eye);
    *sky = sky_color(view, mirrored, lane_abs(mirrored.z) + surface->alpha);
    const vec3 share = schlick_fresnel(surface->head_on, 1.0f - surface->alpha,
                                       lane_min(surface->cosine + 0.7f * surface->alpha, 1.0f));
    return vec3_scale(share, view->settings.reflection);
}

// What the cost of each lighting is counted from.
KERNEL surface_light no_lighting(void) {
    const surface_light light = {vec3_all(1.0f), vec3_all(0.0f)};
    return light;
}

KERNEL surface_light matte_lighting(const water_job *job, const water_pixel *pixel,
                                    const reflector *surface, vec3 color) {
    (void)color;
    const stage_view *view = &job->view;
    const surface_light light = {
        vec3_add(sky_and_sun(view, surface->normal),
                 volume_light(&view->lights.volume, pixel->position, surface->normal)),
        vec3_all(0.0f)};
    return light;
}

// Glints without a light: two panning textures peak together now and then, and what is under the
// water tells how bright the place is.
KERNEL surface_light sparkle_lighting(const water_job *job, const water_pixel *pixel,
                                      const reflector *surface, vec3 color) {
    const kernel_settings *settings = &job->view.settings;
    surface_light light = matte_lighting(job, pixel, surface, color);
    // Mip levels would average the peaks away, so the textures double in size instead, whenever a
    // texel would get smaller than a pixel. Glints are too sparse for the seam to show.
    const lane_float log2_texels = pixel->site.log2_footprint + job->sparkle_mapping[0].log2_scale +
                                   (float)job->sparkle.log2_size - 0.3f;
    const lane_int halvings = lane_to_int(lane_clamp(-log2_texels, 0.0f, (float)SPARKLE_OCTAVES));
    const lane_float scale = lane_to_float(1 << halvings);
    lane_float4 texels[2];
    for (int i = 0; i < 2; i++) {
        const mapping *mapping = &job->sparkle_mapping[i];
        texels[i] = sample_finest(
            &job->sparkle,
            map_u(mapping, pixel->site.x, pixel->site.y) * scale + job->sparkle_pan[i][0],
            map_v(mapping, pixel->site.x, pixel->site.y) * scale + job->sparkle_pan[i][1]);
    }
    const lane_float glint =
        lane_saturate((texels[0].x * texels[1].y - settings->sparkle_threshold) * 4.0f) *
        lane_saturate(-log2_texels);
    const vec3 mask =
        vec3_mix(vec3_all(vec3_luminance(pixel->behind)), pixel->behind, settings->sparkle_tint);
    light.specular =
        vec3_scale(mask, glint * (1.0f - surface->alpha) * settings->sparkle_intensity);
    return light;
}

KERNEL surface_light phong_lighting(const water_job *job, const water_pixel *pixel,
                                    const reflector *surface, vec3 color) {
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

// GGX, Smith's height-correlated visibility and Schlick's Fresnel, times the light's cosine. The
// usual 1 / pi is already in the light's color.
KERNEL vec3 ggx_specular(const reflector *surface, vec3 to_light, lane_float light_cosine) {
    const vec3 halfway = vec3_normalize(vec3_add(to_light, surface->to_eye));
    const lane_float alpha_squared = lane_square(surface->alpha), rest = 1.0f - alpha_squared;
    const lane_float half_cosine = lane_saturate(vec3_dot(surface->normal, halfway));
    const lane_float spread = lane_square(1.0f - lane_square(half_cosine) * rest);
    const lane_float shadowing =
        light_cosine * lane_sqrt(lane_square(surface->cosine) * rest + alpha_squared) +
        surface->cosine * lane_sqrt(lane_square(light_cosine) * rest + alpha_squared);
    const vec3 fresnel =
        schlick_fresnel(surface->head_on, lane(1.0f), lane_saturate(vec3_dot(to_light, halfway)));
    return vec3_scale(fresnel, 0.5f * alpha_squared * light_cosine / (spread * shadowing));
}

KERNEL surface_light forward_lighting(const water_job *job, const water_pixel *pixel,
                                      const reflector *surface, vec3 color) {
    (void)color;
    const lights *lights = &job->view.lights;
    const float bulb_softness = 0.01f;
    const vec3 sun = vec3_of(lights->sun);
    surface_light light = {
        sky_and_sun(&job->view, surface->normal),
        vec3_mul(vec3_of(job->view.settings.sun_color),
                 ggx_specular(surface, sun, lane_saturate(vec3_dot(surface->normal, sun))))};

    const uint32_t *list =
        lights->lists + (pixel->y / LIGHT_TILE * lights->tile_pitch + pixel->x / LIGHT_TILE);
    for (int word = 0; word * 32 < lights->lamp_count; word++)
        for (unsigned bits = list[word * lights->tile_rows * lights->tile_pitch]; bits;
             bits &= bits - 1) {
            const lamp *lamp = &lights->lamps[word * 32 + lowest_bit(bits)];
            const vec3 to_lamp = vec3_sub(vec3_of(lamp->position), pixel->position);
            if (!lane_any(lane_less(0.0f, lamp_window(lamp, vec3_dot(to_lamp, to_lamp)))))
                continue;
            const incoming_light incoming = lamp_light(lamp, to_lamp, bulb_softness);
            const vec3 arriving = vec3_scale(vec3_of(lamp->color), incoming.strength);
            const lane_float cosine = lane_saturate(vec3_dot(surface->normal, incoming.direction));
            light.diffuse = vec3_add_scaled(light.diffuse, arriving, cosine);
            light.specular =
                vec3_add(light.specular,
                         vec3_mul(arriving, ggx_specular(surface, incoming.direction, cosine)));
        }
    return light;
}
