// The transform on a caller's array, so that it can be checked and timed.
#include "fft/fft.h"

enum { TABLES, INPUT, OUTPUT, WORK, BUFFERS };

static wake_status run(device *device, buffer buffers[BUFFERS], const int size[2], bool inverse,
                       float *planes, int count, double *ms) {
    // The rows are padded as a field's are, or a column's cells would all fall in one cache set.
    const size_t row_bytes = sizeof(float) * (size_t)size[0];
    const int pitch = size[0] + FLOW_MARGIN;
    fft_array arrays[BUFFERS];
    TRY(fft_upload_tables(device, &buffers[TABLES]));
    for (int i = INPUT; i < BUFFERS; i++) {
        TRY(buffer_reserve(device, &buffers[i],
                           sizeof(float[2]) * (size_t)pitch * (size_t)size[1]));
        float *memory = buffers[i].memory;
        arrays[i] = fft_planes(device, memory, memory + pitch * size[1], pitch);
    }
    for (int row = 0; row < 2 * size[1]; row++)
        device->operations->upload(device, arrays[INPUT].real + row * pitch, planes + row * size[0],
                                   row_bytes);
    for (int i = 0; i < count; i++) {
        device->operations->mark(device, 0);
        fft_run(device, &buffers[TABLES], arrays[INPUT], arrays[OUTPUT], buffers[WORK].memory, size,
                inverse);
        device->operations->mark(device, 1);
        device->operations->synchronize(device);
        ms[i] = device->operations->elapsed_ms(device, 0, 1);
    }
    for (int row = 0; row < 2 * size[1]; row++)
        device->operations->download(device, planes + row * size[0],
                                     arrays[OUTPUT].real + row * pitch, row_bytes);
    return device_status(device);
}

wake_status wake_time_fft(const wake_device_desc *desc, int columns, int rows, bool inverse,
                          float *planes, int count, double *ms) {
    TRY(fft_check_size("columns", columns));
    TRY(fft_check_size("rows", rows));
    TRY(check_range("count", count, 1, 1e6));
    device *device = nullptr;
    TRY(device_open(desc, &device));
    buffer buffers[BUFFERS] = {};
    const wake_status status =
        run(device, buffers, (int[]){columns, rows}, inverse, planes, count, ms);
    for (int i = 0; i < BUFFERS; i++)
        buffer_release(device, &buffers[i]);
    device_close(device);
    return status;
}
