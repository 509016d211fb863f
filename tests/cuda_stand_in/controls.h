// What tests can set and read in the CUDA stand-in.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { STAND_IN_GPUS = 2 };

typedef struct stand_in_gpu {
    bool has_context;
    bool lacks_kernels; // The build has no code that it can run.
    bool sliced;        // It is a MIG device.
    bool faults;        // Each kernel that it runs reads an illegal address.
    bool lost;          // One has, and so all calls fail.
} stand_in_gpu;

typedef struct stand_in_controls {
    int driver_version;
    size_t free_bytes;
    long waits; // Times that the host has waited for a stream.
    long allocations;
    long registrations; // Of GL buffers, in all.
    int gl_gpu;         // The GPU that GL runs on, or -1 for software.
    long device_waits;  // Times that the host has waited for every stream.
    long launches;      // Of kernels on their own.
    long graphs, graph_launches, node_updates;
    int gpu_count;
    stand_in_gpu gpus[STAND_IN_GPUS];
} stand_in_controls;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

extern stand_in_controls cuda_stand_in;

// What a caller with CUDA work of its own would do.
void stand_in_select(int gpu);
int stand_in_current_gpu(void);             // -1 if the thread has no context.
void *stand_in_stream_create(void);         // On GPU 0.
void stand_in_stream_destroy(void *stream); // Runs what is left in it.
size_t stand_in_stream_length(void *stream);
void stand_in_stream_fill(void *stream, float *device_memory, size_t count, float value);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
