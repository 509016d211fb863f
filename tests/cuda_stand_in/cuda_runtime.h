// A stand-in for the part of the CUDA runtime that wakelab uses, so that the real launchers can be
// tested on a machine with no GPU. It is never shipped, and its timings mean nothing.
//
// It is strict where a GPU is forgiving by random:
// - Queued work runs only when something waits for it.
// - New device memory is NaN, and is poisoned for AddressSanitizer outside kernels and copies.
// - The threads of a block are fibers, run forward and backward in turn, so a missing barrier
//   gives a wrong result.
// - Launch limits are enforced, and vector loads must be aligned.
// - It has two GPUs, and neither can use the memory, streams, events or textures of the other.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>

#define CUDART_VERSION 13000
#define __global__
#define __device__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) noexcept : x(x), y(y), z(z) {}
};
struct alignas(8) float2 {
    float x, y;
};
struct alignas(8) uint2 {
    unsigned x, y;
};
struct alignas(16) float4 {
    float x, y, z, w;
};

// A kernel in a library that is loaded later uses these too.
#define FOR_LIBRARIES __attribute__((visibility("default")))

FOR_LIBRARIES extern dim3 threadIdx, blockIdx, blockDim, gridDim;

int __syncthreads_or(int predicate);
inline void __syncthreads() {
    __syncthreads_or(0);
}

inline float2 make_float2(float x, float y) {
    return {x, y};
}
inline float4 make_float4(float x, float y, float z, float w) {
    return {x, y, z, w};
}
inline int __float_as_int(float x) {
    int bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}
inline float __int_as_float(int bits) {
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}
inline float rsqrtf(float x) {
    return 1.0f / sqrtf(x);
}
#define __sinf sinf
#define __clz __builtin_clz

template <typename T> T atomicAdd(T *address, T value) {
    T old = *address;
    *address = old + value;
    return old;
}
template <typename T> T atomicMax(T *address, T value) {
    T old = *address;
    *address = old > value ? old : value;
    return old;
}

enum cudaError_t {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInitializationError = 3,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorInsufficientDriver = 35,
    cudaErrorNoDevice = 100,
    cudaErrorInvalidDevice = 101,
    cudaErrorInvalidKernelImage = 200,
    cudaErrorNoKernelImageForDevice = 209,
    cudaErrorInvalidResourceHandle = 400,
    cudaErrorSymbolNotFound = 500,
    cudaErrorNotReady = 600,
    cudaErrorIllegalAddress = 700,
    cudaErrorLaunchTimeout = 702,
    cudaErrorAssert = 710,
    cudaErrorHardwareStackError = 714,
    cudaErrorIllegalInstruction = 715,
    cudaErrorMisalignedAddress = 716,
    cudaErrorInvalidAddressSpace = 717,
    cudaErrorInvalidPc = 718,
    cudaErrorLaunchFailure = 719,
    cudaErrorMpsClientTerminated = 810,
    cudaErrorExternalDevice = 911,
};
enum cudaMemcpyKind {
    cudaMemcpyHostToDevice = 1,
    cudaMemcpyDeviceToHost = 2,
    cudaMemcpyDeviceToDevice = 3,
    cudaMemcpyDefault = 4,
};
enum {
    cudaStreamNonBlocking = 1,
    cudaEventDefault = 0,
    cudaEventDisableTiming = 2,
    cudaEnableDefault = 0
};

using cudaStream_t = struct stand_in_stream *;
using cudaEvent_t = struct stand_in_event *;
using cudaGraph_t = struct stand_in_graph *;
using cudaGraphNode_t = struct stand_in_node *;
using cudaGraphExec_t = struct stand_in_instance *;

struct cudaDeviceProp {
    char name[256];
    struct {
        char bytes[16];
    } uuid;
    int pciDomainID, pciBusID, pciDeviceID;
    int multiProcessorCount, l2CacheSize;
    int major, minor;
};
struct cudaFuncAttributes {};
struct cudaKernelNodeParams {
    void *func;
    dim3 gridDim, blockDim;
    void **kernelParams;
};

const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags);
cudaError_t cudaSetDevice(int ordinal);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int ordinal);

cudaError_t cudaMalloc(void **memory, size_t bytes);
cudaError_t cudaFree(void *memory);
cudaError_t cudaMallocHost(void **memory, size_t bytes);
cudaError_t cudaFreeHost(void *memory);
cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream);
cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t from, cudaEvent_t to);
cudaError_t cudaEventDestroy(cudaEvent_t event);

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel);
inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, void (*kernel)()) {
    return cudaFuncGetAttributes(attributes, reinterpret_cast<const void *>(kernel));
}
cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream);

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags);
cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *before, size_t count,
                                   const cudaKernelNodeParams *parameters);
cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                        const cudaGraphNode_t *before, size_t count,
                                        cudaEvent_t event);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *instance, cudaGraph_t graph,
                                          unsigned long long flags);
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const cudaKernelNodeParams *parameters);
cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);

// nvcc tells the runtime how to call each kernel. Here, taking a kernel's address does.
using stand_in_binder = std::function<void()> (*)(const void *kernel, const void *argument);
void stand_in_register(const void *kernel, stand_in_binder binder);

template <typename Job> void *stand_in_address(void (*kernel)(Job)) {
    void *address = reinterpret_cast<void *>(kernel);
    stand_in_register(address, [](const void *function, const void *argument) {
        auto *typed = reinterpret_cast<void (*)(Job)>(const_cast<void *>(function));
        return std::function<void()>(
            [typed, job = *static_cast<const Job *>(argument)] { typed(job); });
    });
    return address;
}
#define KERNEL_ADDRESS stand_in_address

#include "textures.h"
