// The edges of shallow water: the velocity through each face of an edge, and the ghost cells
// beyond.
#pragma once

#include "lanes/lanes.h"
#include "shallows/jobs.h"
#include "wakelab.h"

// One cell along an edge. Each pointer is to that cell, but `normal` is to the edge's face.
typedef struct edge_cell {
    float *depth, *normal, *along;
    float *tile_speed;
    int outward;  // Floats from a cell to the next one out.
    float sign;   // Of a velocity that leaves the grid.
    bool is_lone; // The grid is one cell across.
} edge_cell;

KERNEL int edge_length(const shallows_grid *grid, int edge) {
    return edge < 2 ? grid->rows : grid->columns;
}

KERNEL float *speed_of_tile_at(const shallows_grid *grid, int copy, int x, int y) {
    return &grid->tiles[y / SHALLOWS_TILE_ROWS * grid->tile_columns + x / SHALLOWS_TILE_COLUMNS]
                .speeds[copy];
}

KERNEL edge_cell cell_of_edge(const shallows_grid *grid, int copy, int edge, int index) {
    const int axis = edge / 2, far = edge % 2, across = axis ? grid->rows : grid->columns;
    const int x = axis ? index : far * (across - 1), y = axis ? far * (across - 1) : index;
    const int cell = y * grid->pitch + x, stride = axis ? grid->pitch : 1;
    const edge_cell found = {shallows_plane(grid, copy, SHALLOWS_DEPTH) + cell,
                             shallows_plane(grid, copy, SHALLOWS_VELOCITY + axis) + cell +
                                 far * stride,
                             shallows_plane(grid, copy, SHALLOWS_VELOCITY + 1 - axis) + cell,
                             speed_of_tile_at(grid, copy, x, y),
                             far ? stride : -stride,
                             far ? 1.0f : -1.0f,
                             across == 1};
    return found;
}

KERNEL float celerity(float depth) {
    return sqrtf(GRAVITY * depth);
}

typedef struct edge_state {
    float depth, leaving; // Outside, and the velocity out of the grid.
} edge_state;

// A long wave keeps u + 2c, its Riemann invariant, on the way out, and u - 2c on the way in.
KERNEL edge_state state_of_edge(const shallows_edge *edge, float outside, float wave, float depth,
                                float leaving) {
    edge_state state = {outside, 0.0f};
    if (edge->kind == WAKE_EDGE_DISCHARGE) {
        // It enters no faster than at its critical depth.
        state.depth = fmaxf(depth, cbrtf(outside * outside / GRAVITY));
        state.leaving = state.depth > 0.0f ? -outside / state.depth : 0.0f;
        return state;
    }
    const float inside = celerity(depth), still = celerity(outside);
    if (edge->kind == WAKE_EDGE_LEVEL) {
        state.leaving = leaving + 2.0f * (inside - still);
    } else { // Flather's condition, with still water or the incoming wave outside.
        state.depth = outside + fmaxf(fminf(wave, 0.5f * outside), -0.5f * outside);
        state.leaving = 2.0f * (inside - still) - 4.0f * (celerity(state.depth) - still);
    }
    // Nothing outside can hold back water that outruns its own waves, or draw it out faster than
    // them.
    state.leaving =
        leaving > inside ? leaving : fmaxf(fminf(state.leaving, inside), -celerity(state.depth));
    return state;
}

KERNEL void set_edge_faces(const shallows_job *job, int copy, int which) {
    const shallows_grid *grid = &job->grid;
    const shallows_edge *edge = &job->edges[which];
    const float wave =
        edge->amplitude * lane_first(lane_sin_turns(lane(grid->clock->phases[which])));
    BLOCK_EACH(i, edge_length(grid, which)) {
        const edge_cell cell = cell_of_edge(grid, copy, which, i);
        const float inner = cell.is_lone ? 0.0f : cell.normal[-cell.outward];
        edge_state state = {*cell.depth, 0.0f};
        if (edge->kind != WAKE_EDGE_WALL &&
            fmaxf(edge->outside[i], *cell.depth) > grid->dry_depth) {
            state = state_of_edge(edge, edge->outside[i], wave, *cell.depth, cell.sign * inner);
            block_raise(cell.tile_speed, fabsf(state.leaving) + celerity(state.depth));
        }
        cell.depth[cell.outward] = cell.depth[2 * cell.outward] = state.depth;
        cell.normal[0] = cell.sign * state.leaving;
        cell.normal[cell.outward] = edge->kind == WAKE_EDGE_WALL ? -inner : cell.normal[0];
    }
}

// Water slips along an edge.
KERNEL void copy_along_edge(const shallows_grid *grid, int copy, int which) {
    BLOCK_EACH(i, edge_length(grid, which)) {
        const edge_cell cell = cell_of_edge(grid, copy, which, i);
        cell.along[cell.outward] = cell.along[2 * cell.outward] = cell.along[0];
    }
}

KERNEL void set_edges(const shallows_job *job, int copy) {
    for (int edge = 0; edge < SHALLOWS_EDGES; edge++)
        set_edge_faces(job, copy, edge);
    row_barrier();
    for (int edge = 0; edge < SHALLOWS_EDGES; edge++)
        copy_along_edge(&job->grid, copy, edge);
}
