// The memory that frames are drawn in. It grows to fit, and is then reused.
#pragma once

#include "devices/device.h"
#include "lists/list.h"

enum {
    WORK_PATCHES,
    WORK_PATCH_TRIANGLES,
    WORK_POSES,
    WORK_MOVERS,
    WORK_PROBES,
    WORK_MATRICES,
    WORK_RASTER,
    WORK_LAMPS,
    WORK_VOLUME,
    WORK_GLINTS,
    WORK_SPANS,
    WORK_LAMP_LISTS,
    WORK_REFLECTION_DEPTH,
    WORK_GLOW,
    WORK_TONED,
    WORK_IMAGE,
    WORK_QUERIES,
    WORK_FLAG,
    WORK_WAVES,                                 // One for each wave_moment.
    WORK_COLORS = WORK_WAVES + 2,               // Two, which water bodies go between.
    WORK_VERTICES = WORK_COLORS + 2,            // One for the objects, and one for each body.
    WORK_KEYS = WORK_VERTICES + 1 + MAX_WATERS, // The same.
    WORK_COUNT = WORK_KEYS + 1 + MAX_WATERS
};

typedef struct workspace {
    buffer buffers[WORK_COUNT];
    sampler waves, volume, glints;
    int indexed_patches; // How many WORK_PATCH_TRIANGLES has triangles for.
    LIST(patch) patches;
    LIST(char) staging;
} workspace;

// Room on the device. `memory_address` is where its address goes.
wake_status work_reserve(wake_scene *scene, int which, size_t bytes, void *memory_address);

// Room on the host, until the next call.
wake_status work_staging(wake_scene *scene, size_t bytes, void *memory_address);

// Sends the start of the staging memory to the device.
wake_status work_upload(wake_scene *scene, int which, size_t bytes, void *memory_address);

void release_workspace(device *device, workspace *work);
