// What the host hands to the flow kernels.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    FLOW_TILE = 32,       // Cells along the side of a tile, the unit that is skipped when still.
    FLOW_MARGIN = 16,     // Zero floats between planes.
    FLOW_BORDER = 2,      // Zero rows below and above the grid.
    FLOW_MAX_RADIUS = 256 // Cells that a blur may reach.
};

// A row holds its x plane and then its y plane, each `pitch` floats. Everything outside the grid
// is zero and stays so, which lets kernels clamp an index where they would otherwise test it.
typedef struct flow_grid {
    int columns, rows;
    int members; // Independent flows that tick together.
    int pitch;
    int tile_columns, tile_rows;
    int tile_pitch;
    ptrdiff_t member_floats;
} flow_grid;

// One of a flow's two buffers.
typedef struct flow_field {
    float *cells;  // Column 0 of row 0 of member 0.
    float *bounds; // For each tile, at least its largest component: 0 only if it is still.
} flow_field;

// What one tick does to one member.
typedef struct flow_rule {
    float offset_scale; // Cells traced back for each m/s.
    float retained;     // exp(-decay h)
    int radius;
    float weights[FLOW_MAX_RADIUS + 1]; // From the center outward.
} flow_rule;

// A splat, or the part of a stir that falls in one tick.
typedef struct flow_source {
    int left, bottom, right, top; // The cells that it may touch; right and top are past the end.
    int column, row;              // The cell that it starts in...
    float fraction[2];            // ...and how far from that cell's center.
    float radii_per_cell;
    float direction[2];
    float travel;      // Radii moved in the tick; 0 for a splat.
    float velocity[2]; // Added where the weight is 1.
    float push;        // Outward speed at one radius.
} flow_source;

typedef struct flow_add_job {
    flow_grid grid;
    flow_field field;
    const flow_source *sources;
    int source_count;
    int tile_left, tile_bottom, tile_right, tile_top; // The tiles that any source may touch.
} flow_add_job;

// Finds, for each tile, the largest bound in a window of tiles around it.
typedef struct flow_survey_job {
    flow_grid grid;
    const float *bounds;
    float *nearby;
    int left, bottom, right, top; // Inclusive offsets.
    float least;                  // Above 0 to make every tile count as moving.
} flow_survey_job;

// A tick leaves its result in `state`, and may exchange the two fields to do so.
typedef struct flow_tick_job {
    flow_grid grid;
    flow_field state, spare;
    const float *nearby; // From a survey that covers the blur radius.
    const flow_rule *rules;
    int radius; // The largest of any member.
} flow_tick_job;

typedef struct flow_move_job {
    flow_grid grid;
    flow_field from, to;
    const float *nearby; // From a survey that covers the shift.
    int shift[2];
} flow_move_job;

enum { STREAM_ROW_ITEMS = 2048 };

typedef struct stream_job {
    const float *from;
    float *to;
} stream_job;

// A caller's rows x columns x components floats, on the device.
typedef struct strided_floats {
    const float *first;
    ptrdiff_t row_stride, component_stride;
    int column_stride, columns;
} strided_floats;

typedef struct check_job {
    strided_floats values;
    float minimum, maximum;
    int32_t *failed; // Set to 1 by anything outside the range, or NaN.
} check_job;

// Between some rows of one member of the grid, and pairs of floats.
typedef struct flow_exchange_job {
    flow_grid grid;
    float *cells; // Of the first row.
    strided_floats from;
    float *to; // With grid.pitch pairs in a row.
} flow_exchange_job;

typedef struct fill_job {
    float *to;
    float value;
} fill_job;

// A point as a cell and the distance past its center, so that precision is the same everywhere.
typedef struct flow_point {
    int32_t column, row;
    float fraction[2];
} flow_point;

typedef struct flow_sample_job {
    flow_grid grid;
    const float *cells;
    const flow_point *points;
    float *velocities; // Pairs; `stride` of them for each member.
    int stride;
} flow_sample_job;

// A flow as a frame sees it, from the camera.
typedef struct flow_view {
    flow_grid grid;
    float cells_per_meter;
    const float *cells[2]; // Now, and one tick ago.
    float camera[2][2];    // The camera, in the cells of each.
    float lead;            // The part of a tick by which the picture is ahead of the grid.
} flow_view;
