// Reading, writing and sharing a flow. Large transfers go in pieces, so that they need no
// second copy of the grid.
#include "flow/flow.h"

#include <math.h>
#include <string.h>

enum { QUERY_BATCH = 1 << 16, TRANSFER_CELLS = 1 << 17 };
static constexpr float MAX_STORED_SPEED = 1e12f;

// The number of rows in one transfer.
static int rows_at_once(const flow_grid *grid) {
    return int_min(grid->rows, int_max(TRANSFER_CELLS / grid->pitch, 1));
}

static float *cells_at(const flow_grid *grid, field_buffer field, int member, int row) {
    return field.cells + member * grid->member_floats + (ptrdiff_t)row * grid->planes * grid->pitch;
}

wake_status flow_interleave(wake_flow *flow, wake_layer layer, int member, int first_row, int rows,
                            const float **pairs) {
    device *device = flow->device;
    const flow_grid *grid = &flow->grid;
    const item_count cells = {grid->columns, rows, 1};
    const size_t bytes = sizeof(float[2]) * (size_t)rows * (size_t)grid->pitch;
    TRY(buffer_reserve(device, &flow->query_buffer, bytes));
    float *to = flow->query_buffer.memory;
    const flow_field *fields[] = {[WAKE_LAYER_VELOCITY] = &flow->velocity,
                                  [WAKE_LAYER_RINGS] = &flow->rings,
                                  [WAKE_LAYER_TRACERS] = &flow->tracers};
    flow_await_writes(flow);
    if (layer > WAKE_LAYER_TRACERS) {
        TRY(flow_refresh_boundaries(flow));
        const flow_boundaries_job job = {*grid, flow_boundaries_of(flow),
                                         layer == WAKE_LAYER_OBSTACLES, first_row, to};
        device->run.flow_export_boundaries(device, &job, cells);
    } else if (field_is_on(fields[layer])) {
        const flow_exchange_job job = {
            .grid = fields[layer]->grid,
            .cells = cells_at(&fields[layer]->grid, fields[layer]->state, member, first_row),
            .to = to};
        device->run.flow_export(device, &job, cells);
    } else {
        device->operations->clear(device, to, bytes);
    }
    *pairs = to;
    return WAKE_OK;
}

wake_status wake_flow_read_layer(wake_flow *flow, wake_layer layer, float *values) {
    TRY(check_range("layer", layer, WAKE_LAYER_VELOCITY, WAKE_LAYER_OBSTACLES));
    TRY(flow_refresh_fields(flow));
    const flow_grid *grid = &flow->grid;
    const int most = rows_at_once(grid);
    const size_t row_floats = 2 * (size_t)grid->columns, padded = 2 * (size_t)grid->pitch;
    TRY(list_reserve(&flow->staging, padded * (size_t)most));
    for (int member = 0; member < grid->members; member++)
        for (int first = 0; first < grid->rows; first += most) {
            const size_t rows = (size_t)int_min(most, grid->rows - first);
            const float *pairs = nullptr;
            TRY(device_poll(flow->device));
            TRY(flow_interleave(flow, layer, member, first, (int)rows, &pairs));
            flow->device->operations->download(flow->device, flow->staging.items, pairs,
                                               sizeof(float) * padded * rows);
            for (size_t row = 0; row < rows; row++, values += row_floats)
                memcpy(values, flow->staging.items + row * padded, sizeof(float) * row_floats);
        }
    return device_status(flow->device);
}

wake_status wake_flow_read(wake_flow *flow, float *velocity) {
    return wake_flow_read_layer(flow, WAKE_LAYER_VELOCITY, velocity);
}

