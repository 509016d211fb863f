// The water stage: a material, then a lighting, then blending over what lies behind.
#pragma once

#include "materials/caustics.h"
#include "materials/reflections.h"
#include "shader.h"
#include "wakelab.h"

// The pixels that this launch shades.
KERNEL lane_mask water_to_shade(const water_job *job, ptrdiff_t pixel, lane_float inverse_depth,
                                lane_float backdrop_depth) {
    lane_int rank = lane_integer(0);
    LANE_KEEP_LOOP
    for (int other = 0; other < job->bodies.count; other++) {
        if (other == job->body)
            continue;
        const lane_float theirs = load_key(job->bodies.keys[other], pixel).inverse_depth;
        // Of two bodies at one depth, the later is in front.
        const lane_mask in_front = other < job->body ? lane_less(inverse_depth, theirs)
                                                     : ~lane_less(theirs, inverse_depth);
        rank += lane_int_select(in_front, 1, 0);
    }
    return lane_less(1.0f, inverse_depth * backdrop_depth) & lane_int_equal(rank, job->rank);
}

// The backdrop is already lit and hazed, so lighting and haze apply only to the water's own color.
KERNEL vec3 blend_water(const water_job *job, const water_pixel *pixel, const attributes *surface,
                        const shading_point *point, surface_light light) {
    // Reflections fade in over the first 2.5 cm of depth, so that the waterline has no hard edge.
    const lane_float wet = lane_saturate(pixel->depth * 40.0f);
    // The wake's crests are lenses, which brighten the bed a little less than they do the water.
    lane_float focusing = lane_mix(1.0f, pixel->wake_light, 0.6f * wet);
    if (job->view.settings.caustics > 0.0f)
        focusing *= caustic_gain(job, pixel);
    const vec3 behind = vec3_scale(pixel->behind, focusing);
    vec3 sky;
    const vec3 reflected = vec3_scale(sky_reflection(&job->view, point, &sky), wet);
    if (job->view.settings.scenery_reflection > 0.0f)
        sky = reflect_scenery(job, pixel, surface->normal, sky);
    const vec3 entering = vec3_sub(vec3_all(1.0f), reflected);
    const vec3 transmitted = vec3_scale(entering, 1.0f - surface->opacity);

    vec3 own = vec3_scale(vec3_mul(vec3_mul(surface->color, light.diffuse), entering),
                          surface->opacity * (1.0f - surface->metallic));
    own = vec3_add_scaled(vec3_add(own, vec3_mul(sky, reflected)), light.specular, wet);
    const vec3 haze =
        vec3_mul(haze_color(&job->view, pixel->direction), vec3_sub(vec3_all(1.0f), transmitted));
    return vec3_add(vec3_mix(haze, own, haze_clearness(&job->view, pixel->distance)),
                    vec3_mul(behind, transmitted));
}

// The divergence of the horizontal displacement, with the detail waves if the material has them.
KERNEL lane_float divergence(const water_job *job, bool detailed, const water_pixel *pixel) {
    if (job->waves.sea.count > 0)
        return pixel->divergence * pixel->fade;
    const lane_float step = lane_exp2(lane_max(pixel->site.log2_footprint, -6.0f));
    lane_float sum = lane(0.0f);
    LANE_KEEP_LOOP
    for (int side = 0; side < 4; side++) {
        const int axis = side >> 1;
        const lane_float offset = side & 1 ? step : -step;
        water_pixel beside = *pixel;
        beside.site.x += offset * (float)!axis;
        beside.site.y += offset * (float)axis;
        sample_surface(job, &beside);
        if (detailed) {
            const wave_sample detail = detail_waves(job, &beside);
            beside.waves.slope[axis] += detail.slope[axis];
            beside.waves.height += detail.height;
        }
        sum += chop_offset(&job->waves, beside.waves, axis) / (2.0f * offset);
    }
    return sum * pixel->fade;
}

KERNEL vec3 inspect(const water_job *job, bool detailed, const water_pixel *pixel,
                    const attributes *surface) {
    switch (job->channel) {
    case WAKE_CHANNEL_VIEW_DEPTH:
        return vec3_all(pixel->view_depth);
    case WAKE_CHANNEL_WATER_DEPTH:
        return vec3_all(pixel->depth);
    case WAKE_CHANNEL_NORMAL:
        return surface->normal;
    case WAKE_CHANNEL_FLOW:
        return vec3_make(pixel->flow[0], pixel->flow[1], 0.0f);
    case WAKE_CHANNEL_ELEVATION:
        return vec3_all(pixel->position.z + job->view.settings.camera_position[2]);
    case WAKE_CHANNEL_OPACITY:
        return vec3_all(surface->opacity);
    case WAKE_CHANNEL_FOAM:
        return vec3_all(surface->foam);
    case WAKE_CHANNEL_DIVERGENCE:
        return vec3_all(divergence(job, detailed, pixel));
    default:
        return vec3_all(1.0f);
    }
}

// A launch's pixels in one set of lanes, before and after they are shaded.
typedef struct water_target {
    pixel_key key;
    vec3 color;
    lane_float4 behind;
    ptrdiff_t index;
    lane_mask active;
} water_target;

// Returns false if there is nothing to store.
KERNEL bool load_target(const water_job *job, int x, int y, bool inspecting, water_target *target) {
    const ptrdiff_t index = pixel_index(&job->view.camera, x, y);
    const lane_float4 behind = lane_load4(job->behind + 4 * index);
    pixel_key key = {lane_integer(0), lane(0.0f)};
    if (!inspecting || job->bodies.count > 0)
        key = load_key(job->bodies.keys[job->body], index);
    const lane_mask active = water_to_shade(job, index, key.inverse_depth, behind.w);
    if (!job->fills && !lane_any(active))
        return false;

    vec3 color = vec3_xyz(job->fills ? behind : lane_load4(job->colors + 4 * index));
    if (inspecting && job->fills)
        color = vec3_all(job->channel == WAKE_CHANNEL_VIEW_DEPTH ? behind.w : lane(0.0f));
    const water_target loaded = {key, color, behind, index, active};
    *target = loaded;
    return true;
}

// Defines a kernel that gives the water the color `result`, an expression of `pixel` and `surface`.
// It is a macro so that a GPU inlines each material and lighting, and what it leaves out costs
// nothing.
#define WATER_BODY(name, material, inspecting, result)                                           \
    KERNEL void name(const water_job *job, int x, int y, int) {                                  \
        water_target target;                                                                     \
        if (!load_target(job, x, y, inspecting, &target))                                        \
            return;                                                                              \
        vec3 color = target.color;                                                               \
        if (lane_any(target.active)) {                                                           \
            water_pixel pixel = make_pixel(job, x, y, target.active, target.key, target.behind); \
            const attributes surface = material(job, &pixel);                                    \
            color = vec3_select(target.active, result, color);                                   \
        }                                                                                        \
        lane_store4(job->colors + 4 * target.index, color.x, color.y, color.z, target.behind.w); \
    }

// Defines a function that gives the color of water under a lighting.
#define LIT_COLOR(name, lighting)                                                                 \
    KERNEL vec3 name(const water_job *job, const water_pixel *pixel, const attributes *surface) { \
        const shading_point point = make_shading_point(pixel, surface);                           \
        return blend_water(job, pixel, surface, &point, lighting(job, pixel, &point));            \
    }

// Defines a kernel that gives job->channel. `detailed` says whether the material has detail waves.
#define INSPECTING_BODY(name, material, detailed) \
    WATER_BODY(name, material, true, inspect(job, detailed, &pixel, &surface))
