// What the host hands to the kernels of a fast Fourier transform.
#pragma once

#include <stdint.h>

enum { FFT_MIN_SIZE = 32, FFT_MAX_LOG2 = 10, FFT_MAX_SIZE = 1 << FFT_MAX_LOG2 };

// One table serves every size.
typedef struct fft_tables {
    // For k below a quarter of the largest size, w, w^2 and w^3, where w = exp(-2 pi i k / size).
    float twiddles[FFT_MAX_SIZE / 4][3][2];
    int32_t reversed[FFT_MAX_SIZE]; // Each index with its bits reversed.
} fft_tables;

// A complex array, whose columns lie in strips of the back end's strip_lanes. In an ordinary array
// the strips are side by side, and in a blocked one each is contiguous.
typedef struct fft_array {
    float *real, *imaginary;
    int row_stride, strip_stride;
} fft_array;

// Transforms each column of `from`, and writes it as a row of `to`. Twice over is a 2D transform.
typedef struct fft_job {
    const fft_tables *tables;
    fft_array from, to;
    int log2_size;
} fft_job;
