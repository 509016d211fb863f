// The state of one frame as it goes through the stages, each of which fills in some of it.
#pragma once

#include "simulation/simulation.h"
#include "view/camera.h"
#include "view/targets.h"

// Fills a frame's records with a backdrop: colors from 0 to 1e9, and depths from 0 to SKY_DEPTH.
typedef struct backdrop_source {
    wake_status (*fill)(void *context, device *device, const camera *camera, float *records);
    void *context;
} backdrop_source;

typedef struct frame {
    // The caller fills in these.
    simulation *sim;
    view_targets *targets;
    settings values;                 // The view's settings.
    const wake_shader_desc *shaders; // One for each body.
    wake_render_desc desc;
    const backdrop_source *source; // null unless it supplies the backdrop.

    // draw_frame derives these from the fields above.
    device *device;
    const world *world;
    workspace *work;
    bool has_backdrop; // Whether the caller supplies one, in `desc` or from `source`.
    int water_count;
    settings body_values[MAX_WATERS];
    frame_constants view;

    wave_field waves[MAX_WATERS]; // From the surface stage.
    projected_mesh waters[MAX_WATERS], objects;
    const uint64_t *object_keys; // From the raster stage.
    body_keys bodies;
    int colors; // The buffer of the workspace that the backdrop and water stages last wrote.
} frame;

static inline bool makes_image(const wake_render_desc *desc) {
    return desc->channel == WAKE_CHANNEL_IMAGE || desc->false_color;
}

// frame.c: runs the stages from `first` on. With `cold`, a timed frame flushes the caches first.
wake_status draw_frame(frame *frame, wake_stage first, bool cold);

// The stages after `flow`, in order.
wake_status surface_stage(frame *frame);
wake_status raster_stage(frame *frame);
wake_status volume_stage(frame *frame);
wake_status culling_stage(frame *frame);
wake_status backdrop_stage(frame *frame);
wake_status water_stage(frame *frame);
wake_status resolve_stage(frame *frame);

// constants.c
frame_constants make_constants(const settings *values);
size_t padded_pixels(const camera *camera);
item_count pixel_items(const camera *camera);

// Maps a texture `tile` meters wide, rotated by `angle` radians, that pans in tiles per second.
mapping make_mapping(const frame *frame, double tile, double angle, double pan_u, double pan_v);

// patches.c

static constexpr float FARTHEST_WATER = 262144.0f; // Meters from the eye, along x or y.

// At most how many patches a body has: with no zoom, a ring of them at each level.
static inline double most_patches(double mesh_detail) {
    return 20 * 3 * pow(mesh_detail + 1, 2);
}

// And how many more simulated water needs, with up to 2.4 vertices for each cell, and its
// surroundings.
static inline double most_simulated_patches(const wake_shallows_desc *shallows) {
    return 2.4 * (shallows->columns + 200.0) * (shallows->rows + 200.0) /
           (PATCH_CELLS * PATCH_CELLS);
}

// Lists, in the targets, the patches of a body that the camera may see. If they would be too many,
// it lowers the job's level of detail.
wake_status choose_patches(const frame *frame, surface_job *job);

static_assert(WAKE_STAGE_COUNT - DEVICE_MARKS < 0, "timing the stages needs more marks");
