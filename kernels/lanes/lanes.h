// Lane types: what kernel bodies are written on.
//
// A lane_float holds LANE_COUNT values: 4, 8 or 16 on a CPU, and one under CUDA. Arithmetic
// operators work on lanes, and between a lane and a scalar. Comparisons are functions that give a
// lane_mask, because a C comparison yields -1 on a vector and 1 on a scalar.
#pragma once

#include "lanes/integers.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(LANES_CUDA)
#include "lanes/cuda.h"
#elif defined(LANES_AVX512)
#include "lanes/avx512.h"
#elif defined(LANES_AVX2)
#include "lanes/avx2.h"
#else
#include "lanes/baseline.h"
#endif

#if !defined(LANES_CUDA)
#include "lanes/vector_math.h"
#include "lanes/vector_memory.h"
#endif

// In a row kernel, one CPU thread or one block of a GPU makes each pass along a row. A pass may
// read what an earlier one wrote to that row only after a barrier.
#if defined(LANES_CUDA)
#define ROW_EACH(i, count) for (int i = (int)threadIdx.x; (i) < (count); (i) += (int)blockDim.x)
#define row_barrier() __syncthreads()
#else
#define ROW_EACH(i, count) for (int i = 0; (i) < (count); (i) += LANE_COUNT)
#define row_barrier() (void)0
#endif

// A strip kernel works down STRIP_LANES columns at once: on a CPU a lane for each, and on a GPU a
// block with a thread across for each. Its passes are parted by row_barrier too.
#if defined(LANES_CUDA)
#define STRIP_LANES 4
#define STRIP_COLUMN ((int)threadIdx.x)
#define STRIP_EACH(i, count) for (int i = (int)threadIdx.y; (i) < (count); (i) += (int)blockDim.y)
#else
#define STRIP_LANES LANE_COUNT
#define STRIP_COLUMN 0
#define STRIP_EACH(i, count) for (int i = 0; (i) < (count); (i)++)
#endif

// In a tile or a block kernel, one CPU thread or one block of a GPU makes each pass, and passes are
// parted by row_barrier. TILE_EACH covers a box from (first, first), in lanes. BLOCK_EACH is
// scalar.
#if defined(LANES_CUDA)
#define BLOCK_LEADER (threadIdx.x == 0)
#define BLOCK_EACH(i, count) ROW_EACH(i, count)
#define TILE_EACH(x, y, first, columns, rows)                                                     \
    for (int i_ = (int)threadIdx.x, x, y;                                                         \
         (x) = i_ % (columns) + (first), (y) = i_ / (columns) + (first), i_ < (columns) * (rows); \
         i_ += (int)blockDim.x)
#else
#define BLOCK_LEADER true
#define BLOCK_EACH(i, count) for (int i = 0; (i) < (count); (i)++)
#define TILE_EACH(x, y, first, columns, rows)            \
    for (int y = (first); (y) < (first) + (rows); (y)++) \
        for (int x = (first); (x) < (first) + (columns); (x) += LANE_COUNT)
#endif

// Raises a number that a pass shares to at least a value. Neither may be negative.
KERNEL void block_raise(float *most, float value) {
#if defined(LANES_CUDA)
    atomicMax((int *)most, __float_as_int(value));
#else
    *most = value > *most ? value : *most;
#endif
}

KERNEL void lane_raise(float *most, lane_float values) {
#if defined(LANES_CUDA)
    block_raise(most, values.value);
#else
    block_raise(most, lane_max_across(values));
#endif
}

// C has no overloading, so these let any argument be a scalar.
#define lane_min(a, b) lane_min(lane(a), lane(b))
#define lane_max(a, b) lane_max(lane(a), lane(b))
#define lane_fma(a, b, c) lane_fma(lane(a), lane(b), lane(c))
#define lane_less(a, b) lane_less(lane(a), lane(b))
#define lane_select(mask, a, b) lane_select(mask, lane(a), lane(b))
#define lane_int_min(a, b) lane_int_min(lane_integer(a), lane_integer(b))
#define lane_int_max(a, b) lane_int_max(lane_integer(a), lane_integer(b))
#define lane_int_less(a, b) lane_int_less(lane_integer(a), lane_integer(b))
#define lane_int_equal(a, b) lane_int_equal(lane_integer(a), lane_integer(b))
#define lane_int_select(mask, a, b) lane_int_select(mask, lane_integer(a), lane_integer(b))

// NaN becomes `low`, so a clamped value is safe to turn into an index.
#define lane_clamp(x, low, high) lane_min(lane_max(x, low), high)
#define lane_int_clamp(x, low, high) lane_int_min(lane_int_max(x, low), high)

KERNEL lane_float lane_saturate(lane_float x) {
    return lane_clamp(x, 0.0f, 1.0f);
}

KERNEL lane_float lane_mix(lane_float a, lane_float b, lane_float t) {
    return lane_fma(b - a, t, a);
}
#define lane_mix(a, b, t) lane_mix(lane(a), lane(b), lane(t))

// x - floor(x). AVX-512's instruction for this is not used, because it rounds differently.
KERNEL lane_float lane_fraction(lane_float x) {
    return x - lane_floor(x);
}

#if !defined(LANES_AVX512) // AVX-512 has an instruction for this.
// floor(x) as an integer, which must fit 32 bits.
KERNEL lane_int lane_whole(lane_float x) {
    return lane_to_int(lane_floor(x));
}
#endif

KERNEL lane_float lane_square(lane_float x) {
    return x * x;
}

// Rises smoothly from 0 at x = 0 to 1 at x = 1.
KERNEL lane_float lane_smoothstep(lane_float x) {
    lane_float t = lane_saturate(x);
    return t * t * (3.0f - 2.0f * t);
}

KERNEL lane_float lane_exp(lane_float x) {
    return lane_exp2(x * 1.44269504f);
}

// For x >= 0.
KERNEL lane_float lane_pow(lane_float x, float exponent) {
    return lane_exp2(lane_log2(lane_max(x, 1e-30f)) * exponent);
}
