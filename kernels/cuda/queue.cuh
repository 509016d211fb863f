// Launches that wait to go to the GPU together, and the CUDA graphs made from earlier ones.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

enum {
    MAX_STEPS = 256, // A longer batch goes in several parts.
    MAX_ARGUMENT_BYTES = 64 << 10,
    MAX_GRAPHS = 16,
};

// A launch of a kernel that takes one struct or, if `kernel` is NULL, the recording of an event.
struct queued_step {
    void *kernel;
    cudaEvent_t event;
    dim3 grid, block;
    size_t offset, bytes; // Of the argument.
};

struct step_list {
    int count;
    size_t bytes;
    queued_step steps[MAX_STEPS];
    alignas(16) char arguments[MAX_ARGUMENT_BYTES];
};

struct cached_graph {
    cudaGraph_t graph; // NULL until these steps have come a second time.
    cudaGraphExec_t instance;
    uint64_t last_use;
    cudaGraphNode_t nodes[MAX_STEPS];
    step_list list; // The arguments that the instance now has.
};

struct launch_queue {
    uint64_t submissions;
    step_list waiting;
    cached_graph graphs[MAX_GRAPHS];
};
