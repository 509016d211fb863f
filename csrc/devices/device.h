// The device interface: memory, launches and events. Nothing above it asks which device it has.
//
// Work is queued in order. An operation that fails records a fault on the device, which
// device_status reports, so a frame can be queued without a check after every launch.
#pragma once

#include "catalog.h"
#include "lanes/integers.h"
#include "status/status.h"

enum { DEVICE_MARKS = 16 };

typedef struct device_operations {
    void *(*allocate)(device *, size_t bytes); // NULL if there is no room. Aligned to 64 bytes.
    void (*release)(device *, void *memory);
    void (*clear)(device *, void *memory, size_t bytes);
    void (*copy)(device *, void *to, const void *from, size_t bytes);
    void (*upload)(device *, void *to, const void *from, size_t bytes);   // `from` is free at once.
    void (*download)(device *, void *to, const void *from, size_t bytes); // Waits.
    void (*synchronize)(device *);
    void (*mark)(device *, int index);                // Notes when the queue gets this far.
    double (*elapsed_ms)(device *, int from, int to); // Between marks, after a synchronize.
    void (*label)(device *, const char *name); // Opens a range for profilers; NULL closes it.
    void (*close)(device *);
} device_operations;

struct device {
    const device_operations *operations;
    kernel_table run;
    wake_device_info info;
    int threads;
    size_t cache_bytes; // Of the last level.
    char fault[256];
};

// Device memory that can grow. Zero-initialize it.
typedef struct buffer {
    void *memory;
    size_t capacity;
} buffer;

wake_status device_open(const wake_device_desc *desc, device **opened);

// Reports, once, the first fault since the last call.
wake_status device_status(device *device);

// Makes room for `bytes`. If the buffer has to grow it comes back zeroed; if it cannot, it is
// left as it was.
wake_status buffer_reserve(device *device, buffer *buffer, size_t bytes);

// Reserves and uploads, with zeros after the end for lanes that run past it.
wake_status buffer_fill(device *device, buffer *buffer, const void *from, size_t bytes);

void buffer_release(device *device, buffer *buffer);

double wall_clock_ms(void);

// The two implementations.
wake_status cpu_open(int threads, device **opened);
wake_status cuda_count(int *count);
wake_status cuda_open(int ordinal, device **opened);
