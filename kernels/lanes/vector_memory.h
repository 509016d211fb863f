// Loads and stores of records for every CPU target.
//
// Gathers are whole-record loads and a transpose, which is several times as fast as one hardware
// gather for each field. Every index must be in bounds, in inactive lanes too.
#pragma once

// Transposes each group of four lanes.
KERNEL lane_float4 lane_transpose(lane_float a, lane_float b, lane_float c, lane_float d) {
    lane_float low_ac = lane_zip_low(a, c), high_ac = lane_zip_high(a, c);
    lane_float low_bd = lane_zip_low(b, d), high_bd = lane_zip_high(b, d);
    return (lane_float4){lane_zip_low(low_ac, low_bd), lane_zip_high(low_ac, low_bd),
                         lane_zip_low(high_ac, high_bd), lane_zip_high(high_ac, high_bd)};
}

KERNEL lane_float4 lane_load_records(const float *base, const int32_t *offset) {
    return lane_transpose(lane_load_groups(base, offset), lane_load_groups(base, offset + 1),
                          lane_load_groups(base, offset + 2), lane_load_groups(base, offset + 3));
}

// Each lane's four consecutive words, where those of the next lane are `stride` floats further on.
KERNEL lane_float4 lane_load_across(const float *first, int stride) {
    const int32_t offsets[16] = {[4] = 4 * stride, [8] = 8 * stride, [12] = 12 * stride};
    return lane_transpose(lane_load_groups(first, offsets),
                          lane_load_groups(first + stride, offsets),
                          lane_load_groups(first + 2 * stride, offsets),
                          lane_load_groups(first + 3 * stride, offsets));
}

KERNEL void lane_store_across(float *first, int stride, lane_float4 words) {
    const int32_t offsets[16] = {[4] = 4 * stride, [8] = 8 * stride, [12] = 12 * stride};
    const lane_float4 records = lane_transpose(words.x, words.y, words.z, words.w);
    lane_store_groups(first, offsets, records.x);
    lane_store_groups(first + stride, offsets, records.y);
    lane_store_groups(first + 2 * stride, offsets, records.z);
    lane_store_groups(first + 3 * stride, offsets, records.w);
}

// Four consecutive words from base + offset, at any alignment.
KERNEL lane_float4 lane_gather_words(const float *base, lane_int offset) {
    int32_t offsets[LANE_COUNT];
    memcpy(offsets, &offset, sizeof offsets);
    // Reloading the offsets is cheaper than the extractions that the compiler would choose.
    __asm__("" : "+m"(offsets));
    return lane_load_records(base, offsets);
}

// Record `index` of an array of four-word records.
KERNEL lane_float4 lane_gather4(const void *records, lane_int index) {
    return lane_gather_words(records, index * 4);
}

// Records `index` and `index + 1` of an array of two-word records.
KERNEL lane_float4 lane_gather_pairs(const void *records, lane_int index) {
    return lane_gather_words(records, index * 2);
}

// Writes `value` at the index of each lane that is set in the mask.
KERNEL void lane_scatter(float *words, lane_int index, lane_mask mask, float value) {
    for (unsigned bits = lane_mask_bits(mask); bits; bits &= bits - 1)
        words[index[__builtin_ctz(bits)]] = value;
}

#if !defined(LANES_AVX512) // AVX-512 has faster versions of these.
KERNEL lane_float lane_gather(const void *words, lane_int index) {
    float values[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++)
        memcpy(&values[i], (const float *)words + index[i], sizeof(float));
    return lane_load(values);
}

static const int32_t lane_record_offsets[16] = {0,  4,  8,  12, 16, 20, 24, 28,
                                                32, 36, 40, 44, 48, 52, 56, 60};

// Consecutive four-word records.
KERNEL lane_float4 lane_load4(const void *from) {
    return lane_load_records(from, lane_record_offsets);
}

KERNEL void lane_store4(void *to, lane_float x, lane_float y, lane_float z, lane_float w) {
    lane_float4 records = lane_transpose(x, y, z, w);
    lane_store_groups(to, lane_record_offsets, records.x);
    lane_store_groups(to, lane_record_offsets + 1, records.y);
    lane_store_groups(to, lane_record_offsets + 2, records.z);
    lane_store_groups(to, lane_record_offsets + 3, records.w);
}

