// The stand-in's memory, streams, events and launches.
#include "blocks.h"
#include "state.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <map>
#include <set>

struct stand_in_stream {
    int gpu;
    std::deque<std::function<void()>> queue;
};

struct stand_in_event {
    int gpu;
    bool timed, recorded;
    cudaStream_t stream;
    int pending; // Recordings that the stream has yet to reach.
    std::chrono::steady_clock::time_point time;
};

int running_gpu = -1;

namespace {

using block_sizes = std::map<const char *, size_t>;
block_sizes device_memory[STAND_IN_GPUS], pinned_memory;
std::set<cudaStream_t> streams;
std::map<const void *, stand_in_binder> binders;

bool holds(const block_sizes &blocks, const void *memory, size_t bytes) {
    const char *start = static_cast<const char *>(memory);
    auto after = blocks.upper_bound(start);
    if (after == blocks.begin())
        return false;
    --after;
    return start + bytes <= after->first + after->second;
}

cudaError_t health(int gpu) {
    return cuda_stand_in.gpus[gpu].lost ? cudaErrorIllegalAddress : cudaSuccess;
}

// Only the memory of the GPU that does some work can be touched meanwhile.
template <typename Work> cudaError_t run_on(int gpu, Work work) {
    running_gpu = gpu;
    for (auto [memory, bytes] : device_memory[gpu])
        ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    work();
    for (auto [memory, bytes] : device_memory[gpu])
        ASAN_POISON_MEMORY_REGION(memory, bytes);
    return health(gpu);
}

// Runs a stream's work, up to an event if one is given.
cudaError_t drain(cudaStream_t stream, cudaEvent_t until = nullptr) {
    cuda_stand_in.waits++;
    return run_on(stream->gpu, [=] {
        while (!stream->queue.empty() && (!until || until->pending > 0)) {
            stream->queue.front()();
            stream->queue.pop_front();
        }
    });
}

void *allocate(size_t bytes) {
    void *memory = nullptr;
    if (posix_memalign(&memory, 256, bytes) != 0)
        return nullptr;
    cuda_stand_in.allocations++;
    return memset(memory, 0xff, bytes);
}

// The default stream is refused too: wakelab has its own.
cudaError_t check_stream(cudaStream_t stream) {
    if (streams.count(stream) == 0 || stream->gpu != current_gpu())
        return cudaErrorInvalidResourceHandle;
    return health(stream->gpu);
}

} // namespace

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
    lock held(stand_in_mutex);
    const cudaError_t error = check_stream(stream);
    if (error == cudaSuccess)
        stream->queue.push_back(std::move(work));
    return error;
}

int owner_of(const void *memory, size_t bytes) {
    lock held(stand_in_mutex);
    for (int gpu = 0; gpu < STAND_IN_GPUS; gpu++)
        if (holds(device_memory[gpu], memory, bytes))
            return gpu;
    return -1;
}

void *take_memory(size_t bytes) {
    lock held(stand_in_mutex);
    void *memory = bytes <= cuda_stand_in.free_bytes ? allocate(bytes) : nullptr;
    if (memory)
        cuda_stand_in.free_bytes -= bytes;
    return memory;
}

void return_memory(void *memory, size_t bytes) {
    lock held(stand_in_mutex);
    cuda_stand_in.free_bytes += bytes;
    free(memory);
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    lock held(stand_in_mutex);
    if (health(current_gpu()) != cudaSuccess)
        return health(current_gpu());
    *memory = take_memory(bytes);
    if (!*memory)
        return cudaErrorMemoryAllocation;
    device_memory[current_gpu()][static_cast<const char *>(*memory)] = bytes;
    ASAN_POISON_MEMORY_REGION(*memory, bytes);
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory) {
    lock held(stand_in_mutex);
    block_sizes &blocks = device_memory[current_gpu()];
    auto found = blocks.find(static_cast<const char *>(memory));
    if (found == blocks.end())
        return cudaErrorInvalidValue;
    return_memory(memory, found->second);
    blocks.erase(found);
    return cudaSuccess;
}

