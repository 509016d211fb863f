// Shallow water's arrays, as the caller reads, writes and shares them.
#include "parameters/parameters.h"
#include "shallows/shallows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static constexpr float MOST_SPEED = 1000;

static wake_status check_cells(const char *name, const float *values, int each, int columns,
                               int rows, float least, float most) {
    for (int i = 0; values && i < each * columns * rows; i++)
        if (!(values[i] >= least && values[i] <= most))
            return fail(WAKE_ERROR_VALUE,
                        "%s must be from %g to %g, and is %g in row %d, column %d", name, least,
                        most, values[i], i / each / columns, i / each % columns);
    return WAKE_OK;
}

wake_status check_state(const float *depth, const float *velocity, int columns, int rows) {
    TRY(check_cells("depth", depth, 1, columns, rows, 0, SHALLOWS_MOST_DEPTH));
    return check_cells("velocity", velocity, 2, columns, rows, -MOST_SPEED, MOST_SPEED);
}

// A copy of the state's first planes on the host, laid out as on the device.
typedef struct host_planes {
    float *memory, *planes[SHALLOWS_PLANES];
    float *on_device;
    size_t bytes;
} host_planes;

static wake_status download(wake_shallows *water, int planes, host_planes *copy) {
    const shallows_grid *grid = &water->job.grid;
    copy->bytes = sizeof(float) * (size_t)planes * (size_t)grid->plane_floats;
    copy->on_device = shallows_plane(grid, water->clock.current, 0) - shallows_first_cell(grid);
    copy->memory = malloc(copy->bytes);
    if (!copy->memory)
        return fail_memory(copy->bytes);
    for (ptrdiff_t i = 0; i < planes; i++)
        copy->planes[i] = copy->memory + i * grid->plane_floats + shallows_first_cell(grid);
    if (water->shared_out)
        water->device->operations->synchronize_all(water->device);
    water->device->operations->download(water->device, copy->memory, copy->on_device, copy->bytes);
    return WAKE_OK;
}

wake_status wake_shallows_read(wake_shallows *water, float *depth, float *velocity) {
    const shallows_grid *grid = &water->job.grid;
    host_planes copy = {};
    TRY(download(water, velocity ? SHALLOWS_PLANES : 1, &copy));
    for (int y = 0; y < grid->rows; y++)
        for (int x = 0; x < grid->columns; x++) {
            const int cell = y * grid->pitch + x, index = y * grid->columns + x;
            const float here = copy.planes[SHALLOWS_DEPTH][cell];
            if (depth)
                depth[index] = here;
            for (int axis = 0; axis < 2 && velocity; axis++) {
                const float *faces = copy.planes[SHALLOWS_VELOCITY + axis] + cell;
                velocity[2 * index + axis] =
                    here > grid->dry_depth ? (faces[0] + faces[axis ? grid->pitch : 1]) / 2 : 0;
            }
        }
    free(copy.memory);
    return device_status(water->device);
}

// A face takes the mean of the velocities to either side, weighted by their depths.
static void find_faces(const shallows_grid *grid, const float *velocity, int axis,
                       const host_planes *copy) {
    const float *depth = copy->planes[SHALLOWS_DEPTH];
    for (int y = axis; y < grid->rows; y++)
        for (int x = !axis; x < grid->columns; x++) {
            const int cell = y * grid->pitch + x, index = 2 * (y * grid->columns + x) + axis;
            const float lower = depth[cell - (axis ? grid->pitch : 1)], upper = depth[cell];
            const float momentum =
                lower * velocity[index - 2 * (axis ? grid->columns : 1)] + upper * velocity[index];
            copy->planes[SHALLOWS_VELOCITY + axis][cell] =
                lower + upper > grid->dry_depth ? momentum / (lower + upper) : 0;
        }
}

