// What displaces the water: the flipbook, the swell, and the flow's ripples, rings and waves.
#pragma once

#include "flow/sampler.h"
#include "frame/texture.h"
#include "lanes/vec3.h"

// The flipbook at a point.
typedef struct wave_sample {
    lane_float slope[2]; // n = -grad z
    lane_float height;   // Normalized height, from 0 to 1.
    lane_float foam;
} wave_sample;

KERNEL void flipbook_blend(const flipbook_job *job, int word, int unused_y, int unused_z) {
    (void)unused_y, (void)unused_z;
    const lane_float from = lane_load(job->frames[0] + word), to = lane_load(job->frames[1] + word);
    lane_int blended = lane_integer(0);
    for (int field = 0; field < 2; field++)
        blended |= pack_field(
            lane_mix(texel_field(from, 16, field), texel_field(to, 16, field), job->blend), 16,
            field);
    lane_store(job->blended + word, lane_from_bits(blended));
}

// Rotates a vector from the flipbook's axes, whose x is downwind, to the world's.
KERNEL void turn_with_wind(const wave_field *waves, lane_float x, lane_float y,
                           lane_float turned[2]) {
    turned[0] = x * waves->wind[0] - y * waves->wind[1];
    turned[1] = x * waves->wind[1] + y * waves->wind[0];
}

KERNEL wave_sample sample_waves(const wave_field *waves, texture_site site) {
    const lane_float size = fitting_size(site.log2_footprint + waves->mapping.log2_scale,
                                         lane((float)waves->slopes.log2_size));
    const lane_float u = map_u(&waves->mapping, site.x, site.y);
    const lane_float v = map_v(&waves->mapping, site.x, site.y);
    const lane_float4 slopes = sample_uv(&waves->slopes, size, u, v, 16);
#if defined(TEXTURE_UNITS)
    const lane_float4 heights = {slopes.z, slopes.w, slopes.z, slopes.w};
#else
    const lane_float4 heights = sample_uv(&waves->heights, size, u, v, 16);
#endif
    wave_sample sample;
    turn_with_wind(waves, (slopes.x - 0.5f) * waves->slope_scale,
                   (slopes.y - 0.5f) * waves->slope_scale, sample.slope);
    sample.height = heights.x;
    sample.foam = heights.y;
    return sample;
}

// Moves vertices toward the crests, and leaves the crests where they are.
KERNEL lane_float chop_offset(const wave_field *waves, wave_sample sample, int axis) {
    return sample.slope[axis] * (sample.height - 1.0f) * waves->chop;
}

// The swell's height, faded out where the footprint is too large to resolve it. A `turns_ahead` of
// 0.25 gives its derivative with respect to the phase.
KERNEL lane_float swell_at(const wave_field *waves, texture_site site, float turns_ahead) {
    const lane_float turns = site.x * waves->swell[0] + site.y * waves->swell[1] + waves->swell[2];
    const lane_float resolved =
        lane_saturate(2.0f - lane_exp2(site.log2_footprint) * (6.0f / waves->swell_wavelength));
    return lane_sin_turns(turns + turns_ahead) * resolved * waves->swell_amplitude;
}

// The distance that decides the level of detail of the water that rests at (x, y).
KERNEL lane_float distance_at_rest(const wave_field *waves, lane_float x, lane_float y) {
    return lane_sqrt((x * x + y * y) * waves->lod_weight +
                     (waves->lod_height * waves->lod_height + 1e-12f));
}

KERNEL lane_float distance_fade(const wave_field *waves, lane_float log2_distance) {
    return 1.0f - lane_saturate((log2_distance - waves->fade_start) * waves->fade_rate);
}

KERNEL lane_float speed_of(const lane_float velocity[2]) {
    return lane_sqrt(velocity[0] * velocity[0] + velocity[1] * velocity[1]);
}

// The flipbook's sample at an undisplaced point, and its distance fade.
typedef struct wave_point {
    texture_site site;
    wave_sample sample;
    lane_float fade;
    vec3 moved; // The point after horizontal displacement only.
} wave_point;