cudaError_t cudaMallocHost(void **memory, size_t bytes) {
    lock held(stand_in_mutex);
    current_gpu();
    *memory = allocate(bytes);
    if (!*memory)
        return cudaErrorMemoryAllocation;
    pinned_memory[static_cast<const char *>(*memory)] = bytes;
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *memory) {
    lock held(stand_in_mutex);
    pinned_memory.erase(static_cast<const char *>(memory));
    free(memory);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t stream) {
    if (owner_of(memory, bytes) < 0)
        return cudaErrorInvalidValue;
    return enqueue(stream, [=] { memset(memory, value, bytes); });
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    lock held(stand_in_mutex);
    // Pageable memory is legal, but it may stall the host.
    const block_sizes &own = device_memory[current_gpu()];
    if (!holds(kind == cudaMemcpyHostToDevice ? pinned_memory : own, from, bytes) ||
        !holds(kind == cudaMemcpyDeviceToHost ? pinned_memory : own, to, bytes))
        return cudaErrorInvalidValue;
    return enqueue(stream, [=] { memcpy(to, from, bytes); });
}

// It does not wait for streams that are non-blocking, as all of the stand-in's are.
cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind) {
    lock held(stand_in_mutex);
    const int gpu = owner_of(from, bytes);
    return gpu < 0 ? cudaErrorInvalidValue : run_on(gpu, [=] { memcpy(to, from, bytes); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) {
    lock held(stand_in_mutex);
    streams.insert(*stream = new stand_in_stream{current_gpu(), {}});
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    lock held(stand_in_mutex);
    return streams.count(stream) > 0 ? drain(stream) : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaDeviceSynchronize() {
    lock held(stand_in_mutex);
    cuda_stand_in.device_waits++;
    for (cudaStream_t stream : streams)
        if (stream->gpu == current_gpu())
            drain(stream);
    return health(current_gpu());
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    lock held(stand_in_mutex);
    streams.erase(stream);
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    *event = new stand_in_event{
        current_gpu(), (flags & cudaEventDisableTiming) == 0, false, nullptr, 0, {}};
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    lock held(stand_in_mutex);
    if (event->gpu != current_gpu())
        return cudaErrorInvalidResourceHandle;
    const cudaError_t error = enqueue(stream, [=] {
        event->pending--;
        event->time = std::chrono::steady_clock::now();
    });
    if (error == cudaSuccess) {
        event->recorded = true;
        event->stream = stream;
        event->pending++;
    }
    return error;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    lock held(stand_in_mutex);
    return event->pending > 0 ? drain(event->stream, event) : health(event->gpu);
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t from, cudaEvent_t to) {
    if (!from->timed || !to->timed || !from->recorded || !to->recorded)
        return cudaErrorInvalidResourceHandle;
    if (from->pending > 0 || to->pending > 0)
        return cudaErrorNotReady;
    *ms = std::chrono::duration<float, std::milli>(to->time - from->time).count();
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    delete event;
    return cudaSuccess;
}

void stand_in_register(const void *kernel, stand_in_binder binder) {
    lock held(stand_in_mutex);
    binders[kernel] = binder;
}

std::function<void()> bind_kernel(const void *kernel, dim3 grid, dim3 block, void **arguments) {
    lock held(stand_in_mutex);
    const uint64_t threads = uint64_t{block.x} * block.y * block.z;
    if (threads == 0 || threads > 1024 || block.z > 64 || grid.x == 0 || grid.y == 0 ||
        grid.z == 0 || grid.x > INT32_MAX || grid.y > 65535 || grid.z > 65535)
        return nullptr;
    return [=, thread = binders.at(kernel)(kernel, arguments[0])] {
        stand_in_gpu &gpu = cuda_stand_in.gpus[running_gpu];
        gpu.lost |= gpu.faults;
        if (!gpu.lost)
            run_grid(grid, block, thread);
    };
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t,
                             cudaStream_t stream) {
    lock held(stand_in_mutex);
    std::function<void()> bound = bind_kernel(kernel, grid, block, arguments);
    cuda_stand_in.launches++;
    return bound ? enqueue(stream, std::move(bound)) : cudaErrorInvalidConfiguration;
}

void *stand_in_stream_create() {
    cudaStream_t stream = nullptr;
    stand_in_select(0);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

void stand_in_stream_destroy(void *stream) {
    cudaStreamSynchronize(static_cast<cudaStream_t>(stream));
    cudaStreamDestroy(static_cast<cudaStream_t>(stream));
}

size_t stand_in_stream_length(void *stream) {
    return static_cast<cudaStream_t>(stream)->queue.size();
}

void stand_in_stream_fill(void *stream, float *device_memory, size_t count, float value) {
    enqueue(static_cast<cudaStream_t>(stream), [=] { std::fill_n(device_memory, count, value); });
}
