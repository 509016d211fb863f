#include "cuda/context.cuh"

#include <cuda.h>

namespace {

// Looks up a driver function through the runtime, so that the library loads without a driver.
template <typename Function> Function *driver_function(const char *name) {
    void *address = nullptr;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault);
#else
    cudaGetDriverEntryPoint(name, &address, cudaEnableDefault);
#endif
    return reinterpret_cast<Function *>(address);
}
#define DRIVER_FUNCTION(name) driver_function<decltype(name)>(#name)

void *get_current() {
    static auto *const get = DRIVER_FUNCTION(cuCtxGetCurrent);
    CUcontext context = nullptr;
    get(&context);
    return context;
}

void set_current(void *context) {
    static auto *const set = DRIVER_FUNCTION(cuCtxSetCurrent);
    set(static_cast<CUcontext>(context));
}

} // namespace

cudaError_t primary_context(int ordinal, void **context) {
    void *theirs = get_current();
    const cudaError_t error = cudaSetDevice(ordinal);
    *context = get_current();
    set_current(theirs);
    return error;
}

int gpu_holding(const void *address) {
    static auto *const ask = DRIVER_FUNCTION(cuPointerGetAttribute);
    int ordinal = -1;
    const CUresult result =
        ask(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, reinterpret_cast<CUdeviceptr>(address));
    return result == CUDA_SUCCESS ? ordinal : -1;
}

// The runtime has these calls only from CUDA 12.8 on.
cudaError_t load_from_file(const char *path, const char *name, void **kernel) {
    static auto *const load = DRIVER_FUNCTION(cuLibraryLoadFromFile);
    static auto *const find = DRIVER_FUNCTION(cuLibraryGetKernel);
    CUlibrary library = nullptr;
    CUkernel found = nullptr;
    CUresult result = load(&library, path, nullptr, nullptr, 0, nullptr, nullptr, 0);
    if (result == CUDA_SUCCESS)
        result = find(&found, library, name);
    *kernel = found;
    return static_cast<cudaError_t>(result);
}

current_context::current_context(void *context) : ours(context), theirs(get_current()) {
    if (theirs != ours)
        set_current(ours);
}

current_context::~current_context() {
    if (theirs != ours)
        set_current(theirs);
}
