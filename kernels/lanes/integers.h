// Scalar index arithmetic, for kernels and the host alike.
#pragma once

#if defined(__CUDACC__)
#define ANYWHERE static inline __host__ __device__
#else
#define ANYWHERE static inline
#endif

ANYWHERE int int_min(int a, int b) {
    return a < b ? a : b;
}

ANYWHERE int int_max(int a, int b) {
    return a > b ? a : b;
}

ANYWHERE int round_up(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

// The index of the lowest set bit. `bits` must not be 0.
ANYWHERE int lowest_bit(unsigned bits) {
#if defined(__CUDA_ARCH__)
    return __ffs((int)bits) - 1;
#else
    return __builtin_ctz(bits);
#endif
}
