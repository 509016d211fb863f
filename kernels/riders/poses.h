// Where riders are drawn, between ticks too, and the vertices of their meshes.
#pragma once

#include "frame/objects.h"
#include "riders/planes.h"

typedef struct rider_pose {
    vec3 position;
    vec3 ahead, up;  // These need not be normalized or perpendicular.
    lane_float size; // 0 for a hidden rider.
    vec3 bend;       // How far the tip is moved, in the mesh's lengths.
} rider_pose;

// Debris and spray store undisplaced positions, so the waves' displacement is applied to them here.
// They are too small to show against a coarse mesh unless they are drawn on it.
KERNEL void ride_waves(const riders_draw_job *job, const rider *self, bool as_drawn,
                       rider_pose *pose) {
    const float nudge = 0.1f;
    const bool floats = job->riders.kind == WAKE_RIDER_DEBRIS;
    const int probes = floats ? 3 : 1;
    const shoal here = shoal_at(&job->waves, pose->position.x, pose->position.y);
    vec3 at[3] = {pose->position, pose->position, pose->position};
    LANE_KEEP_LOOP
    for (int i = 0; i < probes; i++) {
        const texture_site site = {pose->position.x + (i == 1 ? nudge : 0.0f),
                                   pose->position.y + (i == 2 ? nudge : 0.0f), lane(EVERY_WAVE)};
        at[i] = as_drawn ? displace_as_drawn(&job->waves, site.x, site.y, here)
                         : displace_over(&job->waves, site, here, lane(1.0f));
    }
    pose->position = at[0];
    if (floats) {
        const vec3 along_x = vec3_sub(at[1], at[0]), along_y = vec3_sub(at[2], at[0]);
        pose->ahead = vec3_add_scaled(vec3_scale(along_x, pose->ahead.x), along_y, pose->ahead.y);
        pose->up = vec3_cross(along_x, along_y);
    } else {
        pose->position.z += self->place.z + self->velocity.z * job->waves.flow.ahead;
    }
}

KERNEL rider_pose pose_rider(const riders_draw_job *job, const rider *self, bool as_drawn) {
    const int kind = job->riders.kind;
    const vec3 place = vec3_add_scaled(self->place, self->velocity, job->waves.flow.ahead);
    rider_pose pose;
    pose.position = vec3_add(vec3_of(job->origin), kind == WAKE_RIDER_PLANT ? self->home : place);
    pose.ahead = level_direction(self->turns);
    pose.up = vec3_make(0.0f, 0.0f, 1.0f);
    pose.size = job->scale * lane_exp2(job->log2_spread * (2.0f * self->random[0] - 1.0f));
    pose.bend = vec3_all(0.0f);
    if (kind == WAKE_RIDER_DEBRIS || kind == WAKE_RIDER_SPRAY)
        ride_waves(job, self, as_drawn, &pose);
    if (kind == WAKE_RIDER_DEBRIS && job->fades) {
        pose.size *= lane_smoothstep(lane_min(self->age, 1.0f - self->age) * 20.0f);
    } else if (kind == WAKE_RIDER_SILT) {
        pose.size *= lane_saturate((self->place.z - self->home.z) * 12.0f);
    } else if (kind == WAKE_RIDER_FISH) {
        pose.ahead = vec3_normalize(vec3_add_scaled(self->velocity, pose.ahead, 1e-6f));
        pose.bend =
            vec3_scale(vec3_cross(pose.up, pose.ahead), 0.25f * lane_sin_turns(self->turns));
    } else if (kind == WAKE_RIDER_PLANT) {
        // A bent blade flutters across the stream, and its tip sinks so that it keeps its length.
        const lane_float flutter = 0.16f * lane_sin_turns(rider_random(self, 1, job->flutter));
        pose.bend = vec3_add_scaled(place, vec3_cross(pose.up, place), flutter);
        pose.bend.z = -0.6f * vec3_dot(pose.bend, pose.bend);
    } else if (kind == WAKE_RIDER_SPRAY) {
        pose.ahead = vec3_add_scaled(self->velocity, pose.ahead, 1e-3f);
        pose.size = lane_select(lane_less(0.0f, self->age), pose.size / (1.0f + self->age), 0.0f);
    }
    return pose;
}

KERNEL void riders_locate(const riders_draw_job *job, int index, int, int) {
    const rider self = load_rider(&job->riders, index);
    const rider_pose pose = pose_rider(job, &self, false);
    vec3 position = pose.position;
    if (job->riders.kind == WAKE_RIDER_PLANT)
        position = vec3_add_scaled(position, vec3_add(pose.up, pose.bend), pose.size * job->length);
    lane_store4(job->places + 4 * (ptrdiff_t)index, position.x, position.y, position.z, pose.size);
}

KERNEL vec3 along_axes(const vec3 axes[3], const float local[3]) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(axes[0], local[0]), axes[1], local[1]),
                           axes[2], local[2]);
}

KERNEL void rider_vertices(const riders_draw_job *job, int index, int, int) {
    const rider self = load_rider(&job->riders, index);
    const rider_pose pose = pose_rider(job, &self, true);
    vec3 axes[3];
    axes[0] = vec3_normalize(pose.ahead);
    axes[1] = vec3_normalize(vec3_cross(pose.up, axes[0]));
    axes[2] = vec3_cross(axes[0], axes[1]);
    const vec3 tint = vec3_mix(vec3_of(job->tint_roots[0]), vec3_of(job->tint_roots[1]),
                               rider_random(&self, 4, 0.0f));
    for (int vertex = 0; vertex < job->vertex_count; vertex++) {
        const float *local = job->positions[vertex];
        const float reach = fmaxf(local[0] * job->bending[0] + local[1] * job->bending[1] +
                                      local[2] * job->bending[2] + job->bending[3],
                                  0.0f);
        const vec3 offset =
            vec3_add_scaled(along_axes(axes, local), pose.bend, reach * reach * job->length);
        int32_t word;
        memcpy(&word, &job->normals[vertex][3], sizeof word);
        const lane_float color = lane_from_bits(lane_integer(word));
        const lane_int tinted = pack_field(texel_field(color, 8, 0) * tint.x, 8, 0) |
                                pack_field(texel_field(color, 8, 1) * tint.y, 8, 1) |
                                pack_field(texel_field(color, 8, 2) * tint.z, 8, 2);
        store_placed(&job->placed, job->first_vertex + vertex * job->riders.pitch + index,
                     vec3_add_scaled(pose.position, offset, pose.size),
                     along_axes(axes, job->normals[vertex]), lane_from_bits(tinted), color);
    }
}
