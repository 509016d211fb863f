// What a pack holds: the arguments of the public calls that make a scene.
//
//     scene --write.c--> contents --layout.c--> bytes --envelope.c--> pack
//     scene <--load.c--- contents <--layout.c-- bytes <--envelope.c-- pack
#pragma once

#include "world/world.h"

#define RECORDS(type) \
    struct {          \
        type *items;  \
        int count;    \
    }

typedef RECORDS(wake_setting) packed_settings;

typedef struct packed_texture {
    const char *name;
    wake_texture_desc desc;
} packed_texture;

// The descriptions of one kind of part, `stride` bytes apart.
typedef struct packed_parts {
    char *items;
    int count;
    size_t stride;
} packed_parts;

static inline void *packed_part(const packed_parts *parts, int index) {
    return parts->items + (size_t)index * parts->stride;
}

// A map with 0 columns is absent.
typedef struct packed_map {
    wake_map_desc desc;
    const void *texels;
} packed_map;

// Zero-initialize it.
typedef struct pack_contents {
    packed_settings settings;
    double time;
    RECORDS(packed_texture) textures;
    wake_flipbook_desc flipbook;
    packed_map current, obstacles;
    packed_parts parts[PART_KINDS];
    packed_settings water_settings[MAX_WATERS]; // Each water body's overrides.

    LIST(void *) owned;
} pack_contents;

// Zeroed memory that lasts as long as the contents. `memory_address` is where its address goes.
wake_status contents_allocate(pack_contents *contents, size_t bytes, void *memory_address);
void contents_free(pack_contents *contents);

#define contents_make_records(contents, records, length)                                         \
    contents_allocate(contents, sizeof *(records)->items *(size_t)((records)->count = (length)), \
                      &(records)->items)

// layout.c

// Gives the number of bytes, and writes them unless `body` is null.
size_t layout_write(pack_contents *contents, uint8_t *body);

// `body` must be aligned to 8 bytes. The contents point into it, and their values are not checked.
// What is newer than `format` is left empty.
wake_status layout_read(const uint8_t *body, size_t size, int format, pack_contents *contents);

// budget.c: refuses contents that would cost more than the limits, with these settings.
wake_status check_budget(const pack_contents *contents, size_t pack_bytes, packed_settings given,
                         const wake_load_desc *limits);
