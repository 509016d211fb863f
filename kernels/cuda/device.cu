// Finding, opening and closing GPUs, and waiting for them.
#include "cuda/device.cuh"

#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

static void synchronize(device *gpu) {
    current_device guard(gpu);
    cuda_check(gpu, cudaStreamSynchronize(cuda_stream(gpu)), "finish its work");
}

static void synchronize_all(device *gpu) {
    if (as_cuda(gpu)->borrowed)
        return;
    current_device guard(gpu);
    cuda_submit(gpu);
    cuda_check(gpu, cudaDeviceSynchronize(), "finish its work");
}

static double elapsed_ms(device *gpu, int from, int to) {
    current_device guard(gpu);
    const cudaEvent_t *marks = as_cuda(gpu)->marks;
    float ms = 0.0f;
    cuda_check(gpu, cudaEventElapsedTime(&ms, marks[from], marks[to]), "time its work");
    return ms;
}

static void label(device *, const char *name) {
    if (name)
        nvtxRangePushA(name);
    else
        nvtxRangePop();
}

static wake_status load_kernel(device *gpu, const char *path, const char *name, void **kernel) {
    current_device guard(gpu);
    cudaError_t error = load_from_file(path, name, kernel);
    // Loading is lazy, so this is what finds code that the GPU cannot run.
    cudaFuncAttributes attributes;
    if (error == cudaSuccess)
        error = cudaFuncGetAttributes(&attributes, *kernel);
    return cuda_status(gpu->info.gpu, error, "load a compiled shader");
}

static void close_gpu(device *gpu) {
    cuda_device *cuda = as_cuda(gpu);
    {
        current_device guard(gpu);
        if (cuda->stream && !cuda->borrowed) {
            cudaStreamSynchronize(cuda->stream);
            cudaStreamDestroy(cuda->stream);
        } else if (cuda->staging.memory) {
            cudaDeviceSynchronize();
        }
        cuda_close_queue(gpu);
        for (cudaEvent_t event : cuda->marks)
            if (event)
                cudaEventDestroy(event);
        for (cudaEvent_t event : cuda->staging.finished)
            if (event)
                cudaEventDestroy(event);
        if (cuda->staging.memory)
            cudaFreeHost(cuda->staging.memory);
    }
    free(cuda);
}

wake_status wake_gpu_count(int *count) {
    *count = 0; // The runtime leaves it unwritten when it fails.
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0)
        return fail(WAKE_ERROR_DEVICE, "no NVIDIA driver is installed");
    cudaError_t error = cudaGetDeviceCount(count);
    if (error == cudaSuccess)
        return WAKE_OK;
    *count = 0;
    if (error == cudaErrorInsufficientDriver)
        return fail(WAKE_ERROR_DEVICE,
                    "the NVIDIA driver supports CUDA %d.%d, and this build needs CUDA %d",
                    driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    if (error == cudaErrorInitializationError)
        return fail(WAKE_ERROR_DEVICE, "CUDA could not start; a process that was forked after "
                                       "using CUDA cannot use it, so spawn it instead");
    return fail(WAKE_ERROR_DEVICE, "%s", cudaGetErrorString(error));
}

bool cuda_gpu_is_installed(void) {
    int driver = 0, count = 0;
    cudaDriverGetVersion(&driver);
    return driver != 0 && cudaGetDeviceCount(&count) != cudaErrorNoDevice;
}

// Loading this tests all kernels, since they are built for the same architectures.
static __global__ void probe_kernel() {}

// Writes the UUID as NVML and CUDA_VISIBLE_DEVICES take it. A MIG slice has "MIG" in its name.
static void write_uuid(wake_device_info *info, const cudaDeviceProp &properties) {
    const bool slice = strstr(properties.name, " MIG ") != nullptr;
    char *end = info->uuid + snprintf(info->uuid, sizeof info->uuid, slice ? "MIG" : "GPU");
    for (int i = 0; i < 16; i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        end += snprintf(end, 4, "%s%02x", starts_group ? "-" : "",
                        (unsigned char)properties.uuid.bytes[i]);
    }
}

