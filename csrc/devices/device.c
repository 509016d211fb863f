#include "devices/device.h"

#include "devices/threads.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

wake_device_desc wake_device_defaults(void) {
    return (wake_device_desc){.name = "auto", .threads = default_threads()};
}

static _Thread_local char note[2 * DEVICE_MESSAGE];

const char *wake_device_note(void) {
    return note;
}

static wake_status open_first_that_works(const wake_device_desc *desc, device **opened) {
    char reason[DEVICE_MESSAGE] = "";
    int count = 0;
    if (wake_gpu_count(&count) != WAKE_OK && cuda_gpu_is_installed())
        snprintf(reason, sizeof reason, "%s", wake_last_error());
    wake_status status = WAKE_ERROR_DEVICE;
    for (int ordinal = 0; ordinal < count && status == WAKE_ERROR_DEVICE; ordinal++) {
        status = cuda_open(ordinal, nullptr, opened);
        if (status != WAKE_OK && !*reason)
            snprintf(reason, sizeof reason, "%s", wake_last_error());
    }
    TRY(status == WAKE_ERROR_DEVICE ? cpu_open(desc->threads, opened) : status);
    if (*reason)
        snprintf(note, sizeof note, "device 'auto' passed over a GPU, and took %s: %s",
                 (*opened)->info.name, reason);
    return WAKE_OK;
}

static wake_status open_named_gpu(const wake_device_desc *desc, long ordinal, device **opened) {
    const char *name = desc->name;
    int count = 0;
    if (wake_gpu_count(&count) != WAKE_OK) {
        char reason[DEVICE_MESSAGE];
        snprintf(reason, sizeof reason, "%s", wake_last_error());
        return fail(WAKE_ERROR_DEVICE, "device '%s' is not available: %s", name, reason);
    }
    if (ordinal >= count)
        return fail(WAKE_ERROR_DEVICE, "device '%s' is not available: the last GPU is cuda:%d",
                    name, count - 1);
    return cuda_open((int)ordinal, desc->stream, opened);
}

static wake_status open_named(const wake_device_desc *desc, device **opened) {
    const char *name = desc->name;
    TRY(check_range("threads", desc->threads, 1, MAX_THREADS));
    if (desc->stream && strncmp(name, "cuda", 4) != 0)
        return fail(WAKE_ERROR_VALUE,
                    "with a stream, device must name its GPU as cuda or cuda:N, not '%.100s'",
                    name);
    if (strcmp(name, "auto") == 0)
        return open_first_that_works(desc, opened);
    if (strcmp(name, "cpu") == 0)
        return cpu_open(desc->threads, opened);
    if (strcmp(name, "cuda") == 0)
        return open_named_gpu(desc, 0, opened);
    if (strncmp(name, "cuda:", 5) == 0 && isdigit((unsigned char)name[5])) {
        char *end = nullptr;
        long ordinal = strtol(name + 5, &end, 10);
        if (*end == '\0')
            return open_named_gpu(desc, ordinal, opened);
    }
    return fail(WAKE_ERROR_VALUE, "device must be auto, cpu, cuda or cuda:N, not '%.100s'", name);
}

wake_status device_open(const wake_device_desc *desc, device **opened) {
    note[0] = '\0';
    TRY(open_named(desc, opened));
    (*opened)->should_stop = desc->should_stop;
    (*opened)->stop_context = desc->stop_context;
    return WAKE_OK;
}

wake_status wake_device_query(const wake_device_desc *desc, wake_device_info *info) {
    device *device = nullptr;
    TRY(device_open(desc, &device));
    *info = device->info;
    device_close(device);
    return WAKE_OK;
}

device *device_retain(device *device) {
    __atomic_fetch_add(&device->sharers, 1, __ATOMIC_RELAXED);
    return device;
}

void device_close(device *device) {
    if (__atomic_fetch_sub(&device->sharers, 1, __ATOMIC_ACQ_REL) == 0)
        device->operations->close(device);
}

wake_status device_status(device *device) {
    if (device->fault[0] == '\0')
        return WAKE_OK;
    wake_status status = fail(WAKE_ERROR_DEVICE, "%s %s", device->info.name, device->fault);
    device->fault[0] = '\0';
    return status;
}

void device_start_batch(device *device) {
    device->open_batches++;
}

void device_finish_batch(device *device) {
    if (--device->open_batches == 0)
        device->operations->submit(device);
}

static bool is_stopping(device *device) {
    if (!device->stopping && device->should_stop)
        device->stopping = device->should_stop(device->stop_context);
    return device->stopping;
}

wake_status device_poll(device *device) {
    if (!is_stopping(device))
        return WAKE_OK;
    device->stopping = false;
    return fail(WAKE_INTERRUPTED, "the call was interrupted");
}

bool device_abandons(device *device) {
    return device->may_abandon && is_stopping(device);
}

// Touching gigabytes for the first time can take seconds, so this polls for interrupts as it goes.
static wake_status clear_in_pieces(device *device, char *memory, size_t bytes) {
    const size_t piece = (size_t)32 << 20;
    for (; bytes > piece; memory += piece, bytes -= piece) {
        device->operations->clear(device, memory, piece);
        TRY(device_poll(device));
    }
    device->operations->clear(device, memory, bytes);
    return WAKE_OK;
}

wake_status buffer_reserve(device *device, buffer *buffer, size_t bytes) {
    if (bytes <= buffer->capacity)
        return WAKE_OK;
    // Growing by at least half keeps a slowly growing buffer from being reallocated each time.
    size_t roomy = buffer->capacity + buffer->capacity / 2;
    bytes = bytes > roomy ? bytes : roomy;
    void *memory = device->operations->allocate(device, bytes);
    if (!memory) {
        TRY(device_status(device));
        return fail(WAKE_ERROR_MEMORY, "out of memory on %s: could not allocate %.1f MB",
                    device->info.name, (double)bytes / 1e6);
    }
    const wake_status status = clear_in_pieces(device, memory, bytes);
    if (status != WAKE_OK) {
        buffer_release(device, &(struct buffer){.memory = memory});
        return status;
    }
    buffer_release(device, buffer);
    buffer->memory = memory;
    buffer->capacity = bytes;
    return WAKE_OK;
}

wake_status buffer_fill(device *device, buffer *buffer, const void *from, size_t bytes) {
    TRY(buffer_reserve(device, buffer, bytes + BUFFER_SLACK));
    if (bytes > 0)
        device->operations->upload(device, buffer->memory, from, bytes);
    device->operations->clear(device, (char *)buffer->memory + bytes, BUFFER_SLACK);
    return WAKE_OK;
}

void buffer_release(device *device, buffer *buffer) {
    if (buffer->memory)
        device->operations->submit(device);
    if (buffer->shared)
        wake_memory_release(buffer->shared);
    else if (buffer->memory)
        device->operations->release(device, buffer->memory);
    memset(buffer, 0, sizeof *buffer);
}

double wall_clock_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}
