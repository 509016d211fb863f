// What the host hands to the flow kernels. The jobs of a tick in open water have no padding, so the
// CUDA back end can compare their bytes to see that a graph needs no update.
#pragma once

#include "lanes/integers.h"

#include <stddef.h>
#include <stdint.h>

static constexpr float GRAVITY = 9.81f;

enum {
    FLOW_TILE_LOG2 = 5,
    FLOW_TILE = 32,       // Cells along the side of a tile, the unit that is skipped when still.
    FLOW_MARGIN = 16,     // Zero floats between planes.
    FLOW_BORDER = 2,      // Zero rows below and above the grid.
    FLOW_MAX_RADIUS = 256 // Cells that a blur may reach.
};

// How a field lies in memory. A row holds each of its planes in turn, `pitch` floats apiece.
// Everything outside the grid is zero and stays so, which lets kernels clamp an index where they
// would otherwise test it.
typedef struct flow_grid {
    int columns, rows;
    int members; // Independent flows that tick together.
    int planes;  // Floats for each cell.
    int pitch;
    int tile_columns, tile_rows;
    int tile_pitch;
    ptrdiff_t member_floats;
} flow_grid;

// The width of the rim that absorbs rings and waves.
ANYWHERE int sponge_cells(const flow_grid *grid) {
    return int_min(24, int_min(grid->columns, grid->rows) / 4);
}

// One of a field's two buffers.
typedef struct field_buffer {
    float *cells;  // Column 0 of row 0 of member 0.
    float *bounds; // Per tile, a bound on the values' magnitude. It is 0 only if all are 0.
} field_buffer;

// A map that is fixed in the world. The texel under a grid's cell is cell * scale + offset.
typedef struct world_map {
    const float *texels; // null if there is none.
    int columns, rows;
    float scale[2], offset[2];
} world_map;

// The current and the obstacles.
typedef struct flow_boundaries {
    world_map current; // Pairs of velocities.
    // 1 in an obstacle and 0 elsewhere, laid out as a field with one plane. null without obstacles.
    const float *solid;
} flow_boundaries;

typedef struct flow_solids_job {
    flow_grid grid;
    world_map mask; // A summed-area table of the solid texels.
    float *solid;
} flow_solids_job;

// What one tick does to one member.
typedef struct flow_rule {
    float offset_scale;    // Cells traced back for each m/s.
    float gain;            // exp(-decay h) / 2, for the sum of a cell and its upstream sample.
    float confinement;     // `vorticity`, scaled for differences of velocity across two cells.
    float spare_energy[2]; // What confinement may add for each unit of speed^2 and of curl^2.
    int radius;
    float weights[FLOW_MAX_RADIUS + 1]; // From the center outward.
} flow_rule;

// Splats and stirs add velocity. A drop dents the surface. A hull drags a dent along in the rings,
// and in the waves displaces water at its bow and gives it back at its stern.
typedef enum source_kind {
    SOURCE_NONE,
    SOURCE_SPLAT,
    SOURCE_STIR,
    SOURCE_DROP,
    SOURCE_HULL,
    SOURCE_DISPLACEMENT,
    SOURCE_KINDS
} source_kind;

// An impulse, or the part of a motion that falls in one tick.
typedef struct flow_source {
    source_kind kind;
    int left, bottom, right, top; // The cells that it may touch; right and top are past the end.
    int column, row;              // The cell that it starts in...
    float fraction[2];            // ...and how far from that cell's center.
    float radii_per_cell;
    float direction[2];
    float travel; // Radii moved in the tick.
    float velocity[2];
    float gain;
    float push; // Outward push at one radius: a speed for a splat, a share for a stir.
    float lift; // For a stir, the share of its drag that it adds toward its left.
    // For a displacement: from the hull's middle to the center of its bow, in radii; the least
    // width that the grid can carry, in radii; and the radius, and radii moved at 1 m/s.
    float half_length, narrowest, radius, radii_per_speed;
} flow_source;

typedef struct flow_add_job {
    flow_grid grid;
    field_buffer field;
    world_map current;
    const flow_source *sources;
    int source_count;
    int tile_left, tile_bottom, tile_right, tile_top; // The tiles that any source may touch.
} flow_add_job;

// Finds, for each tile, the largest bound in a window of tiles around it.
typedef struct flow_dilate_job {
    flow_grid grid;
    const float *bounds;
    const float *stirred; // null, or another field's bounds, which count in their own tile only.
    float *nearby;
    int left, bottom, right, top; // Inclusive offsets.
    float least;                  // Above 0 to make every tile count as moving.
    int unused;
} flow_dilate_job;

// A tick in open water. It leaves its result in `state`, and may swap the two buffers to do so.
typedef struct flow_tick_job {
    flow_grid grid;
    field_buffer state, spare;
    float *nearby; // The bounds, dilated by the blur radius.
    const flow_rule *rules;
    int radius; // The largest of any member.
    int skips;  // Whether the tick may zero `nearby` for tiles that turn out to be still.
} flow_tick_job;

// A pass reads one of a field's buffers, and writes the other.
typedef struct flow_pass {
    flow_grid grid;
    flow_boundaries boundaries;
    const float *from;
    field_buffer to;     // Its bounds still describe its old values.
    float *fresh;        // Its new bounds, which start as zeros.
    const float *nearby; // The bounds, dilated by the distance that the pass reads across.
} flow_pass;

typedef struct flow_move_job {
    flow_grid grid;
    field_buffer from, to;
    const float *nearby; // The bounds, dilated by the shift.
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

// A copy between some rows of one member's grid and an array of float pairs.
typedef struct flow_exchange_job {
    flow_grid grid;
    float *cells; // The start of the first row.
    strided_floats from;
    float *bounds; // The member's, which start as zeros.
    int first_row;
    float *to; // With grid.pitch pairs in a row.
} flow_exchange_job;

typedef struct flow_boundaries_job {
    flow_grid grid;
    flow_boundaries boundaries;
    bool solids; // Whether to export the solid cells, not the current.
    int first_row;
    float *to; // With grid.pitch pairs in a row.
} flow_boundaries_job;

// Interpolates one plane of a field at the cells of another grid, into rows of `pitch` floats.
typedef struct flow_resample_job {
    flow_grid grid;
    const float *plane;
    float scale, offset[2]; // From a cell of the other grid to a place in this one.
    float *to;
    int pitch;
} flow_resample_job;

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
    flow_boundaries boundaries;
    const float *cells;
    const flow_point *points;
    float *velocities; // Pairs; `stride` of them for each member.
    int stride;
} flow_sample_job;