static void describe(cuda_device *cuda, const cudaDeviceProp &properties) {
    wake_device_info *info = &cuda->base.info;
    snprintf(info->description, sizeof info->description, "%.120s", properties.name);
    snprintf(info->pci_address, sizeof info->pci_address, "%04x:%02x:%02x.0",
             properties.pciDomainID, properties.pciBusID & 0xff, properties.pciDeviceID & 0xff);
    write_uuid(info, properties);
    info->architecture = (uint8_t)(10 * properties.major + properties.minor);
#ifndef WAKELAB_SOFTWARE_SAMPLER
    info->texture_units = true;
#endif
    cuda->base.cache_bytes = (size_t)properties.l2CacheSize;
    cuda->multiprocessors = properties.multiProcessorCount;
}

static void start(cuda_device *cuda) {
    device *gpu = &cuda->base;
    current_device guard(gpu);
    cudaDeviceProp properties;
    if (!cuda_check(gpu, cudaGetDeviceProperties(&properties, gpu->info.gpu), "query the GPU"))
        return;
    describe(cuda, properties);
    char loading[64];
    snprintf(loading, sizeof loading, "load this build's kernels for sm_%d",
             gpu->info.architecture);
    cudaFuncAttributes attributes;
    cuda_check(gpu, cudaFuncGetAttributes(&attributes, probe_kernel), loading);
    if (!cuda->borrowed)
        cuda_check(gpu, cudaStreamCreateWithFlags(&cuda->stream, cudaStreamNonBlocking), "start");
    for (cudaEvent_t &event : cuda->marks)
        cuda_check(gpu, cudaEventCreateWithFlags(&event, cudaEventDefault), "start");
    for (cudaEvent_t &event : cuda->staging.finished)
        cuda_check(gpu, cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "start");
    // This checks that the caller's stream is on this GPU, since recording fails otherwise.
    if (cuda->borrowed)
        cuda_check(gpu, cudaEventRecord(cuda->marks[0], cuda->stream), "use the given stream");
}

static wake_status choose_graphs(bool *graphs) {
    const char *given = getenv("WAKELAB_GRAPHS");
    *graphs = !given || strcmp(given, "0") != 0;
    if (given && *given && *graphs && strcmp(given, "1") != 0)
        return fail(WAKE_ERROR_VALUE, "WAKELAB_GRAPHS must be 0 or 1, not '%.100s'", given);
    return WAKE_OK;
}

wake_status cuda_open(int ordinal, void *stream, device **opened) {
    static const device_operations operations = {
        cuda_allocate,    cuda_release,      cuda_clear,        cuda_copy,
        cuda_upload,      cuda_download,     cuda_submit,       synchronize,
        synchronize_all,  cuda_mark,         elapsed_ms,        label,
        close_gpu,        cuda_make_sampler, cuda_fill_sampler, cuda_release_sampler,
        cuda_gl_register, cuda_gl_write,     cuda_gl_read,      cuda_gl_unregister,
        load_kernel};
    bool graphs = false;
    void *context = nullptr;
    TRY(choose_graphs(&graphs));
    TRY(cuda_status(ordinal, primary_context(ordinal, &context), "start"));
    auto *cuda = static_cast<cuda_device *>(calloc(1, sizeof(cuda_device)));
    if (!cuda)
        return fail_memory(sizeof(cuda_device));
    device *gpu = &cuda->base;
    gpu->operations = &operations;
    gpu->info.gpu = ordinal;
    gpu->info.graphs = graphs;
    snprintf(gpu->info.name, sizeof gpu->info.name, "cuda:%d", ordinal);
    cuda->context = context;
    cuda->stream = static_cast<cudaStream_t>(stream);
    cuda->borrowed = stream != nullptr;
    install_cuda(&gpu->run);
    start(cuda);
    wake_status status = device_status(gpu);
    if (status == WAKE_OK)
        *opened = gpu;
    else
        close_gpu(gpu);
    return status;
}
