// The surface of simulated water, and where on the map there is any to draw.
#include "simulation/simulated_water.h"

#include <stdlib.h>
#include <string.h>

static float *records_of(const simulated_water *water, int which) {
    return (float *)water->records.memory +
           (size_t)which * (water->records.capacity / sizeof(float[2][4]) * 4);
}

wake_status update_simulated_surface(simulated_water *water) {
    if (!water->surface_is_stale)
        return WAKE_OK;
    device *device = water->solver->device;
    const int columns = water->blocks[0], rows = water->blocks[1];
    const size_t bytes = sizeof(float) * (size_t)columns * (size_t)rows;
    const shallows_surface_job job = {
        .grid = water->solver->job.grid,
        .reservoir = {.level = water->solver->job.reservoir.level,
                      .per_depth = water->solver->job.reservoir.per_depth},
        .foam = tracer_plane(water, TRACER_FOAM + water->foam_plane),
        .wetness = tracer_plane(water, TRACER_WETNESS),
        .shown = tracer_plane(water, TRACER_SHOWN),
        .records = {records_of(water, 0), records_of(water, 1)},
        .wet_blocks = water->wet_blocks.memory,
        .padded_columns = water->padded_columns,
        .block_columns = columns};
    device->operations->clear(device, job.wet_blocks, bytes);
    device->run.find_shallows_surface(device, &job,
                                      (item_count){job.grid.columns, job.grid.rows, 1});
    float *sums = water->wet_sums.items;
    device->operations->download(device, sums, job.wet_blocks, bytes);
    for (int y = 0; y < rows; y++) {
        float in_row = 0;
        for (int x = 0; x < columns; x++, sums++) {
            in_row += *sums;
            *sums = in_row + (y > 0 ? sums[-columns] : 0);
        }
    }
    water->surface_is_stale = false;
    return device_status(device);
}

// A world coordinate in cells, where 0 is the center of the first.
static double to_cells(const wake_shallows *solver, int axis, double world) {
    return (world - solver->center[axis] + solver->size[axis] / 2) / solver->cell_size - 0.5;
}

shallows_sampler simulated_sampler_at(const simulated_water *water, const double origin[3]) {
    const wake_shallows *solver = water->solver;
    return (shallows_sampler){
        .records = {records_of(water, 0), records_of(water, 1)},
        .origin = {(float)to_cells(solver, 0, origin[0]), (float)to_cells(solver, 1, origin[1])},
        .cells_per_meter = (float)(1 / solver->cell_size),
        .last = {(float)(solver->job.grid.columns - 1), (float)(solver->job.grid.rows - 1)},
        .padded_columns = water->padded_columns,
        .level = (float)(water->level - origin[2])};
}

static float wet_blocks_before(const simulated_water *water, int column, int row) {
    return column > 0 && row > 0 ? water->wet_sums.items[(row - 1) * water->blocks[0] + column - 1]
                                 : 0;
}

bool is_dry_land(const simulated_water *water, const double middle[2], double half) {
    const wake_shallows *solver = water->solver;
    int low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        if (fabs(middle[axis] - solver->center[axis]) + half > solver->size[axis] / 2)
            return false;
        low[axis] = (int)fmax(to_cells(solver, axis, middle[axis] - half), 0) >> WET_BLOCK_LOG2;
        high[axis] =
            int_min(((int)ceil(to_cells(solver, axis, middle[axis] + half)) >> WET_BLOCK_LOG2) + 1,
                    water->blocks[axis]);
    }
    return wet_blocks_before(water, high[0], high[1]) + wet_blocks_before(water, low[0], low[1]) ==
           wet_blocks_before(water, low[0], high[1]) + wet_blocks_before(water, high[0], low[1]);
}

// Copies one of every `stride` floats of rows that are `pitch` floats apart, and adds a number.
static wake_status read_cells(const wake_shallows *solver, const float *first, int pitch,
                              int stride, double added, float *values) {
    const shallows_grid *grid = &solver->job.grid;
    const size_t floats =
        (size_t)pitch * (size_t)(grid->rows - 1) + (size_t)stride * (size_t)grid->columns;
    LIST(float) copy = {};
    TRY(list_reserve(&copy, floats));
    solver->device->operations->download(solver->device, copy.items, first, sizeof(float) * floats);
    for (int y = 0; y < grid->rows; y++)
        for (int x = 0; x < grid->columns; x++)
            *values++ = (float)(copy.items[y * pitch + x * stride] + added);
    free(copy.items);
    return device_status(solver->device);
}

wake_status read_simulated_water(simulated_water *water, const char *name, float *values) {
    enum { DEPTH, VELOCITY, FOAM, WETNESS, SURFACE };
    const char *names = "depth velocity foam wetness surface";
    wake_shallows *solver = water->solver;
    const int pitch = solver->job.grid.pitch;
    switch (find_word(names, name)) {
    case DEPTH:
        return wake_shallows_read(solver, values, nullptr);
    case VELOCITY:
        return wake_shallows_read(solver, nullptr, values);
    case FOAM:
        return read_cells(solver, tracer_plane(water, TRACER_FOAM + water->foam_plane), pitch, 1, 0,
                          values);
    case WETNESS:
        return read_cells(solver, tracer_plane(water, TRACER_WETNESS), pitch, 1, 0, values);
    case SURFACE:
        TRY(update_simulated_surface(water));
        return read_cells(solver, records_of(water, 0), 4 * water->padded_columns, 4, water->level,
                          values);
    default:
        return fail(WAKE_ERROR_NAME, "simulated water has no '%.100s', only: %s", name, names);
    }
}
