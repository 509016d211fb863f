// The water's mesh, as one camera sees it.
#pragma once

#include "frame/camera.h"
#include "frame/waves.h"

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
    const lane_float distance = distance_at_rest(&job->waves, units_x * unit + job->anchor[0],
                                                 units_y * unit + job->anchor[1]);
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
    project_vertex(&job->camera, &job->mesh, at, position, lane(0.0f));
    lane_store4(job->mesh.varying + 4 * (ptrdiff_t)at, x, y, here.depth, here.growth);
}
