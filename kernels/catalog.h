// Every kernel that a back end supplies.
#pragma once

#include "flow/fields/table.h"
#include "flow/pressure_jobs.h"
#include "frame/jobs.h"
#include "riders/jobs.h"
#include "sea/jobs.h"
#include "shallows/jobs.h"

typedef struct device device;

// The items that a kernel covers. CPU lanes run along x, so a kernel's rows must be padded to a
// multiple of WIDEST_LANES.
typedef struct item_count {
    int x, y, z;
} item_count;

enum { WIDEST_LANES = 16 };

// A map kernel is a body `name(job, x, y, z)` whose items are independent. Each back end has one
// launcher for them all. They are listed by the file that compiles them.
#define FLOW_MAP_KERNELS(KERNEL_ROW)                        \
    FIELD_KERNELS(KERNEL_ROW)                               \
    PRESSURE_KERNELS(KERNEL_ROW)                            \
    KERNEL_ROW(flow_resample, flow_resample_job)            \
    KERNEL_ROW(stream_words, stream_job)                    \
    KERNEL_ROW(fill_words, fill_job)                        \
    KERNEL_ROW(check_floats, check_job)                     \
    KERNEL_ROW(flow_import, flow_exchange_job)              \
    KERNEL_ROW(flow_export, flow_exchange_job)              \
    KERNEL_ROW(flow_export_boundaries, flow_boundaries_job) \
    KERNEL_ROW(flow_mark_solids, flow_solids_job)           \
    KERNEL_ROW(flow_dilate, flow_dilate_job)                \
    KERNEL_ROW(flow_move, flow_move_job)                    \
    KERNEL_ROW(flow_sample, flow_sample_job)

#define FRAME_MAP_KERNELS(KERNEL_ROW)                       \
    KERNEL_ROW(flipbook_blend, flipbook_job)                \
    KERNEL_ROW(find_wake_slopes, wake_slopes_job)           \
    KERNEL_ROW(surface_vertices, surface_job)               \
    KERNEL_ROW(query_surface, query_job)                    \
    KERNEL_ROW(crests_leave_foam, crests_job)               \
    KERNEL_ROW(probe_surface, place_job)                    \
    KERNEL_ROW(place_objects, place_job)                    \
    KERNEL_ROW(object_vertices, transform_job)              \
    KERNEL_ROW(project_vertices, project_job)               \
    KERNEL_ROW(convert_orthographic_keys, raster_job)       \
    KERNEL_ROW(fill_volume, frame_constants)                \
    KERNEL_ROW(fill_glints, frame_constants)                \
    KERNEL_ROW(water_spans, culling_job)                    \
    KERNEL_ROW(cull_lamps, culling_job)                     \
    KERNEL_ROW(darken_wet_ground, backdrop_job)             \
    KERNEL_ROW(import_backdrop, import_job)                 \
    KERNEL_ROW(fill_reflection_depth, reflection_depth_job) \
    KERNEL_ROW(water_inspect, water_job)                    \
    KERNEL_ROW(merge_depth, depth_job)                      \
    KERNEL_ROW(tone_map, resolve_job)                       \
    KERNEL_ROW(smooth_edges, resolve_job)

// A row kernel is a body `name(job, row)` whose rows are independent. It makes several passes
// along its row, with ROW_EACH and row_barrier. Its item_count has the work of a row in x.
#define FRAME_ROW_KERNELS(KERNEL_ROW)     \
    KERNEL_ROW(bloom_gather, resolve_job) \
    KERNEL_ROW(bloom_spread, resolve_job)

#define FLOW_ROW_KERNELS(KERNEL_ROW) KERNEL_ROW(pressure_total, pressure_job)

// A strip kernel is a body `name(job, strip, scratch)` whose strips of columns are independent. Its
// item_count has the columns in x and the rows in y.
#define FLOW_STRIP_KERNELS(KERNEL_ROW) \
    FIELD_STRIP_KERNELS(KERNEL_ROW)    \
    KERNEL_ROW(fft_columns, fft_job)

// A tile kernel is a body `name(job, column, row, scratch)` for each tile of its item_count, with a
// `tile_scratch` of its own. It makes passes with TILE_EACH. A block kernel is a body `name(job)`
// for a little scalar work, in passes of BLOCK_EACH. Its item_count has the longest pass in x.

