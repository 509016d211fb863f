// The water's mesh, as one camera sees it.
#pragma once

#include "frame/camera.h"
#include "frame/waves.h"

// Stores what the pixels need of simulated water. Returns the vertices that are far from any.
KERNEL lane_mask store_simulated(const surface_job *job, int vertex, lane_float x, lane_float y) {
    const shallows_sampler *shallows = &job->waves.shallows;
    const shallows_place place = place_in_shallows(shallows, x, y);
    const lane_float4 surface = sample_shallows(shallows, 0, place.cell),
                      look = sample_shallows(shallows, 1, place.cell);
    lane_store4(job->mesh.simulated + 4 * (ptrdiff_t)vertex, look.x * place.inside,
                look.y * place.inside, look.z * place.inside,
                lane_mix(1.0f, surface.z, place.inside));
    return lane_less(surface.w + lane_max(place.outside - 0.5f, 0.0f), 1e-12f);
}

// Geomorphing, as in Strugar's CDLOD. Toward the distance at which its neighbors may be twice as
// large, a patch slides its odd vertices onto its even ones. So levels of detail meet without
// cracks, and change without popping.
KERNEL void surface_vertices(const surface_job *job, int vertex, int patch_index, int) {
    const patch patch = job->patches[patch_index];
    const lane_int index = lane_int_min(lane_sequence(vertex), 80);
    const lane_int row = (index * 57) >> 9; // index / 9
    const lane_int column = index - row * (PATCH_CELLS + 1);
    const float unit = 1.0f / (float)PATCH_UNITS_PER_METER, step = (float)patch.step;
    const lane_float units_x = lane_to_float(column * patch.step + patch.x);
    const lane_float units_y = lane_to_float(row * patch.step + patch.y);

    const float range = 2.0f * job->waves.mesh_detail * (float)PATCH_CELLS * step * unit;
    const lane_float first_x = units_x * unit + job->anchor[0],
                     first_y = units_y * unit + job->anchor[1];
    lane_float distance = distance_at_rest(&job->waves, first_x, first_y);
    if (job->mesh.simulated)
        distance = refined_distance(&job->waves.shallows, first_x, first_y, distance);
    const lane_float slide = lane_saturate((distance / range - 0.8f) / 0.19f) * step;
    lane_float x = (units_x - lane_to_float(column & 1) * slide) * unit + job->anchor[0];
    lane_float y = (units_y - lane_to_float(row & 1) * slide) * unit + job->anchor[1];
    x = lane_clamp(x, job->low[0], job->high[0]);
    y = lane_clamp(y, job->low[1], job->high[1]);

    const int at = patch_index * PATCH_VERTICES + vertex;
    const shoal here = shoal_at(&job->waves, x, y);
    vec3 position = displace_as_drawn(&job->waves, x, y, here);
    position.z =
        lane_select(lane_less(lane_max(lane_abs(x), lane_abs(y)), job->horizon), position.z, 0.0f);
    lane_int flags = lane_integer(0);
    // Triangles that are larger than the cells must stay, since they may reach into the water.
    if (job->mesh.simulated)
        flags = lane_int_select(
            store_simulated(job, at, x, y),
            step * unit * job->waves.shallows.cells_per_meter < 1.35f ? (int)HIDDEN_VERTEX : 0, 0);
    project_vertex(&job->camera, &job->mesh, at, position, lane(0.0f), flags);
    lane_store4(job->mesh.varying + 4 * (ptrdiff_t)at, x, y, here.depth, here.growth);
}
