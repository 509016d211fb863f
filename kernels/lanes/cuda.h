// One lane a thread. baseline.h and the vector headers document each function.
//
// The types are distinct structs with no conversions and no double operators, so lane code that
// would mean something else on a GPU than on a CPU does not compile.
#pragma once

#include <cuda_runtime.h>

#define LANE_COUNT 1
#define KERNEL static __device__ __forceinline__
#define RARE_KERNEL static __device__ __attribute__((noinline))
#define SHARED_KERNEL KERNEL
#define LANE_KEEP_LOOP _Pragma("unroll 1")

struct lane_float {
    float value;
};
struct lane_int {
    int32_t value;
};
struct lane_mask {
    bool value;
};
struct lane_float4 {
    lane_float x, y, z, w;
};

#define LANE_OPERATOR(type, scalar, op)                                         \
    KERNEL type operator op(type a, type b) {                                   \
        return {a.value op b.value};                                            \
    }                                                                           \
    KERNEL type operator op(type a, scalar b) {                                 \
        return {a.value op b};                                                  \
    }                                                                           \
    KERNEL type operator op(scalar a, type b) {                                 \
        return {a op b.value};                                                  \
    }                                                                           \
    type operator op(type, double) = delete;                                    \
    type operator op(double, type) = delete;                                    \
    template <typename other> KERNEL void operator op## = (type & a, other b) { \
        a = a op b;                                                             \
    }
LANE_OPERATOR(lane_float, float, +)
LANE_OPERATOR(lane_float, float, -)
LANE_OPERATOR(lane_float, float, *)
LANE_OPERATOR(lane_float, float, /)
LANE_OPERATOR(lane_int, int32_t, +)
LANE_OPERATOR(lane_int, int32_t, -)
LANE_OPERATOR(lane_int, int32_t, *)
LANE_OPERATOR(lane_int, int32_t, &)
LANE_OPERATOR(lane_int, int32_t, |)
LANE_OPERATOR(lane_int, int32_t, ^)
LANE_OPERATOR(lane_int, int32_t, <<)
LANE_OPERATOR(lane_int, int32_t, >>)
#undef LANE_OPERATOR

// clang-format off
KERNEL lane_float operator-(lane_float a) { return {-a.value}; }
KERNEL lane_mask operator&(lane_mask a, lane_mask b) { return {a.value && b.value}; }
KERNEL lane_mask operator|(lane_mask a, lane_mask b) { return {a.value || b.value}; }
KERNEL lane_mask operator~(lane_mask a) { return {!a.value}; }

KERNEL lane_float lane(float x) { return {x}; }
KERNEL lane_float lane(lane_float x) { return x; }
lane_float lane(double) = delete;
KERNEL lane_int lane_integer(int32_t x) { return {x}; }
KERNEL lane_int lane_integer(lane_int x) { return x; }
lane_int lane_integer(double) = delete;

KERNEL lane_int lane_sequence(int first) { return {first}; }
KERNEL lane_int lane_bits(lane_float x) { return {__float_as_int(x.value)}; }
KERNEL lane_float lane_from_bits(lane_int x) { return {__int_as_float(x.value)}; }
KERNEL lane_int lane_to_int(lane_float x) { return {(int32_t)x.value}; }
KERNEL lane_float lane_to_float(lane_int x) { return {(float)x.value}; }
KERNEL float lane_first(lane_float x) { return x.value; }
KERNEL int lane_int_first(lane_int x) { return x.value; }

KERNEL lane_mask lane_less(lane_float a, lane_float b) { return {a.value < b.value}; }
KERNEL lane_mask lane_int_less(lane_int a, lane_int b) { return {a.value < b.value}; }
KERNEL lane_mask lane_int_equal(lane_int a, lane_int b) { return {a.value == b.value}; }
KERNEL lane_float lane_select(lane_mask m, lane_float a, lane_float b) { return m.value ? a : b; }
KERNEL lane_int lane_int_select(lane_mask m, lane_int a, lane_int b) { return m.value ? a : b; }
KERNEL bool lane_any(lane_mask mask) { return mask.value; }
KERNEL unsigned lane_mask_bits(lane_mask mask) { return mask.value; }

KERNEL lane_float lane_abs(lane_float x) { return {fabsf(x.value)}; }
KERNEL lane_float lane_min(lane_float a, lane_float b) { return {fminf(a.value, b.value)}; }
KERNEL lane_float lane_max(lane_float a, lane_float b) { return {fmaxf(a.value, b.value)}; }
KERNEL lane_int lane_int_min(lane_int a, lane_int b) { return a.value < b.value ? a : b; }
KERNEL lane_int lane_int_max(lane_int a, lane_int b) { return a.value > b.value ? a : b; }
KERNEL lane_float lane_floor(lane_float x) { return {floorf(x.value)}; }
KERNEL lane_float lane_sqrt(lane_float x) { return {sqrtf(x.value)}; }
KERNEL lane_float lane_rsqrt(lane_float x) { return {rsqrtf(x.value)}; }
KERNEL lane_float lane_log2(lane_float x) { return {log2f(x.value)}; }

