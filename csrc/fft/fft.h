// The host's side of the fast Fourier transform.
#pragma once

#include "devices/device.h"

// Refuses a side that is not a power of two from FFT_MIN_SIZE to FFT_MAX_SIZE.
wake_status fft_check_size(const char *name, double size);

static inline int fft_log2(int size) {
    return lowest_bit((unsigned)size);
}

// Puts the fft_tables in a buffer, unless it already has them.
wake_status fft_upload_tables(device *device, buffer *tables);

// Two planes whose rows start `row_stride` floats apart.
fft_array fft_planes(const device *device, float *real, float *imaginary, int row_stride);

// An array of `rows` in which each strip is contiguous. It takes two floats for each element.
fft_array fft_blocked(const device *device, float *memory, int rows);

// A 2D transform, unscaled. `work` has two floats for each element, and `to` may be `from`.
void fft_run(device *device, const buffer *tables, fft_array from, fft_array to, float *work,
             const int size[2], bool inverse);
