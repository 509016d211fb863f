// The volume stage: the lamps' light gathered on coarse grids, so that a pixel needs no loop over
// them.
#pragma once

#include "frame/lamps.h"
#include "frame/sky.h"

static constexpr float VOLUME_RANGE = 16.0f; // The brightest light that a cell holds.
// How far typical water tilts, for choosing the lamp that it reflects.
static constexpr float RIPPLE_SLOPE = 0.2f;

// Light from one mean direction, which is shorter the more its sources' directions differ.
typedef struct gathered_light {
    vec3 color, direction;
} gathered_light;

KERNEL lane_float pack_vec3(vec3 value) {
    return lane_from_bits(pack_field(value.x, 10, 0) | pack_field(value.y, 10, 1) |
                          pack_field(value.z, 10, 2));
}

KERNEL void store_cell(const light_volume *volume, int x, int y, int z, gathered_light light) {
    const vec3 share = vec3_scale(light.color, 1.0f / VOLUME_RANGE);
    float *cell = volume->cells + ((z * volume->size[1] + y) * 2 * volume->pitch + x);
    lane_store(cell,
               pack_vec3(vec3_make(lane_sqrt(share.x), lane_sqrt(share.y), lane_sqrt(share.z))));
    lane_store(cell + volume->pitch,
               pack_vec3(vec3_add_scaled(vec3_all(0.5f), light.direction, 0.5f)));
}

KERNEL float cell_place(const light_volume *volume, int axis, int index) {
    return volume->origin[axis] + (float)index * volume->cell_size[axis];
}

KERNEL lane_float cell_places(const light_volume *volume, int x) {
    return lane_to_float(lane_sequence(x)) * volume->cell_size[0] + volume->origin[0];
}

// A bit for each of the lamps from `first`, a lane each, that reaches the cells from x in a row.
KERNEL unsigned lamps_reaching(const lights *lights, int first, const light_volume *volume, int x,
                               float row_y, float row_z) {
    const float *sphere = lights->spheres + first;
    const int pitch = lights->sphere_pitch;
    const lane_float along = lane_load(sphere);
    const vec3 gap =
        vec3_make(along - lane_clamp(along, cell_place(volume, 0, x),
                                     cell_place(volume, 0, x + LANE_COUNT - 1)),
                  lane_load(sphere + pitch) - row_y, lane_load(sphere + 2 * pitch) - row_z);
    return lane_mask_bits(lane_less(vec3_dot(gap, gap), lane_load(sphere + 3 * pitch)));
}

KERNEL void fill_volume(const frame_constants *view, int x, int y, int z) {
    const lights *lights = &view->lights;
    const light_volume *volume = &lights->volume;
    const float row_y = cell_place(volume, 1, y), row_z = cell_place(volume, 2, z);
    const vec3 position = vec3_make(cell_places(volume, x), row_y, row_z);
    // Softening keeps a lamp's brightness from depending on how close it is to a cell's center.
    const float softness = 0.25f * volume->cell_size[0] * volume->cell_size[2];
    gathered_light sum = {vec3_all(0.0f), vec3_all(0.0f)};
    for (int first = 0; first < lights->lamp_count; first += LANE_COUNT)
        for (unsigned bits = lamps_reaching(lights, first, volume, x, row_y, row_z); bits;
             bits &= bits - 1) {
            const lamp *lamp = &lights->lamps[first + lowest_bit(bits)];
            const vec3 to_lamp = vec3_sub(vec3_of(lamp->position), position);
            const incoming_light light = lamp_light(lamp, to_lamp, softness);
            const vec3 arriving = vec3_scale(vec3_of(lamp->color), light.strength);
            sum.color = vec3_add(sum.color, arriving);
            sum.direction =
                vec3_add_scaled(sum.direction, light.direction, vec3_luminance(arriving));
        }
    sum.direction = vec3_scale(sum.direction, 1.0f / lane_max(vec3_luminance(sum.color), 1e-12f));
    store_cell(volume, x, y, z, sum);
}

// Weights a lamp by the likelihood of the ripple slope that would mirror it into the eye. Squaring
// the expected brightness lets the best lamp win, but not abruptly.
KERNEL lane_float glint_weight(vec3 color, vec3 to_lamp, vec3 from_eye) {
    const vec3 halfway = vec3_sub(to_lamp, from_eye);
    const lane_float upright = lane_square(lane_max(halfway.z, 0.0f) * RIPPLE_SLOPE);
    const lane_float likely =
        lane_square(upright / (upright + halfway.x * halfway.x + halfway.y * halfway.y + 1e-9f));
    return lane_square(vec3_luminance(color) * likely);
}

