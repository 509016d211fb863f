// Texture sampling, and the flow mapping that carries a texture along a velocity.
#pragma once

#include "frame/jobs.h"
#include "lanes/lanes.h"

KERNEL lane_float4 float4_all(float value) {
    lane_float4 all = {lane(value), lane(value), lane(value), lane(value)};
    return all;
}

// Field `index` of a word that is cut into fields of `bits` bits, from 0 to 1.
KERNEL lane_float texel_field(lane_float word, int bits, int index) {
    const int most = (1 << bits) - 1, shift = bits * index;
    if (shift + bits > 32)
        return lane(0.0f);
    return lane_to_float((lane_bits(word) >> shift) & most) * (1.0f / (float)most);
}

// The inverse of texel_field. `value` is from 0 to 1, and the results combine with `|`.
KERNEL lane_int pack_field(lane_float value, int bits, int index) {
    return lane_to_int(lane_saturate(value) * (float)((1 << bits) - 1) + 0.5f) << (bits * index);
}

// Adds weight times each field, unscaled: texel_scale finishes the sum. Once inlined, the fields
// that the caller does not read cost nothing.
KERNEL void texel_add(lane_float4 *sum, lane_float word, lane_float weight, int bits) {
    const int most = (1 << bits) - 1;
    const lane_int texel = lane_bits(word);
    sum->x += weight * lane_to_float(texel & most);
    // A field below the sign bit needs no shift, because texel_scale divides it out.
    sum->y += weight * lane_to_float(bits < 16 ? texel & most << bits : (texel >> bits) & most);
    if (bits < 16)
        sum->z += weight * lane_to_float(texel & most << 2 * bits);
    if (bits == 8)
        sum->w += weight * lane_to_float((texel >> 24) & most);
}

KERNEL lane_float4 texel_scale(lane_float4 sum, int bits) {
    const float scale = 1.0f / (float)((1 << bits) - 1);
    const float place = bits < 16 ? 1.0f / (float)(1 << bits) : 1.0f;
    lane_float4 scaled = {sum.x * scale, sum.y * (scale * place), sum.z * (scale * place * place),
                          sum.w * scale};
    return scaled;
}

// Adds `weight` times the bilinear blend of the lower two corners and the upper two.
KERNEL void add_corners(lane_float4 *sum, lane_float4 corners, lane_float across, lane_float up,
                        lane_float weight, int bits) {
    const lane_float right = across * weight;
    const lane_float upper_left = (weight - right) * up, upper_right = right * up;
    texel_add(sum, corners.x, weight - right - upper_left, bits);
    texel_add(sum, corners.y, right - upper_right, bits);
    texel_add(sum, corners.z, upper_left, bits);
    texel_add(sum, corners.w, upper_right, bits);
}

// The record index of a texel in the mip level that is 2^level texels wide.
KERNEL lane_int record_of(lane_int level, lane_int column, lane_int row) {
    const lane_int last = (1 << level) - 1;
    // The smaller levels hold (size^2 - 1) / 3 texels, and size - 1 repeated ones.
    const lane_int smaller = (((last << level) | last) & 0x55555555) + last;
    return smaller + (row << level) + row + column;
}

// Adds one level's bilinear sample, times `weight`. u and v are from 0 to 1.
KERNEL void add_level(lane_float4 *sum, const uint32_t *records, lane_int start, lane_int level,
                      lane_float u, lane_float v, lane_float weight, int bits) {
    const lane_int last = (1 << level) - 1;
    const lane_float size = lane_to_float(last + 1);
    const lane_float x = u * size - 0.5f, y = v * size - 0.5f;
    const lane_float4 quad = lane_gather_pairs(
        records, start + record_of(level, lane_whole(x) & last, lane_whole(y) & last));
    const lane_float4 corners = {quad.x, quad.z, quad.y, quad.w};
    add_corners(sum, corners, lane_fraction(x), lane_fraction(y), weight, bits);
}

// Samples the texture at record `start` trilinearly. `log2_size` is log2 of the mip level's width.
KERNEL lane_float4 sample_records(const uint32_t *records, lane_int start, lane_float log2_size,
                                  lane_float u, lane_float v, int bits) {
    lane_int level = lane_to_int(log2_size);
    const lane_float finer = log2_size - lane_to_float(level);
    lane_float weight = 1.0f - finer;
    lane_float4 sum = float4_all(0.0f);
    u = lane_fraction(u);
    v = lane_fraction(v);
    LANE_KEEP_LOOP
    for (int pass = 0; pass < 2; pass++) {
        add_level(&sum, records, start, level, u, v, weight, bits);
        const lane_mask between = lane_less(0.0f, finer);
        if (!lane_any(between))
            break;
        level += lane_int_select(between, 1, 0);
        weight = finer;
    }
    return texel_scale(sum, bits);
}

