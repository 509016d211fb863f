// Every kernel that a back end supplies.
#pragma once

#include "flow/jobs.h"

typedef struct device device;

// The items that a kernel covers. CPU lanes run along x, so a kernel's rows must be padded to a
// multiple of WIDEST_LANES.
typedef struct item_count {
    int x, y, z;
} item_count;

enum { WIDEST_LANES = 16 };

// A map kernel is a body `name(job, x, y, z)` whose items are independent. Each back end has one
// launcher for them all. They are listed by the file that compiles them.
#define FLOW_MAP_KERNELS(KERNEL_ROW)         \
    KERNEL_ROW(flow_survey, flow_survey_job) \
    KERNEL_ROW(flow_move, flow_move_job)     \
    KERNEL_ROW(flow_sample, flow_sample_job)

#define KERNEL_POINTER(name, job_type) void (*name)(device *, const job_type *, item_count);

// Launches are asynchronous and ordered. A job is copied, so it need not outlive the call.
typedef struct kernel_table {
    FLOW_MAP_KERNELS(KERNEL_POINTER)

    // Each back end arranges these in its own way, from shared pieces.
    void (*flow_add)(device *, const flow_add_job *);
    void (*flow_tick)(device *, flow_tick_job *);
} kernel_table;

// For a back end's function that fills in a `table`.
#define KERNEL_INSTALL(name, job_type) table->name = launch_##name;
