// The backdrop stage: sky, terrain and objects, which are the color and depth behind the water.
#pragma once

#include "flow/exchange.h"
#include "frame/albedo.h"
#include "frame/shallows_sampler.h"
#include "frame/sky.h"
#include "frame/volume.h"

// Clouds lie on a shallow dome. They are lit where they thin toward the sun.
KERNEL vec3 clouded_sky(const backdrop_job *job, vec3 direction) {
    const frame_constants *view = &job->view;
    const kernel_settings *settings = &view->settings;
    // The sun's disk has a radius of 1 degree.
    const float disk_cosine = 0.99985f, tiles = 0.16f;
    const vec3 clear = haze_color(view, direction);
    if (!lane_any(lane_less(0.0f, direction.z)))
        return clear;
    const lane_float sunward = vec3_dot(direction, vec3_of(view->lights.sun));
    const lane_float disk =
        lane_smoothstep((sunward - disk_cosine) * (4.0f / (1.0f - disk_cosine))) *
        lane_saturate(direction.z * 200.0f);
    const vec3 sky =
        vec3_add_scaled(clear, vec3_of(settings->sun_color), disk * settings->sun_disk);
    if (settings->cloud_cover == 0.0f)
        return sky;

    const lane_float reach = 1.0f / (lane_max(direction.z, 0.0f) + 0.2f);
    const lane_float u = direction.x * reach * tiles + job->cloud_drift[0];
    const lane_float v = direction.y * reach * tiles + job->cloud_drift[1];
    const lane_float log2_tiles = lane_log2(reach * reach * (0.7f * tiles / view->camera.focal));
    const lane_float size = pixel_size(&job->clouds, log2_tiles);
    const lane_float density = sample_uv(&job->clouds, size, u, v, 8).x;
    const lane_float toward_light =
        sample_uv(&job->clouds, size, u + 0.008f * (view->lights.sun[0] - direction.x * 1.5f),
                  v + 0.008f * (view->lights.sun[1] - direction.y * 1.5f), 8)
            .x;
    // Wisps are the same texture at 5 times the frequency, so 2.3 (log2 of 5) mip levels coarser.
    const lane_float wisps =
        sample_uv(&job->clouds, pixel_size(&job->clouds, log2_tiles + 2.3f), 5.0f * u, 5.0f * v, 8)
            .x -
        0.5f;
    const lane_float excess = density + 0.2f * wisps - (0.8f - 0.6f * settings->cloud_cover);
    const lane_float cover = lane_smoothstep(excess * 20.0f) * lane_smoothstep(direction.z * 9.0f);
    const lane_float lit =
        lane_smoothstep(0.75f + (density - toward_light) * 3.5f + 0.5f * wisps - excess * 2.0f);
    const vec3 cloud =
        vec3_mix(vec3_of(settings->cloud_shade_color), vec3_of(settings->cloud_color), lit);
    return vec3_mix(sky, vec3_mix(cloud, clear, 0.12f * reach), cover);
}

KERNEL lane_float from_srgb(lane_float value) {
    return lane_select(lane_less(value, 0.04045f), value / 12.92f,
                       lane_pow((value + 0.055f) / 1.055f, 2.4f));
}

KERNEL vec3 object_color(const backdrop_job *job, const triangle_hit *hit, lane_float4 look,
                         lane_float log2_meters) {
    lane_float4 roots = float4_all(0.0f);
    for (int i = 0; i < 3; i++)
        texel_add(&roots, hit->color_bits[i], hit->weight[i], 8);
    const vec3 root = vec3_xyz(texel_scale(roots, 8)), color = vec3_mul(root, root);
    const lane_mask textured = lane_int_less(-1, lane_bits(look.y));
    if (lane_any(textured)) {
        const lane_float4 texel =
            sample_albedo(&job->looks, interpolate(job->looks.uvs, hit), look, log2_meters);
        const vec3 albedo = vec3_make(from_srgb(texel.x), from_srgb(texel.y), from_srgb(texel.z));
        return vec3_select(textured, vec3_mul(color, albedo), color);
    }
    return color;
}

