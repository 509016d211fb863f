// The device interface: memory, launches and events. Nothing above it asks which device it has.
//
// Work is queued in order. An operation that fails records a fault on the device, which
// device_status reports, so a frame can be queued without a check after every launch.
#pragma once

#include "catalog.h"
#include "lanes/integers.h"
#include "status/status.h"

enum { DEVICE_MARKS = 16, DEVICE_MESSAGE = 256 };
enum { BUFFER_SLACK = sizeof(float[WIDEST_LANES][8]) }; // Bytes that buffer_fill adds.

typedef enum sampler_format {
    SAMPLER_BYTES,  // Records of four 8-bit fields.
    SAMPLER_WAVES,  // Two planes of records, each of two 16-bit fields.
    SAMPLER_VOLUME, // Two planes of rows, of three 10-bit fields.
} sampler_format;

typedef struct sampler_shape {
    sampler_format format;
    int size[3];
} sampler_shape;

// A copy of a texture for a GPU's texture units. It stays empty on a device that uses none.
// Zero-initialize it.
typedef struct sampler {
    sampler_shape shape;
    texture_handle handle;
    void *storage;
} sampler;

typedef struct sampler_source {
    const uint32_t *planes[2]; // On the device.
    int pitch;                 // Words from one row of a volume to the next.
} sampler_source;

typedef struct device_operations {
    void *(*allocate)(device *, size_t bytes); // null if there is no room. Aligned to 64 bytes.
    void (*release)(device *, void *memory);   // Thread-safe, so it never submits a batch.
    void (*clear)(device *, void *memory, size_t bytes);
    void (*copy)(device *, void *to, const void *from, size_t bytes);
    void (*upload)(device *, void *to, const void *from, size_t bytes);   // `from` may be reused.
    void (*download)(device *, void *to, const void *from, size_t bytes); // Waits.
    void (*submit)(device *); // Starts the work that a batch has held back.
    void (*synchronize)(device *);
    // Orders other libraries' work on the device before what is queued next. It waits for all of
    // that work, unless the stream is the caller's own.
    void (*synchronize_all)(device *);
    void (*mark)(device *, int index);                // Records a timestamp in the queue.
    double (*elapsed_ms)(device *, int from, int to); // Between marks, after a synchronize.
    void (*label)(device *, const char *name); // Opens a range for profilers; null closes it.
    void (*close)(device *);

    bool (*make_sampler)(device *, sampler *); // Uses the sampler's shape. False if out of memory.
    void (*fill_sampler)(device *, const sampler *, sampler_source);
    void (*release_sampler)(device *, sampler *);

    // Registers a buffer of the current GL context. If it cannot, gives null, and says why.
    void *(*gl_register)(device *, unsigned name, bool for_reading, char reason[DEVICE_MESSAGE]);
    void (*gl_write)(device *, void *registered, const void *from, size_t bytes);
    void (*gl_read)(device *, void *to, void *registered, size_t bytes);
    void (*gl_unregister)(device *, void *registered);

    // Finds a kernel in a compiled file, which then stays loaded until the process ends.
    wake_status (*load_kernel)(device *, const char *path, const char *name, void **kernel);
} device_operations;

struct device {
    const device_operations *operations;
    kernel_table run;
    wake_device_info info;
    int threads;
    size_t cache_bytes; // The size of the last-level cache.
    int sharers;
    int open_batches;
    char fault[DEVICE_MESSAGE];

    bool (*should_stop)(void *context);
    void *stop_context;
    bool may_abandon; // The current launches only make pixels, so they may be cut short.
    bool stopping;    // should_stop returned true, and device_poll has not reported it yet.
};

// Device memory that can grow. Zero-initialize it.
typedef struct buffer {
    void *memory;
    size_t capacity;
    wake_memory *shared; // null until the buffer is shared.
} buffer;

wake_status device_open(const wake_device_desc *desc, device **opened);

// A device stays open until it has been closed once more than it was retained.
device *device_retain(device *device);
void device_close(device *device);

// Reports, once, the first fault since the last call.
wake_status device_status(device *device);

// A device may hold back what is queued in a batch, to start it all at once: on a GPU, as a graph.
// Anything that waits for the device starts it early. Batches may be nested.
void device_start_batch(device *device);
void device_finish_batch(device *device);

static inline bool device_is_batching(const device *device) {
    return device->open_batches > 0 && device->info.graphs;
}

// Gives WAKE_INTERRUPTED if the caller wants this call to stop.
wake_status device_poll(device *device);

// For launchers: whether to skip the rest of a launch. device_poll then reports it.
bool device_abandons(device *device);

// Makes room for `bytes`. If the buffer has to grow it comes back zeroed; if it cannot, it is
// left as it was.
wake_status buffer_reserve(device *device, buffer *buffer, size_t bytes);

// Reserves and uploads, with zeros after the end for lanes that run past it.
wake_status buffer_fill(device *device, buffer *buffer, const void *from, size_t bytes);

void buffer_release(device *device, buffer *buffer);

// samplers.c

// Allocates a sampler of this shape. On failure the sampler is left as it was.
wake_status sampler_reserve(device *device, sampler *sampler, sampler_shape shape);
void sampler_fill(device *device, const sampler *sampler, sampler_source source);
void sampler_release(device *device, sampler *sampler);

// sharing.c

// Waits for the device, and fills in an array's `gpu` and `memory`.
wake_status buffer_share(device *device, buffer *buffer, wake_array *array);

// Whether anyone else holds the buffer now.
bool buffer_is_shared(const buffer *buffer);

// Checks that an array holds floats on this device, and has the given shape.
wake_status check_array(const device *device, const char *name, const wake_array *array,
                        int dimensions, const int64_t *shape);

// Views an array as rows x columns x components. If it has four dimensions, `index` picks along the
// first; otherwise it must be 0.
strided_floats array_planes(const wake_array *array, int64_t index);

// Checks on the device that rows x columns x components floats are within a range. Uses a word of
// `flag`.
wake_status check_floats_on(device *device, const char *name, strided_floats values,
                            item_count size, float minimum, float maximum, buffer *flag);

double wall_clock_ms(void);

// The two implementations.
wake_status cpu_open(int threads, device **opened);
bool cuda_gpu_is_installed(void); // True even if the GPU cannot be used.
wake_status cuda_open(int ordinal, void *stream, device **opened);
