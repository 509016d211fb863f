#include "fft/fft.h"

#include <math.h>

wake_status fft_check_size(const char *name, double size) {
    TRY(check_range(name, size, FFT_MIN_SIZE, FFT_MAX_SIZE));
    if (size != 1 << fft_log2((int)size))
        return fail(WAKE_ERROR_VALUE, "%s must be a power of two, not %g", name, size);
    return WAKE_OK;
}

wake_status fft_upload_tables(device *device, buffer *tables) {
    if (tables->memory)
        return WAKE_OK;
    fft_tables made = {};
    for (int k = 0; k < FFT_MAX_SIZE / 4; k++)
        for (int power = 1; power <= 3; power++) {
            const double angle = -2 * M_PI * k * power / FFT_MAX_SIZE;
            made.twiddles[k][power - 1][0] = (float)cos(angle);
            made.twiddles[k][power - 1][1] = (float)sin(angle);
        }
    for (int i = 1; i < FFT_MAX_SIZE; i++)
        made.reversed[i] = made.reversed[i / 2] / 2 + i % 2 * (FFT_MAX_SIZE / 2);
    return buffer_fill(device, tables, &made, sizeof made);
}

fft_array fft_planes(const device *device, float *real, float *imaginary, int row_stride) {
    return (fft_array){real, imaginary, row_stride, device->run.strip_lanes};
}

fft_array fft_blocked(const device *device, float *memory, int rows) {
    const int width = device->run.strip_lanes;
    return (fft_array){memory, memory + width, 2 * width, 2 * width * rows};
}

static fft_array exchanged(fft_array array) {
    return (fft_array){array.imaginary, array.real, array.row_stride, array.strip_stride};
}

void fft_run(device *device, const buffer *tables, fft_array from, fft_array to, float *work,
             const int size[2], bool inverse) {
    const fft_array transposed = fft_blocked(device, work, size[0]);
    const fft_job along_y = {tables->memory, inverse ? exchanged(from) : from, transposed,
                             fft_log2(size[1])};
    const fft_job along_x = {tables->memory, transposed, inverse ? exchanged(to) : to,
                             fft_log2(size[0])};
    device->run.fft_columns(device, &along_y, (item_count){size[0], size[1], 1});
    device->run.fft_columns(device, &along_x, (item_count){size[1], size[0], 1});
}
