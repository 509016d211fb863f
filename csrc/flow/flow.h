// A flow's private interface: a grid, the fields on it, and what bounds and stirs them.
#pragma once

#include "devices/device.h"
#include "lists/list.h"
#include "parameters/parameters.h"

// A splat, stir or drop that has yet to be added in full. A drop keeps its depth in `intensity`.
typedef struct waiting_source {
    wake_stir stir;
    source_kind kind;
    double elapsed; // Seconds from its start to the start of the next tick; negative if later.
    double bow[2];  // From the middle of a hull to its bow, or zeros for a round body.
} waiting_source;

// A field's cells. They lie around the flow's center, rounded to a whole number of them.
typedef struct field_layout {
    flow_grid grid;
    double cell_size;
} field_layout;

enum { FIELD_DERIVED_BUFFERS = 6, FIELD_KEYS = 2, FIELD_KEY_WORDS = 4 };

// The memory of one simulated field. Zero-initialized, the field is off.
typedef struct flow_field {
    flow_grid grid;
    double cell_size;
    buffer cells[2], tiles;
    field_buffer state, spare;
    float *nearby; // For each tile, above 0 if the last tick worked on it.
    float *fresh;  // Scratch for new bounds.
    // Whatever else its kind needs, which is no part of the state, and what that was derived from.
    buffer derived[FIELD_DERIVED_BUFFERS];
    double keys[FIELD_KEYS][FIELD_KEY_WORDS];
} flow_field;

// How a row of FIELD_TABLE behaves. Each is defined in its own file in fields/.
typedef struct field_kind {
    bool (*is_on)(const settings *values);
    // Refuses settings that the field cannot run with cells of this size. It may be null.
    wake_status (*check)(const settings *values, double cell_size);
    // Gives the field a grid of its own, with one member. It may be null.
    field_layout (*layout)(const wake_flow *flow);
    // Makes room for what a tick needs besides the cells. It may be null.
    wake_status (*prepare)(wake_flow *flow);
    void (*tick)(wake_flow *flow);
    // At most how many more floats it needs for each of the flow's cells. It may be null.
    double (*extra_floats)(const settings *values);
    // Roughly how many updates of each cell a tick makes, with settings that `check` has passed.
    double (*cost)(const settings *values, double cell_size);
    // Maps each kind of source that the caller adds to the kind that this field gets. Sources act
    // on its first two planes.
    source_kind sources[SOURCE_KINDS];
} field_kind;

#define DECLARE_FIELD_KIND(name, ...) extern const field_kind name##_field;
FIELD_TABLE(DECLARE_FIELD_KIND)

typedef struct field_row {
    const field_kind *kind;
    int planes;
    const char *plane_names;
} field_row;

extern const field_row FIELDS[FIELD_COUNT];

// A current or a mask of obstacles.
typedef struct stored_map {
    wake_map_desc desc;
    float fastest;    // For a current, the largest magnitude of either component.
    buffer texels;    // In the form that kernels read. Empty if there is no map.
    LIST(char) given; // The caller's texels, if the flow `keeps_maps`.
} stored_map;

#define FIELD_MEMBER(name, ...) flow_field name;

// The state one tick ago, from which a frame between ticks extrapolates.
typedef struct flow_history {
    buffer cells;
    double center_cell[2];
    bool wanted; // A scene has been stepped to a time between ticks.
    bool valid;
} flow_history;

struct wake_flow {
    device *device;
    flow_grid grid; // The velocity field's grid.
    double extent, cell_size;
    union {
        flow_field fields[FIELD_COUNT];
        struct {
            FIELD_TABLE(FIELD_MEMBER)
        };
    };
    uint64_t layout;   // Rises when the grid, or the set of fields that are on, changes.
    uint64_t revision; // Rises whenever a sample of any field might change.
    flow_history history;
    bool shared_out; // The caller has had the velocity's memory, and may have written to it.

