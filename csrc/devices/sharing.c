// Arrays that the library and its caller share without a copy.
#include "devices/device.h"

#include <stdatomic.h>
#include <stdlib.h>

struct wake_memory {
    atomic_int references; // The buffer's own is one of them.
    device *device;
    void *memory;
};

void wake_memory_retain(wake_memory *memory) {
    atomic_fetch_add(&memory->references, 1);
}

void wake_memory_release(wake_memory *memory) {
    if (atomic_fetch_sub(&memory->references, 1) > 1)
        return;
    memory->device->operations->release(memory->device, memory->memory);
    device_close(memory->device);
    free(memory);
}

wake_status buffer_share(device *device, buffer *buffer, wake_array *array) {
    device->operations->synchronize(device);
    TRY(device_status(device));
    if (!buffer->shared) {
        buffer->shared = malloc(sizeof *buffer->shared);
        if (!buffer->shared)
            return fail_memory(sizeof *buffer->shared);
        *buffer->shared = (wake_memory){1, device_retain(device), buffer->memory};
    }
    wake_memory_retain(buffer->shared);
    array->memory = buffer->shared;
    array->gpu = device->info.gpu;
    return WAKE_OK;
}

bool buffer_is_shared(const buffer *buffer) {
    return buffer->shared && atomic_load(&buffer->shared->references) > 1;
}

wake_status check_array(const device *device, const char *name, const wake_array *array,
                        int dimensions, const int64_t *shape) {
    if (array->gpu != device->info.gpu || array->bytes || array->dimensions != dimensions)
        return fail(WAKE_ERROR_VALUE, "%s must be floats in %d dimensions, on %s", name, dimensions,
                    device->info.name);
    for (int i = 0; i < dimensions; i++)
        if (array->shape[i] != shape[i])
            return fail(WAKE_ERROR_VALUE, "dimension %d of %s must be %lld, not %lld", i, name,
                        (long long)shape[i], (long long)array->shape[i]);
    // Kernels index within a row with 32-bit integers.
    const int columns = dimensions == 4 ? 2 : 1;
    return check_range("the span of a row, in floats,",
                       (double)array->strides[columns] * (double)shape[columns], INT32_MIN,
                       INT32_MAX);
}

strided_floats array_planes(const wake_array *array, int64_t index) {
    const int rows = array->dimensions == 4;
    return (strided_floats){.first = (const float *)array->data + index * array->strides[0],
                            .row_stride = array->strides[rows],
                            .component_stride =
                                array->dimensions > 2 ? array->strides[rows + 2] : 0,
                            .column_stride = (int)array->strides[rows + 1],
                            .columns = (int)array->shape[rows + 1]};
}

wake_status check_floats_on(device *device, const char *name, strided_floats values,
                            item_count size, float minimum, float maximum, buffer *flag) {
    int32_t failed = 0;
    TRY(buffer_fill(device, flag, &failed, sizeof failed));
    device->run.check_floats(device, &(check_job){values, minimum, maximum, flag->memory}, size);
    device->operations->download(device, &failed, flag->memory, sizeof failed);
    TRY(device_status(device));
    if (failed)
        return fail(WAKE_ERROR_VALUE, "%s must be from %g to %g, and not NaN", name, minimum,
                    maximum);
    return WAKE_OK;
}
