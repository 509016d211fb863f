// The current and the obstacles: maps that stay in the world while the window moves over them.
#include "flow/flow.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static constexpr float MAX_CURRENT = 1e4f;

static wake_status check_map(const wake_map_desc *map) {
    const double most = wake_parameter_at(PARAMETER_flow_resolution)->maximum;
    TRY(check_range("a map's columns", map->columns, 1, most));
    TRY(check_range("a map's rows", map->rows, 1, most));
    TRY(check_ranges("a map's center", map->center, 2, -WORLD_LIMIT, WORLD_LIMIT));
    return check_ranges("a map's size", map->size, 2, 1e-3, INFINITY);
}

// Uploads `encoded`, and keeps a copy of `given` if the flow keeps its maps.
static wake_status store_map(wake_flow *flow, stored_map *map, const wake_map_desc *desc,
                             const void *given, size_t given_bytes, const void *encoded,
                             size_t encoded_bytes) {
    if (flow->keeps_maps)
        TRY(list_reserve(&map->given, given_bytes));
    TRY(buffer_fill(flow->device, &map->texels, encoded, encoded_bytes));
    if (flow->keeps_maps)
        memcpy(map->given.items, given, given_bytes);
    map->desc = *desc;
    return WAKE_OK;
}

void release_map(device *device, stored_map *map) {
    buffer_release(device, &map->texels);
    free(map->given.items);
    *map = (stored_map){};
}

static const stored_map *current_in_use(const wake_flow *flow) {
    return flow->current.texels.memory ? &flow->current : &flow->driven;
}

void flow_drive_current(wake_flow *flow, const wake_map_desc *map, float *velocity, float fastest) {
    if (!map && !flow->driven.texels.memory)
        return;
    flow->driven = (stored_map){.desc = map ? *map : (wake_map_desc){}, .fastest = fastest};
    flow->driven.texels.memory = velocity;
    flow->fastest_current = current_in_use(flow)->fastest;
    flow_boundaries_changed(flow);
}

wake_status wake_flow_set_current(wake_flow *flow, const wake_map_desc *map,
                                  const float *velocity) {
    flow_boundaries_changed(flow);
    if (!map) {
        release_map(flow->device, &flow->current);
        flow->fastest_current = flow->driven.fastest;
        return WAKE_OK;
    }
    TRY(check_map(map));
    const size_t floats = 2 * (size_t)map->columns * (size_t)map->rows;
    const size_t bytes = sizeof(float) * floats;
    const float fastest = largest_magnitude(velocity, floats);
    TRY(check_range("the magnitude of each velocity of a current", fastest, 0, MAX_CURRENT));
    TRY(store_map(flow, &flow->current, map, velocity, bytes, velocity, bytes));
    flow->fastest_current = flow->current.fastest = fastest;
    return device_status(flow->device);
}

// The device gets a summed-area table, in which four corners tell whether any texel of a box is
// solid.
wake_status wake_flow_set_obstacles(wake_flow *flow, const wake_map_desc *map,
                                    const uint8_t *solid) {
    flow_boundaries_changed(flow);
    if (!map) {
        release_map(flow->device, &flow->obstacles);
        buffer_release(flow->device, &flow->solid);
        return WAKE_OK;
    }
    TRY(check_map(map));
    const size_t pitch = (size_t)map->columns + 1, corners = pitch * ((size_t)map->rows + 1);
    int32_t *sums = calloc(corners, sizeof *sums);
    if (!sums)
        return fail_memory(corners * sizeof *sums);
    const uint8_t *next = solid;
    for (int32_t *row = sums + pitch; row < sums + corners; row += pitch)
        for (int32_t column = 1, in_row = 0; column <= map->columns; column++) {
            in_row += *next++ != 0;
            row[column] = (row - pitch)[column] + in_row;
        }
    const wake_status status = store_map(flow, &flow->obstacles, map, solid, (size_t)(next - solid),
                                         sums, corners * sizeof *sums);
    free(sums);
    TRY(status);
    return device_status(flow->device);
}

static world_map map_over_grid(const wake_flow *flow, const flow_field *field,
                               const stored_map *stored) {
    const wake_map_desc *desc = &stored->desc;
    world_map map = {.texels = stored->texels.memory, .columns = desc->columns, .rows = desc->rows};
    for (int axis = 0; axis < 2 && map.texels; axis++) {
        const double texels = axis == 0 ? desc->columns : desc->rows;
        const double scale = field->cell_size * texels / desc->size[axis];
        const double middle = field_to_cells(flow, field, axis, desc->center[axis]);
        map.scale[axis] = (float)scale;
        map.offset[axis] = (float)((texels - 1) / 2 - middle * scale);
    }
    return map;
}

world_map field_current(const wake_flow *flow, const flow_field *field) {
    return map_over_grid(flow, field, current_in_use(flow));
}

flow_grid solid_grid(const flow_grid *grid) {
    return make_grid(grid->columns, grid->rows, 1, 1);
}

static flow_boundaries boundaries_on(const wake_flow *flow, const flow_field *field,
                                     const buffer *solid) {
    const flow_grid grid = solid_grid(&field->grid);
    return (flow_boundaries){field_current(flow, field),
                             solid->memory && flow->obstacles.texels.memory
                                 ? flow_first_cell(&grid, solid->memory)
                                 : nullptr};
}

flow_boundaries field_find_boundaries(wake_flow *flow, const flow_field *field,
                                      const buffer *solid) {
    const flow_boundaries found = boundaries_on(flow, field, solid);
    if (found.solid) {
        const flow_solids_job job = {solid_grid(&field->grid),
                                     map_over_grid(flow, field, &flow->obstacles),
                                     (float *)found.solid};
        flow->device->run.flow_mark_solids(flow->device, &job, grid_cells(&job.grid));
    }
    return found;
}

wake_status flow_refresh_boundaries(wake_flow *flow) {
    if (!flow->obstacles.texels.memory || !flow->solid_stale)
        return WAKE_OK;
    const flow_grid grid = solid_grid(&flow->grid);
    TRY(buffer_reserve(flow->device, &flow->solid, field_bytes(&grid)));
    field_find_boundaries(flow, &flow->velocity, &flow->solid);
    flow->solid_stale = false;
    return WAKE_OK;
}

flow_boundaries flow_boundaries_of(const wake_flow *flow) {
    return boundaries_on(flow, &flow->velocity, &flow->solid);
}

double flow_current_reach(const wake_flow *flow, double offset_scale) {
    return flow->fastest_current > 0 ? ceil(flow->fastest_current * offset_scale) + 1 : 0;
}