KERNEL lane_float lane_load(const void *from) { return {*(const float *)from}; }
KERNEL void lane_store(void *to, lane_float x) { *(float *)to = x.value; }
KERNEL void lane_prefetch(const float *, ptrdiff_t) {}
// clang-format on

KERNEL lane_float lane_fma(lane_float a, lane_float b, lane_float c) {
    return {fmaf(a.value, b.value, c.value)};
}

KERNEL lane_int lane_int_wrapping_add(lane_int a, lane_int b) {
    return {(int32_t)((uint32_t)a.value + (uint32_t)b.value)};
}

KERNEL lane_int lane_int_wrapping_mul(lane_int a, int32_t b) {
    return {(int32_t)((uint32_t)a.value * (uint32_t)b)};
}

// The hardware's sine is good to 4e-7 within half a turn of zero.
KERNEL lane_float lane_sin_turns(lane_float turns) {
    return {__sinf(6.28318531f * (turns.value - rintf(turns.value)))};
}

KERNEL lane_float lane_exp2(lane_float x) {
    return {exp2f(fminf(fmaxf(x.value, -60.0f), 60.0f))};
}

KERNEL lane_float4 lane_load4(const void *from) {
    float4 record = *(const float4 *)from;
    return {{record.x}, {record.y}, {record.z}, {record.w}};
}

KERNEL void lane_store4(void *to, lane_float x, lane_float y, lane_float z, lane_float w) {
    *(float4 *)to = make_float4(x.value, y.value, z.value, w.value);
}

KERNEL lane_float4 lane_load_across(const float *first, int) {
    return lane_load4(first);
}

KERNEL void lane_store_across(float *first, int, lane_float4 words) {
    lane_store4(first, words.x, words.y, words.z, words.w);
}

KERNEL void lane_copy4(void *to, const void *from) {
    *(float4 *)to = *(const float4 *)from;
}

KERNEL void lane_load2(const void *from, lane_float *x, lane_float *y) {
    float2 record = *(const float2 *)from;
    *x = {record.x};
    *y = {record.y};
}

KERNEL void lane_store2(void *to, lane_float x, lane_float y) {
    *(float2 *)to = make_float2(x.value, y.value);
}

KERNEL lane_float lane_gather(const void *words, lane_int index) {
    return lane_load((const float *)words + index.value);
}

KERNEL lane_float lane_pick(const float *window, lane_int index) {
    return lane_gather(window, index);
}

KERNEL void lane_scatter(float *words, lane_int index, lane_mask mask, float value) {
    if (mask.value)
        words[index.value] = value;
}

KERNEL lane_float4 lane_gather4(const void *records, lane_int index) {
    return lane_load4((const float4 *)records + index.value);
}

KERNEL lane_float4 lane_gather_pairs(const void *records, lane_int index) {
    lane_float4 pairs;
    lane_load2((const float2 *)records + index.value, &pairs.x, &pairs.y);
    lane_load2((const float2 *)records + index.value + 1, &pairs.z, &pairs.w);
    return pairs;
}

KERNEL lane_float4 lane_load_pairs(const void *from) {
    return lane_gather_pairs(from, {0});
}

KERNEL void lane_gather_cells(const float *base, int plane, int stride, int row_mask,
                              lane_int column, lane_int row, lane_float4 cells[2]) {
    const float *first = base + ((row.value & row_mask) * stride + column.value);
    const int up = (((row.value + 1) & row_mask) - (row.value & row_mask)) * stride;
    for (int p = 0; p < 2; p++) {
        const float *low = first + p * plane, *high = low + up;
        cells[p] = {{low[0]}, {low[1]}, {high[0]}, {high[1]}};
    }
}

// Samples with the texture units, whose filter weights have 8 bits. Mip level 0 is the largest.
KERNEL lane_float4 lane_fetch(cudaTextureObject_t texture, lane_float u, lane_float v,
                              lane_float level) {
    const float4 texel = tex2DLod<float4>(texture, u.value, v.value, level.value);
    return {{texel.x}, {texel.y}, {texel.z}, {texel.w}};
}

// Samples a 3D texture, at a place in cells from the center of the first cell.
KERNEL lane_float4 lane_fetch_cell(cudaTextureObject_t texture, lane_float x, lane_float y,
                                   lane_float z) {
    const float4 texel =
        tex3DLod<float4>(texture, x.value + 0.5f, y.value + 0.5f, z.value + 0.5f, 0.0f);
    return {{texel.x}, {texel.y}, {texel.z}, {texel.w}};
}
