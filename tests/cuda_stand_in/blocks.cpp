// The threads of a block, as fibers that take turns between barriers.
#include "blocks.h"
#include "state.h"

#include <sanitizer/common_interface_defs.h>
#include <ucontext.h>

#include <memory>
#include <vector>

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace {

struct fiber {
    ucontext_t context;
    alignas(16) char stack[128 << 10];
    dim3 thread;
};

struct scheduler {
    ucontext_t context;
    const void *stack_bottom;
    size_t stack_size;

    const std::function<void()> *thread;
    bool backward;
    unsigned started, threads, finished;
    std::vector<std::unique_ptr<fiber>> pool;
    std::vector<fiber *> idle, waiting;
    fiber *running;
    int votes, verdict;
} block;

void yield() {
    void *fake_stack = nullptr;
    fiber *self = block.running;
    __sanitizer_start_switch_fiber(&fake_stack, block.stack_bottom, block.stack_size);
    swapcontext(&self->context, &block.context);
    __sanitizer_finish_switch_fiber(fake_stack, &block.stack_bottom, &block.stack_size);
}

// A fiber takes one new thread after another, so a kernel without barriers needs no switches.
void work() {
    __sanitizer_finish_switch_fiber(nullptr, &block.stack_bottom, &block.stack_size);
    for (;;) {
        while (block.started < block.threads) {
            unsigned rank = block.backward ? block.threads - ++block.started : block.started++;
            threadIdx = {rank % blockDim.x, rank / blockDim.x % blockDim.y,
                         rank / (blockDim.x * blockDim.y)};
            block.running->thread = threadIdx;
            (*block.thread)();
            block.finished++;
        }
        block.idle.push_back(block.running);
        yield();
    }
}

void resume(fiber *next) {
    void *fake_stack = nullptr;
    block.running = next;
    threadIdx = next->thread;
    __sanitizer_start_switch_fiber(&fake_stack, next->stack, sizeof next->stack);
    swapcontext(&block.context, &next->context);
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

// Not inlined, because getcontext may clobber a caller's variables.
__attribute__((noinline)) void add_fiber() {
    block.pool.push_back(std::make_unique<fiber>());
    getcontext(&block.pool.back()->context);
    fiber *made = block.pool.back().get();
    made->context.uc_stack = {made->stack, 0, sizeof made->stack};
    makecontext(&made->context, work, 0);
    // AddressSanitizer would wipe the shadow of this much stack at every switch.
    made->context.uc_stack.ss_size = 0;
    block.idle.push_back(made);
}

fiber *idle_fiber() {
    if (block.idle.empty())
        add_fiber();
    fiber *found = block.idle.back();
    block.idle.pop_back();
    return found;
}

void run_block() {
    block.started = block.finished = 0;
    while (block.started < block.threads)
        resume(idle_fiber());
    while (!block.waiting.empty()) {
        if (block.finished > 0)
            misuse("only some threads of a block reached a barrier");
        block.verdict = block.votes;
        block.votes = 0;
        std::vector<fiber *> released;
        released.swap(block.waiting);
        for (fiber *next : released)
            resume(next);
    }
}

} // namespace

int __syncthreads_or(int predicate) {
    block.votes |= predicate != 0;
    block.waiting.push_back(block.running);
    yield();
    return block.verdict;
}

void run_grid(dim3 grid, dim3 threads, const std::function<void()> &thread) {
    // A fixed sequence with no short period, so that each kernel of a loop meets both orders.
    static unsigned order = 1;
    gridDim = grid;
    blockDim = threads;
    block.thread = &thread;
    block.threads = threads.x * threads.y * threads.z;
    for (unsigned z = 0; z < grid.z; z++)
        for (unsigned y = 0; y < grid.y; y++)
            for (unsigned x = 0; x < grid.x; x++) {
                order = order * 1664525 + 1013904223;
                block.backward = order >> 31;
                blockIdx = {x, y, z};
                run_block();
            }
}
