// The surface stage: the water's mesh, and the objects on and around it.
#pragma once

#include "frame/camera.h"
#include "frame/waves.h"

// Toward the distance at which its neighbors may be twice as large, a patch slides its odd vertices
// onto its even ones. So levels meet without cracks, and change without popping.
KERNEL void surface_vertices(const surface_job *job, int vertex, int patch_index, int unused) {
    (void)unused;
    const patch patch = job->patches[patch_index];
    const lane_int index = lane_int_min(lane_sequence(vertex), 80);
    const lane_int row = (index * 57) >> 9; // index / 9
    const lane_int column = index - row * (PATCH_CELLS + 1);
    const float unit = 1.0f / PATCH_UNITS_PER_METER, step = (float)patch.step;
    const lane_float units_x = lane_to_float(column * patch.step + patch.x);
    const lane_float units_y = lane_to_float(row * patch.step + patch.y);

    const float range = 2.0f * job->waves.mesh_detail * PATCH_CELLS * step * unit;
    const lane_float distance = distance_at_rest(&job->waves, units_x * unit + job->anchor[0],
                                                 units_y * unit + job->anchor[1]);
    const lane_float slide = lane_saturate((distance / range - 0.8f) / 0.19f) * step;
    lane_float x = (units_x - lane_to_float(column & 1) * slide) * unit + job->anchor[0];
    lane_float y = (units_y - lane_to_float(row & 1) * slide) * unit + job->anchor[1];
    x = lane_clamp(x, job->low[0], job->high[0]);
    y = lane_clamp(y, job->low[1], job->high[1]);

    const lane_float4 rest = {x, y, lane(0.0f), lane(0.0f)};
    emit_vertex(&job->camera, &job->mesh, patch_index * PATCH_VERTICES + vertex,
                displace(&job->waves, x, y, true), lane(0.0f), rest);
}

KERNEL void query_surface(const query_job *job, int point, int unused_y, int unused_z) {
    (void)unused_y, (void)unused_z;
    const wave_field *waves = &job->waves[0];
    lane_float x, y;
    lane_load2(job->points + 2 * (ptrdiff_t)point, &x, &y);
    const vec3 rest = rest_under(waves, x, y, false);
    // The point itself; then one beside it each way for a normal, or the same one later.
    const int probes = job->measure == MEASURE_HEIGHT ? 1 : job->measure == MEASURE_NORMAL ? 3 : 2;
    const lane_float nudge = lane_min(0.1f * wave_texel(waves), probes == 3 ? 0.02f : 0.0f);
    vec3 at[3] = {rest, rest, rest};
    LANE_KEEP_LOOP
    for (int i = 0; i < probes; i++)
        at[i] = displace(&job->waves[probes == 2 ? i : 0], i == 1 ? rest.x + nudge : rest.x,
                         i == 2 ? rest.y + nudge : rest.y, false);

    vec3 answer = vec3_all(at[0].z);
    if (job->measure == MEASURE_NORMAL) {
        answer = vec3_normalize(
            vec3_scale(vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0])), 1.0f / nudge));
    } else if (job->measure == MEASURE_VELOCITY) {
        lane_float flow[2];
        flow_of_water(&waves->flow, rest.x, rest.y, flow);
        answer = vec3_add_scaled(vec3_make(flow[0], flow[1], 0.0f), vec3_sub(at[1], at[0]),
                                 1.0f / QUERY_INTERVAL);
    }
    lane_store(job->answers + point, answer.x);
    lane_store(job->answers + (job->pitch + point), answer.y);
    lane_store(job->answers + (2 * job->pitch + point), answer.z);
}

KERNEL lane_float float_radius(lane_float4 pose) {
    return lane_max(pose.z, 1e-3f);
}

// The height of the drawn surface at one of the FLOAT_PROBES of each object that floats. Finding it
// takes many dependent loads, so each probe is an item of its own.
KERNEL void probe_surface(const place_job *job, int object, int probe, int unused) {
    (void)unused;
    const lane_float4 place = lane_gather4(job->poses, lane_sequence(object) * 2);
    const lane_float4 pose = lane_gather4(job->poses, lane_sequence(object) * 2 + 1);
    const lane_mask floats = lane_less(0.0f, pose.z);
    lane_float height = lane(0.0f);
    if (lane_any(floats)) {
        const bool along = probe < 2;
        const lane_float reach =
            float_radius(pose) * (along ? 1.0f : 0.5f) * (probe & 1 ? -1.0f : 1.0f);
        const vec3 rest = rest_under(&job->waves, place.x + (along ? pose.x : -pose.y) * reach,
                                     place.y + (along ? pose.y : pose.x) * reach, true);
        height = lane_select(floats, displace(&job->waves, rest.x, rest.y, true).z, 0.0f);
    }
    lane_store(job->heights + (probe * job->pitch + object), height);
}

// Makes each object's matrix. One that floats takes its height and tilt from its probes, here, so
// that a frame needs no round trip to the host.
KERNEL void place_objects(const place_job *job, int object, int unused_y, int unused_z) {
    (void)unused_y, (void)unused_z;
    const lane_float4 place = lane_gather4(job->poses, lane_sequence(object) * 2);
    const lane_float4 pose = lane_gather4(job->poses, lane_sequence(object) * 2 + 1);
    vec3 position = vec3_xyz(place);
    vec3 ahead = vec3_make(pose.x, pose.y, 0.0f), left = vec3_make(-pose.y, pose.x, 0.0f);

    if (lane_any(lane_less(0.0f, pose.z))) {
        const lane_float radius = float_radius(pose);
        lane_float heights[FLOAT_PROBES];
        for (int probe = 0; probe < FLOAT_PROBES; probe++)
            heights[probe] = lane_load(job->heights + (probe * job->pitch + object));
        position.z += 0.25f * (heights[0] + heights[1] + heights[2] + heights[3]);
        ahead.z = (heights[0] - heights[1]) / (2.0f * radius);
        left.z = (heights[2] - heights[3]) / radius;
        ahead = vec3_normalize(ahead);
        left = vec3_normalize(vec3_add_scaled(left, ahead, -vec3_dot(left, ahead)));
    }
    const vec3 up = vec3_cross(ahead, left);
    const ptrdiff_t at = 4 * (ptrdiff_t)object;
    lane_store4(job->rows[0] + at, ahead.x * place.w, left.x * place.w, up.x * place.w, position.x);
    lane_store4(job->rows[1] + at, ahead.y * place.w, left.y * place.w, up.y * place.w, position.y);
    lane_store4(job->rows[2] + at, ahead.z * place.w, left.z * place.w, up.z * place.w, position.z);
}

KERNEL void object_vertices(const transform_job *job, int vertex, int unused_y, int unused_z) {
    (void)unused_y, (void)unused_z;
    const lane_float4 local = lane_load4(job->positions + 4 * (ptrdiff_t)vertex);
    const lane_float4 normal = lane_load4(job->normals + 4 * (ptrdiff_t)vertex);
    lane_float position[3], turned[3];
    for (int axis = 0; axis < 3; axis++) {
        const lane_float4 row = lane_gather4(job->rows[axis], lane_bits(local.w));
        position[axis] = vec3_dot(vec3_xyz(row), vec3_xyz(local)) + row.w;
        turned[axis] = vec3_dot(vec3_xyz(row), vec3_xyz(normal));
    }
    emit_vertex(&job->camera, &job->mesh, vertex, vec3_make(position[0], position[1], position[2]),
                normal.w, object_varying(vec3_make(turned[0], turned[1], turned[2]), normal.w));
}