// Chooses the mip level (as log2 of its width) whose texel covers 2^log2_tiles texture tiles.
KERNEL lane_float fitting_size(lane_float log2_tiles, lane_float largest) {
    return lane_clamp(-log2_tiles, 0.0f, largest);
}

// Snaps to a whole mip level half the time, which saves the second sample.
KERNEL lane_float snapped_size(lane_float log2_size) {
    const lane_float whole = lane_floor(log2_size);
    return whole + lane_saturate(2.0f * (log2_size - whole) - 0.5f);
}

KERNEL lane_float pixel_size(const texture *texture, lane_float log2_tiles) {
    return snapped_size(fitting_size(log2_tiles, lane((float)texture->log2_size)));
}

#if defined(TEXTURE_UNITS)
// A fetch is a few instructions, so a short loop of them is best unrolled.
#define SAMPLING_LOOP _Pragma("unroll")

KERNEL lane_float4 sample_uv(const texture *texture, lane_float log2_size, lane_float u,
                             lane_float v, int) {
    return lane_fetch(texture->handle, u, v, (float)texture->log2_size - log2_size);
}

KERNEL lane_float4 sample_finest(const texture *texture, lane_float u, lane_float v) {
    return lane_fetch(texture->handle, u, v, lane(0.0f));
}
#else
#define SAMPLING_LOOP LANE_KEEP_LOOP

// Trilinear, from a texture whose fields have `bits` bits.
KERNEL lane_float4 sample_uv(const texture *texture, lane_float log2_size, lane_float u,
                             lane_float v, int bits) {
    return sample_records(texture->records, lane_integer(0), log2_size, u, v, bits);
}

// Bilinear, from the largest level.
KERNEL lane_float4 sample_finest(const texture *texture, lane_float u, lane_float v) {
    lane_float4 sum = float4_all(0.0f);
    add_level(&sum, texture->records, lane_integer(0), lane_integer(texture->log2_size),
              lane_fraction(u), lane_fraction(v), lane(1.0f), 8);
    return texel_scale(sum, 8);
}
#endif

KERNEL lane_float map_u(const mapping *mapping, lane_float x, lane_float y) {
    return x * mapping->u[0] + y * mapping->u[1] + mapping->offset[0];
}

KERNEL lane_float map_v(const mapping *mapping, lane_float x, lane_float y) {
    return x * mapping->v[0] + y * mapping->v[1] + mapping->offset[1];
}

// A place on the water, and log2 of the meters that a pixel covers there.
typedef struct texture_site {
    lane_float x, y, log2_footprint;
} texture_site;

KERNEL lane_float4 sample_at(const texture *texture, const mapping *mapping, texture_site site) {
    return sample_uv(texture, pixel_size(texture, site.log2_footprint + mapping->log2_scale),
                     map_u(mapping, site.x, site.y), map_v(mapping, site.x, site.y), 8);
}

// Flow-maps a texture along `velocity` in 2 or 3 phases, and returns the deviation from its mean.
KERNEL lane_float4 sample_flow_mapped(const texture *texture, const mapping *mapping,
                                      const flow_phases both[2], int count, texture_site site,
                                      const lane_float velocity[2]) {
    const flow_phases *phases = &both[count - 2];
    const lane_float size = pixel_size(texture, site.log2_footprint + mapping->log2_scale);
    lane_float4 sum = float4_all(0.0f);
    SAMPLING_LOOP
    for (int i = 0; i < count; i++) {
        const lane_float x = site.x - velocity[0] * phases->age[i];
        const lane_float y = site.y - velocity[1] * phases->age[i];
        // Offsets from Roberts's R2 sequence keep the phases far apart in the tile.
        const lane_float4 texel = sample_uv(texture, size, map_u(mapping, x, y) + 0.755f * (float)i,
                                            map_v(mapping, x, y) + 0.57f * (float)i, 8);
        sum.x += (texel.x - texture->mean[0]) * phases->weight[i];
        sum.y += (texel.y - texture->mean[1]) * phases->weight[i];
        sum.z += (texel.z - texture->mean[2]) * phases->weight[i];
        sum.w += (texel.w - texture->mean[3]) * phases->weight[i];
    }
    return sum;
}