    stored_map current, obstacles;
    stored_map
        driven;      // Its owner's current, which it uses if it has none. The texels are borrowed.
    bool keeps_maps; // True for a scene's flow, which may be saved in a pack.
    float fastest_current; // That of whichever current is in use.
    buffer solid;
    bool solid_stale;
    uint64_t boundaries_revision; // Rises when the maps change, or any grid moves over them.

    settings *members;
    buffer rules;
    bool rules_stale;
    int blur_radius;    // The largest of any member.
    float offset_scale; // The largest of any member.
    bool confines;      // Whether any member has `vorticity`.

    double center[2];
    double center_cell[2]; // The center, in whole cells.

    // Whole ticks are counted apart from the remainder, so that the clock loses no precision.
    int64_t ticks;
    double tick_time;      // When the running tick started. A hook may put its own clock here.
    double remainder;      // The fraction of a tick since the last one.
    int64_t rate_set_tick; // When tick_rate last changed...
    double rate_set_time;  // ...and the time then.

    LIST(waiting_source) waiting;
    LIST(flow_source) sources;
    buffer source_buffer;
    bool splashed; // Whether spray may have left impulses for the waves' next step.

    LIST(float) staging;
    buffer query_buffer;
    buffer cache_flush; // Memory that is streamed through the caches before a cold timing.
};

// Called before each tick, with the seconds from the start of the step to the start of the tick.
typedef struct tick_hook {
    wake_status (*run)(void *context, double tick_start);
    void *context;
    size_t sources; // The most sources that `run` queues in a tick.
} tick_hook;

// flow.c
wake_status flow_check_shape(int columns, int rows, int members, double extent);

// Gives the flow a new, still grid. On failure the old one is kept.
wake_status flow_regrid(wake_flow *flow, int columns, int rows, int members, double extent);

// Gives a member settings that have already been checked.
void flow_apply_settings(wake_flow *flow, int member, const settings *values);

// Zeroes every field, and discards the queued sources.
void flow_clear(wake_flow *flow);

// A world coordinate in cells, where 0 is the center of the first. `axis` is 0 for x.
double flow_to_cells(const wake_flow *flow, const double center_cell[2], int axis, double world);

// Marks all that is derived from the maps and the window's place as out of date.
void flow_boundaries_changed(wake_flow *flow);
double flow_time_of_last_tick(const wake_flow *flow);

// field.c

flow_grid make_grid(int columns, int rows, int members, int planes);

// As flow_to_cells, on a field's own grid.
double field_to_cells(const wake_flow *flow, const flow_field *field, int axis, double world);

// Whether a key differs from the one that the field last had in that slot. It then keeps the new
// one.
bool field_key_changed(flow_field *field, int slot, const double key[FIELD_KEY_WORDS]);

// A grid of the same cells with another number of planes.
flow_grid grid_with_planes(flow_grid grid, int planes);
size_t field_bytes(const flow_grid *grid);
size_t flow_tile_count(const flow_grid *grid);
float *flow_first_cell(const flow_grid *grid, void *memory);

static inline bool field_is_on(const flow_field *field) {
    return field->state.cells != nullptr;
}

// Turns a field on, with zeros in every cell. On failure it stays off.
wake_status field_start(device *device, field_layout layout, flow_field *field);
void field_release(device *device, flow_field *field);

// Returns whichever of the two `cells` buffers holds the state.
buffer *field_state_buffer(flow_field *field);

// Gives every tile the same bound.
void field_set_bounds(wake_flow *flow, const flow_field *field, float *bounds, float bound);

// The spare cells become the state, with the fresh bounds.
void field_swap(flow_field *field);

// Finds the tiles that need a tick: those within `reach` cells of a value that is not zero, and
// those that are active in `stirred`, which is null or another field's bounds.
void field_find_active(wake_flow *flow, flow_field *field, double reach, const float *stirred);

