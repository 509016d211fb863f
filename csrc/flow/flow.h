// A flow, as its own files and the scene see it.
#pragma once

#include "devices/device.h"
#include "lists/list.h"
#include "parameters/parameters.h"

// A splat, stir or drop that has yet to be added in full. A drop's depth is its intensity.
typedef struct waiting_source {
    wake_stir stir;
    source_kind kind;
    double elapsed; // Seconds from its start to the start of the next tick; negative if later.
} waiting_source;

// A pair of floats for each cell, in two buffers. Zero-initialized, it is off.
typedef struct flow_layer {
    buffer cells[2], tiles;
    flow_field state, spare;
    float *nearby; // From the last tick.
    float *fresh;  // Scratch for new bounds.
} flow_layer;

enum { LAYER_COUNT = WAKE_LAYER_TRACERS + 1 };

// A current or a mask of obstacles.
typedef struct world_map {
    wake_map_desc desc;
    buffer texels; // Empty if there is none.
} world_map;

// The state one tick ago, from which a frame between ticks extrapolates.
typedef struct flow_history {
    buffer cells;
    double center_cell[2];
    bool wanted; // A scene has been stepped to a time between ticks.
    bool valid;
} flow_history;

struct wake_flow {
    device *device;
    flow_grid grid;
    double extent, cell_size;
    union {
        flow_layer layers[LAYER_COUNT];
        struct {
            flow_layer wake, rings, tracers;
        };
    };
    uint64_t layout; // Rises when the grid, the layers that are on, or the riders on them change.
    flow_history history;
    bool exposed; // The grid has been shared, and may have been written to.

    world_map current, obstacles;
    float fastest_current; // Of its components.
    buffer solid;
    bool solid_stale;

    settings *members;
    buffer rules;
    bool rules_stale;
    int blur_radius;    // The largest of any member.
    float offset_scale; // The same.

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
typedef struct tick_hook {
    wake_status (*run)(void *context, double tick_start);
    void *context;
    size_t sources; // The most that it queues.
} tick_hook;

// flow.c
wake_status flow_check_shape(int columns, int rows, int members, double extent);

// Gives the flow a new, still grid. On failure the old one is kept.
wake_status flow_regrid(wake_flow *flow, int columns, int rows, int members, double extent);

// Takes values that have been checked.
void flow_adopt(wake_flow *flow, int member, const settings *values);

// Stills the water, and drops what waits.
void flow_calm(wake_flow *flow);

// A world coordinate in cells, where 0 is the center of the first. `axis` is 0 for x.
double flow_to_cells(const wake_flow *flow, const double center_cell[2], int axis, double world);

// layers.c
size_t flow_field_bytes(const flow_grid *grid);
size_t flow_tile_count(const flow_grid *grid);
float *flow_first_cell(const flow_grid *grid, void *memory);

// Gives a layer that is off still water. On failure it stays off.
wake_status layer_start(device *device, const flow_grid *grid, flow_layer *layer);
void layer_release(device *device, flow_layer *layer);

// The buffer that holds the state.
buffer *layer_state_buffer(const wake_flow *flow, flow_layer *layer);

// Says of every tile of a field that it may hold this much.
void layer_set_bounds(wake_flow *flow, float *bounds, float bound);

// The spare cells become the state, with the fresh bounds.
void layer_turn_over(flow_layer *layer);

// Finds the tiles that are within `reach` cells of one that moves, or in `stirred` if not NULL.
void layer_survey(wake_flow *flow, flow_layer *layer, double reach, const float *stirred);

// Sets up a pass over the surveyed tiles, and gives the layer the state that the pass will leave.
flow_pass layer_pass(wake_flow *flow, flow_layer *layer);

// Shifts the state by whole cells.
void layer_move(wake_flow *flow, flow_layer *layer, const int shift[2]);

static inline item_count flow_cells(const wake_flow *flow) {
    return (item_count){flow->grid.columns, flow->grid.rows, flow->grid.members};
}

// basin.c

// Marks the solid cells, if the obstacles or the window have changed. flow_basin_of needs it.
wake_status flow_refresh_basin(wake_flow *flow);
flow_basin flow_basin_of(const wake_flow *flow);

// tick.c

// Refuses settings that would reach too far in a tick.
wake_status flow_check_reach(const settings *values, double cell_size);

// Follows the settings: starts and stops layers, and makes the members' rules.
wake_status flow_refresh_layers(wake_flow *flow);
void flow_tick(wake_flow *flow);

// step.c

// If it stops early, `seconds` is cut to how far the clock has gone.
wake_status flow_step(wake_flow *flow, double *seconds, const tick_hook *hook);
flow_view flow_view_from(const wake_flow *flow, const double camera[2]);

// exchange.c

// Of absolute values; NaN if any is.
float largest_magnitude(const float *values, size_t count);

// Before the grid is read: waits for the caller's writes to a shared one.
void flow_await_writes(wake_flow *flow);

// Before the grid changes: allows for whatever has been written into a shared one.
void flow_reclaim(wake_flow *flow);

// Rows of one member as pairs on the device, with grid.pitch of them in a row.
wake_status flow_interleave(wake_flow *flow, wake_layer layer, int member, int first_row, int rows,
                            const float **pairs);

// timing.c: wall-clock milliseconds between two moments at which the device is idle.
wake_status start_timing(wake_flow *flow, bool cold, double *start);
double finish_timing(wake_flow *flow, double start);

// sources.c
wake_status flow_check_stir(const wake_stir *stir);
wake_status flow_queue(wake_flow *flow, waiting_source source);

// Makes room to queue `more`, and to add them and all that wait.
wake_status flow_reserve_sources(wake_flow *flow, size_t more);

// Adds what falls in the next tick, and tells whether any of it was a splat.
bool flow_add_waiting(wake_flow *flow);
