// Reading and writing a flow from the host. Large transfers go in pieces, so that they need no
// second copy of the grid.
#include "flow/flow.h"

#include <math.h>
#include <string.h>

enum { QUERY_BATCH = 1 << 16 };
static const float MAX_STORED_SPEED = 1e12f;

// A row of tiles of one member, which is contiguous on the device and in the caller's array.
typedef struct band {
    int rows;
    float *cells;
    size_t bytes;
    size_t first_value; // In the caller's array.
} band;

static band band_at(const wake_flow *flow, int index) {
    const flow_grid *grid = &flow->storage.grid;
    const ptrdiff_t member = index / grid->tile_rows;
    const int row = index % grid->tile_rows * FLOW_TILE;
    const int rows = int_min(FLOW_TILE, grid->rows - row);
    return (band){.rows = rows,
                  .cells = flow->storage.state.cells + member * grid->member_floats +
                           (ptrdiff_t)row * 2 * grid->pitch,
                  .bytes = sizeof(float[2]) * (size_t)rows * (size_t)grid->pitch,
                  .first_value = (size_t)((member * grid->rows + row) * grid->columns * 2)};
}

wake_status wake_flow_read(wake_flow *flow, float *velocity) {
    const flow_grid grid = flow->storage.grid;
    TRY(list_reserve(&flow->staging, (size_t)grid.pitch * 2 * FLOW_TILE));
    for (int index = 0; index < grid.members * grid.tile_rows; index++) {
        const band band = band_at(flow, index);
        flow->device->operations->download(flow->device, flow->staging.items, band.cells,
                                           band.bytes);
        const float *restrict from = flow->staging.items;
        float *restrict to = velocity + band.first_value;
        for (int row = 0; row < band.rows; row++, from += 2L * grid.pitch, to += 2L * grid.columns)
            for (ptrdiff_t x = 0; x < grid.columns; x++) {
                to[2 * x] = from[x];
                to[2 * x + 1] = from[x + grid.pitch];
            }
    }
    return device_status(flow->device);
}

// Of absolute values; NaN if any is. Their bits order as they do, and integers vectorize.
static float largest(const float *values, size_t count) {
    int32_t most = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        most = int_max(most, bits & INT32_MAX);
    }
    float value = 0;
    memcpy(&value, &most, sizeof value);
    return value;
}

wake_status wake_flow_write(wake_flow *flow, const float *velocity) {
    const flow_grid grid = flow->storage.grid;
    const size_t band_floats = (size_t)grid.pitch * 2 * FLOW_TILE;
    const size_t values = (size_t)grid.members * (size_t)grid.rows * (size_t)grid.columns * 2;
    TRY(check_range("the magnitude of each velocity", largest(velocity, values), 0,
                    MAX_STORED_SPEED));
    TRY(list_reserve(&flow->staging, band_floats + (size_t)grid.tile_pitch));
    float *bounds = flow->staging.items + band_floats;
    memset(flow->staging.items, 0, sizeof(float) * band_floats);

    for (int index = 0; index < grid.members * grid.tile_rows; index++) {
        const band band = band_at(flow, index);
        const float *restrict from = velocity + band.first_value;
        float *restrict to = flow->staging.items;
        memset(bounds, 0, sizeof(float) * (size_t)grid.tile_pitch);
        for (int row = 0; row < band.rows;
             row++, from += 2L * grid.columns, to += 2L * grid.pitch) {
            for (ptrdiff_t x = 0; x < grid.columns; x++) {
                to[x] = from[2 * x];
                to[x + grid.pitch] = from[2 * x + 1];
            }
            for (int x = 0; x < grid.columns; x += FLOW_TILE) {
                float most =
                    largest(from + 2L * x, 2 * (size_t)int_min(FLOW_TILE, grid.columns - x));
                if (most > bounds[x / FLOW_TILE])
                    bounds[x / FLOW_TILE] = most;
            }
        }
        flow->device->operations->upload(flow->device, band.cells, flow->staging.items, band.bytes);
        flow->device->operations->upload(
            flow->device, flow->storage.state.bounds + (ptrdiff_t)index * grid.tile_pitch, bounds,
            sizeof(float) * (size_t)grid.tile_pitch);
    }
    flow->history.valid = false;
    return device_status(flow->device);
}

static flow_point locate(const wake_flow *flow, const double world[2]) {
    int32_t cell[2];
    flow_point point;
    for (int axis = 0; axis < 2; axis++) {
        // Any point this far out is outside the grid.
        const double far = 1e6;
        double cells = flow_to_cells(flow, flow->center_cell, axis, world[axis]);
        cells = cells < -far ? -far : cells > far ? far : cells;
        cell[axis] = (int32_t)cells;
        point.fraction[axis] = (float)(cells - cell[axis]);
    }
    point.column = cell[0];
    point.row = cell[1];
    return point;
}

wake_status wake_flow_sample(wake_flow *flow, const double *points, size_t count, float *velocity) {
    TRY(check_ranges("points", points, 2 * count, -WORLD_LIMIT, WORLD_LIMIT));
    if (count == 0)
        return WAKE_OK;
    device *device = flow->device;
    const int members = flow->storage.grid.members;
    const int most = int_max(QUERY_BATCH / members, 1024);
    const size_t batch = (size_t)round_up(count < (size_t)most ? (int)count : most, WIDEST_LANES);
    TRY(list_reserve(&flow->staging, batch * sizeof(flow_point) / sizeof(float)));
    TRY(buffer_reserve(device, &flow->query_buffer,
                       batch * (sizeof(flow_point) + sizeof(float[2]) * (size_t)members)));
    flow_point *uploaded = flow->query_buffer.memory;
    const flow_sample_job job = {.grid = flow->storage.grid,
                                 .cells = flow->storage.state.cells,
                                 .points = uploaded,
                                 .velocities = (float *)(uploaded + batch),
                                 .stride = (int)batch};
    for (size_t first = 0; first < count; first += batch) {
        const size_t part = count - first < batch ? count - first : batch;
        for (size_t i = 0; i < part; i++) {
            flow_point point = locate(flow, points + 2 * (first + i));
            memcpy(flow->staging.items + i * (sizeof point / sizeof(float)), &point, sizeof point);
        }
        device->operations->upload(device, uploaded, flow->staging.items,
                                   part * sizeof(flow_point));
        device->run.flow_sample(device, &job, (item_count){(int)part, 1, members});
        for (size_t member = 0; member < (size_t)members; member++)
            device->operations->download(device, velocity + 2 * (member * count + first),
                                         job.velocities + 2 * member * batch,
                                         part * sizeof(float[2]));
    }
    return device_status(device);
}

wake_status wake_flow_active_share(wake_flow *flow, double *shares) {
    const flow_grid *grid = &flow->storage.grid;
    TRY(list_reserve(&flow->staging, flow_tile_count(grid)));
    flow->device->operations->download(flow->device, flow->staging.items, flow->storage.nearby,
                                       sizeof(float) * flow_tile_count(grid));
    const float *nearby = flow->staging.items;
    for (int member = 0; member < grid->members; member++) {
        int active = 0;
        for (int row = 0; row < grid->tile_rows; row++, nearby += grid->tile_pitch)
            for (int column = 0; column < grid->tile_columns; column++)
                active += nearby[column] > 0;
        shares[member] = (double)active / (grid->tile_rows * grid->tile_columns);
    }
    return device_status(flow->device);
}
