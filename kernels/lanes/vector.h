// The lane types of every CPU target, as GCC and Clang vectors of LANE_COUNT elements.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Forced inlining makes sanitizer builds, which are not optimized for speed, very slow to compile.
#if defined(__SANITIZE_ADDRESS__)
#define KERNEL static inline
#else
#define KERNEL static inline __attribute__((always_inline))
#endif

// Marks a rare path, which stays out of line so that it takes no registers from its caller.
#define RARE_KERNEL static __attribute__((noinline, unused))

// Marks a long step that many kernels take. A CPU calls one copy of it, which compiles sooner, and
// a GPU inlines it. It is not for the steps of the water's pixels, which it slows by a tenth.
#define SHARED_KERNEL RARE_KERNEL

// Keeps a loop from being unrolled, where its long body would crowd the instruction cache.
#define LANE_KEEP_LOOP _Pragma("GCC unroll 1")

typedef float lane_float __attribute__((vector_size(4 * LANE_COUNT)));
typedef int32_t lane_int __attribute__((vector_size(4 * LANE_COUNT)));

// A record of four floats for each lane.
typedef struct lane_float4 {
    lane_float x, y, z, w;
} lane_float4;

// Broadcasts a scalar to every lane. A lane value passes through unchanged.
#define lane(x) ((x) - (lane_float){})
#define lane_integer(x) ((x) - (lane_int){})

// first, first + 1, ...
KERNEL lane_int lane_sequence(int first) {
    static const int32_t steps[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    lane_int sequence;
    memcpy(&sequence, steps, sizeof sequence);
    return sequence + first;
}

KERNEL lane_float lane_load(const void *from) {
    lane_float value;
    // The analyzer supposes that an FFT can fill no rows of its scratch and then read some.
    // NOLINTNEXTLINE(clang-analyzer-unix.cstring.UninitializedRead)
    memcpy(&value, from, sizeof value);
    return value;
}

KERNEL void lane_store(void *to, lane_float value) {
    memcpy(to, &value, sizeof value);
}

// Prefetches `ahead` floats past an address, which need not be valid. It does nothing on a GPU.
KERNEL void lane_prefetch(const float *floats, ptrdiff_t ahead) {
    const uintptr_t address = (uintptr_t)floats + sizeof(float) * (size_t)ahead;
    __builtin_prefetch((const void *)address, 0, 2); // NOLINT(performance-no-int-to-ptr)
}

KERNEL lane_int lane_bits(lane_float x) {
    return (lane_int)x;
}

KERNEL lane_float lane_from_bits(lane_int x) {
    return (lane_float)x;
}

// Rounds toward zero. The value must fit: targets differ on those that do not.
KERNEL lane_int lane_to_int(lane_float x) {
    return __builtin_convertvector(x, lane_int);
}

KERNEL lane_float lane_to_float(lane_int x) {
    return __builtin_convertvector(x, lane_float);
}

typedef uint32_t lane_unsigned __attribute__((vector_size(4 * LANE_COUNT)));

// The low 32 bits of the sum.
KERNEL lane_int lane_int_wrapping_add(lane_int a, lane_int b) {
    return (lane_int)((lane_unsigned)a + (lane_unsigned)b);
}

// The low 32 bits of the product.
KERNEL lane_int lane_int_wrapping_mul(lane_int a, int32_t b) {
    return (lane_int)((lane_unsigned)a * (uint32_t)b);
}

KERNEL lane_float lane_abs(lane_float x) {
    return lane_from_bits(lane_bits(x) & INT32_MAX);
}

KERNEL float lane_first(lane_float x) {
    return x[0];
}

KERNEL int lane_int_first(lane_int x) {
    return x[0];
}
