// Making shallow water, and its memory.
#include "shallows/shallows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Floats resolve 8 mm at this height above the bed's lowest point.
static constexpr double MOST_RELIEF = 1e5;

wake_shallows_desc wake_shallows_defaults(void) {
    return (wake_shallows_desc){.extent = 100,
                                .forces = {.friction = 0.03, .speed_limit = 30, .dry_depth = 1e-6}};
}

static wake_status check_bed(const wake_shallows_desc *desc) {
    double lowest = INFINITY, highest = -INFINITY;
    for (int i = 0; i < desc->columns * desc->rows; i++) {
        const double z = desc->bed[i];
        if (isnan(z))
            return fail(WAKE_ERROR_VALUE,
                        "the bed is NaN in row %d, column %d: fill its gaps first",
                        i / desc->columns, i % desc->columns);
        lowest = z < lowest ? z : lowest;
        highest = z > highest ? z : highest;
    }
    TRY(check_ranges("the bed", (double[]){lowest, highest}, 2, -WORLD_LIMIT, WORLD_LIMIT));
    return check_range("the bed's highest point over its lowest", highest - lowest, 0, MOST_RELIEF);
}

wake_status check_shallows(const wake_shallows_desc *desc) {
    TRY(check_range("the bed's columns", desc->columns, 1, MAX_SHALLOWS_SIDE));
    TRY(check_range("the bed's rows", desc->rows, 1, MAX_SHALLOWS_SIDE));
    TRY(check_ranges("center", desc->center, 2, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(check_range("extent", desc->extent, 1e-4 * desc->columns, 1e5 * desc->columns));
    if (!desc->bed)
        return fail(WAKE_ERROR_VALUE, "shallow water needs a bed");
    TRY(check_bed(desc));
    TRY(check_state(desc->depth, desc->velocity, desc->columns, desc->rows));
    return check_forces(&desc->forces, desc->center,
                        (double[]){desc->extent, desc->extent * desc->rows / desc->columns});
}

static wake_status lay_out(wake_shallows *water, int columns, int rows) {
    shallows_grid *grid = &water->job.grid;
    *grid = (shallows_grid){.columns = columns,
                            .rows = rows,
                            .tile_columns =
                                round_up(columns, SHALLOWS_TILE_COLUMNS) / SHALLOWS_TILE_COLUMNS,
                            .tile_rows = round_up(rows, SHALLOWS_TILE_ROWS) / SHALLOWS_TILE_ROWS,
                            .cell_size = (float)water->cell_size};
    grid->pitch = grid->tile_columns * SHALLOWS_TILE_COLUMNS + 2 * SHALLOWS_MARGIN_COLUMNS;
    grid->plane_floats = grid->pitch * (rows + 2 * SHALLOWS_MARGIN_ROWS);
    const size_t plane = sizeof(float) * (size_t)grid->plane_floats,
                 planes = plane * (2 * SHALLOWS_PLANES + 1);
    water->state_bytes =
        planes + sizeof(shallows_clock) +
        sizeof(shallows_tile) * (size_t)grid->tile_columns * (size_t)grid->tile_rows;
    TRY(buffer_reserve(water->device, &water->bed, plane));
    TRY(buffer_reserve(water->device, &water->state, water->state_bytes));
    grid->bed = (float *)water->bed.memory + shallows_first_cell(grid);
    grid->planes = (float *)water->state.memory + shallows_first_cell(grid);
    grid->clock = (shallows_clock *)((char *)water->state.memory + planes);
    grid->tiles = (shallows_tile *)(grid->clock + 1);
    return WAKE_OK;
}

// The bed goes on level beyond each edge.
static wake_status upload_bed(wake_shallows *water, const double *bed) {
    const shallows_grid *grid = &water->job.grid;
    water->datum = INFINITY;
    for (size_t i = 0; i < shallows_cells(water); i++)
        water->datum = bed[i] < water->datum ? bed[i] : water->datum;
    LIST(float) plane = {};
    TRY(list_reserve(&plane, (size_t)grid->plane_floats));
    for (int y = 0; y < grid->rows + 2 * SHALLOWS_MARGIN_ROWS; y++) {
        const double *row =
            bed + int_min(int_max(y - SHALLOWS_MARGIN_ROWS, 0), grid->rows - 1) * grid->columns;
        for (int x = 0; x < grid->pitch; x++)
            plane.items[y * grid->pitch + x] =
                (float)(row[int_min(int_max(x - SHALLOWS_MARGIN_COLUMNS, 0), grid->columns - 1)] -
                        water->datum);
    }
    water->device->operations->upload(water->device, water->bed.memory, plane.items,
                                      sizeof(float) * (size_t)grid->plane_floats);
    free(plane.items);
    return WAKE_OK;
}

static wake_status keep_rim(wake_shallows *water, const wake_shallows_desc *desc) {
    const shallows_grid *grid = &water->job.grid;
    const ptrdiff_t length = rim_start(grid, SHALLOWS_EDGES);
    TRY(list_reserve(&water->rim, 2 * (size_t)length));
    const int firsts[SHALLOWS_EDGES] = {0, grid->columns - 1, 0, (grid->rows - 1) * grid->columns};
    for (int edge = 0; edge < SHALLOWS_EDGES; edge++)
        for (ptrdiff_t i = rim_start(grid, edge), cell = firsts[edge];
             i < rim_start(grid, edge + 1); i++, cell += edge < 2 ? grid->columns : 1) {
            water->rim.items[i] = desc->bed[cell];
            water->rim.items[length + i] = desc->depth ? desc->depth[cell] : 0;
        }
    return WAKE_OK;
}

static wake_status start(wake_shallows *water, const wake_shallows_desc *desc) {
    memcpy(water->center, desc->center, sizeof water->center);
    water->size[0] = desc->extent;
    water->size[1] = desc->extent * desc->rows / desc->columns;
    water->cell_size = desc->extent / desc->columns;
    TRY(lay_out(water, desc->columns, desc->rows));
    TRY(upload_bed(water, desc->bed));
    TRY(keep_rim(water, desc));
    TRY(wake_shallows_set_forces(water, &desc->forces));
    return wake_shallows_write(water, desc->depth, desc->velocity);
}

wake_status shallows_make(device *device, const wake_shallows_desc *desc, wake_shallows **made) {
    wake_shallows *water = calloc(1, sizeof *water);
    if (!water)
        return fail_memory(sizeof *water);
    water->device = device_retain(device);
    const wake_status status = start(water, desc);
    if (status == WAKE_OK)
        *made = water;
    else
        wake_shallows_destroy(water);
    return status;
}

wake_status wake_shallows_create(const wake_device_desc *where, const wake_shallows_desc *desc,
                                 wake_shallows **water) {
    device *device = nullptr;
    TRY(check_shallows(desc));
    TRY(device_open(where, &device));
    const wake_status status = shallows_make(device, desc, water);
    device_close(device);
    return status;
}

void wake_shallows_destroy(wake_shallows *water) {
    if (!water)
        return;
    buffer *buffers[] = {&water->bed, &water->springs, &water->outside, &water->state};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        buffer_release(water->device, buffers[i]);
    free(water->rim.items);
    device_close(water->device);
    free(water);
}

void wake_shallows_describe(const wake_shallows *water, wake_shallows_info *info) {
    *info = (wake_shallows_info){.device = water->device->info,
                                 .columns = water->job.grid.columns,
                                 .rows = water->job.grid.rows,
                                 .center = {water->center[0], water->center[1]},
                                 .cell_size = water->cell_size,
                                 .time = water->time,
                                 .stable_step = water->clock.longest,
                                 .steps = water->clock.steps,
                                 .bytes = water->bed.capacity + water->state.capacity +
                                          water->springs.capacity + water->outside.capacity};
}
