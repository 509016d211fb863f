#include "world/mipmaps.h"

#include "devices/device.h"

#include <stdlib.h>
#include <string.h>

// Writes one mip level from the first `fields` of each texel's four floats, in integer units.
static inline void write_level(const float *texels, int fields, int log2_size, uint32_t *records) {
    const size_t size = (size_t)1 << log2_size, row_words = 2 * (size + 1);
    uint32_t *level = records + 2 * level_start(log2_size);
    for (size_t y = 0; y < size; y++) {
        uint32_t *row = level + y * row_words, *below = level + ((y - 1) & (size - 1)) * row_words;
        for (size_t x = 0; x <= size; x++) {
            const float *texel = texels + (y * size + (x & (size - 1))) * 4;
            uint32_t word = 0;
            for (int field = 0; field < fields; field++)
                word |= (uint32_t)(texel[field] + 0.5f) << field * (32 / fields);
            row[2 * x] = below[2 * x + 1] = word;
        }
    }
}

// Averages 2x2 texels of four values into floats, which keep rounding from building up over levels.
// Floats may be halved in place.
#define DEFINE_HALVE(name, type)                                                            \
    static void name(const type *texels, int log2_size, float *halved) {                    \
        const size_t half = ((size_t)1 << log2_size) / 2, row = 8 * half;                   \
        for (size_t y = 0; y < half; y++)                                                   \
            for (size_t x = 0; x < half; x++)                                               \
                for (size_t field = 0; field < 4; field++) {                                \
                    const type *first = texels + 2 * y * row + 8 * x + field;               \
                    *halved++ =                                                             \
                        0.25f * (float)(first[0] + first[4] + first[row] + first[row + 4]); \
                }                                                                           \
    }
DEFINE_HALVE(halve_bytes, uint8_t)
DEFINE_HALVE(halve_shorts, uint16_t)
DEFINE_HALVE(halve_floats, float)

// Writes the largest level straight from texels that are `stride` bytes apart.
static inline void write_largest(const void *texels, size_t stride, int log2_size,
                                 uint32_t *records) {
    const size_t size = (size_t)1 << log2_size;
    uint32_t *record = records + 2 * level_start(log2_size);
    for (size_t y = 0; y < size; y++)
        for (size_t x = 0; x <= size; x++)
            for (size_t row = y; row < y + 2; row++)
                memcpy(record++,
                       (const char *)texels +
                           stride * ((row & (size - 1)) * size + (x & (size - 1))),
                       4);
}

wake_status texture_prepare(const wake_texture_desc *desc, uint32_t **records, texture *view) {
    view->log2_size = lowest_bit((unsigned)desc->size);
    // The largest mip level is copied from the bytes, so floats are needed only for the others.
    const size_t values = (size_t)desc->size * (size_t)desc->size;
    float *texels = calloc(values, sizeof(float));
    *records = texels ? calloc(texture_words(view->log2_size), sizeof(uint32_t)) : nullptr;
    if (!*records) {
        free(texels);
        return fail_memory(sizeof(float) * (values + texture_words(view->log2_size)));
    }
    write_largest(desc->texels, 4, view->log2_size, *records);
    halve_bytes(desc->texels, view->log2_size, texels);
    for (int level = view->log2_size - 1; level >= 0; level--) {
        write_level(texels, 4, level, *records);
        halve_floats(texels, level, texels);
    }
    // The mean comes from the 1x1 mip level, so a distant sample minus the mean is exactly 0.
    for (int field = 0; field < 4; field++)
        view->mean[field] = (float)(**records >> 8 * field & 255) / 255;
    free(texels);
    return WAKE_OK;
}

void flipbook_prepare(const uint16_t *texels, int log2_size, float *scratch, uint32_t *records) {
    uint32_t *heights = records + texture_words(log2_size);
    write_largest(texels, 8, log2_size, records);
    write_largest(texels + 2, 8, log2_size, heights);
    halve_shorts(texels, log2_size, scratch);
    for (int level = log2_size - 1; level >= 0; level--) {
        write_level(scratch, 2, level, records);
        write_level(scratch + 2, 2, level, heights);
        halve_floats(scratch, level, scratch);
    }
}
