// The table of simulated fields, and what the host hands to the kernel of each.
//
// Allocation, the moving window, saved states, reading by name and a pack's budget all walk this
// table. A row's `name` goes with a file of that name here, for its kernel, and one in
// csrc/flow/fields, which says when it is on, how it ticks and what that costs.
#pragma once

#include "fft/jobs.h"
#include "flow/jobs.h"

// FIELD(name, number of planes, their names). Fields tick in this order.
#define FIELD_TABLE(FIELD)                      \
    FIELD(velocity, 2, "velocity_x velocity_y") \
    FIELD(rings, 2, "rings ring_rate")          \
    FIELD(tracers, 2, "foam silt")              \
    FIELD(waves, 4, "wake_height wake_potential wake_rate wake_foam")

#define FIELD_KERNELS(KERNEL_ROW)                    \
    KERNEL_ROW(flow_blur_up, flow_velocity_job)      \
    KERNEL_ROW(flow_blur_across, flow_velocity_job)  \
    KERNEL_ROW(flow_advect, flow_velocity_job)       \
    KERNEL_ROW(flow_spread_rings, flow_rings_job)    \
    KERNEL_ROW(flow_carry_tracers, flow_tracers_job) \
    KERNEL_ROW(flow_advect_cubic, flow_velocity_job) \
    KERNEL_ROW(flow_confine, flow_velocity_job)      \
    KERNEL_ROW(waves_find_bounds, wave_bounds_job)   \
    KERNEL_ROW(waves_carry, wave_carry_job)          \
    KERNEL_ROW(waves_finish, wave_finish_job)

#define FIELD_STRIP_KERNELS(KERNEL_ROW)              \
    KERNEL_ROW(waves_to_spectrum, wave_spectrum_job) \
    KERNEL_ROW(waves_turn_modes, wave_spectrum_job)  \
    KERNEL_ROW(waves_from_spectrum, wave_spectrum_job)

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

// One sine wave of a stream function, whose phase in turns is dot(cell, turns) + turns[2].
typedef struct swirl {
    float turns[3];
    float velocity[2];
} swirl;

enum { SWIRLS = 6 };

typedef struct flow_tracers_job {
    flow_pass pass;
    const float *velocity;
    float offset_scale, churn_speed;
    float retained[2], made[2]; // Per tick, for foam and for silt.
    int swirl_count;
    int sharp; // Whether to keep the thin arms that eddies wind them into.
    swirl swirls[SWIRLS];
} flow_tracers_job;

enum { WAVE_HEIGHT, WAVE_POTENTIAL, WAVE_RATE, WAVE_FOAM }; // The planes of the waves.

// The planes of their bounds: the share that a step keeps, the meters that it adds, and the cells
// that the current moves in it along x and y.
enum { WAVE_KEPT, WAVE_HEAPED, WAVE_SHIFT, WAVE_BOUNDS = WAVE_SHIFT + 2 };

typedef struct wave_bounds_job {
    flow_grid grid;
    flow_boundaries boundaries;
    float *bounds;
    float seconds, cell_size, obstacle_drag;
    float rim_loss; // The exponent of what a step loses at the very edge.
} wave_bounds_job;

typedef struct wave_carry_job {
    flow_grid grid;
    const float *bounds, *from;
    float *to;
    int64_t axis;
} wave_carry_job;

typedef struct wave_spectrum_job {
    const fft_tables *tables;
    fft_array from, to;   // The height and the potential.
    fft_array spectra[2]; // Of each, with a row for each y and a column for each frequency in x.
    // For each strip and each frequency in y up to the highest: the share of a mode that stays,
    // the height that its potential adds, and the potential that its height adds.
    const float *turns;
    int log2_size[2];
} wave_spectrum_job;

// Foam is breaking_scale times a crest's squared steepness in cells, less this.
static constexpr float WHITECAP_ONSET = 0.35f;

typedef struct wave_finish_job {
    flow_grid grid;
    const float *bounds, *stepped;
    float *state;
    float *splashes; // A plane of the impulses that spray has left, or null. The step clears it.
    float steps_per_second, foam_retained, breaking_scale;
    int rim; // Cells that are further than this from every edge have no bounds.
} wave_finish_job;

#define FIELD_INDEX(name, ...) FIELD_##name,
enum { FIELD_TABLE(FIELD_INDEX) FIELD_COUNT };

#define FIELD_PLANES(name, planes, ...) PLANES_##name = (planes),
enum { FIELD_TABLE(FIELD_PLANES) };

// The waves have a grid of their own.
typedef struct wave_grid {
    int columns, rows, pitch;
    float cells_per_meter, origin[2];
} wave_grid;

// What kernels outside the flow need to sample its fields, at places in meters from an origin.
typedef struct flow_sampler {
    flow_grid grid;
    flow_boundaries boundaries;
    const float *fields[FIELD_COUNT]; // null for one that is off.
    float ahead;                      // Seconds since the last tick.
    float cells_per_meter, cell_size;
    float size[2];              // The grid's columns and rows.
    const float *velocities[2]; // The velocity now, and one tick ago.
    float origin[2][2];         // The sampler's origin in the cells of each of those.
    float lead;                 // The share of a tick by which to extrapolate the velocity.
    wave_grid waves;
} flow_sampler;
