// What happens between two steps of shallow water: the edges are set, the next step's length is
// chosen, and the springs run for that long.
#pragma once

#include "shallows/edges.h"

// The cells that the fastest wave crosses in a step. Waves along a diagonal are stable up to 0.707.
static constexpr float COURANT_NUMBER = 0.64f;

KERNEL void add_source(const shallows_grid *grid, int copy, const shallows_source *source,
                       float times) {
    float *depths = shallows_plane(grid, copy, SHALLOWS_DEPTH);
    BLOCK_EACH(i, source->count[0] * source->count[1]) {
        const int x = source->first[0] + i % source->count[0],
                  y = source->first[1] + i / source->count[0];
        float *depth = depths + y * grid->pitch + x,
              *residual = shallows_residuals(grid) + y * grid->pitch + x;
        const float change =
            source->depth * times * shallows_source_weight(source, x, y) + *residual;
        const float sum = *depth + change;
        const bool fits = sum > 0.0f && sum < SHALLOWS_MOST_DEPTH;
        *residual = fits ? change - (sum - *depth) : 0.0f;
        *depth = fminf(fmaxf(sum, 0.0f), SHALLOWS_MOST_DEPTH);
        block_raise(speed_of_tile_at(grid, copy, x, y), celerity(*depth) + 1e-6f);
    }
    row_barrier();
}

KERNEL void shallows_pour(const shallows_pour_job *job) {
    add_source(&job->grid, job->grid.clock->current, &job->source, 1.0f);
}

KERNEL void finish_step(const shallows_job *job, shallows_clock *clock) {
    clock->current ^= clock->seconds > 0.0f;
    clock->steps += clock->seconds > 0.0f;
    for (int edge = 0; edge < SHALLOWS_EDGES; edge++) {
        const float turns = clock->phases[edge] + clock->seconds * job->edges[edge].hertz;
        clock->phases[edge] = turns - floorf(turns);
    }
    clock->seconds = clock->fastest = 0.0f;
}

// The time that remains is cut into equal steps, because steps that alternate in length can
// resonate.
KERNEL void choose_step(const shallows_job *job, shallows_clock *clock) {
    clock->longest =
        fminf(COURANT_NUMBER * job->grid.cell_size / (clock->fastest + 1e-6f), job->longest_step);
    if (job->added < 0)
        return;
    clock->remaining += job->added;
    const int64_t most = (int64_t)(clock->longest / SHALLOWS_TIME_UNIT) + 1;
    const int64_t steps = (clock->remaining + most - 1) / most;
    const int64_t units = steps > 0 ? clock->remaining / steps : 0;
    clock->remaining -= units;
    clock->seconds = (float)units * SHALLOWS_TIME_UNIT;
}

KERNEL void shallows_between_steps(const shallows_job *job) {
    const shallows_grid *grid = &job->grid;
    shallows_clock *clock = grid->clock;
    if (BLOCK_LEADER)
        finish_step(job, clock);
    row_barrier();
    const int copy = clock->current;
    set_edges(job, copy);
    float fastest = 0.0f;
    BLOCK_EACH(i, grid->tile_columns * grid->tile_rows) {
        fastest = fastest > grid->tiles[i].speeds[copy] ? fastest : grid->tiles[i].speeds[copy];
    }
    block_raise(&clock->fastest, fastest);
    row_barrier();
    if (BLOCK_LEADER)
        choose_step(job, clock);
    row_barrier();
    for (int i = 0; i < job->spring_count && clock->seconds > 0.0f; i++)
        add_source(grid, copy, &job->springs[i], clock->seconds);
}