KERNEL void fill_glints(const frame_constants *view, int x, int y, int water) {
    const lights *lights = &view->lights;
    const float row_y = cell_place(&lights->glints, 1, y), level = lights->levels[water];
    const vec3 position = vec3_make(cell_places(&lights->glints, x), row_y, level);
    const vec3 from_eye = sight_line(&view->camera, position);
    gathered_light sum = {vec3_all(0.0f), vec3_all(0.0f)};
    lane_float weights = lane(1e-30f);
    for (int first = 0; first < lights->lamp_count; first += LANE_COUNT)
        for (unsigned bits = lamps_reaching(lights, first, &lights->glints, x, row_y, level); bits;
             bits &= bits - 1) {
            const lamp *lamp = &lights->lamps[first + lowest_bit(bits)];
            const vec3 to_lamp = vec3_sub(vec3_of(lamp->position), position);
            const incoming_light light = lamp_light(lamp, to_lamp, BULB_SOFTNESS);
            const vec3 arriving = vec3_scale(vec3_of(lamp->color), light.strength);
            const lane_float weight = glint_weight(arriving, light.direction, from_eye);
            sum.color = vec3_add_scaled(sum.color, arriving, weight);
            sum.direction = vec3_add_scaled(sum.direction, light.direction, weight);
            weights += weight;
        }
    sum.color = vec3_scale(sum.color, 1.0f / weights);
    sum.direction = vec3_scale(sum.direction, 1.0f / weights);
    store_cell(&lights->glints, x, y, water, sum);
}

// Samples a volume at a place in cells. `layers` is 2 for trilinear, or 1 for bilinear in a layer.
KERNEL gathered_light sample_volume(const light_volume *volume, const lane_float at[3],
                                    [[maybe_unused]] int layers) {
    vec3 planes[2];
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
    for (int z = 0; z < layers; z++) {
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
    const gathered_light light = {vec3_scale(vec3_mul(planes[0], planes[0]), VOLUME_RANGE),
                                  vec3_add_scaled(vec3_all(-1.0f), planes[1], 2.0f)};
    return light;
}

// A point's place in the volume, clamped to the outermost cells, which are dark.
typedef struct volume_place {
    lane_float cells[3];
    lane_mask inside;
} volume_place;

// Finds a point's place in the light volume. Returns false if no lamp can reach any lane.
KERNEL bool locate_in_volume(const lights *lights, vec3 position, volume_place *place) {
    const light_volume *volume = &lights->volume;
    if (lights->lamp_count == 0)
        return false;
    const lane_float meters[3] = {position.x, position.y, position.z};
    place->inside = lane_less(0.0f, 1.0f);
    for (int axis = 0; axis < 3; axis++) {
        const lane_float cells =
            (meters[axis] - volume->origin[axis]) * volume->cells_per_meter[axis];
        place->cells[axis] = lane_clamp(cells, 0.0f, volume->last_place[axis]);
        place->inside =
            place->inside & lane_int_equal(lane_bits(cells), lane_bits(place->cells[axis]));
    }
    return lane_any(place->inside);
}

// Adds the lamps' diffuse light, from one trilinear lookup. locate_in_volume must have given true.
KERNEL vec3 add_volume_light(vec3 diffuse, const lights *lights, const volume_place *place,
                             vec3 normal) {
    const gathered_light light = sample_volume(&lights->volume, place->cells, 2);
    // These are the first two spherical harmonic bands of a clamped cosine.
    return vec3_add_scaled(diffuse, light.color,
                           lane_max(0.25f + 0.5f * vec3_dot(normal, light.direction), 0.0f));
}

KERNEL vec3 diffuse_light(const frame_constants *view, vec3 position, vec3 normal) {
    const vec3 daylight = sky_and_sun(view, normal);
    volume_place place;
    return locate_in_volume(&view->lights, position, &place)
               ? add_volume_light(daylight, &view->lights, &place, normal)
               : daylight;
}

// The lamp that glints on a water body, from one bilinear lookup. Where two lamps compete, their
// mean direction is short and points at neither, so it is dimmed. The glint map is filled only
// while sparkle_focus is on.
KERNEL gathered_light glinting_lamp(const frame_constants *view, int water,
                                    const volume_place *place) {
    const gathered_light none = {vec3_all(0.0f), vec3_make(0.0f, 0.0f, 1.0f)};
    if (!(view->settings.sparkle_focus > 0.0f))
        return none;
    const lane_float at[3] = {place->cells[0] * (float)GLINT_CELLS,
                              place->cells[1] * (float)GLINT_CELLS, lane((float)water)};
    gathered_light light = sample_volume(&view->lights.glints, at, 1);
    const lane_float agreement = vec3_dot(light.direction, light.direction);
    light.color = vec3_scale(light.color, lane_saturate(10.0f * agreement - 9.0f));
    light.direction = vec3_normalize(light.direction);
    return light;
}