#define SHALLOWS_MAP_KERNELS(KERNEL_ROW)           \
    KERNEL_ROW(shallows_hold_level, shallows_job)  \
    KERNEL_ROW(carry_white_water, white_water_job) \
    KERNEL_ROW(find_shallows_surface, shallows_surface_job)

#define RIDER_MAP_KERNELS(KERNEL_ROW)          \
    KERNEL_ROW(riders_go_home, rider_planes)   \
    KERNEL_ROW(riders_tick, riders_tick_job)   \
    KERNEL_ROW(riders_locate, riders_draw_job) \
    KERNEL_ROW(rider_vertices, riders_draw_job)

// Each pair of a material and a lighting is its own kernel, so what is off costs nothing.
#define WATER_LIGHTINGS(VARIANT, argument, material) \
    VARIANT(argument, material, matte)               \
    VARIANT(argument, material, sparkle)             \
    VARIANT(argument, material, phong)               \
    VARIANT(argument, material, forward)             \
    VARIANT(argument, material, unlit)
#define WATER_VARIANTS(VARIANT, argument)        \
    WATER_LIGHTINGS(VARIANT, argument, stylized) \
    WATER_LIGHTINGS(VARIANT, argument, classic)  \
    WATER_LIGHTINGS(VARIANT, argument, ocean)
#define WATER_KERNEL_ROW(KERNEL_ROW, material, lighting) \
    KERNEL_ROW(water_##material##_##lighting, water_job)

// On a GPU these filter their textures on the texture units. All other kernels interpolate exactly.
#define SHADING_MAP_KERNELS(KERNEL_ROW)          \
    WATER_VARIANTS(WATER_KERNEL_ROW, KERNEL_ROW) \
    KERNEL_ROW(shade_backdrop, backdrop_job)

#define KERNEL_POINTER(name, job_type) void (*name)(device *, const job_type *, item_count);

// Launches are asynchronous and ordered. A job is copied, so it need not outlive the call.
typedef struct kernel_table {
    FLOW_MAP_KERNELS(KERNEL_POINTER)
    FLOW_ROW_KERNELS(KERNEL_POINTER)
    FLOW_STRIP_KERNELS(KERNEL_POINTER)
    FRAME_MAP_KERNELS(KERNEL_POINTER)
    FRAME_ROW_KERNELS(KERNEL_POINTER)
    RIDER_MAP_KERNELS(KERNEL_POINTER)
    SEA_MAP_KERNELS(KERNEL_POINTER)
    SEA_ROW_KERNELS(KERNEL_POINTER)
    SEA_STRIP_KERNELS(KERNEL_POINTER)
    SHADING_MAP_KERNELS(KERNEL_POINTER)
    SHALLOWS_MAP_KERNELS(KERNEL_POINTER)
    SHALLOWS_TILE_KERNELS(KERNEL_POINTER)
    SHALLOWS_BLOCK_KERNELS(KERNEL_POINTER)

    // Launches a kernel of a user's shader, which came from the device's load_kernel.
    void (*loaded)(device *, void *kernel, const water_job *, item_count);

    // Each back end arranges these in its own way, from shared pieces.
    void (*flow_add)(device *, const flow_add_job *);
    bool (*flow_tick)(device *, flow_tick_job *); // False if it leaves the tick to the passes.
    void (*rasterize)(device *, const raster_jobs *);

    int strip_lanes;
} kernel_table;

// For a back end's function that fills in a `table`.
#define KERNEL_INSTALL(name, job_type) table->name = launch_##name;

// Declares a back end's files, and install_<target>, which fills in a table from them all.
#define DECLARE_BACK_END(target)                               \
    void install_flow_##target(kernel_table *table);           \
    void install_raster_##target(kernel_table *table);         \
    void install_frame_##target(kernel_table *table);          \
    void install_riders_##target(kernel_table *table);         \
    void install_sea_##target(kernel_table *table);            \
    void install_shading_##target(kernel_table *table);        \
    void install_shallows_##target(kernel_table *table);       \
    static inline void install_##target(kernel_table *table) { \
        install_flow_##target(table);                          \
        install_raster_##target(table);                        \
        install_frame_##target(table);                         \
        install_riders_##target(table);                        \
        install_sea_##target(table);                           \
        install_shallows_##target(table);                      \
        install_shading_##target(table);                       \
    }
