// Copies between CUDA's memory and OpenGL buffers without going through the host.
#include "cuda/device.cuh"

#include <glad/gl.h> // On Arm, CUDA's header expects GL's to have come first.

#include <cuda_gl_interop.h>

#include <algorithm>
#include <cstdio>

void *cuda_gl_register(device *gpu, unsigned name, bool for_reading, char reason[DEVICE_MESSAGE]) {
    current_device guard(gpu);
    unsigned count = 0;
    int ordinals[16];
    cudaError_t error = cudaGLGetDevices(&count, ordinals, 16, cudaGLDeviceListAll);
    if (error != cudaSuccess) {
        snprintf(reason, DEVICE_MESSAGE, "OpenGL is not running on a CUDA GPU (%s)",
                 cudaGetErrorString(error));
        return nullptr;
    }
    if (std::count(ordinals, ordinals + std::min(count, 16U), gpu->info.gpu) == 0) {
        snprintf(reason, DEVICE_MESSAGE, "OpenGL is running on another GPU than %s",
                 gpu->info.name);
        return nullptr;
    }
    cudaGraphicsResource_t resource = nullptr;
    error = cudaGraphicsGLRegisterBuffer(&resource, name,
                                         for_reading ? cudaGraphicsRegisterFlagsReadOnly
                                                     : cudaGraphicsRegisterFlagsWriteDiscard);
    if (error != cudaSuccess) {
        snprintf(reason, DEVICE_MESSAGE, "CUDA could not register a GL buffer (%s)",
                 cudaGetErrorString(error));
        return nullptr;
    }
    snprintf(reason, DEVICE_MESSAGE, "OpenGL and CUDA are both on %s", gpu->info.name);
    return resource;
}

// Mapping waits for GL's use of the buffer, and GL's next use waits for the unmapping.
template <typename Use> static void while_mapped(device *gpu, void *registered, Use use) {
    current_device guard(gpu);
    auto resource = static_cast<cudaGraphicsResource_t>(registered);
    if (!cuda_check(gpu, cudaGraphicsMapResources(1, &resource, cuda_stream(gpu)),
                    "map a GL buffer"))
        return;
    void *mapped = nullptr; // The address can change with each mapping.
    size_t size = 0;
    if (cuda_check(gpu, cudaGraphicsResourceGetMappedPointer(&mapped, &size, resource),
                   "map a GL buffer"))
        use(mapped);
    cuda_check(gpu, cudaGraphicsUnmapResources(1, &resource, cuda_stream(gpu)),
               "unmap a GL buffer");
}

void cuda_gl_write(device *gpu, void *registered, const void *from, size_t bytes) {
    while_mapped(gpu, registered, [=](void *to) { gpu->operations->copy(gpu, to, from, bytes); });
}

void cuda_gl_read(device *gpu, void *to, void *registered, size_t bytes) {
    while_mapped(gpu, registered, [=](void *from) { gpu->operations->copy(gpu, to, from, bytes); });
}

void cuda_gl_unregister(device *gpu, void *registered) {
    current_device guard(gpu);
    cuda_check(gpu, cudaGraphicsUnregisterResource(static_cast<cudaGraphicsResource_t>(registered)),
               "release a GL buffer");
}
