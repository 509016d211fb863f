// Samples the spectral sea's cascades.
#pragma once

#include "frame/shoaling.h"
#include "frame/texture.h"
#include "lanes/vec3.h"

// Where a cascade is sampled.
typedef struct cascade_place {
    lane_float u, v, log2_size;
    lane_float gain; // 0 where none of its waves can be shown.
} cascade_place;

// A cascade fades out over the mip level after its last.
KERNEL lane_float shown_share(lane_float log2_size) {
    return lane_saturate(log2_size - (float)(SEA_SMALLEST_LOG2 - 1));
}

// `log2_size` is that of the mip level that would fit, which may not exist.
KERNEL cascade_place place_in_cascade(const sea_sampler *sea, const cascade_sampler *cascade,
                                      texture_site site, lane_float log2_size, shoal here) {
    const cascade_place place = {
        site.x * cascade->tiles_per_meter + cascade->offset[0],
        site.y * cascade->tiles_per_meter + cascade->offset[1],
        lane_clamp(log2_size, (float)SEA_SMALLEST_LOG2, (float)sea->log2_size),
        shown_share(log2_size) * shoal_gain(here, cascade->per_depth)};
    return place;
}

// Each channel from -0.5 to 0.5.
KERNEL lane_float4 sample_cascade(const sea_sampler *sea, const cascade_sampler *cascade, int which,
                                  const cascade_place *place) {
    const bool shading = which >= SEA_TEXTURE_SLOPES;
    const texture view = {cascade->records + which * sea->texture_stride,
                          shading ? cascade->handles[which - SEA_TEXTURE_SLOPES] : 0,
                          sea->log2_size,
                          {0.0f}};
    const lane_float4 texel =
        sample_uv(&view, place->log2_size, place->u, place->v, shading ? 8 : 16);
    const lane_float4 centered = {texel.x - 0.5f, texel.y - 0.5f, texel.z - 0.5f, texel.w - 0.5f};
    return centered;
}

// How far the water that rests at a site is moved. Without `lifted`, z is left as 0.
KERNEL vec3 cascades_displace(const sea_sampler *sea, texture_site site, shoal here, bool lifted) {
    vec3 moved = vec3_all(0.0f);
    LANE_KEEP_LOOP
    for (int i = 0; i < sea->count; i++) {
        const cascade_sampler *cascade = &sea->cascades[i];
        const cascade_place place =
            place_in_cascade(sea, cascade, site, cascade->log2_tile - site.log2_footprint, here);
        if (!lane_any(lane_less(0.0f, place.gain)))
            break;
        if (cascade->displacement > 0.0f) {
            const lane_float4 texel =
                sample_cascade(sea, cascade, SEA_TEXTURE_DISPLACEMENT, &place);
            moved.x += texel.x * place.gain * cascade->displacement;
            moved.y += texel.y * place.gain * cascade->displacement;
        }
        if (lifted)
            moved.z += place.gain * (sample_cascade(sea, cascade, SEA_TEXTURE_HEIGHT, &place).x *
                                         cascade->height +
                                     place.gain * cascade->set_up);
    }
    return moved;
}

// Finds the rest position that is displaced to a site. Each step is scaled by how much the last one
// stretched the surface (Barzilai and Borwein 1988), which converges at sharp crests too.
KERNEL vec3 cascades_rest_under(const wave_field *waves, texture_site site) {
    const vec3 target = vec3_make(site.x, site.y, 0.0f);
    vec3 rest = target, step = vec3_all(0.0f), last_miss = step;
    const int steps = waves->chop > 0.0f ? 10 : 0;
    LANE_KEEP_LOOP
    for (int i = 0; i < steps; i++) {
        site.x = rest.x;
        site.y = rest.y;
        const shoal here = shoal_at(waves, rest.x, rest.y);
        const vec3 moved =
            vec3_scale(cascades_displace(&waves->sea, site, here, false), sideways_share(here));
        const vec3 miss = vec3_sub(vec3_sub(target, rest), moved);
        const lane_float stretch =
            (vec3_dot(step, vec3_sub(last_miss, miss)) + 1e-10f) / (vec3_dot(step, step) + 1e-10f);
        step = vec3_scale(miss, 1.0f / lane_clamp(stretch, 0.3f, 2.0f));
        rest = vec3_add(rest, step);
        last_miss = miss;
    }
    return rest;
}

