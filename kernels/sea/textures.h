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

// The records of one row of a band. Each holds a texel and the one above it: see `texture`.
typedef struct record_row {
    uint32_t *to;
    const uint32_t *below; // The records whose upper texels are this row's.
    bool is_first;         // The first row has none below it.
    int size;
} record_row;

// A band's first row is written twice, because at first only its lower texels are known.
KERNEL record_row row_of_records(uint32_t *records, int level, int band, int step) {
    uint32_t *first =
        records + 2 * (level_start(level) + band * SEA_BAND_ROWS * ((1 << level) + 1));
    const int words = 2 * ((1 << level) + 1);
    const record_row row = {first + int_max(step - 1, 0) * words,
                            first + int_max(step - 2, 0) * words, step == 0, 1 << level};
    return row;
}

KERNEL void store_records(record_row row, int column, lane_int texels) {
    lane_float unused, own = lane_from_bits(texels);
    if (!row.is_first)
        lane_load2(row.below + 2 * column, &unused, &own);
    lane_store2(row.to + 2 * column, own, lane_from_bits(texels));
    if (column == 0) {
        row.to[2 * row.size] = (uint32_t)lane_int_first(lane_bits(own));
        row.to[2 * row.size + 1] = (uint32_t)lane_int_first(texels);
    }
}

KERNEL lane_int pack_deviations(lane_float value, int bits, int index) {
    const float most = (float)((1 << bits) - 1);
    const lane_float steps = lane_fma(value, most / SEA_RANGE, 0.5f * most + 0.5f);
    return lane_to_int(lane_clamp(steps, 0.0f, most)) << (bits * index);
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

KERNEL lane_float held_convergence(const sea_pack_job *job, const cascade_packing *packing,
                                   int cascade, int column, int row) {
    const lane_float now = sea_value(job, cascade, SEA_CONVERGENCE, column, row);
    if (cascade >= FOAMING_CASCADES)
        return now;
    lane_float rows[2];
    for (int i = 0; i < 2; i++) {
        const float *held =
            job->held + held_cell(job->log2_size, cascade, column + packing->held_shift[0],
                                  (row + packing->held_shift[1] + i) & ((1 << job->log2_size) - 1));
        lane_prefetch(held, held_pitch(job->log2_size));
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

KERNEL void shading_texels(const sea_pack_job *job, const cascade_packing *packing, int cascade,
                           int column, int row, lane_int texels[2]) {
    const float slope = packing->slope_scale, strain = packing->strain_scale;
    texels[0] = pack_deviations(sea_value(job, cascade, SEA_HEIGHT, column, row), 8, 2) |
                pack_deviations(held_convergence(job, packing, cascade, column, row), 8, 3);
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

// Writes a band of rows of the largest level of a cascade's textures.
KERNEL void sea_pack_textures(const sea_pack_job *given, int index) {
    const sea_pack_job job = *given;
    const int level = job.log2_size, bands = (1 << level) / SEA_BAND_ROWS;
    const int cascade = index / bands, band = index % bands;
    LANE_KEEP_LOOP
    for (int step = 0; step <= SEA_BAND_ROWS; step++) {
        const int row = band * SEA_BAND_ROWS + step;
        record_row rows[SEA_TEXTURES];
        for (int i = 0; i < SEA_TEXTURES; i++)
            rows[i] = row_of_records(sea_texture(&job, int_min(i, job.textures_each - 1), cascade),
                                     level, band, step);
        ROW_EACH(column, 1 << level) {
            lane_int texels[2];
            shape_texels(&job, cascade, column, row, texels);
            for (int plane = 0; plane < SEA_PLANES; plane++)
                lane_prefetch(job.planes,
                              sea_cell(level, cascade * SEA_PLANES + plane, column, row + 3));
            for (int i = 0; i < 2; i++)
                store_records(rows[i], column, texels[i]);
        }
        if (job.textures_each < SEA_TEXTURES)
            continue;
        const cascade_packing packing = given->cascades[cascade];
        ROW_EACH(column, 1 << level) {
            lane_int texels[2];
            shading_texels(&job, &packing, cascade, column, row, texels);
            for (int i = 0; i < 2; i++)
                store_records(rows[SEA_TEXTURE_SLOPES + i], column, texels[i]);
        }
    }
}

// The mean of four texels, of all their channels at once. The first halving rounds down and the
// second up, so the levels keep their mean. No channel's bits are shifted into the next.
KERNEL lane_int mean_texel(lane_float4 corners, int bits) {
    const int mask = bits == 8 ? 0x7f7f7f7f : 0x7fff7fff;
    const lane_int a = lane_bits(corners.x), b = lane_bits(corners.y), c = lane_bits(corners.z),
                   d = lane_bits(corners.w);
    const lane_int left = lane_int_wrapping_add(a & b, ((a ^ b) >> 1) & mask),
                   right = lane_int_wrapping_add(c & d, ((c ^ d) >> 1) & mask);
    return lane_int_wrapping_add(left | right, 0 - (((left ^ right) >> 1) & mask));
}

// Writes a band of the mip level `log2_size` of any texture, from the level above it.
KERNEL void sea_halve_textures(const sea_pack_job *job, int index) {
    const int level = job->log2_size, bands = (1 << level) / SEA_BAND_ROWS, band = index % bands;
    const int bits = index / bands < SEA_TEXTURE_SLOPES * job->count ? 16 : 8;
    uint32_t *records = job->textures + index / bands * job->texture_words;
    LANE_KEEP_LOOP
    for (int step = 0; step <= SEA_BAND_ROWS; step++) {
        const int row = 2 * ((band * SEA_BAND_ROWS + step) & ((1 << level) - 1));
        const uint32_t *finer = records + 2 * (level_start(level + 1) + (row << (level + 1)) + row);
        const record_row to = row_of_records(records, level, band, step);
        ROW_EACH(column, 1 << level) {
            lane_prefetch((const float *)finer, 4 * (column + (2 << level)));
            lane_prefetch((const float *)finer, 4 * (column + (2 << level)) + 16);
            store_records(to, column, mean_texel(lane_load_pairs(finer + 4 * column), bits));
        }
    }
}
