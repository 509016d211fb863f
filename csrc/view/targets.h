// What a view keeps between frames: the memory that it draws in, and the last frame.
#pragma once

#include "devices/workspace.h"

// The buffers of its workspace.
enum {
    WORK_PATCHES,
    WORK_PATCH_TRIANGLES,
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
    WORK_BACKDROP,
    WORK_FLAG,
    WORK_COLORS,                                // Two: each body reads one and writes the other.
    WORK_VERTICES = WORK_COLORS + 2,            // One for the objects, and one for each body.
    WORK_KEYS = WORK_VERTICES + 1 + MAX_WATERS, // Likewise, one for each mesh.
    WORK_COUNT = WORK_KEYS + 1 + MAX_WATERS
};
static_assert(WORK_COUNT - WORKSPACE_BUFFERS <= 0, "a workspace needs more buffers");

// The last frame, where it lies in the workspace.
typedef struct drawn_frame {
    buffer *buffer; // null if there is none.
    int width, height, pitch;
    int components;
    bool is_image;
} drawn_frame;

// The last frame's linear color and view depth.
typedef struct lit_frame {
    drawn_frame records; // Its buffer is null unless the channel was image or linear.
    depth_job merge;
    bool merged; // Until `merge` has run, the records have the backdrop's depth.
} lit_frame;

// Zero-initialize it, and set work.device.
typedef struct view_targets {
    workspace work;
    sampler volume, glints;
    int indexed_patches; // The number of patches that WORK_PATCH_TRIANGLES has indices for.
    LIST(patch) patches;
    drawn_frame drawn;
    lit_frame lit;
} view_targets;

void release_targets(view_targets *targets);

// Copies `drawn` or lit.records to the host, without the padding of its rows.
wake_status read_frame(view_targets *targets, const drawn_frame *frame, void *to);
wake_status share_frame(view_targets *targets, const drawn_frame *frame, wake_array *pixels);

// Makes lit.records ready to be read.
wake_status finish_color_and_depth(view_targets *targets);