// For a field with a grid of its own, which all members share.
static wake_status read_resampled(wake_flow *flow, const flow_field *field, int plane,
                                  float *values) {
    const flow_grid *grid = &flow->grid;
    const size_t columns = (size_t)grid->columns, pitch = (size_t)grid->pitch;
    const int most = rows_at_once(grid);
    TRY(list_reserve(&flow->staging, pitch * (size_t)most));
    TRY(buffer_reserve(flow->device, &flow->query_buffer, sizeof(float) * pitch * (size_t)most));
    flow_resample_job job = {.grid = field->grid,
                             .plane = field->state.cells + plane * field->grid.pitch,
                             .scale = (float)(flow->cell_size / field->cell_size),
                             .to = flow->query_buffer.memory,
                             .pitch = grid->pitch};
    for (int first = 0; first < grid->rows; first += most) {
        const int rows = int_min(most, grid->rows - first);
        for (int axis = 0; axis < 2; axis++) {
            const double cells = axis * first - flow_to_cells(flow, flow->center_cell, axis, 0);
            job.offset[axis] = (float)field_to_cells(flow, field, axis, cells * flow->cell_size);
        }
        TRY(device_poll(flow->device));
        flow->device->run.flow_resample(flow->device, &job, (item_count){grid->columns, rows, 1});
        flow->device->operations->download(flow->device, flow->staging.items, job.to,
                                           sizeof(float) * pitch * (size_t)rows);
        for (size_t i = 0; i < (size_t)grid->members * (size_t)rows; i++) {
            const size_t member = i / (size_t)rows, row = i % (size_t)rows;
            memcpy(values + (member * (size_t)grid->rows + (size_t)first + row) * columns,
                   flow->staging.items + row * pitch, sizeof(float) * columns);
        }
    }
    return device_status(flow->device);
}

static wake_status read_plane(wake_flow *flow, const flow_field *field, int plane, float *values) {
    const size_t columns = (size_t)flow->grid.columns;
    if (!field_is_on(field)) {
        memset(values, 0,
               sizeof(float) * columns * (size_t)flow->grid.rows * (size_t)flow->grid.members);
        return WAKE_OK;
    }
    const flow_grid *grid = &field->grid;
    const int most = rows_at_once(grid);
    const size_t row_floats = (size_t)grid->planes * (size_t)grid->pitch;
    TRY(list_reserve(&flow->staging, row_floats * (size_t)most));
    const float *staged = flow->staging.items + (ptrdiff_t)plane * grid->pitch;
    flow_await_writes(flow);
    for (int member = 0; member < grid->members; member++)
        for (int first = 0; first < grid->rows; first += most) {
            const size_t rows = (size_t)int_min(most, grid->rows - first);
            TRY(device_poll(flow->device));
            flow->device->operations->download(flow->device, flow->staging.items,
                                               cells_at(grid, field->state, member, first),
                                               sizeof(float) * row_floats * rows);
            for (size_t row = 0; row < rows; row++, values += columns)
                memcpy(values, staged + row * row_floats, sizeof(float) * columns);
        }
    return device_status(flow->device);
}

wake_status wake_flow_read_field(wake_flow *flow, const char *name, float *values) {
    TRY(flow_refresh_fields(flow));
    for (int i = 0; i < FIELD_COUNT; i++) {
        const int plane = find_word(FIELDS[i].plane_names, name);
        const bool own_grid = FIELDS[i].kind->layout && field_is_on(&flow->fields[i]);
        if (plane >= 0)
            return (own_grid ? read_resampled : read_plane)(flow, &flow->fields[i], plane, values);
    }
#define PLANE_NAMES(field, planes, names) " " names
    return fail(WAKE_ERROR_NAME, "there is no field '%.100s', only:" FIELD_TABLE(PLANE_NAMES),
                name);
}

void flow_await_writes(wake_flow *flow) {
    if (flow->shared_out)
        flow->device->operations->synchronize_all(flow->device);
}

void flow_begin_change(wake_flow *flow) {
    flow->revision++;
    if (!flow->shared_out)
        return;
    flow_await_writes(flow);
    field_set_bounds(flow, &flow->velocity, flow->velocity.state.bounds, INFINITY);
    field_set_bounds(flow, &flow->velocity, flow->velocity.spare.bounds, INFINITY);
    flow->shared_out =
        buffer_is_shared(&flow->velocity.cells[0]) || buffer_is_shared(&flow->velocity.cells[1]);
}

wake_status wake_flow_share(wake_flow *flow, wake_array *velocity) {
    const flow_grid *grid = &flow->grid;
    *velocity = (wake_array){.data = flow->velocity.state.cells,
                             .dimensions = 4,
                             .shape = {grid->members, grid->rows, grid->columns, 2},
                             .strides = {grid->member_floats, 2L * grid->pitch, 1, grid->pitch}};
    flow->shared_out = true;
    flow->history.valid = false;
    return buffer_share(flow->device, field_state_buffer(&flow->velocity), velocity);
}

// Imports go into the spare buffer, because their source may be a view of the state.
static void import_rows(wake_flow *flow, strided_floats from, int member, int first_row, int rows) {
    const flow_grid *grid = &flow->grid;
    const flow_exchange_job job = {.grid = *grid,
                                   .cells = cells_at(grid, flow->velocity.spare, member, first_row),
                                   .from = from,
                                   .bounds = flow->velocity.fresh +
                                             (ptrdiff_t)member * grid->tile_rows * grid->tile_pitch,
                                   .first_row = first_row};
    flow->device->run.flow_import(flow->device, &job, (item_count){grid->columns, rows, 1});
}

