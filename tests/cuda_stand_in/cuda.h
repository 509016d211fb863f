// The stand-in's driver functions, which are reached only through the runtime's entry points.
#pragma once

using CUcontext = struct stand_in_gpu *;
using CUdeviceptr = unsigned long long;
using CUlibrary = struct stand_in_library *;
using CUkernel = struct stand_in_kernel *;
enum CUresult {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_INVALID_IMAGE = 200,
    CUDA_ERROR_NOT_FOUND = 500
};
enum CUpointer_attribute { CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9 };

CUresult cuCtxGetCurrent(CUcontext *context);
CUresult cuCtxSetCurrent(CUcontext context);
CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address);

// A library is a shared object that was compiled for the stand-in.
CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, void *jit_options,
                               void **jit_values, unsigned jit_count, void *options, void **values,
                               unsigned count);
CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name);
