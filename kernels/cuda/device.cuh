// The state of one open GPU, and the files that make up its operations.
#pragma once

#include "cuda/context.cuh"
#include "cuda/queue.cuh"

extern "C" {
#include "devices/device.h"
}

// Pinned memory for transfers, in two halves: the host uses one while the GPU uses the other.
struct staging_memory {
    char *memory;
    cudaEvent_t finished[2]; // The GPU is done with this half.
    int half;
    size_t used;
};

struct cuda_device {
    device base;
    void *context;
    int multiprocessors;
    cudaStream_t stream; // Use it through cuda_stream.
    bool borrowed; // The stream is the caller's, and may be gone by the time the device closes.
    cudaEvent_t marks[DEVICE_MARKS];
    staging_memory staging;
    launch_queue queue;
};

inline cuda_device *as_cuda(device *gpu) {
    return reinterpret_cast<cuda_device *>(gpu);
}

struct current_device : current_context {
    explicit current_device(device *gpu) : current_context(as_cuda(gpu)->context) {}
};

// faults.cu

// Records a failure to do `what`, for device_status to report.
bool cuda_check(device *gpu, cudaError_t error, const char *what);

// Turns an error into a status, for calls that have no device.
wake_status cuda_status(int ordinal, cudaError_t error, const char *what);

// queue.cu

// Submits any queued launches, and returns the stream.
cudaStream_t cuda_stream(device *gpu);

void cuda_launch(device *gpu, void *kernel, dim3 grid, dim3 block, const void *argument,
                 size_t bytes);

// The argument of the last launch, if that was of `kernel` and can still be changed. Or else NULL.
void *cuda_last_argument(device *gpu, const void *kernel);

void cuda_mark(device *gpu, int index);
void cuda_submit(device *gpu);
void cuda_close_queue(device *gpu);

// memory.cu
void *cuda_allocate(device *gpu, size_t bytes);
void cuda_release(device *gpu, void *memory);
void cuda_clear(device *gpu, void *memory, size_t bytes);
void cuda_copy(device *gpu, void *to, const void *from, size_t bytes);
void cuda_upload(device *gpu, void *to, const void *from, size_t bytes);
void cuda_download(device *gpu, void *to, const void *from, size_t bytes);

// samplers.cu
bool cuda_make_sampler(device *gpu, sampler *sampler);
void cuda_fill_sampler(device *gpu, const sampler *sampler, sampler_source source);
void cuda_release_sampler(device *gpu, sampler *sampler);

// interop.cu
void *cuda_gl_register(device *gpu, unsigned name, bool for_reading, char reason[DEVICE_MESSAGE]);
void cuda_gl_write(device *gpu, void *registered, const void *from, size_t bytes);
void cuda_gl_read(device *gpu, void *to, void *registered, size_t bytes);
void cuda_gl_unregister(device *gpu, void *registered);

DECLARE_BACK_END(cuda)
