// Shore and objects in the water, found by marching over the backdrop on the screen.
#pragma once

#include "materials/pixel.h"

enum { REFLECTION_STEPS = 18 };

KERNEL void fill_reflection_depth(const reflection_depth_job *job, int column, int row,
                                  int unused) {
    (void)unused;
    const ptrdiff_t first = pixel_index(&job->camera, 0, row * job->reflection_depth.step);
    const lane_int x =
        lane_int_min(lane_sequence(column) * job->reflection_depth.step, job->camera.width - 1);
    const lane_float inverse_depth = 1.0f / lane_gather(job->colors + 4 * first + 3, x * 4);
    lane_float hiding = lane(2.0f / SKY_DEPTH);
    for (int body = 0; body < job->bodies.count; body++)
        hiding = lane_max(hiding,
                          lane_gather((const float *)(job->bodies.keys[body] + first) + 1, x * 2));
    lane_store(job->reflection_depth.inverse_depth + (row * job->reflection_depth.pitch + column),
               lane_select(lane_less(hiding, inverse_depth), lane_min(inverse_depth, 1e6f), 0.0f));
}

// How far along from `start` to `end` a coordinate stays within `half` of the picture's center.
KERNEL lane_float share_on_screen(lane_float start, lane_float end, float half) {
    const lane_float room = half - lane_select(lane_less(end, start), -start, start);
    return room / lane_max(lane_abs(end - start), 1e-3f);
}

// Replaces `sky` where the mirrored ray meets something that the camera sees too.
//
// On the screen the ray runs straight to its vanishing point, and at a share s of the way its
// 1 / depth has fallen by that share.
KERNEL vec3 reflect_scenery(const water_job *job, const water_pixel *pixel, vec3 normal, vec3 sky) {
    const camera *camera = &job->view.camera;
    const lane_float tilt = lane_sqrt(normal.x * normal.x + normal.y * normal.y);
    // The full tilt of small ripples would scatter the image beyond recognition.
    normal = vec3_normalize(vec3_make(0.45f * normal.x, 0.45f * normal.y, normal.z));
    vec3 ray =
        vec3_add_scaled(pixel->direction, normal, -2.0f * vec3_dot(pixel->direction, normal));
    ray.z = lane_abs(ray.z);
    const vec3 seen = to_view(camera, ray);
    const lane_float per_depth = 1.0f / lane_max(seen.z, 0.1f),
                     inverse_depth = 1.0f / pixel->view_depth;
    const lane_float start[2] = {pixel_x(camera, pixel->x), pixel_y(camera, pixel->y)};
    const lane_float end[2] = {seen.x * per_depth * camera->focal,
                               seen.y * per_depth * camera->focal};
    const float half[2] = {0.5f * (float)(camera->width - 1), 0.5f * (float)(camera->height - 1)};
    const lane_float exit = lane_min(share_on_screen(start[0], end[0], half[0]),
                                     share_on_screen(start[1], end[1], half[1]));
    const lane_float last = lane_min(exit, 0.9999f);

    // The ray again, in cells of the reflection_depth.
    const reflection_depth *reflection_depth = &job->reflection_depth;
    const float shrink = 1.0f / (float)reflection_depth->step;
    lane_float from[2], span[2];
    for (int axis = 0; axis < 2; axis++) {
        from[axis] = (start[axis] + half[axis]) * shrink + 0.5f;
        span[axis] = (end[axis] - start[axis]) * shrink;
    }
    const float most[2] = {2.0f * half[0] * shrink, 2.0f * half[1] * shrink};

    lane_mask searching = pixel->active & lane_less(0.1f, seen.z);
    lane_float stride = 0.02f * last, s = stride, before = lane(0.0f);
    lane_float found_at = lane(0.0f), found_inverse_depth = lane(0.0f);
    lane_int found[2] = {lane_integer(0), lane_integer(0)};
    for (int step = 0; step < REFLECTION_STEPS && lane_any(searching); step++) {
        lane_int at[2];
        for (int axis = 0; axis < 2; axis++)
            at[axis] = lane_to_int(lane_clamp(from[axis] + span[axis] * s, 0.0f, most[axis]));
        const lane_float there =
            lane_gather(reflection_depth->inverse_depth, at[1] * reflection_depth->pitch + at[0]);
        stride *= 1.2f;
        lane_float next = s + stride;
        // Most steps meet nothing. As a branch, that lets the next start before this one has
        // loaded.
        if (lane_any(searching & lane_less(0.0f, there))) {
            const lane_mask standing =
                lane_less(0.0f, there) &
                lane_less(pixel->position.z * there,
                          lane_mix(pixel->position.z * inverse_depth, ray.z * per_depth, s));
            // Where the ray is as deep as this thing. Well before the last step, it passes behind.
            const lane_float meeting = 1.0f - pixel->view_depth * there;
            const lane_mask reached = standing & ~lane_less(s, meeting);
            const lane_mask hit =
                searching & reached & lane_less(before - 0.06f * (1.0f - before), meeting);
            found_at = lane_select(hit, s, found_at);
            found_inverse_depth = lane_select(hit, there, found_inverse_depth);
            for (int axis = 0; axis < 2; axis++)
                found[axis] = lane_int_select(hit, at[axis], found[axis]);
            searching = searching & ~hit;
            // Going straight to a thing that lies ahead gives its reflection a sharp outline.
            const lane_float direct = lane_max(meeting + 1e-4f, s + 0.25f * stride);
            next = lane_select(standing & ~reached, lane_min(next, direct), next);
        }
        searching = searching & lane_less(s, last);
        before = s;
        s = lane_min(next, last);
    }
    const lane_mask hit = lane_less(0.0f, found_inverse_depth);
    if (!lane_any(hit))
        return sky;
    // A steep face throws its ray about, so that far things would show only as specks.
    const lane_float beyond =
        1.0f / lane_max(found_inverse_depth, 1.0f / SKY_DEPTH) - pixel->view_depth;
    const lane_float strength = lane_saturate(6.0f * (1.0f - found_at / exit)) *
                                lane_saturate(1.3f - 0.12f * tilt * beyond) *
                                lane_saturate(5.0f * seen.z - 0.5f);
    const lane_float4 scenery =
        lane_gather4(job->behind, (found[1] * camera->pitch + found[0]) * reflection_depth->step);
    return vec3_mix(sky, vec3_xyz(scenery),
                    lane_select(hit, strength, 0.0f) * job->view.settings.scenery_reflection);
}
