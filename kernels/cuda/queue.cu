// How launches reach the GPU. Outside a batch, each is launched at once. A batch that repeats an
// earlier sequence of kernels runs as a CUDA graph, in which only changed nodes are updated.
#include "cuda/device.cuh"

#include <algorithm>
#include <cstring>

// A graph of fewer steps starts no sooner than plain launches do.
enum { FEWEST_GRAPH_STEPS = 3 };

static void run_step(device *gpu, const queued_step &step, const void *argument) {
    cudaStream_t stream = as_cuda(gpu)->stream;
    void *arguments[] = {const_cast<void *>(argument)};
    if (step.kernel)
        cuda_check(gpu, cudaLaunchKernel(step.kernel, step.grid, step.block, arguments, 0, stream),
                   "launch a kernel");
    else
        cuda_check(gpu, cudaEventRecord(step.event, stream), "record an event");
}

static bool same_order(const step_list &a, const step_list &b) {
    return std::equal(a.steps, a.steps + a.count, b.steps, b.steps + b.count,
                      [](const queued_step &first, const queued_step &second) {
                          return first.kernel == second.kernel && first.event == second.event;
                      });
}

static void copy_steps(step_list &to, const step_list &from) {
    to.count = from.count;
    to.bytes = from.bytes;
    std::copy_n(from.steps, from.count, to.steps);
    memcpy(to.arguments, from.arguments, from.bytes);
}

static void forget(cached_graph &cached) {
    if (cached.instance) // CUDA frees a running instance when it finishes.
        cudaGraphExecDestroy(cached.instance);
    if (cached.graph)
        cudaGraphDestroy(cached.graph);
    cached.instance = nullptr;
    cached.graph = nullptr;
}

static cudaKernelNodeParams node_parameters(const queued_step &step, void **argument) {
    cudaKernelNodeParams parameters = {};
    parameters.func = step.kernel;
    parameters.gridDim = step.grid;
    parameters.blockDim = step.block;
    parameters.kernelParams = argument;
    return parameters;
}

// Each node waits for the one before it, as in a stream.
static cudaError_t build(cached_graph &cached, step_list &list) {
    cudaError_t error = cudaGraphCreate(&cached.graph, 0);
    for (int i = 0; i < list.count && error == cudaSuccess; i++) {
        const queued_step &step = list.steps[i];
        void *argument = list.arguments + step.offset;
        const cudaKernelNodeParams parameters = node_parameters(step, &argument);
        cudaGraphNode_t *node = &cached.nodes[i], *before = i > 0 ? node - 1 : nullptr;
        error = step.kernel
                    ? cudaGraphAddKernelNode(node, cached.graph, before, i > 0, &parameters)
                    : cudaGraphAddEventRecordNode(node, cached.graph, before, i > 0, step.event);
    }
    return error == cudaSuccess ? cudaGraphInstantiateWithFlags(&cached.instance, cached.graph, 0)
                                : error;
}

// Launches of the instance that are already in the stream keep the values that they had.
static cudaError_t update(cached_graph &cached, step_list &list) {
    cudaError_t error = cudaSuccess;
    for (int i = 0; i < list.count && error == cudaSuccess; i++) {
        const queued_step &step = list.steps[i];
        void *argument = list.arguments + step.offset;
        if (memcmp(&step, &cached.list.steps[i], sizeof step) == 0 &&
            memcmp(argument, cached.list.arguments + step.offset, step.bytes) == 0)
            continue;
        const cudaKernelNodeParams parameters = node_parameters(step, &argument);
        error = cudaGraphExecKernelNodeSetParams(cached.instance, cached.nodes[i], &parameters);
    }
    return error;
}

// Returns false if the caller must launch the steps itself. Building a graph costs as much as many
// launches, so one is built only when a sequence comes a second time.
static bool run_as_graph(device *gpu, step_list &list) {
    launch_queue &queue = as_cuda(gpu)->queue;
    cached_graph *const end = queue.graphs + MAX_GRAPHS;
    cached_graph *cached = std::find_if(
        queue.graphs, end, [&](const cached_graph &each) { return same_order(each.list, list); });
    bool launched = false;
    if (cached == end) {
        cached =
            std::min_element(queue.graphs, end, [](const cached_graph &a, const cached_graph &b) {
                return a.last_use < b.last_use;
            });
    } else {
        launched = cuda_check(gpu, cached->instance ? update(*cached, list) : build(*cached, list),
                              "make a graph") &&
                   cuda_check(gpu, cudaGraphLaunch(cached->instance, as_cuda(gpu)->stream),
                              "launch a graph");
    }
    if (!launched)
        forget(*cached);
    copy_steps(cached->list, list);
    cached->last_use = ++queue.submissions;
    return launched;
}

void cuda_submit(device *gpu) {
    step_list &list = as_cuda(gpu)->queue.waiting;
    if (list.count == 0)
        return;
    current_device guard(gpu);
    if (list.count < FEWEST_GRAPH_STEPS || !run_as_graph(gpu, list))
        for (int i = 0; i < list.count; i++)
            run_step(gpu, list.steps[i], list.arguments + list.steps[i].offset);
    list.count = 0;
    list.bytes = 0;
}

cudaStream_t cuda_stream(device *gpu) {
    cuda_submit(gpu);
    return as_cuda(gpu)->stream;
}

static void add_step(device *gpu, queued_step step, const void *argument) {
    if (!device_is_batching(gpu)) {
        current_device guard(gpu);
        run_step(gpu, step, argument);
        return;
    }
    step_list &list = as_cuda(gpu)->queue.waiting;
    if (list.count == MAX_STEPS || list.bytes + step.bytes > MAX_ARGUMENT_BYTES)
        cuda_submit(gpu);
    step.offset = list.bytes;
    std::copy_n(static_cast<const char *>(argument), step.bytes, list.arguments + step.offset);
    list.steps[list.count++] = step;
    list.bytes += (size_t)round_up((int)step.bytes, 16);
}

void cuda_launch(device *gpu, void *kernel, dim3 grid, dim3 block, const void *argument,
                 size_t bytes) {
    if (grid.x > 0 && grid.y > 0 && grid.z > 0)
        add_step(gpu, {kernel, nullptr, grid, block, 0, bytes}, argument);
}

void *cuda_last_argument(device *gpu, const void *kernel) {
    step_list &list = as_cuda(gpu)->queue.waiting;
    if (list.count == 0 || list.steps[list.count - 1].kernel != kernel)
        return nullptr;
    return list.arguments + list.steps[list.count - 1].offset;
}

void cuda_mark(device *gpu, int index) {
    add_step(gpu, {nullptr, as_cuda(gpu)->marks[index], {}, {}, 0, 0}, nullptr);
}

void cuda_close_queue(device *gpu) {
    for (cached_graph &cached : as_cuda(gpu)->queue.graphs)
        forget(cached);
}
