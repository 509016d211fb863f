// A GPU's memory, and transfers to, from and within it.
#include "cuda/launch.cuh"

#include <algorithm>
#include <cstring>

static const size_t STAGING_HALF = size_t{4} << 20;

// The host copies one piece of a download out of pinned memory while the GPU sends the next.
static const size_t DOWNLOAD_PIECE = size_t{1} << 20;

// In a batch, a transfer up to this size is a kernel, which keeps the batch one graph of kernels.
// The copy engines move larger ones faster.
static const size_t LARGEST_KERNEL_UPLOAD = size_t{256} << 10;

enum { TRANSFER_THREADS = 256, TRANSFER_BLOCKS = 1024 };

// Copies words, from the device's memory or from pinned memory, and writes zeros after them.
struct transfer_job {
    uint32_t *to;
    const uint32_t *from;
    size_t words, zeros;
};

static __global__ void __launch_bounds__(TRANSFER_THREADS)
    transfer_kernel(const __grid_constant__ transfer_job job) {
    const size_t stride = (size_t)gridDim.x * TRANSFER_THREADS;
#pragma unroll 4
    for (size_t i = (size_t)blockIdx.x * TRANSFER_THREADS + threadIdx.x; i < job.words + job.zeros;
         i += stride)
        job.to[i] = i < job.words ? job.from[i] : 0;
}

// False if the transfer is left to the copy engines.
static bool transfer_in_batch(device *gpu, void *to, const void *from, size_t bytes) {
    if (!device_is_batching(gpu) || ((uintptr_t)to | (uintptr_t)from | bytes) % sizeof(uint32_t))
        return false;
    const size_t words = bytes / sizeof(uint32_t);
    const transfer_job job = {static_cast<uint32_t *>(to), static_cast<const uint32_t *>(from),
                              from ? words : 0, from ? 0 : words};
    // The zeros that pad an upload need no launch of their own.
    auto *last =
        static_cast<transfer_job *>(cuda_last_argument(gpu, KERNEL_ADDRESS(transfer_kernel)));
    if (!from && bytes <= BUFFER_SLACK && last && last->to + last->words + last->zeros == job.to) {
        last->zeros += words;
        return true;
    }
    const size_t blocks = (words + TRANSFER_THREADS - 1) / TRANSFER_THREADS;
    launch(gpu, transfer_kernel, dim3((unsigned)std::min<size_t>(blocks, TRANSFER_BLOCKS)),
           dim3(TRANSFER_THREADS), job);
    return true;
}

static void transfer(device *gpu, void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    current_device guard(gpu);
    cuda_check(gpu, cudaMemcpyAsync(to, from, bytes, kind, cuda_stream(gpu)), "copy memory");
}

// Pinning memory stalls every thread that uses CUDA, so it is put off until the first allocation.
void *cuda_allocate(device *gpu, size_t bytes) {
    current_device guard(gpu);
    staging_memory &staging = as_cuda(gpu)->staging;
    void *memory = nullptr;
    cudaError_t error = cudaSuccess;
    if (!staging.memory)
        error = cudaMallocHost((void **)&staging.memory, 2 * STAGING_HALF);
    if (error == cudaSuccess)
        error = cudaMalloc(&memory, bytes);
    if (error != cudaErrorMemoryAllocation)
        cuda_check(gpu, error, "allocate memory");
    return error == cudaSuccess ? memory : nullptr;
}

void cuda_release(device *gpu, void *memory) {
    current_device guard(gpu);
    cuda_check(gpu, cudaDeviceSynchronize(), "finish its work"); // Other streams may be using it.
    cuda_check(gpu, cudaFree(memory), "free memory");
}

void cuda_clear(device *gpu, void *memory, size_t bytes) {
    if (transfer_in_batch(gpu, memory, nullptr, bytes))
        return;
    current_device guard(gpu);
    cuda_check(gpu, cudaMemsetAsync(memory, 0, bytes, cuda_stream(gpu)), "clear memory");
}

void cuda_copy(device *gpu, void *to, const void *from, size_t bytes) {
    if (!transfer_in_batch(gpu, to, from, bytes))
        transfer(gpu, to, from, bytes, cudaMemcpyDeviceToDevice);
}

static char *staging_half(const staging_memory &staging) {
    return staging.memory + staging.half * STAGING_HALF;
}

// Switches to the other half of the staging memory, and waits until the GPU is done with it.
static void switch_halves(device *gpu) {
    current_device guard(gpu);
    staging_memory &staging = as_cuda(gpu)->staging;
    cuda_check(gpu, cudaEventRecord(staging.finished[staging.half], cuda_stream(gpu)),
               "copy memory");
    staging.half ^= 1;
    staging.used = 0;
    cuda_check(gpu, cudaEventSynchronize(staging.finished[staging.half]), "finish its work");
}

void cuda_upload(device *gpu, void *to, const void *from, size_t bytes) {
    staging_memory &staging = as_cuda(gpu)->staging;
    for (size_t done = 0; done < bytes;) {
        const size_t part = std::min(bytes - done, STAGING_HALF);
        if (staging.used + part > STAGING_HALF)
            switch_halves(gpu);
        char *pinned = staging_half(staging) + staging.used, *into = static_cast<char *>(to) + done;
        memcpy(pinned, static_cast<const char *>(from) + done, part);
        if (part > LARGEST_KERNEL_UPLOAD || !transfer_in_batch(gpu, into, pinned, part))
            transfer(gpu, into, pinned, part, cudaMemcpyHostToDevice);
        staging.used += (size_t)round_up((int)part, 16);
        done += part;
    }
}

// Uploads that still lie in the staging memory are earlier in the stream, so they are read before
// a download overwrites them.
void cuda_download(device *gpu, void *to, const void *from, size_t bytes) {
    const staging_memory &staging = as_cuda(gpu)->staging;
    size_t arriving = 0;
    for (size_t asked = 0; asked < bytes || arriving > 0;) {
        const size_t part = std::min(bytes - asked, DOWNLOAD_PIECE);
        if (part > 0)
            transfer(gpu, staging_half(staging), static_cast<const char *>(from) + asked, part,
                     cudaMemcpyDeviceToHost);
        switch_halves(gpu);
        memcpy(static_cast<char *>(to) + asked - arriving, staging_half(staging), arriving);
        asked += part;
        arriving = part;
    }
}
