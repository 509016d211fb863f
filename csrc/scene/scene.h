// A scene joins a world, its simulation, and a view. This folder holds their public calls.
#pragma once

#include "view/frame.h"

struct wake_view {
    wake_scene *scene;
    overrides own; // The scene's own view has none.
    view_targets targets;
};

// What wake_scene_end_edit goes back to.
typedef struct scene_edit {
    bool open, replacing;
    part_counts counts; // When adding: how many there were.
    uint64_t layout;
    world_parts parts; // When replacing: those that were there.
    part_states states;
} scene_edit;

struct wake_scene {
    world world;
    simulation sim;
    wake_view view;
    scene_edit edit;
};

// scene.c: every parameter's value, with the flow's own.
settings scene_settings(const wake_scene *scene);

// parts.c: as wake_scene_add_water and its like. `kind` is a row of PART_TABLE.
wake_status scene_add(wake_scene *scene, int kind, const void *desc, int *index);

// views.c
wake_status check_camera(const settings *values);

// Draws a frame, and leaves it on the device. `source` may be NULL.
wake_status view_draw(wake_view *view, const wake_render_desc *desc, const backdrop_source *source);