// Sets up a pass over the active tiles, and swaps the buffers so that its output becomes the state.
flow_pass field_pass(wake_flow *flow, flow_field *field);

// Shifts the state by whole cells.
void field_move(wake_flow *flow, flow_field *field, const int shift[2]);

static inline item_count grid_cells(const flow_grid *grid) {
    return (item_count){grid->columns, grid->rows, grid->members};
}

static inline item_count flow_cells(const wake_flow *flow) {
    return grid_cells(&flow->grid);
}

// boundaries.c
void release_map(device *device, stored_map *map);

// Lends the flow a current on its device, which may change at any tick. A null `map` takes it back.
void flow_drive_current(wake_flow *flow, const wake_map_desc *map, float *velocity, float fastest);

// Marks the solid cells, if the obstacles or the window have changed. flow_boundaries_of needs it.
wake_status flow_refresh_boundaries(wake_flow *flow);
flow_boundaries flow_boundaries_of(const wake_flow *flow);

// The boundaries on a field's own grid. If there are obstacles, it marks them in `solid`.
flow_boundaries field_find_boundaries(wake_flow *flow, const flow_field *field,
                                      const buffer *solid);
world_map field_current(const wake_flow *flow, const flow_field *field);
flow_grid solid_grid(const flow_grid *grid);

// The distance in cells that the current can advect from in a tick, plus one for interpolation.
double flow_current_reach(const wake_flow *flow, double offset_scale);

// tick.c

// Refuses settings that any field that is on cannot run with cells of this size.
wake_status flow_check_fields(const settings *values, double cell_size);

// For a field's check: refuses a parameter's `value` if it moves things over `limit` cells a tick.
wake_status flow_check_reach(const char *name, double value, double cells, double limit,
                             double cell_size);

// Turns fields on and off as the settings say, and uploads the members' rules if they have changed.
wake_status flow_refresh_fields(wake_flow *flow);
wake_status flow_prepare_fields(wake_flow *flow); // After this, their ticks allocate nothing.
void flow_tick(wake_flow *flow);

// fields/velocity.c
wake_status flow_upload_rules(wake_flow *flow);

// fields/waves.c

// For a tick's hook: a plane in which spray leaves its impulses, or null if the waves are off.
float *flow_splash_waves(wake_flow *flow);

// projection.c
wake_status flow_prepare_projection(wake_flow *flow);
void flow_project(wake_flow *flow);

// step.c

// Steps the flow. If it stops early, `seconds` is reduced to the time that was stepped.
wake_status flow_step(wake_flow *flow, double *seconds, const tick_hook *hook);
flow_sampler flow_sampler_at(const wake_flow *flow, const double origin[2]);

// exchange.c

// The largest absolute value, or NaN if any value is NaN.
float largest_magnitude(const float *values, size_t count);

// Waits for the caller's writes to a shared grid. Call it before reading the grid.
void flow_await_writes(wake_flow *flow);

// Call it before any field changes. It marks every tile of a shared grid as active, because the
// caller may have written anywhere.
void flow_begin_change(wake_flow *flow);

// Interleaves rows of one member into float pairs on the device, with grid.pitch pairs in a row.
wake_status flow_interleave(wake_flow *flow, wake_layer layer, int member, int first_row, int rows,
                            const float **pairs);

// timing.c: wall-clock milliseconds between two moments at which the device is idle.
wake_status start_timing(wake_flow *flow, bool cold, double *start);
double finish_timing(wake_flow *flow, double start);

// sources.c
wake_status flow_check_stir(const wake_stir *stir);
wake_status flow_queue(wake_flow *flow, waiting_source source);

// Reserves memory to queue `more` sources, and to apply them with those already queued.
wake_status flow_reserve_sources(wake_flow *flow, size_t more);

// Applies the queued sources that fall in the next tick, and returns whether any was a splat.
bool flow_add_waiting(wake_flow *flow);