wake_status wake_shallows_write(wake_shallows *water, const float *depth, const float *velocity) {
    const shallows_grid *grid = &water->job.grid;
    host_planes copy = {};
    TRY(check_state(depth, velocity, grid->columns, grid->rows));
    TRY(download(water, SHALLOWS_PLANES, &copy));
    for (int y = 0; y < grid->rows && depth; y++)
        memcpy(copy.planes[SHALLOWS_DEPTH] + y * grid->pitch, depth + y * grid->columns,
               sizeof(float) * (size_t)grid->columns);
    for (int axis = 0; axis < 2 && velocity; axis++)
        find_faces(grid, velocity, axis, &copy);
    water->device->operations->upload(water->device, copy.on_device, copy.memory, copy.bytes);
    free(copy.memory);
    return shallows_take_writes(water);
}

wake_status wake_shallows_share(wake_shallows *water, const char *name, wake_array *array) {
    const char *names = "depth velocity_x velocity_y";
    const int plane = find_word(names, name);
    if (plane < 0)
        return fail(WAKE_ERROR_NAME, "there is no array '%.100s', only: %s", name, names);
    const shallows_grid *grid = &water->job.grid;
    *array = (wake_array){.data = shallows_plane(grid, water->clock.current, plane),
                          .dimensions = 2,
                          .shape = {grid->rows + (plane == SHALLOWS_VELOCITY + 1),
                                    grid->columns + (plane == SHALLOWS_VELOCITY)},
                          .strides = {grid->pitch, 1}};
    TRY(buffer_share(water->device, &water->state, array));
    water->shared_out = true;
    return WAKE_OK;
}

wake_status wake_shallows_active_share(wake_shallows *water, double *share) {
    const shallows_grid *grid = &water->job.grid;
    const size_t count = (size_t)grid->tile_columns * (size_t)grid->tile_rows;
    LIST(shallows_tile) tiles = {};
    TRY(list_reserve(&tiles, count));
    water->device->operations->download(water->device, tiles.items, grid->tiles,
                                        sizeof *tiles.items * count);
    size_t active = 0;
    for (size_t i = 0; i < count; i++)
        active += tiles.items[i].steps_left > 0;
    *share = (double)active / (double)count;
    free(tiles.items);
    return device_status(water->device);
}

// It has no padding. The device's state follows it.
typedef struct saved_header {
    char version[24];
    int64_t columns, rows;
    double time;
} saved_header;

static saved_header header_of(const wake_shallows *water) {
    return (saved_header){"wakelab " WAKELAB_VERSION, water->job.grid.columns, water->job.grid.rows,
                          water->time};
}

wake_status wake_shallows_save_state(wake_shallows *water, void *state, size_t capacity,
                                     size_t *size) {
    const saved_header header = header_of(water);
    *size = sizeof header + water->state_bytes;
    if (!state)
        return WAKE_OK;
    if (capacity < *size)
        return fail(WAKE_ERROR_VALUE, "the state needs %zu bytes, and capacity is %zu", *size,
                    capacity);
    if (water->shared_out)
        TRY(shallows_take_writes(water));
    memcpy(state, &header, sizeof header);
    water->device->operations->download(water->device, (char *)state + sizeof header,
                                        water->state.memory, water->state_bytes);
    return device_status(water->device);
}

wake_status wake_shallows_restore_state(wake_shallows *water, const void *state, size_t size) {
    saved_header header = header_of(water);
    if (size != sizeof header + water->state_bytes ||
        memcmp(state, &header, offsetof(saved_header, time)) != 0)
        return fail(WAKE_ERROR_VALUE, "that is not a state that %s saved from a grid of this shape",
                    header.version);
    memcpy(&header, state, sizeof header);
    const char *bytes = (const char *)state + sizeof header;
    memcpy(&water->clock, bytes + ((char *)water->job.grid.clock - (char *)water->state.memory),
           sizeof water->clock);
    water->time = header.time;
    water->device->operations->upload(water->device, water->state.memory, bytes,
                                      water->state_bytes);
    return device_status(water->device);
}