KERNEL vec3 shade_object(const backdrop_job *job, int x, int y, lane_int triangle, vec3 position,
                         vec3 direction, lane_float depth) {
    const frame_constants *view = &job->view;
    const triangle_hit hit = hit_triangle(&view->camera, &job->mesh, triangle, x, y);
    const lane_float4 varying = interpolate(job->mesh.varying, &hit);
    const lane_float4 look = lane_gather4(job->looks.objects, hit.object);
    vec3 normal = vec3_normalize(vec3_xyz(varying));
    const lane_float facing = vec3_dot(normal, direction);
    const lane_float log2_meters = log2_footprint(&view->camera, depth, facing);
    // A back face's normal is flipped unless it already points toward the
    // eye, as a leaf's bent normal may.
    normal =
        vec3_scale(normal, lane_select(hit.from_behind & lane_less(0.0f, facing), -1.0f, 1.0f));
    vec3 color = object_color(job, &hit, look, log2_meters);

    if (lane_any(lane_less(0.0f, look.x))) {
        // Grain is projected along the axis that the surface faces most. Its noise hides the seams.
        const lane_mask wall = lane_less(lane_abs(normal.z), 0.6f);
        const lane_mask faces_x = lane_less(lane_abs(normal.y), lane_abs(normal.x));
        const texture_site site = {
            lane_select(wall & faces_x, position.z + job->grain_lift[0], position.x),
            lane_select(wall & ~faces_x, position.z + job->grain_lift[1], position.y), log2_meters};
        const lane_float4 grain = sample_at(&job->grain, &job->grain_mapping, site);
        normal.x += (grain.x - job->grain.mean[0]) * look.x;
        normal.y += (grain.y - job->grain.mean[1]) * look.x;
        normal = vec3_normalize(normal);
        color = vec3_scale(color, lane_max(1.0f + (grain.z - job->grain.mean[2]) * look.x, 0.0f));
    }
    const vec3 light =
        vec3_select(has_style(look, STYLE_UNLIT), vec3_all(1.0f),
                    vec3_add(diffuse_light(view, position, normal), vec3_all(varying.w)));
    return vec3_mix(haze_color(view, direction), vec3_mul(color, light),
                    haze_clearness(view, vec3_dot(position, direction)));
}

KERNEL void shade_backdrop(const backdrop_job *job, int x, int y, int) {
    const ptrdiff_t pixel = pixel_index(&job->view.camera, x, y);
    const pixel_key key = load_key(job->keys, pixel);
    const lane_mask solid = lane_less(1.0f / SKY_DEPTH, key.inverse_depth);
    const lane_float depth = lane_select(solid, 1.0f / key.inverse_depth, SKY_DEPTH);
    const vec3 ray = pixel_ray(&job->view.camera, x, y),
               direction = sight_line(&job->view.camera, ray);
    vec3 color = vec3_all(0.0f);
    if (lane_any(~solid))
        color = clouded_sky(job, direction);
    if (lane_any(solid))
        color =
            vec3_select(solid,
                        shade_object(job, x, y, key.triangle,
                                     point_on_ray(&job->view.camera, ray, depth), direction, depth),
                        color);
    lane_store4(job->colors + 4 * pixel, color.x, color.y, color.z, depth);
}

// A pass of its own, so that scenes without simulated water pay nothing for it.
KERNEL void darken_wet_ground(const backdrop_job *job, int x, int y, int) {
    const frame_constants *view = &job->view;
    float *record = job->colors + 4 * pixel_index(&view->camera, x, y);
    const lane_float4 shaded = lane_load4(record);
    const vec3 ray = pixel_ray(&view->camera, x, y),
               position = point_on_ray(&view->camera, ray, shaded.w);
    const lane_float wetness =
        lane_select(lane_less(shaded.w, SKY_DEPTH),
                    wetness_at(&job->shallows, position.x, position.y, position.z), 0.0f);
    if (!lane_any(lane_less(0.0f, wetness)))
        return;
    // With no light of its own, the ground would still show the haze in front of it.
    const vec3 direction = sight_line(&view->camera, ray);
    const vec3 haze = vec3_scale(haze_color(view, direction),
                                 1.0f - haze_clearness(view, vec3_dot(position, direction)));
    const vec3 color = vec3_mix(vec3_xyz(shaded), haze, view->settings.wet_darkening * wetness);
    lane_store4(record, color.x, color.y, color.z, shaded.w);
}

KERNEL void import_backdrop(const import_job *job, int x, int y, int) {
    lane_store4(job->colors + 4 * pixel_index(&job->camera, x, y),
                load_strided(&job->color, x, y, 0), load_strided(&job->color, x, y, 1),
                load_strided(&job->color, x, y, 2),
                lane_min(load_strided(&job->depth, x, y, 0), SKY_DEPTH));
}
