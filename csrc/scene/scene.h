// A scene joins a world, its simulation, and a view. This folder holds their public calls.
#pragma once

#include "view/frame.h"

struct wake_view {
    wake_scene *scene;
    overrides own; // The scene's own view has none.
    wake_shader_desc shaders[MAX_WATERS];
    view_targets targets;
};

// What wake_scene_end_edit goes back to.
typedef struct scene_edit {
    bool open, replacing;
    part_counts counts; // When adding: the counts before the edit.
    uint64_t layout;
    world_parts parts; // When replacing: the parts before the edit.
    part_states states;
} scene_edit;

struct wake_scene {
    world world;
    simulation sim;
    wake_view view;
    scene_edit edit;
};

// scene.c: returns every parameter's value, taking the flow's parameters from the flow.
settings scene_settings(const wake_scene *scene);

// parts.c: implements every wake_scene_add_* call. `kind` is a row of PART_TABLE.
wake_status scene_add(wake_scene *scene, int kind, const void *desc, int *index);

// views.c
wake_status check_camera(const settings *values);

// Draws a frame, and leaves it on the device. `source` may be null.
wake_status view_draw(wake_view *view, const wake_render_desc *desc, const backdrop_source *source);
