// Samples the flipbook: a baked, looping tile of waves.
#pragma once

#include "frame/shoaling.h"
#include "frame/texture.h"
#include "lanes/vec3.h"

// The waves at a point.
typedef struct wave_sample {
    lane_float slope[2]; // n = -grad z
    lane_float height;   // Normalized height, from 0 to 1.
    lane_float foam;
} wave_sample;

KERNEL void flipbook_blend(const flipbook_job *job, int word, int, int) {
    lane_float4 sum = float4_all(0.0f);
    for (int i = 0; i < 4; i++)
        texel_add(&sum, lane_load(job->frames[i] + word), lane(job->weights[i]), 16);
    sum = texel_scale(sum, 16);
    const lane_int blended = pack_field(sum.x, 16, 0) | pack_field(sum.y, 16, 1);
    lane_store(job->blended + word, lane_from_bits(blended));
}

// Rotates a vector from the flipbook's axes, whose x is downwind, to the world's.
KERNEL void turn_with_wind(const wave_field *waves, lane_float x, lane_float y,
                           lane_float turned[2]) {
    turned[0] = x * waves->wind[0] - y * waves->wind[1];
    turned[1] = x * waves->wind[1] + y * waves->wind[0];
}

KERNEL wave_sample sample_flipbook(const wave_field *waves, texture_site site) {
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

// How far the water that rests at a site is moved, in deep water.
KERNEL vec3 flipbook_displace(const wave_field *waves, texture_site site) {
    const wave_sample sample = sample_flipbook(waves, site);
    return vec3_make(chop_offset(waves, sample, 0), chop_offset(waves, sample, 1),
                     (sample.height - 0.5f) * waves->height_scale);
}

KERNEL lane_float flipbook_texel(const wave_field *waves) {
    return lane_exp2(lane(-waves->mapping.log2_scale - (float)waves->slopes.log2_size));
}

// Finds the rest position that is displaced to a site. It uses Newton's method, because fixed-point
// iteration converges badly at sharp crests.
KERNEL vec3 flipbook_rest_under(const wave_field *waves, texture_site site) {
    const lane_float texel = flipbook_texel(waves);
    const lane_float nudge = 0.25f * texel, x = site.x, y = site.y;
    lane_float rest_x = x, rest_y = y;
    for (int step = 0; step < (waves->chop > 0.0f ? 6 : 0); step++) {
        const shoal here = shoal_at(waves, rest_x, rest_y);
        const lane_float gain = shoal_gain(here, waves->per_depth) * sideways_share(here);
        vec3 at[3];
        LANE_KEEP_LOOP
        for (int i = 0; i < 3; i++) {
            site.x = i == 1 ? rest_x + nudge : rest_x;
            site.y = i == 2 ? rest_y + nudge : rest_y;
            at[i] = vec3_add_scaled(vec3_make(site.x, site.y, 0.0f), flipbook_displace(waves, site),
                                    gain);
        }
        const vec3 along_x = vec3_scale(vec3_sub(at[1], at[0]), 1.0f / nudge);
        const vec3 along_y = vec3_scale(vec3_sub(at[2], at[0]), 1.0f / nudge);
        const lane_float miss_x = x - at[0].x, miss_y = y - at[0].y;
        // Where the surface nearly folds, the step is damped by a floor on the determinant and by a
        // length limit that shrinks with each iteration.
        const lane_float area = lane_max(along_x.x * along_y.y - along_x.y * along_y.x, 0.1f);
        const lane_float move[2] = {(along_y.y * miss_x - along_y.x * miss_y) / area,
                                    (along_x.x * miss_y - along_x.y * miss_x) / area};
        const lane_float limit = texel * (2.0f / (float)(step + 1));
        const lane_float share =
            limit / lane_max(lane_sqrt(move[0] * move[0] + move[1] * move[1]), limit);
        rest_x += move[0] * share;
        rest_y += move[1] * share;
    }
    return vec3_make(rest_x, rest_y, 0.0f);
}
