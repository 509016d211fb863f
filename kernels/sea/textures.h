// From the sea's planes to its textures, with their mip levels.
#pragma once

#include "frame/texture.h"
#include "sea/jobs.h"

// Keeps the greatest convergence that each place has lately had.
KERNEL void sea_hold_crests(const sea_hold_job *job, int column, int row, int cascade) {
    float *held = job->held + held_cell(job->log2_size, cascade, column, row);
    const lane_float now = lane_load(job->planes + sea_cell(job->log2_size, cascade, column, row));
    const lane_float most =
        lane_max(lane_load(held) - job->fade, lane_clamp(now, HELD_FLOOR, HELD_CEILING));
    lane_store(held, most);
    lane_store(held + (1 << job->log2_size), most);
}

// Writes the records of a row's texels and of those above them. See `texture`.
KERNEL void store_records(uint32_t *records, int level, int column, int row, lane_int texels,
                          lane_int above) {
    uint32_t *first = records + 2 * (level_start(level) + (row << level) + row);
    lane_store2(first + 2 * column, lane_from_bits(texels), lane_from_bits(above));
    if (column == 0) {
        first[2 << level] = (uint32_t)lane_int_first(texels);
        first[(2 << level) + 1] = (uint32_t)lane_int_first(above);
    }
}

KERNEL lane_int pack_deviations(lane_float value, int bits, int index) {
    return pack_field(lane_fma(value, 1.0f / SEA_RANGE, 0.5f), bits, index);
}

// A plane's value near a texel. Rows wrap around the tile, and columns reach into the margins.
KERNEL lane_float sea_value(const sea_pack_job *job, int cascade, int plane, int column, int row) {
    return lane_load(job->planes + sea_cell(job->log2_size, cascade * SEA_PLANES + plane, column,
                                            row & ((1 << job->log2_size) - 1)));
}

// A plane's rise over one texel along an axis, to the fourth order.
KERNEL lane_float sea_rise(const sea_pack_job *job, int cascade, int plane, int column, int row,
                           int axis) {
    lane_float rises[2];
    for (int i = 0; i < 2; i++) {
        const int x = (i + 1) * !axis, y = (i + 1) * axis;
        rises[i] = sea_value(job, cascade, plane, column + x, row + y) -
                   sea_value(job, cascade, plane, column - x, row - y);
    }
    return lane_fma(rises[0], 2.0f / 3, rises[1] * (-1.0f / 12));
}

KERNEL lane_float held_convergence(const sea_pack_job *job, int cascade, int column, int row) {
    const lane_float now = sea_value(job, cascade, SEA_CONVERGENCE, column, row);
    if (cascade >= FOAMING_CASCADES)
        return now;
    const cascade_packing *packing = &job->cascades[cascade];
    lane_float rows[2];
    for (int i = 0; i < 2; i++) {
        const float *held =
            job->held + held_cell(job->log2_size, cascade, column + packing->held_shift[0],
                                  (row + packing->held_shift[1] + i) & ((1 << job->log2_size) - 1));
        rows[i] = lane_mix(lane_load(held), lane_load(held + 1), packing->held_fraction[0]);
    }
    return lane_max(lane_mix(rows[0], rows[1], packing->held_fraction[1]) - job->faded,
                    lane_max(now, HELD_FLOOR));
}

KERNEL void shape_texels(const sea_pack_job *job, int cascade, int column, int row,
                         lane_int texels[2]) {
    texels[0] = pack_deviations(sea_value(job, cascade, SEA_DISPLACEMENT, column, row), 16, 0) |
                pack_deviations(sea_value(job, cascade, SEA_DISPLACEMENT + 1, column, row), 16, 1);
    texels[1] = pack_deviations(sea_value(job, cascade, SEA_HEIGHT, column, row), 16, 0);
}

KERNEL void shading_texels(const sea_pack_job *job, int cascade, int column, int row,
                           lane_int texels[2]) {
    const float slope = job->cascades[cascade].slope_scale,
                strain = job->cascades[cascade].strain_scale;
    texels[0] = pack_deviations(sea_value(job, cascade, SEA_HEIGHT, column, row), 8, 2) |
                pack_deviations(held_convergence(job, cascade, column, row), 8, 3);
    // The displacement is a gradient, so its xy and yx derivatives are equal.
    texels[1] = pack_deviations(
        sea_rise(job, cascade, SEA_DISPLACEMENT + 1, column, row, 0) * strain, 8, 2);
    for (int axis = 0; axis < 2; axis++) {
        texels[0] |= pack_deviations(sea_rise(job, cascade, SEA_HEIGHT, column, row, axis) * -slope,
                                     8, axis);
        texels[1] |= pack_deviations(
            sea_rise(job, cascade, SEA_DISPLACEMENT + axis, column, row, axis) * strain, 8, axis);
    }
}

// Writes a band of rows of the largest level of two textures.
KERNEL void pack_band(const sea_pack_job *job, bool shading, int column, int band, int cascade) {
    lane_int below[2] = {lane_integer(0), lane_integer(0)};
    LANE_KEEP_LOOP
    for (int i = 0; i <= SEA_BAND_ROWS; i++) {
        const int row = band * SEA_BAND_ROWS + i;
        lane_int texels[2];
        if (shading)
            shading_texels(job, cascade, column, row, texels);
        else
            shape_texels(job, cascade, column, row, texels);
        for (int which = 0; which < 2; which++) {
            if (i > 0)
                store_records(sea_texture(job, shading * SEA_TEXTURE_SLOPES + which, cascade),
                              job->log2_size, column, row - 1, below[which], texels[which]);
            below[which] = texels[which];
        }
    }
}

KERNEL void sea_pack_shape(const sea_pack_job *job, int column, int band, int cascade) {
    pack_band(job, false, column, band, cascade);
}

KERNEL void sea_pack_shading(const sea_pack_job *job, int column, int band, int cascade) {
    pack_band(job, true, column, band, cascade);
}

// The mean of four texels. Every other channel is summed at once, with room between for carries.
// Halves round down at one level and up at the next, so the levels keep their mean.
KERNEL lane_int mean_texel(lane_float4 corners, int bits, int level) {
    const int mask = bits == 8 ? 0xff00ff : 0xffff, ones = bits == 8 ? 0x10001 : 1;
    lane_int mean = lane_integer(0);
    for (int shift = 0; shift <= bits; shift += bits) {
        const lane_int sum =
            ((lane_bits(corners.x) >> shift) & mask) + ((lane_bits(corners.y) >> shift) & mask) +
            ((lane_bits(corners.z) >> shift) & mask) + ((lane_bits(corners.w) >> shift) & mask);
        mean |= (((sum + (ones << (level & 1))) >> 2) & mask) << shift;
    }
    return mean;
}

// Writes a band of the mip level `log2_size` of any texture, from the level above it.
KERNEL void sea_halve_textures(const sea_pack_job *job, int column, int band, int index) {
    uint32_t *records = job->textures + index * job->texture_words;
    const int level = job->log2_size, bits = index < SEA_TEXTURE_SLOPES * job->count ? 16 : 8;
    lane_int below = lane_integer(0);
    LANE_KEEP_LOOP
    for (int i = 0; i <= SEA_BAND_ROWS; i++) {
        const int row = band * SEA_BAND_ROWS + i, finer = 2 * (row & ((1 << level) - 1));
        const int first = level_start(level + 1) + (finer << (level + 1)) + finer + 2 * column;
        const lane_int texels = mean_texel(lane_load_pairs(records + 2 * first), bits, level);
        if (i > 0)
            store_records(records, level, column, row - 1, below, texels);
        below = texels;
    }
}
