// A lamp's light, and the culling stage, which lists the lamps that reach each tile of the picture.
//
// A light's color is what a white surface that faces it reflects, at one meter for a lamp.
#pragma once

#include "frame/texture.h"
#include "frame/visibility.h"

static constexpr float BULB_SOFTNESS = 0.01f; // In square meters.

typedef struct incoming_light {
    vec3 direction; // Toward the lamp.
    lane_float strength;
} incoming_light;

KERNEL lane_float lamp_window(const lamp *lamp, lane_float distance_squared) {
    return lane_max(1.0f - lane_square(distance_squared * lamp->inverse_range_squared), 0.0f);
}

KERNEL bool lamp_reaches(const lamp *lamp, vec3 to_lamp) {
    return lane_any(lane_less(vec3_dot(to_lamp, to_lamp), lamp->range * lamp->range));
}

// Inverse-square falloff, eased to zero at the range. `softness` (square meters) widens the source.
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

KERNEL void water_spans(const culling_job *job, int x, int tile_row, int) {
    lane_float least = lane(INFINITY), greatest = lane(0.0f);
    const int end = int_min((tile_row + 1) * LIGHT_TILE, job->camera.height);
    for (int body = 0; body < job->bodies.count; body++)
        for (int y = tile_row * LIGHT_TILE; y < end; y++) {
            const lane_float inverse_depth =
                load_key(job->bodies.keys[body], pixel_index(&job->camera, x, y)).inverse_depth;
            least =
                lane_min(least, lane_select(lane_less(0.0f, inverse_depth), inverse_depth, least));
            greatest = lane_max(greatest, inverse_depth);
        }
    lane_store2(job->spans + 2 * pixel_index(&job->camera, x, tile_row), least, greatest);
}

// How far a coordinate is outside a tile, whose edges are at a * w and b * w, for any w from `near`
// to `far`.
KERNEL lane_float outside_tile(lane_float value, lane_float a, lane_float b, lane_float near,
                               lane_float far) {
    return value - lane_clamp(value, lane_min(a * near, a * far), lane_max(b * near, b * far));
}

// Lists the lamps that reach the box around each tile's water.
KERNEL void cull_lamps(const culling_job *job, int tile_column, int tile_row, int) {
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
    const float size = (float)LIGHT_TILE / camera->focal;
    const lane_float left =
        (lane_to_float(first_x) - (0.5f * (float)camera->width + camera->shift[0])) / camera->focal;
    const lane_float top =
        (pixel_y(camera, tile_row * LIGHT_TILE) - (0.5f + camera->shift[1])) / camera->focal;
    const lane_float near_w = projective_w(camera, near), far_w = projective_w(camera, far);

    for (int word = 0; word * 32 < lights->lamp_count; word++) {
        const int count = lane_any(wet) ? int_min(32, lights->lamp_count - word * 32) : 0;
        lane_int bits = lane_integer(0);
        for (int bit = 0; bit < count; bit++) {
            const lamp *lamp = &lights->lamps[word * 32 + bit];
            const vec3 at = to_view(camera, vec3_of(lamp->position));
            const vec3 gap = vec3_make(outside_tile(at.x, left, left + size, near_w, far_w),
                                       outside_tile(at.y, top, top + size, near_w, far_w),
                                       at.z - lane_clamp(at.z, near, far));
            bits |= lane_int_select(wet & lane_less(vec3_dot(gap, gap), lamp->range * lamp->range),
                                    (int32_t)(1U << bit), 0);
        }
        const ptrdiff_t row = (ptrdiff_t)word * lights->tile_rows + tile_row;
        lane_store(lights->lists + row * lights->tile_pitch + tile_column, lane_from_bits(bits));
    }
}
