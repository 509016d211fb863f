// What tests can set and read in the CUDA stand-in.
#pragma once

#include <stddef.h>

typedef struct stand_in_controls {
    int driver_version;
    size_t free_bytes;
    long waits; // Times that the host has waited for a stream.
    long allocations;
    long registrations; // Of GL buffers, in all.
    int gl_gpu;         // The GPU that GL runs on, or -1 for software.
} stand_in_controls;

extern __attribute__((visibility("default"))) stand_in_controls cuda_stand_in;