// `as_drawn` leaves out the waves that are too short for the mesh at that distance.
KERNEL wave_point waves_at(const wave_field *waves, lane_float x, lane_float y, bool as_drawn) {
    const lane_float distance = distance_at_rest(waves, x, y);
    wave_point point;
    point.fade = distance_fade(waves, lane_log2(distance));
    point.site.x = x;
    point.site.y = y;
    point.site.log2_footprint =
        as_drawn ? lane_log2(distance / (PATCH_CELLS * waves->mesh_detail)) : lane(-30.0f);
    point.sample = sample_waves(waves, point.site);
    point.moved = vec3_make(x + chop_offset(waves, point.sample, 0) * point.fade,
                            y + chop_offset(waves, point.sample, 1) * point.fade, 0.0f);
    return point;
}

// The displaced position of the surface point whose rest position is (x, y).
KERNEL vec3 displace(const wave_field *waves, lane_float x, lane_float y, bool as_drawn) {
    const wave_point point = waves_at(waves, x, y, as_drawn);
    lane_float flow[2];
    flow_at(&waves->flow, x, y, flow);
    lane_float lift =
        (point.sample.height - 0.5f) * waves->height_scale + speed_of(flow) * waves->ripple_gain;
    if (waves->swell_amplitude > 0.0f)
        lift += swell_at(waves, point.site, 0.0f);
    if (waves->flow.fields[FIELD_rings])
        lift += rings_at(&waves->flow, x, y) * waves->ring_gain;
    // The mesh would turn the wake's waves into noise where its cells are longer than they are.
    if (waves->wake_gain > 0.0f)
        lift += wake_height_at(&waves->flow, x, y) * waves->wake_gain *
                lane_saturate(2.0f - lane_exp2(point.site.log2_footprint) *
                                         (waves->flow.waves.cells_per_meter / 6));
    return vec3_make(point.moved.x, point.moved.y, lift * point.fade + waves->level);
}

// The width of a texel of the flipbook.
KERNEL lane_float wave_texel(const wave_field *waves) {
    return lane_exp2(lane(-waves->mapping.log2_scale - (float)waves->slopes.log2_size));
}

// Finds the rest position that is displaced to (x, y). It uses Newton's method, because fixed-point
// iteration converges badly at sharp crests.
KERNEL vec3 rest_under(const wave_field *waves, lane_float x, lane_float y, bool as_drawn) {
    const lane_float texel = wave_texel(waves);
    const lane_float nudge = 0.25f * texel;
    lane_float rest_x = x, rest_y = y;
    for (int step = 0; step < (waves->chop > 0.0f ? 6 : 0); step++) {
        vec3 at[3];
        LANE_KEEP_LOOP
        for (int i = 0; i < 3; i++)
            at[i] = waves_at(waves, i == 1 ? rest_x + nudge : rest_x,
                             i == 2 ? rest_y + nudge : rest_y, as_drawn)
                        .moved;
        const vec3 along_x = vec3_scale(vec3_sub(at[1], at[0]), 1.0f / nudge);
        const vec3 along_y = vec3_scale(vec3_sub(at[2], at[0]), 1.0f / nudge);
        const lane_float miss_x = x - at[0].x, miss_y = y - at[0].y;
        // Where the surface nearly folds, the step is damped by a floor on the determinant and by a
        // length limit that shrinks with each iteration.
        const lane_float area = lane_max(along_x.x * along_y.y - along_x.y * along_y.x, 0.1f);
        const lane_float move[2] = {(along_y.y * miss_x - along_y.x * miss_y) / area,
                                    (along_x.x * miss_y - along_x.y * miss_x) / area};
        const lane_float limit = texel * (2.0f / (float)(step + 1));
        const lane_float share = limit / lane_max(speed_of(move), limit);
        rest_x += move[0] * share;
        rest_y += move[1] * share;
    }
    return vec3_make(rest_x, rest_y, 0.0f);
}
