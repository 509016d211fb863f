// Which GPU the calling thread's CUDA calls go to.
//
// cudaSetDevice cannot give a thread back what it had: a new thread has no context, and selecting
// GPU 0 for it would make one there, which takes hundreds of megabytes. The driver's calls can.
#pragma once

#include <cuda_runtime.h>

// Gets a GPU's primary context, creating it if needed. The thread's current context is unchanged.
cudaError_t primary_context(int ordinal, void **context);

// The GPU that holds an address, or -1. It makes no context.
int gpu_holding(const void *address);

// Loads a cubin for all GPUs, and finds a kernel in it. Errors have the runtime's numbers.
cudaError_t load_from_file(const char *path, const char *name, void **kernel);

// Makes a context current for a scope, and then gives the thread its own back.
class current_context {
  public:
    explicit current_context(void *context);
    ~current_context();
    current_context(const current_context &) = delete;
    current_context &operator=(const current_context &) = delete;

  private:
    void *ours, *theirs = nullptr;
};
