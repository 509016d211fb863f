// The volume and culling stages: two ways to bring many lamps to a pixel.
//
// A light's color is what a white surface that faces it reflects, at one meter for a lamp.
#pragma once

#include "frame/texture.h"
#include "frame/visibility.h"

#define VOLUME_RANGE 16.0f // The brightest light that a cell of the volume holds.

typedef struct incoming_light {
    vec3 direction; // Toward the lamp.
    lane_float strength;
} incoming_light;

KERNEL lane_float lamp_window(const lamp *lamp, lane_float distance_squared) {
    return lane_max(1.0f - lane_square(distance_squared * lamp->inverse_range_squared), 0.0f);
}

// Inverse square, eased to zero at the range. `softness`, in square meters, spreads the source.
KERNEL incoming_light lamp_light(const lamp *lamp, vec3 to_lamp, float softness) {
    const lane_float distance_squared = vec3_dot(to_lamp, to_lamp);
    incoming_light light;
    light.direction = vec3_normalize(to_lamp);
    light.strength =
        lane_square(lamp_window(lamp, distance_squared)) / (distance_squared + softness);
    if (lamp->cone_scale > 0.0f)
        light.strength *= lane_square(
            lane_saturate(lamp->cone_offset -
                          vec3_dot(light.direction, vec3_of(lamp->direction)) * lamp->cone_scale));
    return light;
}

KERNEL void fill_volume(const lights *job, int x, int y, int z) {
    const light_volume *volume = &job->volume;
    const float row_y = volume->origin[1] + (float)y * volume->cell_size[1];
    const float row_z = volume->origin[2] + (float)z * volume->cell_size[2];
    const vec3 position = vec3_make(
        lane_to_float(lane_sequence(x)) * volume->cell_size[0] + volume->origin[0], row_y, row_z);
    // Without this a lamp would be bright or dim by how close it happens to be to a cell.
    const float softness = 0.25f * volume->cell_size[0] * volume->cell_size[2];
    vec3 color = vec3_all(0.0f), direction = vec3_all(0.0f);
    for (int i = 0; i < job->lamp_count; i++) {
        const lamp *lamp = &job->lamps[i];
        const float dy = lamp->position[1] - row_y, dz = lamp->position[2] - row_z;
        if (dy * dy + dz * dz >= lamp->range * lamp->range)
            continue;
        const incoming_light light =
            lamp_light(lamp, vec3_sub(vec3_of(lamp->position), position), softness);
        const vec3 arriving = vec3_scale(vec3_of(lamp->color), light.strength);
        color = vec3_add(color, arriving);
        direction = vec3_add_scaled(direction, light.direction, vec3_luminance(arriving));
    }
    direction = vec3_scale(direction, 0.5f / lane_max(vec3_luminance(color), 1e-12f));
    color = vec3_scale(color, 1.0f / VOLUME_RANGE);
    const lane_int color_word = pack_field(lane_sqrt(color.x), 10, 0) |
                                pack_field(lane_sqrt(color.y), 10, 1) |
                                pack_field(lane_sqrt(color.z), 10, 2);
    const lane_int direction_word = pack_field(direction.x + 0.5f, 10, 0) |
                                    pack_field(direction.y + 0.5f, 10, 1) |
                                    pack_field(direction.z + 0.5f, 10, 2);
    float *cell = volume->cells + ((z * volume->size[1] + y) * 2 * volume->pitch + x);
    lane_store(cell, lane_from_bits(color_word));
    lane_store(cell + volume->pitch, lane_from_bits(direction_word));
}

// Interpolates both planes of the volume, at a place in cells that lies inside it.
KERNEL void sample_volume(const light_volume *volume, const lane_float at[3], vec3 planes[2]) {
#if defined(TEXTURE_UNITS)
    for (int p = 0; p < 2; p++)
        planes[p] = vec3_xyz(
            lane_fetch_cell(volume->handle, at[0], at[1], at[2] + (float)(p * volume->size[2])));
#else
    lane_int cell[3];
    lane_float past[3];
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = lane_to_int(at[axis]);
        past[axis] = at[axis] - lane_to_float(cell[axis]);
    }
    lane_float4 sums[2] = {float4_all(0.0f), float4_all(0.0f)};
    for (int z = 0; z < 2; z++) {
        lane_float4 words[2];
        // Neighboring pixels mostly share a layer, so their rows are close.
        lane_gather_cells(volume->cells + z * volume->size[1] * 2 * volume->pitch, volume->pitch,
                          2 * volume->pitch, -1, cell[0], cell[2] * volume->size[1] + cell[1],
                          words);
        const lane_float weight = z ? past[2] : 1.0f - past[2];
        add_corners(&sums[0], words[0], past[0], past[1], weight, 10);
        add_corners(&sums[1], words[1], past[0], past[1], weight, 10);
    }
    planes[0] = vec3_xyz(texel_scale(sums[0], 10));
    planes[1] = vec3_xyz(texel_scale(sums[1], 10));
