// A flow, as its own files and the scene see it.
#pragma once

#include "devices/device.h"
#include "lists/list.h"
#include "parameters/parameters.h"

// A splat or stir that has yet to be added in full.
typedef struct waiting_source {
    wake_stir stir;
    bool is_splat;
    double elapsed; // Seconds from its start to the start of the next tick; negative if later.
} waiting_source;

// What has the size of the grid.
typedef struct flow_storage {
    flow_grid grid;
    double cell_size;
    buffer cells[2], tiles;
    flow_field state, spare;
    float *nearby; // From the last tick.
    float *moved;  // Scratch for a move.
} flow_storage;

// The state one tick ago, from which a frame between ticks extrapolates.
typedef struct flow_history {
    buffer cells;
    double center_cell[2];
    bool wanted; // A scene has been stepped to a time between ticks.
    bool valid;
} flow_history;

struct wake_flow {
    device *device;
    flow_storage storage;
    flow_history history;
    bool exposed; // The grid has been shared, and may have been written to.

    settings *members;
    buffer rules;
    bool rules_stale;
    int blur_radius;

    double center[2];
    double center_cell[2]; // The center, in whole cells.

    // The count and the remainder are apart, so that the clock is as exact after a month.
    int64_t ticks;
    double remainder;      // Of a tick.
    int64_t rate_set_tick; // When tick_rate last changed...
    double rate_set_time;  // ...and the time then.

    LIST(waiting_source) waiting;
    LIST(flow_source) sources;
    buffer source_buffer;

    LIST(float) staging;
    buffer query_buffer;
    buffer ballast; // Streamed through the caches to flush them.
};

// Called before each tick, with the seconds from the start of the step to the start of the tick.
typedef wake_status tick_hook(void *context, double tick_start);

// flow.c
wake_status flow_check_shape(int columns, int rows, int members, double extent);
wake_status flow_check_blur(const settings *values, double cell_size);

// Gives the flow a new, still grid. On failure the old one is kept.
wake_status flow_regrid(wake_flow *flow, int columns, int rows, int members, double extent);

// Takes values that have been checked.
void flow_adopt(wake_flow *flow, int member, const settings *values);

// Stills the water, and drops what waits.
void flow_calm(wake_flow *flow);

// The buffer that holds the state.
buffer *flow_state_buffer(wake_flow *flow);

size_t flow_field_bytes(const flow_grid *grid);
size_t flow_tile_count(const flow_grid *grid);
float *flow_first_cell(const flow_grid *grid, void *memory);

// A world coordinate in cells, where 0 is the center of the first. `axis` is 0 for x.
double flow_to_cells(const wake_flow *flow, const double center_cell[2], int axis, double world);

// step.c
wake_status flow_step(wake_flow *flow, double seconds, tick_hook *hook, void *context);
flow_view flow_view_from(const wake_flow *flow, const double camera[2]);

// exchange.c

// Before the grid changes: allows for whatever has been written into a shared one.
void flow_reclaim(wake_flow *flow);

// Rows of one member as pairs on the device, with grid.pitch of them in a row.
wake_status flow_interleave(wake_flow *flow, int member, int first_row, int rows,
                            const float **pairs);

// timing.c: wall-clock milliseconds between two moments at which the device is idle.
wake_status start_timing(wake_flow *flow, bool cold, double *start);
double finish_timing(wake_flow *flow, double start);

// sources.c
wake_status flow_check_stir(const wake_stir *stir);
wake_status flow_queue(wake_flow *flow, waiting_source source);

// Adds what falls in the next tick, and tells whether any of it was a splat.
wake_status flow_add_waiting(wake_flow *flow, bool *splatted);
