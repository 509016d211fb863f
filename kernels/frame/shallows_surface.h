// The surface of simulated water, as it is drawn.
//
// Past a bank the surface goes on level for two cells, under the ground. So the waterline is where
// the two meet, and does not follow the cells.
#pragma once

#include "frame/white_water.h"
#include "shallows/reservoir.h"

enum {
    BANK_CELLS = 2,
    BLENDING_CELLS = 10 // Over which water that is below the body's level opens out toward an edge.
};

// The water around a cell. Heights are from that cell's bed.
typedef struct neighborhood {
    lane_float presence, surface; // The sum of the weights of the wet cells, and their mean height.
    lane_float lowest_bed;
} neighborhood;

KERNEL neighborhood survey_neighbors(const float *beds, const float *depths, const float *shown,
                                     int pitch) {
    const lane_float own_bed = lane_load(beds);
    neighborhood found = {lane(0.0f), lane(0.0f), lane(0.0f)};
    LANE_KEEP_LOOP
    for (int y = -BANK_CELLS; y <= BANK_CELLS; y++)
        for (int x = -BANK_CELLS; x <= BANK_CELLS; x++) {
            const lane_float depth = lane_load(depths + y * pitch + x),
                             bed = lane_load(beds + y * pitch + x) - own_bed;
            const lane_float weight =
                lane_load(shown + y * pitch + x) * (1.0f / (float)(1 << (x * x + y * y)));
            found.presence += weight;
            found.surface += weight * (bed + depth);
            found.lowest_bed = lane_min(found.lowest_bed, bed);
        }
    found.surface /= lane_max(found.presence, 1e-20f);
    return found;
}

// The surface's rise over a cell along one axis, between the wet cells nearby.
KERNEL lane_float surface_rise(const float *beds, const float *depths, const float *shown,
                               int along, int across) {
    lane_float sum = lane(0.0f), weights = lane(1e-6f);
    for (int line = -1; line <= 1; line++)
        for (int upper = line * across; upper <= line * across + along; upper += along) {
            const lane_float high = lane_load(depths + upper),
                             low = lane_load(depths + upper - along);
            const lane_float weight =
                lane_min(lane_load(shown + upper), lane_load(shown + upper - along)) *
                (line ? 1.0f : 2.0f);
            sum += weight *
                   ((high - low) + (lane_load(beds + upper) - lane_load(beds + upper - along)));
            weights += weight;
        }
    return sum / weights;
}

// The farthest that water falls into a cell from one beside it.
KERNEL lane_float fall_from_neighbors(const float *beds, const float *depths, const float *shown,
                                      int pitch) {
    lane_float most = lane(0.0f);
    for (int side = 0; side < 4; side++) {
        const int other = (side & 1 ? 1 : -1) * (side & 2 ? pitch : 1);
        const lane_float above = (lane_load(beds + other) - lane_load(beds)) +
                                 (lane_load(depths + other) - lane_load(depths));
        most = lane_max(most, above * lane_load(shown + other));
    }
    return most;
}

KERNEL lane_float blurred(const float *cell, int pitch) {
    return 0.4f * lane_load(cell) + 0.15f * (lane_load(cell - 1) + lane_load(cell + 1) +
                                             lane_load(cell - pitch) + lane_load(cell + pitch));
}

KERNEL void find_shallows_surface(const shallows_surface_job *job, int x, int y, int) {
    const shallows_grid *grid = &job->grid;
    const int pitch = grid->pitch, cell = y * pitch + x;
    const float *depths = shallows_plane(grid, grid->clock->current, SHALLOWS_DEPTH) + cell,
                *beds = grid->bed + cell;
    const float *shown = job->shown + cell;
    const lane_float depth = lane_load(depths), bed = lane_load(beds);
    const neighborhood near = survey_neighbors(beds, depths, shown, pitch);
    const lane_mask is_near = lane_less(0.0f, near.presence);
    lane_float height = near.lowest_bed - 0.5f * grid->cell_size,
               rises[2] = {lane(0.0f), lane(0.0f)};
    if (lane_any(is_near)) {
        rises[0] = surface_rise(beds, depths, shown, 1, pitch);
        rises[1] = surface_rise(beds, depths, shown, pitch, 1);
        // The ground's triangles stray from the cells most where it is steep. So there the water
        // stands off it, by a whole cell at a cliff, and what is dry sinks further in.
        const lane_float fall =
            fall_from_neighbors(beds, depths, shown, pitch) * (1.0f / grid->cell_size);
        const lane_float lift =
            lane_max(fall - 0.2f, 0.0f) * lane_clamp(0.2f + 0.3f * fall, 0.5f, 1.0f);
        const lane_float wet = depth + lift * grid->cell_size;
        const lane_float dry = lane_min(
            near.surface, -0.01f - 0.3f * lane_sqrt(rises[0] * rises[0] + rises[1] * rises[1]));
        height = lane_select(is_near, lane_mix(dry, wet, lane_load(shown)), height);
        const lane_int column = lane_int_min(lane_sequence(x), grid->columns - 1) >> WET_BLOCK_LOG2;
        lane_scatter(job->wet_blocks, (y >> WET_BLOCK_LOG2) * job->block_columns + column,
                     is_near & lane_int_less(lane_sequence(x), grid->columns), 1.0f);
    }
    const lane_float to_edge = lane_to_float(
        lane_int_min(lane_int_min(lane_sequence(x), grid->columns - 1 - lane_sequence(x)),
                     int_min(y, grid->rows - 1 - y)));
    const lane_float open =
        lane_max(held_share(&job->reservoir, bed),
                 lane_smoothstep(1.0f - to_edge * (1.0f / (float)BLENDING_CELLS)) *
                     lane_saturate((job->reservoir.level - bed) * 5.0f));
    // The body outside runs on a little way under dry land, so that no gap shows at the edge.
    const lane_mask runs_on = lane_less(to_edge, (float)BANK_CELLS) & ~is_near;
    const lane_float rise = (height + (bed - job->reservoir.level)) * (1.0f - open);
    const ptrdiff_t record = 4 * (ptrdiff_t)(y * job->padded_columns + x);
    lane_store4(job->records[0] + record, lane_select(runs_on, lane_min(rise, 0.0f), rise), depth,
                open, lane_select(runs_on, 1e-6f, near.presence));
    const lane_float per_cell = (open - 1.0f) * (1.0f / grid->cell_size);
    lane_store4(job->records[1] + record, rises[0] * per_cell, rises[1] * per_cell,
                blurred(job->foam + cell, pitch),
                lane_saturate(1.6f * blurred(job->wetness + cell, pitch) + 0.5f * near.presence));
}
