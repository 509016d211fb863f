// The stand-in's GPUs, and their contexts.
#include "cuda.h"
#include "state.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>

stand_in_controls cuda_stand_in = {
    CUDART_VERSION, size_t{1} << 30, 0, 0, 0, 0, 0, 0, 0, 0, 0, STAND_IN_GPUS, {}};

static thread_local CUcontext current;

void misuse(const char *what) {
    fprintf(stderr, "CUDA stand-in: %s\n", what);
    abort();
}

int stand_in_current_gpu() {
    return current ? static_cast<int>(current - cuda_stand_in.gpus) : -1;
}

void stand_in_select(int gpu) {
    current = &cuda_stand_in.gpus[gpu];
    current->has_context = true;
}

int current_gpu() {
    if (!current)
        stand_in_select(0);
    return stand_in_current_gpu();
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    *context = current;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute, CUdeviceptr address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const int owner = owner_of(reinterpret_cast<const void *>(address), 1);
    *static_cast<int *>(value) = owner;
    return owner < 0 ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, void *, void **, unsigned,
                               void *, void **, unsigned) {
    *library = static_cast<CUlibrary>(dlopen(path, RTLD_NOW));
    return *library ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
    *kernel = static_cast<CUkernel>(dlsym(library, name));
    return *kernel ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned,
                                             unsigned long long) {
#define ENTRY(symbol)                             \
    {                                             \
        #symbol, reinterpret_cast<void *>(symbol) \
    }
    static const std::map<std::string_view, void *> entries = {
        ENTRY(cuCtxGetCurrent), ENTRY(cuCtxSetCurrent), ENTRY(cuPointerGetAttribute),
        ENTRY(cuLibraryLoadFromFile), ENTRY(cuLibraryGetKernel)};
    *function = entries.at(name);
    return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t error) {
    static thread_local char message[32];
    snprintf(message, sizeof message, "stand-in error %d", error);
    return message;
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = cuda_stand_in.driver_version;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    if (cuda_stand_in.driver_version < CUDART_VERSION)
        return cudaErrorInsufficientDriver;
    if (cuda_stand_in.gpu_count == 0)
        return cudaErrorNoDevice;
    *count = cuda_stand_in.gpu_count;
    return cudaSuccess;
}

// Since CUDA 12, this makes the GPU's context.
cudaError_t cudaSetDevice(int ordinal) {
    if (ordinal < 0 || ordinal >= cuda_stand_in.gpu_count)
        return cudaErrorInvalidDevice;
    stand_in_select(ordinal);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int ordinal) {
    *properties = {"host stand-in", {"0123456789abcde"}, 0, 1 + ordinal, 0, 2, 1 << 16, 9, 0};
    properties->uuid.bytes[15] = static_cast<char>(ordinal);
    if (cuda_stand_in.gpus[ordinal].sliced)
        snprintf(properties->name, sizeof properties->name, "host stand-in MIG 1g.10gb");
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, const void *) {
    const stand_in_gpu &gpu = cuda_stand_in.gpus[current_gpu()];
    return gpu.lost            ? cudaErrorIllegalAddress
           : gpu.lacks_kernels ? cudaErrorNoKernelImageForDevice
                               : cudaSuccess;
}
