// Screen-space reflections of shore and objects, found by marching over the backdrop's depth.
#pragma once

#include "materials/pixel.h"

enum { REFLECTION_STEPS = 18 };

// The share of the normal's tilt that bends the ray. All of it would scatter the image beyond
// recognition.
static constexpr float REFLECTION_TILT = 0.45f;
// A ray must point away from the camera by at least this cosine, or it would hit unseen back faces.
static constexpr float LEAST_RECEDING = 0.1f;
// Each step is this much longer than the last, so that the steps reach the edge of the picture.
static constexpr float STRIDE_GROWTH = 1.2f;
// Things are taken to be this thick, as a share of their depth. A ray further behind passes them.
static constexpr float ASSUMED_THICKNESS = 0.06f;
// An orthographic view's rays are this long, in heights of the picture.
static constexpr float ORTHOGRAPHIC_REACH = 2.0f;

KERNEL void fill_reflection_depth(const reflection_depth_job *job, int column, int row, int) {
    const reflection_depth *map = &job->reflection_depth;
    const ptrdiff_t first = pixel_index(&job->camera, 0, row * map->step);
    const lane_int x = lane_int_min(lane_sequence(column) * map->step, job->camera.width - 1);
    const lane_float depth = lane_gather(job->colors + 4 * first + 3, x * 4);
    lane_float hiding = lane(2.0f / SKY_DEPTH);
    for (int body = 0; body < job->bodies.count; body++)
        hiding = lane_max(hiding,
                          lane_gather((const float *)(job->bodies.keys[body] + first) + 1, x * 2));
    lane_store(map->keys + (row * map->pitch + column),
               lane_select(lane_less(hiding, 1.0f / depth),
                           lane_min(depth_key(&job->camera, depth), 1e6f), 0.0f));
}

// A reflected ray in screen space, from a pixel at s = 0 to `end` at s = 1. The depth key is linear
// in s, so both tests against scenery with the depth key k are linear too.
typedef struct screen_ray {
    lane_float end[2];
    // The ray reaches the scenery's depth at s = meeting_offset - meeting_scale * k.
    lane_float meeting_offset, meeting_scale;
    // It is above the pixel's water if height_scale * k < height_offset + height_rise * s.
    lane_float height_scale, height_offset, height_rise;
} screen_ray;

// `rise` is the z of the ray's direction, and `seen` is that direction along the camera's axes.
KERNEL screen_ray project_ray(const camera *camera, const water_pixel *pixel,
                              const lane_float start[2], lane_float rise, vec3 seen) {
    const lane_float per_depth = 1.0f / lane_max(seen.z, LEAST_RECEDING);
    screen_ray ray;
    if (camera->orthographic) {
        const float pixels = ORTHOGRAPHIC_REACH * (float)camera->height;
        const lane_float sink = seen.z * camera->forward[2];
        ray.end[0] = start[0] + seen.x * pixels;
        ray.end[1] = start[1] + seen.y * pixels;
        ray.meeting_scale = per_depth * (camera->focal / pixels);
        ray.meeting_offset = (ORTHOGRAPHIC_FAR - pixel->view_depth) * ray.meeting_scale;
        ray.height_scale = sink * ray.meeting_scale;
        ray.height_offset = sink * ray.meeting_offset;
        ray.height_rise = rise - sink;
        return ray;
    }
    // In perspective the ray ends at its vanishing point, where its depth key is 0.
    ray.end[0] = seen.x * per_depth * camera->focal + camera->shift[0];
    ray.end[1] = seen.y * per_depth * camera->focal + camera->shift[1];
    ray.meeting_scale = pixel->view_depth;
    ray.meeting_offset = lane(1.0f);
    ray.height_scale = pixel->position.z;
    ray.height_offset = pixel->position.z * (1.0f / pixel->view_depth);
    ray.height_rise = rise * per_depth - ray.height_offset;
    return ray;
}

// How far along from `start` to `end` a coordinate stays within `half` of the picture's center.
KERNEL lane_float share_on_screen(lane_float start, lane_float end, float half) {
    const lane_float room = half - lane_select(lane_less(end, start), -start, start);
    return room / lane_max(lane_abs(end - start), 1e-3f);
}

// A reflection fades wherever the march is about to fail, so that it has no hard edge.
KERNEL lane_float reflection_strength(lane_float share_of_way_out, lane_float tilt,
                                      lane_float meters_beyond, lane_float receding) {
    // It fades over the last sixth of the way to the picture's edge.
    const lane_float on_screen = lane_saturate(6.0f * (1.0f - share_of_way_out));
    // A tilted face throws its ray sideways by about tilt * distance. The reflection fades as that
    // goes from 2.5 m to 11 m, beyond which it would show only as specks.
    const lane_float coherent = lane_saturate(1.3f - 0.12f * tilt * meters_beyond);
    // It fades in as the ray's cosine goes from LEAST_RECEDING to 0.2 more.
    return on_screen * coherent * lane_saturate(5.0f * receding - 5.0f * LEAST_RECEDING);
}

