// Each mapping gets new memory, and a buffer that was resized since it was registered is refused.
// Data goes only the way that the registration's flags promised.
#include "controls.h"
#include "cuda_gl_interop.h"

#include <dlfcn.h>
#include <glad/gl.h>

#include <vector>

struct stand_in_resource {
    unsigned buffer, flags;
    size_t bytes;
    void *mapped;
};

namespace {

// Binds a buffer to a target that wakelab does not use.
GladGLContext bind(unsigned buffer) {
    GladGLContext gl;
    void *egl = dlopen("libEGL.so.1", RTLD_NOW);
    gladLoadGLContext(&gl, reinterpret_cast<GLADloadfunc>(dlsym(egl, "eglGetProcAddress")));
    gl.BindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    return gl;
}

size_t size_of(unsigned buffer) {
    GLint bytes = 0;
    bind(buffer).GetBufferParameteriv(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &bytes);
    return static_cast<size_t>(bytes);
}

} // namespace

cudaError_t cudaGLGetDevices(unsigned *count, int *ordinals, unsigned, int) {
    if (cuda_stand_in.gl_gpu < 0)
        return cudaErrorNoDevice;
    *count = 1;
    ordinals[0] = cuda_stand_in.gl_gpu;
    return cudaSuccess;
}

cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, unsigned buffer,
                                         unsigned flags) {
    *resource = new stand_in_resource{buffer, flags, size_of(buffer), nullptr};
    cuda_stand_in.registrations++;
    return cudaSuccess;
}

cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource) {
    const bool intact = !resource->mapped && size_of(resource->buffer) == resource->bytes;
    delete resource;
    return intact ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaGraphicsMapResources(int, cudaGraphicsResource_t *resources, cudaStream_t stream) {
    stand_in_resource &resource = **resources;
    if (resource.mapped || size_of(resource.buffer) != resource.bytes)
        return cudaErrorInvalidResourceHandle;
    const cudaError_t error = cudaMalloc(&resource.mapped, resource.bytes);
    if (error != cudaSuccess || resource.flags == cudaGraphicsRegisterFlagsWriteDiscard)
        return error;
    void *content = nullptr;
    cudaMallocHost(&content, resource.bytes);
    bind(resource.buffer)
        .GetBufferSubData(GL_COPY_WRITE_BUFFER, 0, static_cast<GLsizeiptr>(resource.bytes),
                          content);
    cudaMemcpyAsync(resource.mapped, content, resource.bytes, cudaMemcpyHostToDevice, stream);
    cudaStreamSynchronize(stream);
    return cudaFreeHost(content);
}

cudaError_t cudaGraphicsResourceGetMappedPointer(void **memory, size_t *bytes,
                                                 cudaGraphicsResource_t resource) {
    *memory = resource->mapped;
    *bytes = resource->bytes;
    return resource->mapped ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaGraphicsUnmapResources(int, cudaGraphicsResource_t *resources,
                                       cudaStream_t stream) {
    stand_in_resource &resource = **resources;
    std::vector<char> content(resource.bytes);
    cudaStreamSynchronize(stream);
    cudaMemcpy(content.data(), resource.mapped, resource.bytes, cudaMemcpyDeviceToHost);
    if (resource.flags != cudaGraphicsRegisterFlagsReadOnly)
        bind(resource.buffer)
            .BufferSubData(GL_COPY_WRITE_BUFFER, 0, static_cast<GLsizeiptr>(resource.bytes),
                           content.data());
    const cudaError_t error = cudaFree(resource.mapped);
    resource.mapped = nullptr;
    return error;
}
