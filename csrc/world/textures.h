// Textures and the flipbook, as they were given and as the sampler reads them.
#pragma once

#include "devices/device.h"
#include "records/cursor.h"
#include "world/mipmaps.h"
#include "world/numbers.h"

#define TEXTURE_SLOTS(SLOT) \
    SLOT(normal)            \
    SLOT(mask)              \
    SLOT(detail) SLOT(foam) SLOT(sparkle) SLOT(clouds) SLOT(grain) SLOT(caustics) SLOT(lace)
#define TEXTURE_INDEX(name) TEXTURE_##name,
enum { TEXTURE_SLOTS(TEXTURE_INDEX) TEXTURE_COUNT };
extern const char *const TEXTURE_NAMES[TEXTURE_COUNT];

typedef struct stored_texture {
    wake_texture_desc desc;
    void *storage; // The memory that holds its texels.
    buffer records;
    sampler sampler;
    texture view;
} stored_texture;

typedef struct flipbook {
    wake_flipbook_desc desc;
    void *storage; // The memory that holds its texels.
    int log2_size;
    size_t frame_words;
    buffer frames; // Each is the records of its slopes, and then those of its height and foam.
} flipbook;

visitor visit_texture, visit_flipbook;

wake_status check_texture(const wake_texture_desc *desc);

// Each replaces what is stored, or on failure leaves it as it was.
wake_status set_texture(device *device, stored_texture textures[TEXTURE_COUNT], const char *name,
                        const wake_texture_desc *desc);
wake_status set_flipbook(device *device, flipbook *stored, const wake_flipbook_desc *desc);

// A texture `tile` wide, turned by `angle` radians and slid by `pan` tiles, as seen from `origin`.
mapping mapping_around(const double origin[2], double tile, double angle, const double pan[2]);

// The position in the loop at a time, in frames.
double flipbook_position(const flipbook *book, double time);

// The records of the frame at or before a position.
const uint32_t *flipbook_frame(const flipbook *book, double position);

wake_status set_flat_textures(device *device, stored_texture textures[TEXTURE_COUNT],
                              flipbook *book);
void release_textures(device *device, stored_texture textures[TEXTURE_COUNT], flipbook *book);
