// A field's memory, and the bookkeeping of which of its tiles are active.
#include "flow/flow.h"

#include <math.h>

// Room before the border and after it for the windows that lane_gather_cells loads.
enum { END_FLOATS = 4 * WIDEST_LANES };

flow_grid grid_with_planes(flow_grid grid, int planes) {
    grid.planes = planes;
    grid.member_floats = (ptrdiff_t)(grid.rows + 2 * FLOW_BORDER) * planes * grid.pitch;
    return grid;
}

flow_grid make_grid(int columns, int rows, int members, int planes) {
    flow_grid grid = {.columns = columns, .rows = rows, .members = members};
    grid.pitch = round_up(columns, FLOW_TILE) + FLOW_MARGIN;
    grid.tile_columns = round_up(columns, FLOW_TILE) / FLOW_TILE;
    grid.tile_rows = round_up(rows, FLOW_TILE) / FLOW_TILE;
    grid.tile_pitch = round_up(grid.tile_columns, WIDEST_LANES);
    return grid_with_planes(grid, planes);
}

double field_to_cells(const wake_flow *flow, const flow_field *field, int axis, double world) {
    const int cells = axis == 0 ? field->grid.columns : field->grid.rows;
    return world / field->cell_size - rint(flow->center[axis] / field->cell_size) +
           0.5 * (cells - 1);
}

bool field_key_changed(flow_field *field, int slot, const double key[FIELD_KEY_WORDS]) {
    bool changed = false;
    for (int i = 0; i < FIELD_KEY_WORDS; i++) {
        changed |= field->keys[slot][i] != key[i];
        field->keys[slot][i] = key[i];
    }
    return changed;
}

size_t field_bytes(const flow_grid *grid) {
    return sizeof(float) * (size_t)(grid->members * grid->member_floats + 2L * END_FLOATS);
}

size_t flow_tile_count(const flow_grid *grid) {
    return (size_t)grid->members * (size_t)grid->tile_rows * (size_t)grid->tile_pitch;
}

float *flow_first_cell(const flow_grid *grid, void *memory) {
    return (float *)memory + END_FLOATS + (ptrdiff_t)FLOW_BORDER * grid->planes * grid->pitch;
}

static wake_status allocate(device *device, flow_field *field) {
    const flow_grid *grid = &field->grid;
    const size_t tiles = flow_tile_count(grid);
    TRY(buffer_reserve(device, &field->cells[0], field_bytes(grid)));
    TRY(buffer_reserve(device, &field->cells[1], field_bytes(grid)));
    TRY(buffer_reserve(device, &field->tiles, 4 * tiles * sizeof(float)));
    float *bounds = field->tiles.memory;
    field->state = (field_buffer){flow_first_cell(grid, field->cells[0].memory), bounds};
    field->spare = (field_buffer){flow_first_cell(grid, field->cells[1].memory), bounds + tiles};
    field->nearby = bounds + 2 * tiles;
    field->fresh = bounds + 3 * tiles;
    return WAKE_OK;
}

wake_status field_start(device *device, field_layout layout, flow_field *field) {
    field->grid = layout.grid;
    field->cell_size = layout.cell_size;
    const wake_status status = allocate(device, field);
    if (status != WAKE_OK)
        field_release(device, field);
    return status;
}

void field_release(device *device, flow_field *field) {
    buffer_release(device, &field->cells[0]);
    buffer_release(device, &field->cells[1]);
    buffer_release(device, &field->tiles);
    for (int i = 0; i < FIELD_DERIVED_BUFFERS; i++)
        buffer_release(device, &field->derived[i]);
    *field = (flow_field){};
}

buffer *field_state_buffer(flow_field *field) {
    return &field->cells[field->state.cells !=
                         flow_first_cell(&field->grid, field->cells[0].memory)];
}

void field_set_bounds(wake_flow *flow, const flow_field *field, float *bounds, float bound) {
    flow->device->run.fill_words(flow->device, &(fill_job){bounds, bound},
                                 (item_count){(int)flow_tile_count(&field->grid), 1, 1});
}

static void dilate(wake_flow *flow, const flow_field *field, flow_dilate_job job) {
    job.grid = field->grid;
    job.bounds = field->state.bounds;
    flow->device->run.flow_dilate(
        flow->device, &job,
        (item_count){job.grid.tile_columns, job.grid.tile_rows, job.grid.members});
}

void field_find_active(wake_flow *flow, flow_field *field, double reach, const float *stirred) {
    // Looking farther than this would cost more than skipping saves.
    const bool near = reach <= FLOW_MAX_RADIUS;
    const int tiles = near ? (int)ceil(reach / FLOW_TILE) : 0;
    dilate(flow, field,
           (flow_dilate_job){.stirred = stirred,
                             .nearby = field->nearby,
                             .left = -tiles,
                             .bottom = -tiles,
                             .right = tiles,
                             .top = tiles,
                             .least = near && flow->members[0].skip_tiles != 0 ? 0.0f : 1e-20f});
}

void field_swap(flow_field *field) {
    const field_buffer written = field->spare;
    field->spare = field->state;
    field->state = (field_buffer){written.cells, field->fresh};
    field->fresh = written.bounds;
}

flow_pass field_pass(wake_flow *flow, flow_field *field) {
    const flow_pass pass = {.grid = field->grid,
                            .boundaries = flow_boundaries_of(flow),
                            .from = field->state.cells,
                            .to = field->spare,
                            .fresh = field->fresh,
                            .nearby = field->nearby};
    field_set_bounds(flow, field, pass.fresh, 0);
    field_swap(field);
    return pass;
}

void field_move(wake_flow *flow, flow_field *field, const int shift[2]) {
    dilate(flow, field,
           (flow_dilate_job){.nearby = field->fresh,
                             .left = (int)floor((double)shift[0] / FLOW_TILE),
                             .bottom = (int)floor((double)shift[1] / FLOW_TILE),
                             .right = (int)ceil((double)shift[0] / FLOW_TILE),
                             .top = (int)ceil((double)shift[1] / FLOW_TILE)});
    const flow_move_job job = {
        field->grid, field->state, field->spare, field->fresh, {shift[0], shift[1]}};
    flow->device->run.flow_move(flow->device, &job, grid_cells(&field->grid));
    field_swap(field);
}
