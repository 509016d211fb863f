// The table of simulated fields, and what the host hands to the kernel of each.
//
// Allocation, the moving window, saved states, reading by name and a pack's budget all walk this
// table. A row's `name` goes with a file of that name here, for its kernel, and one in
// csrc/flow/fields, which says when it is on, how it ticks and what that costs.
#pragma once

#include "flow/jobs.h"

// FIELD(name, number of planes, their names). Fields tick in this order.
#define FIELD_TABLE(FIELD)                      \
    FIELD(velocity, 2, "velocity_x velocity_y") \
    FIELD(rings, 2, "rings ring_rate")          \
    FIELD(tracers, 2, "foam silt")

#define FIELD_KERNELS(KERNEL_ROW)                   \
    KERNEL_ROW(flow_blur_up, flow_velocity_job)     \
    KERNEL_ROW(flow_blur_across, flow_velocity_job) \
    KERNEL_ROW(flow_advect, flow_velocity_job)      \
    KERNEL_ROW(flow_spread_rings, flow_rings_job)   \
    KERNEL_ROW(flow_carry_tracers, flow_tracers_job)

typedef struct flow_velocity_job {
    flow_pass pass;
    const flow_rule *rules;
    float obstacle_drag;
} flow_velocity_job;

typedef struct flow_rings_job {
    flow_pass pass;
    float seconds;
    float cells;    // How far a ring travels in that time.
    float retained; // The share of its height that a ring keeps.
} flow_rings_job;

typedef struct flow_tracers_job {
    flow_pass pass;
    const float *velocity;
    float offset_scale, churn_speed;
    float retained[2], made[2]; // Per tick, for foam and for silt.
} flow_tracers_job;

#define FIELD_INDEX(name, ...) FIELD_##name,
enum { FIELD_TABLE(FIELD_INDEX) FIELD_COUNT };

#define FIELD_PLANES(name, planes, ...) PLANES_##name = (planes),
enum { FIELD_TABLE(FIELD_PLANES) };

// What kernels outside the flow need to sample its fields, at places in meters from an origin.
typedef struct flow_sampler {
    flow_grid grid;
    flow_boundaries boundaries;
    const float *fields[FIELD_COUNT]; // NULL for one that is off.
    float ahead;                      // Seconds since the last tick.
    float cells_per_meter, cell_size;
    float size[2];              // The grid's columns and rows.
    const float *velocities[2]; // The velocity now, and one tick ago.
    float origin[2][2];         // The sampler's origin in the cells of each of those.
    float lead;                 // The share of a tick by which to extrapolate the velocity.
} flow_sampler;
