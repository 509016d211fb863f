// The slopes and the foam of the wake's waves, found once a frame so that a pixel needs one lookup.
#pragma once

#include "frame/jobs.h"
#include "lanes/lanes.h"

// The steepness at which `crest` is half way from 0 to 1.
static constexpr float HALF_CREST = 0.06f;

KERNEL void find_wake_slopes(const wake_slopes_job *job, int column, int row, int) {
    const wave_grid *grid = &job->grid;
    const int up = PLANES_waves * grid->pitch;
    const float *cell = job->cells + (row * up + column);
    const lane_int x = lane_sequence(column);
    const lane_int to_edge =
        lane_int_min(lane_int_min(x, grid->columns - 1 - x), int_min(row, grid->rows - 1 - row));
    const lane_float inner = lane_select(lane_int_less(0, to_edge), 1.0f, 0.0f);
    lane_float slopes[2];
    for (int axis = 0; axis < 2; axis++) {
        // A difference of the fourth order keeps the slope of a wave that is only six cells long.
        lane_float rises[2];
        for (int i = 0; i < 2; i++) {
            const float *at = cell + i * WAVE_RATE * grid->pitch;
            const int step = axis ? up : 1;
            rises[i] = (lane_load(at + step) - lane_load(at - step)) * (2.0f / 3) -
                       (lane_load(at + 2 * step) - lane_load(at - 2 * step)) * (1.0f / 12);
        }
        slopes[axis] = (rises[0] + rises[1] * job->ahead) * inner * -grid->cells_per_meter;
    }
    // The height times the curvature is the squared steepness of a crest or of a trough.
    const lane_float height = lane_load(cell);
    const lane_float curvature = 4.0f * height - (lane_load(cell - 1) + lane_load(cell + 1)) -
                                 (lane_load(cell - up) + lane_load(cell + up));
    const lane_float steepness =
        lane_sqrt(lane_max(height * curvature, 0.0f)) * grid->cells_per_meter;
    const lane_float crest =
        lane_select(lane_less(height, 0.0f), -steepness, steepness) / (steepness + HALF_CREST);
    lane_store4(job->records + 4 * (row * grid->pitch + column), slopes[0], slopes[1],
                lane_load(cell + WAVE_FOAM * grid->pitch) * inner, crest * inner);
}