// The sums over the cascades that shading needs.
typedef struct cascade_sums {
    lane_float slope[2];                 // Along the undisplaced surface.
    lane_float strain[3];                // The displacement's xx, yy and xy derivatives.
    lane_float height;                   // As in deep water.
    lane_float held;                     // The greatest convergence that there has lately been.
    lane_float lost_slopes, lost_strain; // Variances of the waves that a pixel cannot show.
} cascade_sums;

// Adds a cascade's samples at one place. The squares of the weights of all its places add up to 1.
KERNEL void add_cascade(const sea_sampler *sea, const cascade_sampler *cascade,
                        const cascade_place *place, lane_float weight, lane_float deep_gain,
                        cascade_sums *sums) {
    const lane_float4 texel = sample_cascade(sea, cascade, SEA_TEXTURE_SLOPES, place);
    const lane_float gain = place->gain * weight, slope = gain * cascade->slope,
                     strain = gain * cascade->strain;
    sums->slope[0] += texel.x * slope;
    sums->slope[1] += texel.y * slope;
    sums->height += texel.z * (deep_gain * weight) * cascade->height;
    if (cascade->strain == 0.0f)
        return;
    const lane_float4 strains = sample_cascade(sea, cascade, SEA_TEXTURE_STRAIN, place);
    sums->held += texel.w * weight * strain;
    sums->strain[0] += strains.x * strain;
    sums->strain[1] += strains.y * strain;
    sums->strain[2] += strains.z * strain;
}

// Adds a cascade that is shifted by another offset in each whole step of `zone`, and blended
// between them, so that its tiles form no lattice.
KERNEL void add_shuffled(const sea_sampler *sea, const cascade_sampler *cascade,
                         cascade_place place, lane_float zone, lane_float deep_gain,
                         cascade_sums *sums) {
    const lane_float next = lane_saturate(3.0f * lane_fraction(zone) - 1.0f);
    // The offsets are Roberts's R2 sequence.
    const float offset[2] = {0.755f, 0.57f};
    place.u += lane_floor(zone) * offset[0];
    place.v += lane_floor(zone) * offset[1];
    LANE_KEEP_LOOP
    for (int pass = 0; pass < 2; pass++) {
        const lane_float share = pass ? next : 1.0f - next;
        if (lane_any(lane_less(0.0f, share)))
            add_cascade(sea, cascade, &place, lane_sqrt(share), deep_gain, sums);
        place.u += offset[0];
        place.v += offset[1];
    }
}

// `patch` is a smooth noise of about -1 to 1, much larger than the tiles. It places gusts of this
// `strength`, and shuffles the tiles. Both act only on waves that are too small on the screen for
// the mesh to have them.
KERNEL cascade_sums sum_cascades(const sea_sampler *sea, texture_site site, shoal here,
                                 lane_float patch, float strength) {
    const lane_float zero = lane(0.0f), gust = lane_clamp(patch, -1.0f, 1.0f) * strength;
    cascade_sums sums = {
        {zero, zero}, {zero, zero, zero}, zero, lane(-sea->held_excess), lane(sea->missing_slopes),
        zero};
    LANE_KEEP_LOOP
    for (int i = 0; i < sea->count; i++) {
        const cascade_sampler *cascade = &sea->cascades[i];
        const lane_float log2_size = cascade->log2_tile - site.log2_footprint,
                         level = (float)sea->log2_size - log2_size;
        const lane_float afar = lane_saturate(i > 0 ? level : zero), gusting = 1.0f + gust * afar;
        cascade_place place = place_in_cascade(sea, cascade, site, snapped_size(log2_size), here);
        place.gain *= gusting;
        // A wind sea has about the same variance of slopes in each octave.
        const lane_float lost =
            lane_saturate((level - 0.25f) * cascade->per_octave) *
            lane_square(shoal_gain(here, cascade->per_depth) * gusting * (1.0f / SEA_RANGE));
        sums.lost_slopes += lost * (cascade->slope * cascade->slope);
        sums.lost_strain += lost * (cascade->strain * cascade->strain);
        if (lane_any(lane_less(0.0f, place.gain)))
            add_shuffled(sea, cascade, place, patch * afar * cascade->zones,
                         shown_share(log2_size) * gusting, &sums);
    }
    return sums;
}