// Replaces `sky` where the mirrored ray meets something that the camera sees too.
KERNEL vec3 reflect_scenery(const water_job *job, const water_pixel *pixel, vec3 normal, vec3 sky) {
    const camera *camera = &job->view.camera;
    const lane_float tilt = lane_sqrt(normal.x * normal.x + normal.y * normal.y);
    normal =
        vec3_normalize(vec3_make(REFLECTION_TILT * normal.x, REFLECTION_TILT * normal.y, normal.z));
    vec3 mirrored =
        vec3_add_scaled(pixel->direction, normal, -2.0f * vec3_dot(pixel->direction, normal));
    mirrored.z = lane_abs(mirrored.z);
    const vec3 seen = to_view(camera, mirrored);
    const lane_float start[2] = {pixel_x(camera, pixel->x), pixel_y(camera, pixel->y)};
    const screen_ray ray = project_ray(camera, pixel, start, mirrored.z, seen);
    const float *half = camera->last_pixel;
    const lane_float exit = lane_min(share_on_screen(start[0], ray.end[0], half[0]),
                                     share_on_screen(start[1], ray.end[1], half[1]));
    const lane_float last = lane_min(exit, 0.9999f);

    // The ray again, in cells of the depth map.
    const reflection_depth *map = &job->reflection_depth;
    lane_float from[2], span[2];
    for (int axis = 0; axis < 2; axis++) {
        from[axis] = (start[axis] + half[axis]) * map->cells_per_pixel + 0.5f;
        span[axis] = (ray.end[axis] - start[axis]) * map->cells_per_pixel;
    }

    lane_mask searching = pixel->active & lane_less(LEAST_RECEDING, seen.z);
    lane_float stride = 0.02f * last, s = stride, before = lane(0.0f);
    lane_float found_at = lane(0.0f), found_key = lane(0.0f);
    lane_int found[2] = {lane_integer(0), lane_integer(0)};
    for (int step = 0; step < REFLECTION_STEPS && lane_any(searching); step++) {
        lane_int at[2];
        for (int axis = 0; axis < 2; axis++)
            at[axis] =
                lane_to_int(lane_clamp(from[axis] + span[axis] * s, 0.0f, map->last_cell[axis]));
        const lane_float key = lane_gather(map->keys, at[1] * map->pitch + at[0]);
        stride *= STRIDE_GROWTH;
        lane_float next = s + stride;
        // Most steps meet nothing. With a branch here, a CPU can start the next step before this
        // one's load has finished.
        if (lane_any(searching & lane_less(0.0f, key))) {
            const lane_mask standing =
                lane_less(0.0f, key) &
                lane_less(ray.height_scale * key, lane_fma(ray.height_rise, s, ray.height_offset));
            const lane_float meeting = ray.meeting_offset - ray.meeting_scale * key;
            const lane_mask reached = standing & ~lane_less(s, meeting);
            const lane_mask hit = searching & reached &
                                  lane_less(before - ASSUMED_THICKNESS * (1.0f - before), meeting);
            found_at = lane_select(hit, s, found_at);
            found_key = lane_select(hit, key, found_key);
            for (int axis = 0; axis < 2; axis++)
                found[axis] = lane_int_select(hit, at[axis], found[axis]);
            searching = searching & ~hit;
            // Stepping straight to the depth of scenery ahead gives its reflection a sharp outline.
            const lane_float direct = lane_max(meeting + 1e-4f, s + 0.25f * stride);
            next = lane_select(standing & ~reached, lane_min(next, direct), next);
        }
        searching = searching & lane_less(s, last);
        before = s;
        s = lane_min(next, last);
    }
    const lane_mask hit = lane_less(0.0f, found_key);
    if (!lane_any(hit))
        return sky;
    // depth_key is its own inverse.
    const lane_float beyond =
        depth_key(camera, lane_max(found_key, 1.0f / SKY_DEPTH)) - pixel->view_depth;
    const lane_float strength = reflection_strength(found_at / exit, tilt, beyond, seen.z);
    const lane_float4 scenery =
        lane_gather4(job->behind, (found[1] * camera->pitch + found[0]) * map->step);
    return vec3_mix(sky, vec3_xyz(scenery),
                    lane_select(hit, strength, 0.0f) * job->view.settings.scenery_reflection);
}
