// Textures and the flipbook, laid out for the sampler.
#pragma once

#include "devices/device.h"

#define TEXTURE_SLOTS(SLOT) \
    SLOT(normal)            \
    SLOT(mask) SLOT(detail) SLOT(foam) SLOT(sparkle) SLOT(clouds) SLOT(grain) SLOT(caustics)
#define TEXTURE_INDEX(name) TEXTURE_##name,
enum { TEXTURE_SLOTS(TEXTURE_INDEX) TEXTURE_COUNT };
extern const char *const TEXTURE_NAMES[TEXTURE_COUNT];

typedef struct stored_texture {
    buffer records;
    sampler sampler;
    texture view;
} stored_texture;

// A frame is the records of its slopes, and then those of its height and foam.
typedef struct flipbook {
    wake_flipbook_desc desc; // Without its texels.
    int log2_size;
    size_t frame_words;
    buffer frames;
} flipbook;

// Words in the records of a texture with all its levels, padded for lanes.
size_t texture_words(int log2_size);

// Checks a texture, and gives its records on the host for the caller to free.
wake_status texture_prepare(const wake_texture_desc *desc, uint32_t **records, texture *view);

// Copies the largest level out of its records, with `stride` words from one texel to the next.
void texture_unpack(const uint32_t *records, int log2_size, uint32_t *texels, size_t stride);

// A texture `tile` wide, turned by `angle` radians and slid by `pan` tiles, as seen from `origin`.
mapping mapping_around(const double origin[2], double tile, double angle, const double pan[2]);

// In frames from the start of the loop.
double flipbook_position(const flipbook *book, double time);

// The records of the frame at or before a position.
const uint32_t *flipbook_frame(const flipbook *book, double position);

wake_status set_flat_textures(wake_scene *scene);
void release_textures(wake_scene *scene);
