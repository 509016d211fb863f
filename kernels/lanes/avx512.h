// Sixteen lanes on AVX-512 F, DQ, BW and VL. baseline.h documents each function.
#pragma once

#include <immintrin.h>

#define LANE_COUNT 16
#define LANE_TARGET(name) name##_avx512
#include "lanes/vector.h"

typedef __mmask16 lane_mask;

KERNEL lane_mask lane_less(lane_float a, lane_float b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

KERNEL lane_mask lane_int_less(lane_int a, lane_int b) {
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}

KERNEL lane_mask lane_int_equal(lane_int a, lane_int b) {
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

KERNEL lane_float lane_select(lane_mask mask, lane_float a, lane_float b) {
    return _mm512_mask_blend_ps(mask, b, a);
}

KERNEL unsigned lane_mask_bits(lane_mask mask) {
    return mask;
}

KERNEL lane_float lane_min(lane_float a, lane_float b) {
    return _mm512_min_ps(a, b);
}

KERNEL lane_float lane_max(lane_float a, lane_float b) {
    return _mm512_max_ps(a, b);
}

KERNEL lane_int lane_int_min(lane_int a, lane_int b) {
    return (lane_int)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

KERNEL lane_int lane_int_max(lane_int a, lane_int b) {
    return (lane_int)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

KERNEL lane_float lane_fma(lane_float a, lane_float b, lane_float c) {
    return _mm512_fmadd_ps(a, b, c);
}

KERNEL lane_float lane_floor(lane_float x) {
    return _mm512_floor_ps(x);
}

KERNEL lane_int lane_whole(lane_float x) {
    return (lane_int)_mm512_cvt_roundps_epi32(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

KERNEL lane_float lane_sqrt(lane_float x) {
    return _mm512_sqrt_ps(x);
}

KERNEL lane_float lane_zip_low(lane_float a, lane_float b) {
    return _mm512_unpacklo_ps(a, b);
}

KERNEL lane_float lane_zip_high(lane_float a, lane_float b) {
    return _mm512_unpackhi_ps(a, b);
}

KERNEL lane_float lane_load_groups(const float *base, const int32_t *offset) {
    __m512 value = _mm512_castps128_ps512(_mm_loadu_ps(base + offset[0]));
    value = _mm512_insertf32x4(value, _mm_loadu_ps(base + offset[4]), 1);
    value = _mm512_insertf32x4(value, _mm_loadu_ps(base + offset[8]), 2);
    return _mm512_insertf32x4(value, _mm_loadu_ps(base + offset[12]), 3);
}

KERNEL void lane_store_groups(float *base, const int32_t *offset, lane_float value) {
    _mm_storeu_ps(base + offset[0], _mm512_castps512_ps128(value));
    _mm_storeu_ps(base + offset[4], _mm512_extractf32x4_ps(value, 1));
    _mm_storeu_ps(base + offset[8], _mm512_extractf32x4_ps(value, 2));
    _mm_storeu_ps(base + offset[12], _mm512_extractf32x4_ps(value, 3));
}

KERNEL lane_float lane_pick(const float *window, lane_int index) {
    return _mm512_permutex2var_ps(lane_load(window), (__m512i)index, lane_load(window + 16));
}

KERNEL lane_float lane_gather(const void *words, lane_int index) {
    return _mm512_mask_i32gather_ps(lane(0.0f), 0xffff, (__m512i)index, words, 4);
}

// Deinterleaves: takes the even lanes of a and then of b, or the odd ones.
KERNEL lane_float lane_deal(lane_float a, lane_float b, int odd) {
    return _mm512_permutex2var_ps(a, (__m512i)(lane_sequence(0) * 2 + odd), b);
}

// Interleaves the first or second halves of a and b, which is the inverse of lane_deal.
KERNEL lane_float lane_riffle(lane_float a, lane_float b, int half) {
    const lane_int lanes = lane_sequence(0);
    return _mm512_permutex2var_ps(a, (__m512i)((lanes >> 1) + (lanes & 1) * 16 + half * 8), b);
}

KERNEL lane_float4 lane_load4(const void *from) {
    lane_float dealt[2][2];
    for (ptrdiff_t i = 0; i < 4; i++)
        dealt[i & 1][i >> 1] = lane_deal(lane_load((const lane_float *)from + (i & 2)),
                                         lane_load((const lane_float *)from + (i | 1)), (int)i & 1);
    return (lane_float4){
        lane_deal(dealt[0][0], dealt[0][1], 0), lane_deal(dealt[1][0], dealt[1][1], 0),
        lane_deal(dealt[0][0], dealt[0][1], 1), lane_deal(dealt[1][0], dealt[1][1], 1)};
}

KERNEL void lane_store2(void *to, lane_float x, lane_float y) {
    lane_store(to, lane_riffle(x, y, 0));
    lane_store((lane_float *)to + 1, lane_riffle(x, y, 1));
}

KERNEL void lane_store4(void *to, lane_float x, lane_float y, lane_float z, lane_float w) {
    lane_store2(to, lane_riffle(x, z, 0), lane_riffle(y, w, 0));
    lane_store2((lane_float *)to + 2, lane_riffle(x, z, 1), lane_riffle(y, w, 1));
}

KERNEL lane_float lane_preceding(lane_float before, lane_float x) {
    return (lane_float)_mm512_alignr_epi32((__m512i)x, (__m512i)before, 15);
}

KERNEL lane_float lane_following(lane_float x, lane_float after) {
    return (lane_float)_mm512_alignr_epi32((__m512i)after, (__m512i)x, 1);
}

KERNEL int lane_or_across(lane_int x) {
    return _mm512_reduce_or_epi32((__m512i)x);
}
