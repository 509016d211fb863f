// One frame on its way through the stages, each of which fills in some of it.
#pragma once

#include "scene/scene.h"

// Fills a frame's records with a backdrop: colors from 0 to 1e9, and depths from 0 to SKY_DEPTH.
typedef struct backdrop_source {
    wake_status (*fill)(void *context, device *device, const camera *camera, float *records);
    void *context;
} backdrop_source;

typedef struct frame {
    wake_scene *scene;
    wake_render_desc desc;
    bool has_backdrop; // The caller's: in `desc`, or from `source`.
    const backdrop_source *source;
    frame_constants view;

    wave_field waves[MAX_WATERS]; // surface
    projected_mesh waters[MAX_WATERS], objects;
    const uint64_t *object_keys; // raster
    body_keys bodies;
    int colors; // backdrop, then water: which buffer of the workspace they are in.
} frame;

static inline bool makes_image(const wake_render_desc *desc) {
    return desc->channel == WAKE_CHANNEL_IMAGE || desc->false_color;
}

// frame.c: `source` may be NULL.
wake_status draw_frame(wake_scene *scene, const wake_render_desc *desc,
                       const backdrop_source *source);

// outputs.c
wake_status read_frame(wake_scene *scene, const drawn_frame *drawn, void *to);
wake_status finish_color_and_depth(wake_scene *scene); // Makes scene->lit.records ready.

// The stages after `flow`, in order.
wake_status surface_stage(frame *frame);
wake_status raster_stage(frame *frame);
wake_status volume_stage(frame *frame);
wake_status culling_stage(frame *frame);
wake_status backdrop_stage(frame *frame);
wake_status water_stage(frame *frame);
wake_status resolve_stage(frame *frame);

// view.c
frame_constants make_view(const settings *values);
size_t padded_pixels(const camera *camera);
item_count pixel_items(const camera *camera);

// A texture `tile` meters wide, turned by `angle` radians, that has slid at `pan` tiles a second.
mapping make_mapping(const wake_scene *scene, double tile, double angle, double pan_u,
                     double pan_v);

// waves.c
typedef enum wave_moment { WAVES_NOW, WAVES_SOON } wave_moment; // QUERY_INTERVAL apart.
wake_status blend_flipbook(wake_scene *scene, wave_moment moment);
wake_status prepare_surface(wake_scene *scene);      // For all that reads the surface as it is now.
wake_status prepare_wave_sampler(wake_scene *scene); // For shading, after that.
wave_field make_wave_field(const wake_scene *scene, int water, wave_moment moment);

// riders.c: writes their vertices after those of the objects.
void draw_riders(const frame *frame);

// patches.c: lists, in the workspace, the patches of a body that the camera may see.
wake_status choose_patches(wake_scene *scene, surface_job *job);
