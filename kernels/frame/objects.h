// Places objects in the world, and floats them on the water.
#pragma once

#include "frame/waves.h"

// Stores a world-space vertex. Its glow is the fourth byte of `glow_bits`.
KERNEL void store_placed(const placed_vertices *placed, int vertex, vec3 position, vec3 normal,
                         lane_float color_bits, lane_float glow_bits) {
    const ptrdiff_t at = (ptrdiff_t)vertex * 4;
    lane_store4(placed->positions + at, position.x, position.y, position.z, color_bits);
    lane_store4(placed->normals + at, normal.x, normal.y, normal.z,
                lane_square(texel_field(glow_bits, 8, 3)) * GLOW_RANGE);
}

KERNEL lane_float float_radius(lane_float4 pose) {
    return lane_max(pose.z, 1e-3f);
}

// The height of the surface at one of the FLOAT_PROBES of each object that floats on the
// job's water. Finding it takes many dependent loads, so each probe is an item of its own.
KERNEL void probe_surface(const place_job *job, int object, int probe, int) {
    const lane_float4 place = lane_gather4(job->poses, lane_sequence(object) * 2);
    const lane_float4 pose = lane_gather4(job->poses, lane_sequence(object) * 2 + 1);
    const lane_mask floats =
        lane_less(0.0f, pose.z) & lane_int_equal(lane_bits(pose.w), job->water);
    if (!lane_any(floats))
        return;
    const bool along = probe < 2;
    const lane_float reach =
        float_radius(pose) * (along ? 1.0f : 0.5f) * (probe & 1 ? -1.0f : 1.0f);
    // A hull does not feel the waves that are much shorter than it is.
    const texture_site site = {place.x + (along ? pose.x : -pose.y) * reach,
                               place.y + (along ? pose.y : pose.x) * reach,
                               lane_log2(float_radius(pose)) - 2.0f};
    float *heights = job->heights + (probe * job->pitch + object);
    lane_store(heights, lane_select(floats, displace(&job->waves, rest_under(&job->waves, site)).z,
                                    lane_load(heights)));
}

// Makes each object's matrix. One that floats takes its height and tilt from its probes, here, so
// that a frame needs no round trip to the host.
KERNEL void place_objects(const place_job *job, int object, int, int) {
    const lane_float4 place = lane_gather4(job->poses, lane_sequence(object) * 2);
    const lane_float4 pose = lane_gather4(job->poses, lane_sequence(object) * 2 + 1);
    vec3 position = vec3_xyz(place);
    vec3 ahead = vec3_make(pose.x, pose.y, 0.0f), left = vec3_make(-pose.y, pose.x, 0.0f);

    const lane_mask floats = lane_less(0.0f, pose.z);
    if (lane_any(floats)) {
        const lane_float radius = float_radius(pose);
        lane_float heights[FLOAT_PROBES];
        for (int probe = 0; probe < FLOAT_PROBES; probe++)
            heights[probe] =
                lane_select(floats, lane_load(job->heights + (probe * job->pitch + object)), 0.0f);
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

KERNEL void object_vertices(const transform_job *job, int vertex, int, int) {
    const lane_float4 local = lane_load4(job->positions + 4 * (ptrdiff_t)vertex);
    const int pose_floats = sizeof(object_pose) / sizeof(float);
    const lane_float water =
        lane_gather((const float *)&job->poses->water, lane_bits(local.w) * pose_floats);
    if (!lane_any(lane_int_less(ALREADY_PLACED, lane_bits(water))))
        return;
    const lane_float4 normal = lane_load4(job->normals + 4 * (ptrdiff_t)vertex);
    lane_float position[3], turned[3];
    for (int axis = 0; axis < 3; axis++) {
        const lane_float4 row = lane_gather4(job->rows[axis], lane_bits(local.w));
        position[axis] = vec3_dot(vec3_xyz(row), vec3_xyz(local)) + row.w;
        turned[axis] = vec3_dot(vec3_xyz(row), vec3_xyz(normal));
    }
    store_placed(&job->placed, vertex, vec3_make(position[0], position[1], position[2]),
                 vec3_make(turned[0], turned[1], turned[2]), normal.w, normal.w);
}