static void start_import(wake_flow *flow) {
    flow_begin_change(flow);
    field_set_bounds(flow, &flow->velocity, flow->velocity.spare.bounds,
                     INFINITY); // In case an interrupt leaves it half written.
    field_set_bounds(flow, &flow->velocity, flow->velocity.fresh, 0);
}

static wake_status finish_import(wake_flow *flow) {
    field_swap(&flow->velocity);
    flow->history.valid = false;
    return device_status(flow->device);
}

// Positive floats sort in the same order as their bits, and the compiler vectorizes a loop over
// integers, which it may not do with floats.
float largest_magnitude(const float *values, size_t count) {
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
    const flow_grid *grid = &flow->grid;
    const int most = rows_at_once(grid);
    const size_t row_floats = 2 * (size_t)grid->columns;
    const float bound =
        largest_magnitude(velocity, (size_t)grid->members * (size_t)grid->rows * row_floats);
    TRY(check_range("the magnitude of each velocity", bound, 0, MAX_STORED_SPEED));
    TRY(buffer_reserve(flow->device, &flow->query_buffer,
                       sizeof(float) * row_floats * (size_t)most));
    const strided_floats uploaded = {flow->query_buffer.memory, (ptrdiff_t)row_floats, 1, 2,
                                     grid->columns};
    start_import(flow);
    for (int member = 0; member < grid->members; member++)
        for (int first = 0; first < grid->rows; first += most) {
            const int rows = int_min(most, grid->rows - first);
            TRY(device_poll(flow->device));
            flow->device->operations->upload(flow->device, flow->query_buffer.memory, velocity,
                                             sizeof(float) * row_floats * (size_t)rows);
            import_rows(flow, uploaded, member, first, rows);
            velocity += row_floats * (size_t)rows;
        }
    return finish_import(flow);
}

wake_status wake_flow_write_array(wake_flow *flow, const wake_array *velocity) {
    const flow_grid *grid = &flow->grid;
    TRY(check_array(flow->device, "velocity", velocity, 4,
                    (int64_t[]){grid->members, grid->rows, grid->columns, 2}));
    flow->device->operations->synchronize_all(flow->device);
    for (int member = 0; member < grid->members; member++)
        TRY(check_floats_on(flow->device, "each velocity", array_planes(velocity, member),
                            (item_count){grid->columns, grid->rows, 2}, -MAX_STORED_SPEED,
                            MAX_STORED_SPEED, &flow->query_buffer));
    start_import(flow);
    for (int member = 0; member < grid->members; member++)
        import_rows(flow, array_planes(velocity, member), member, 0, grid->rows);
    flow->device->operations->synchronize(flow->device);
    return finish_import(flow);
}

static flow_point locate(const wake_flow *flow, const double world[2]) {
    int32_t cell[2];
    flow_point point;
    for (int axis = 0; axis < 2; axis++) {
        const double far = 1e9; // Fits an int32, with room to add to it.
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
    TRY(flow_refresh_boundaries(flow));
    flow_await_writes(flow);
    device *device = flow->device;
    const int members = flow->grid.members;
    const int most = int_max(QUERY_BATCH / members, 1024);
    const size_t batch = (size_t)round_up(count < (size_t)most ? (int)count : most, WIDEST_LANES);
    TRY(list_reserve(&flow->staging, batch * sizeof(flow_point) / sizeof(float)));
    TRY(buffer_reserve(device, &flow->query_buffer,
                       batch * (sizeof(flow_point) + sizeof(float[2]) * (size_t)members)));
    flow_point *uploaded = flow->query_buffer.memory;
    const flow_sample_job job = {.grid = flow->grid,
                                 .boundaries = flow_boundaries_of(flow),
                                 .cells = flow->velocity.state.cells,
                                 .points = uploaded,
                                 .velocities = (float *)(uploaded + batch),
                                 .stride = (int)batch};
    for (size_t first = 0; first < count; first += batch) {
        const size_t part = count - first < batch ? count - first : batch;
        TRY(device_poll(device));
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
    const flow_grid *grid = &flow->grid;
    TRY(list_reserve(&flow->staging, flow_tile_count(grid)));
    flow->device->operations->download(flow->device, flow->staging.items, flow->velocity.nearby,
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
