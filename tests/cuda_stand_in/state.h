// What the stand-in's files share.
#pragma once

#include "controls.h"
#include "cuda_runtime.h"

#include <mutex>

using lock = std::lock_guard<std::recursive_mutex>;
inline std::recursive_mutex stand_in_mutex;

// The thread's GPU. Like the runtime, this makes a context on GPU 0 if the thread has none.
int current_gpu();

// The GPU whose work is running.
extern int running_gpu;

// The GPU that holds this much memory, or -1.
int owner_of(const void *memory, size_t bytes);

// Takes memory from the GPUs' common store, full of NaN. NULL if there is no room.
void *take_memory(size_t bytes);
void return_memory(void *memory, size_t bytes);

// A kernel with a copy of its argument. Empty if the launch breaks a limit.
std::function<void()> bind_kernel(const void *kernel, dim3 grid, dim3 block, void **arguments);

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);

// Ends the process, for what would be undefined on a GPU.
[[noreturn]] void misuse(const char *what);