KERNEL void lane_store2(void *to, lane_float x, lane_float y) {
    static const int32_t pair_offsets[16] = {[4] = 8, [8] = 16, [12] = 24};
    lane_store_groups(to, pair_offsets, lane_zip_low(x, y));
    lane_store_groups((float *)to + 4, pair_offsets, lane_zip_high(x, y));
}
#endif

KERNEL void lane_copy4(void *to, const void *from) {
    for (ptrdiff_t i = 0; i < 4; i++)
        lane_store((lane_float *)to + i, lane_load((const lane_float *)from + i));
}

// As lane_load4, from an address that need only be aligned for two words.
KERNEL lane_float4 lane_load_pairs(const void *from) {
    return lane_load4(from);
}

// Consecutive two-word records.
KERNEL void lane_load2(const void *from, lane_float *x, lane_float *y) {
    *x = lane_pick(from, lane_sequence(0) * 2);
    *y = lane_pick(from, lane_sequence(0) * 2 + 1);
}

// Neighboring lanes mostly want neighboring cells of a grid. Then it is enough to load a window of
// each row that any lane wants, and to permute it.
typedef struct lane_window {
    int column, row;
    unsigned rows; // Bit i is set if a lane wants row + i. 0 if the lanes are too far apart.
} lane_window;

KERNEL lane_window lane_find_window(lane_int column, lane_int row) {
    lane_window window = {column[0] - LANE_COUNT / 2, row[0] - 4, 0};
    lane_int across = column - window.column, up = row - window.row;
    lane_int strays = ((across | (across + 1)) & -2 * LANE_COUNT) | (up & -8);
    // With four lanes, plain loads are as fast.
    if (!lane_any(~lane_int_equal(strays, lane_integer(0))) && LANE_COUNT > 4)
        window.rows = (unsigned)lane_or_across(lane_integer(1) << up);
    return window;
}

// The general gather, for lanes whose cells are too far apart to share a window.
KERNEL void lane_gather_apart(const float *base, int plane, int stride, int row_mask,
                              lane_int column, lane_int row, lane_float4 cells[2]) {
    for (int p = 0; p < 2; p++) {
        lane_int start = column + p * plane;
        lane_float4 low = lane_gather_words(base, start + (row & row_mask) * stride);
        lane_float4 high = lane_gather_words(base, start + ((row + 1) & row_mask) * stride);
        cells[p] = (lane_float4){low.x, low.y, high.x, high.y};
    }
}

KERNEL void lane_gather_window(lane_window window, const float *base, int plane, int stride,
                               int row_mask, lane_int column, lane_int row, lane_float4 cells[2]) {
    if (__builtin_expect(window.rows == 0, LANE_COUNT == 4)) {
        lane_gather_apart(base, plane, stride, row_mask, column, row, cells);
        return;
    }
    const lane_int across = column - window.column;
    cells[0] = cells[1] = (lane_float4){};
    do {
        const int wanted = window.row + __builtin_ctz(window.rows);
        const lane_mask here = lane_int_equal(row, lane_integer(wanted));
        const float *low = base + (window.column + (wanted & row_mask) * stride);
        const float *high = base + (window.column + ((wanted + 1) & row_mask) * stride);
        for (int p = 0; p < 2; p++, low += plane, high += plane) {
            cells[p].x = lane_select(here, lane_pick(low, across), cells[p].x);
            cells[p].y = lane_select(here, lane_pick(low, across + 1), cells[p].y);
            cells[p].z = lane_select(here, lane_pick(high, across), cells[p].z);
            cells[p].w = lane_select(here, lane_pick(high, across + 1), cells[p].w);
        }
    } while (window.rows &= window.rows - 1);
}

// The 2x2 cells from (column, row) in each of two planes, `plane` floats apart. Row r starts at
// base + (r & row_mask) * stride, and 2 LANE_COUNT floats around any cell must be readable.
KERNEL void lane_gather_cells(const float *base, int plane, int stride, int row_mask,
                              lane_int column, lane_int row, lane_float4 cells[2]) {
    lane_gather_window(lane_find_window(column, row), base, plane, stride, row_mask, column, row,
                       cells);
}
