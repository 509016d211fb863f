// The stand-in's graphs. They must be chains, since it does not model work that runs side by side.
#include "state.h"

#include <deque>
#include <vector>

struct stand_in_node {
    cudaGraph_t graph;
    size_t index;
};

struct stand_in_step {
    std::function<void()> kernel;
    cudaEvent_t event;
};

struct stand_in_graph {
    std::deque<stand_in_node> nodes;
    std::vector<stand_in_step> steps;
};

struct stand_in_instance {
    cudaGraph_t graph;
    int gpu;
    std::vector<stand_in_step> steps;
};

static std::function<void()> bind_node(const cudaKernelNodeParams *parameters) {
    return bind_kernel(parameters->func, parameters->gridDim, parameters->blockDim,
                       parameters->kernelParams);
}

static cudaError_t add_node(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *before,
                            size_t count, stand_in_step step) {
    if (count != !graph->nodes.empty() || (count > 0 && *before != &graph->nodes.back()))
        misuse("a node does not wait for the one before it");
    if (!step.kernel && !step.event)
        return cudaErrorInvalidValue;
    graph->nodes.push_back({graph, graph->steps.size()});
    graph->steps.push_back(std::move(step));
    *node = &graph->nodes.back();
    return cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned) {
    *graph = new stand_in_graph;
    return cudaSuccess;
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                   const cudaGraphNode_t *before, size_t count,
                                   const cudaKernelNodeParams *parameters) {
    return add_node(node, graph, before, count, {bind_node(parameters), nullptr});
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                        const cudaGraphNode_t *before, size_t count,
                                        cudaEvent_t event) {
    return add_node(node, graph, before, count, {nullptr, event});
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *instance, cudaGraph_t graph,
                                          unsigned long long) {
    lock held(stand_in_mutex);
    cuda_stand_in.graphs++;
    *instance = new stand_in_instance{graph, current_gpu(), graph->steps};
    return cudaSuccess;
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t instance, cudaGraphNode_t node,
                                             const cudaKernelNodeParams *parameters) {
    lock held(stand_in_mutex);
    std::function<void()> kernel = bind_node(parameters);
    if (node->graph != instance->graph || !instance->steps[node->index].kernel || !kernel)
        return cudaErrorInvalidValue;
    cuda_stand_in.node_updates++;
    instance->steps[node->index].kernel = std::move(kernel);
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
    lock held(stand_in_mutex);
    cuda_stand_in.graph_launches++;
    cudaError_t error = instance->gpu == current_gpu() ? cudaSuccess : cudaErrorInvalidValue;
    for (const stand_in_step &step : instance->steps)
        if (error == cudaSuccess)
            error = step.event ? cudaEventRecord(step.event, stream) : enqueue(stream, step.kernel);
    return error;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
    delete instance;
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    delete graph;
    return cudaSuccess;
}
