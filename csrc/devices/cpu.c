// The device interface on the CPU, where a launch has finished when it returns.
#include "cpu/targets.h"
#include "devices/device.h"
#include "lists/memory.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct cpu_device {
    device base;
    double marks[DEVICE_MARKS];
} cpu_device;

typedef struct instruction_set {
    const char *name;
    bool supported;
    void (*install)(kernel_table *);
} instruction_set;

static void *allocate(device *, size_t bytes) {
    return host_allocate(bytes);
}

static void release(device *, void *memory) {
    free(memory);
}

static void clear(device *, void *memory, size_t bytes) {
    memset(memory, 0, bytes);
}

static void copy(device *, void *to, const void *from, size_t bytes) {
    memcpy(to, from, bytes);
}

static void synchronize(device *) {}

static void mark(device *cpu, int index) {
    ((cpu_device *)cpu)->marks[index] = wall_clock_ms();
}

static double elapsed_ms(device *cpu, int from, int to) {
    const double *marks = ((cpu_device *)cpu)->marks;
    return marks[to] - marks[from];
}

static void label(device *, const char *) {}

static void *gl_register(device *, unsigned, bool, char reason[DEVICE_MESSAGE]) {
    snprintf(reason, DEVICE_MESSAGE, "the device is the CPU");
    return nullptr;
}

static wake_status load_kernel(device *, const char *path, const char *name, void **kernel) {
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    *kernel = module ? dlsym(module, name) : nullptr;
    return *kernel ? WAKE_OK
                   : fail(WAKE_ERROR_FILE, "could not load a compiled shader: %s", dlerror());
}

static void close_cpu(device *cpu) {
    free(cpu);
}

static wake_status choose_instruction_set(instruction_set *chosen) {
    const instruction_set best_first[] = {
#ifdef WAKELAB_AVX
        {"avx512",
         __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
             __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"),
         install_avx512},
        {"avx2", __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"), install_avx2},
#endif
        {"baseline", true, install_baseline},
    };
    const char *wanted = getenv("WAKELAB_ISA");
    for (size_t i = 0; i < sizeof best_first / sizeof *best_first; i++) {
        *chosen = best_first[i];
        if (chosen->supported && (!wanted || !*wanted || strcmp(wanted, chosen->name) == 0))
            return WAKE_OK;
    }
    return fail(WAKE_ERROR_DEVICE,
                "WAKELAB_ISA must be baseline, or avx2 or avx512 if this CPU has it, not '%.100s'",
                wanted);
}

// Not every system reports its L3 cache size, so this assumes at least a large desktop's.
static size_t cache_bytes(void) {
    const long least = 32L << 20;
#ifdef _SC_LEVEL3_CACHE_SIZE
    const long told = sysconf(_SC_LEVEL3_CACHE_SIZE);
    if (told > least)
        return (size_t)told;
#endif
    return (size_t)least;
}

wake_status cpu_open(int threads, device **opened) {
    static const device_operations operations = {.allocate = allocate,
                                                 .release = release,
                                                 .clear = clear,
                                                 .copy = copy,
                                                 .upload = copy,
                                                 .download = copy,
                                                 .submit = synchronize,
                                                 .synchronize = synchronize,
                                                 .synchronize_all = synchronize,
                                                 .mark = mark,
                                                 .elapsed_ms = elapsed_ms,
                                                 .label = label,
                                                 .close = close_cpu,
                                                 .gl_register = gl_register,
                                                 .load_kernel = load_kernel};
    instruction_set target;
    TRY(choose_instruction_set(&target));
    cpu_device *cpu = calloc(1, sizeof *cpu);
    if (!cpu)
        return fail_memory(sizeof *cpu);
    cpu->base.operations = &operations;
    cpu->base.threads = threads;
    cpu->base.cache_bytes = cache_bytes();
    target.install(&cpu->base.run);
    wake_device_info *info = &cpu->base.info;
    info->gpu = -1;
    snprintf(info->name, sizeof info->name, "cpu");
    snprintf(info->description, sizeof info->description, "%s, %d thread%s", target.name, threads,
             threads == 1 ? "" : "s");
    *opened = &cpu->base;
    return WAKE_OK;
}
