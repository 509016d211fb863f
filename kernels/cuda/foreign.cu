// Other libraries' memory and streams.
#include "cuda/device.cuh"

template <typename Call> static wake_status on_gpu(int ordinal, const char *what, Call call) {
    int count = 0;
    void *context = nullptr;
    TRY(wake_gpu_count(&count));
    TRY(check_range("gpu", ordinal, 0, count - 1));
    TRY(cuda_status(ordinal, primary_context(ordinal, &context), "start"));
    current_context guard(context);
    return cuda_status(ordinal, call(), what);
}

wake_status wake_gpu_locate(const void *data, int *gpu) {
    int count = 0;
    TRY(wake_gpu_count(&count));
    *gpu = gpu_holding(data);
    return *gpu >= 0 ? WAKE_OK : fail(WAKE_ERROR_VALUE, "no GPU holds the address %p", data);
}

wake_status wake_gpu_wait(int gpu, void *stream) {
    return on_gpu(gpu, "wait for the given stream",
                  [=] { return cudaStreamSynchronize(static_cast<cudaStream_t>(stream)); });
}

wake_status wake_gpu_read(int gpu, void *to, const void *from, size_t bytes) {
    return on_gpu(gpu, "read the given memory", [=] {
        const cudaError_t error = cudaDeviceSynchronize();
        return error == cudaSuccess ? cudaMemcpy(to, from, bytes, cudaMemcpyDefault) : error;
    });
}