#endif
}

// The lamps' diffuse light, from one trilinear lookup. The outermost cells are dark.
KERNEL vec3 volume_light(const light_volume *volume, vec3 position, vec3 normal) {
    lane_float at[3] = {position.x, position.y, position.z};
    for (int axis = 0; axis < 3; axis++)
        at[axis] = lane_clamp((at[axis] - volume->origin[axis]) * (1.0f / volume->cell_size[axis]),
                              0.0f, (float)volume->size[axis] - 1.001f);
    vec3 planes[2];
    sample_volume(volume, at, planes);
    const vec3 root = planes[0], half_direction = vec3_sub(planes[1], vec3_all(0.5f));
    // The ambient and directional terms of a clamped cosine.
    const lane_float facing = lane_max(0.25f + vec3_dot(normal, half_direction), 0.0f);
    return vec3_scale(vec3_mul(root, root), facing * VOLUME_RANGE);
}

KERNEL void water_spans(const culling_job *job, int x, int tile_row, int unused) {
    (void)unused;
    lane_float least = lane(INFINITY), greatest = lane(0.0f);
    const int end = int_min((tile_row + 1) * LIGHT_TILE, job->camera.height);
    for (int layer = 0; layer < job->layers.count; layer++)
        for (int y = tile_row * LIGHT_TILE; y < end; y++) {
            const lane_float nearness =
                load_key(job->layers.keys[layer], pixel_index(&job->camera, x, y)).nearness;
            least = lane_min(least, lane_select(lane_less(0.0f, nearness), nearness, least));
            greatest = lane_max(greatest, nearness);
        }
    lane_store2(job->spans + 2 * pixel_index(&job->camera, x, tile_row), least, greatest);
}

// How far `value` is outside the range that a tile's edges, at slopes a < b, sweep between depths.
KERNEL lane_float outside_tile(lane_float value, lane_float a, lane_float b, lane_float near,
                               lane_float far) {
    return value - lane_clamp(value, lane_min(a * near, a * far), lane_max(b * near, b * far));
}

// Lists the lamps that reach the box around each tile's water.
KERNEL void cull_lamps(const culling_job *job, int tile_column, int tile_row, int unused) {
    (void)unused;
    const camera *camera = &job->camera;
    const lights *lights = &job->lights;
    const lane_int first_x = lane_sequence(tile_column) * LIGHT_TILE;
    const float *spans = job->spans + 2 * pixel_index(camera, 0, tile_row);
    lane_float least = lane(INFINITY), greatest = lane(0.0f);
    for (int i = 0; i < LIGHT_TILE; i++) {
        const lane_int x = lane_int_min(first_x + i, camera->width - 1);
        least = lane_min(least, lane_gather(spans, x * 2));
        greatest = lane_max(greatest, lane_gather(spans, x * 2 + 1));
    }
    const lane_mask wet = lane_less(0.0f, greatest);
    const lane_float near = 1.0f / lane_select(wet, greatest, 1.0f);
    const lane_float far = 1.0f / lane_select(wet, least, 1.0f);
    const float size = LIGHT_TILE / camera->focal;
    const lane_float left = (lane_to_float(first_x) - 0.5f * (float)camera->width) / camera->focal;
    const lane_float top = (pixel_y(camera, tile_row * LIGHT_TILE) - 0.5f) / camera->focal;

    for (int word = 0; word * 32 < lights->lamp_count; word++) {
        const int count = lane_any(wet) ? int_min(32, lights->lamp_count - word * 32) : 0;
        lane_int bits = lane_integer(0);
        for (int bit = 0; bit < count; bit++) {
            const lamp *lamp = &lights->lamps[word * 32 + bit];
            const vec3 at = to_view(camera, vec3_of(lamp->position));
            const vec3 gap = vec3_make(outside_tile(at.x, left, left + size, near, far),
                                       outside_tile(at.y, top, top + size, near, far),
                                       at.z - lane_clamp(at.z, near, far));
            bits |= lane_int_select(wet & lane_less(vec3_dot(gap, gap), lamp->range * lamp->range),
                                    (int32_t)(1U << bit), 0);
        }
        const ptrdiff_t row = (ptrdiff_t)word * lights->tile_rows + tile_row;
        lane_store(lights->lists + row * lights->tile_pitch + tile_column, lane_from_bits(bits));
    }
}
