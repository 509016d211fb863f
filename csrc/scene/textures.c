#include "scene/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXTURE_SIZE = 4096 };

#define TEXTURE_NAME(name) #name,
const char *const TEXTURE_NAMES[TEXTURE_COUNT] = {TEXTURE_SLOTS(TEXTURE_NAME)};

// Records before a level. Each has size + 1 of them in a row.
static size_t level_start(int log2_size) {
    const size_t size = (size_t)1 << log2_size;
    return (size * size - 1) / 3 + size - 1;
}

size_t texture_words(int log2_size) {
    return (size_t)round_up(2 * (int)level_start(log2_size + 1), WIDEST_LANES);
}

// Writes one level from the first `fields` of four floats a texel, on the scale of their integers.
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

void texture_unpack(const uint32_t *records, int log2_size, uint32_t *texels, size_t stride) {
    const size_t size = (size_t)1 << log2_size;
    const uint32_t *row = records + 2 * level_start(log2_size);
    for (size_t y = 0; y < size; y++, row += 2 * (size + 1))
        for (size_t x = 0; x < size; x++, texels += stride)
            *texels = row[2 * x];
}

// Averages 2x2 texels of four floats in place. Floats keep rounding from building up over levels.
static void halve(float *texels, int log2_size) {
    const size_t half = (size_t)1 << (log2_size - 1), row = 8 * half;
    for (size_t y = 0; y < half; y++)
        for (size_t x = 0; x < half; x++)
            for (size_t field = 0; field < 4; field++) {
                const float *first = texels + 2 * y * row + 8 * x + field;
                texels[4 * (y * half + x) + field] =
                    0.25f * (first[0] + first[4] + first[row] + first[row + 4]);
            }
}

static void write_bytes(const uint8_t *texels, int log2_size, uint32_t *records) {
    const size_t size = (size_t)1 << log2_size;
    uint32_t *record = records + 2 * level_start(log2_size);
    for (size_t y = 0; y < size; y++)
        for (size_t x = 0; x <= size; x++)
            for (size_t row = y; row < y + 2; row++)
                memcpy(record++, texels + 4 * ((row & (size - 1)) * size + (x & (size - 1))), 4);
}

static void halve_bytes(const uint8_t *texels, size_t half, float *halved) {
    const size_t row = 8 * half;
    for (size_t y = 0; y < half; y++)
        for (size_t x = 0; x < half; x++)
            for (size_t field = 0; field < 4; field++) {
                const uint8_t *first = texels + 2 * y * row + 8 * x + field;
                *halved++ = 0.25f * (float)(first[0] + first[4] + first[row] + first[row + 4]);
            }
}

static wake_status check_size(const char *name, int size, int most, int *log2_size) {
    if (size < 1 || size > most || (size & (size - 1)))
        return fail(WAKE_ERROR_VALUE, "%s must be a power of two up to %d, not %d", name, most,
                    size);
    *log2_size = lowest_bit((unsigned)size);
    return WAKE_OK;
}

wake_status texture_prepare(const wake_texture_desc *desc, uint32_t **records, texture *view) {
    TRY(check_size("a texture's size", desc->size, MAX_TEXTURE_SIZE, &view->log2_size));
    // The largest level is the bytes themselves, so floats are needed from the second on.
    const size_t values = (size_t)desc->size * (size_t)desc->size;
    float *texels = calloc(values, sizeof(float));
    *records = texels ? calloc(texture_words(view->log2_size), sizeof(uint32_t)) : NULL;
    if (!*records) {
        free(texels);
        return fail_memory(sizeof(float) * (values + texture_words(view->log2_size)));
    }
    write_bytes(desc->texels, view->log2_size, *records);
    halve_bytes(desc->texels, (size_t)desc->size / 2, texels);
    for (int level = view->log2_size - 1; level >= 0; level--) {
        write_level(texels, 4, level, *records);
        if (level > 0)
            halve(texels, level);
    }
    // The mean as the smallest level has it, so that deviations vanish in the distance.
    for (int field = 0; field < 4; field++)
        view->mean[field] = (float)(**records >> 8 * field & 255) / 255;
    free(texels);
    return WAKE_OK;
}

static wake_status store_texture(device *device, const wake_texture_desc *desc,
                                 stored_texture *stored) {
    uint32_t *records = NULL;
    texture view = {0};
    TRY(texture_prepare(desc, &records, &view));
    sampler made = {0};
    wake_status status =
        sampler_reserve(device, &made, (sampler_shape){SAMPLER_BYTES, {desc->size, desc->size, 1}});
    if (status == WAKE_OK)
        status = buffer_fill(device, &stored->records, records,
                             sizeof(uint32_t) * texture_words(view.log2_size));
    free(records);
    sampler_release(device, status == WAKE_OK ? &stored->sampler : &made);
    TRY(status);
    view.records = stored->records.memory;
    view.handle = made.handle;
    stored->view = view;
    stored->sampler = made;
    sampler_fill(device, &made, (sampler_source){.planes = {view.records}});
    return device_status(device);
}

wake_status wake_scene_set_texture(wake_scene *scene, const char *name,
                                   const wake_texture_desc *desc) {
#define TEXTURE_WORD(name) " " #name
    for (int slot = 0; slot < TEXTURE_COUNT; slot++)
        if (strcmp(name, TEXTURE_NAMES[slot]) == 0)
            return store_texture(scene->device, desc, &scene->textures[slot]);
    return fail(WAKE_ERROR_NAME, "there is no texture '%.100s', only:" TEXTURE_SLOTS(TEXTURE_WORD),
                name);
}

static wake_status upload_frames(device *device, const flipbook *book, const uint16_t *source,
                                 float *texels, uint32_t *records) {
    const size_t values = 4 * (size_t)book->desc.size * (size_t)book->desc.size;
    for (size_t frame = 0; frame < (size_t)book->desc.frames; frame++) {
        TRY(device_poll(device));
        for (size_t i = 0; i < values; i++)
            texels[i] = source[frame * values + i];
        for (int level = book->log2_size; level >= 0; level--) {
            write_level(texels, 2, level, records);
            write_level(texels + 2, 2, level, records + book->frame_words / 2);
            if (level > 0)
                halve(texels, level);
        }
        device->operations->upload(device,
                                   (uint32_t *)book->frames.memory + frame * book->frame_words,
                                   records, sizeof(uint32_t) * book->frame_words);
    }
    return WAKE_OK;
}

wake_status wake_scene_set_flipbook(wake_scene *scene, const wake_flipbook_desc *desc) {
    flipbook book = {.desc = *desc};
    book.desc.texels = NULL;
    TRY(check_size("a flipbook's size", desc->size,
                   (int)wake_parameter_at(PARAMETER_wave_resolution)->maximum, &book.log2_size));
    TRY(check_range("frames", desc->frames, 1, wake_parameter_at(PARAMETER_wave_frames)->maximum));
    TRY(check_like(PARAMETER_wave_tile, "tile", desc->tile));
    TRY(check_like(PARAMETER_wave_period, "period", desc->period));
    TRY(check_range("height_range", desc->height_range, 0, 1e3));
    TRY(check_range("slope_range", desc->slope_range, 0, 1e6));
    TRY(check_range("peak_wavelength", desc->peak_wavelength, 0, 1e6));
    TRY(check_range("compression", desc->compression, 0, 1e9));

    book.frame_words = 2 * texture_words(book.log2_size);
    const size_t values = 4 * (size_t)desc->size * (size_t)desc->size;
    float *texels = calloc(values, sizeof(float));
    uint32_t *records = calloc(book.frame_words, sizeof(uint32_t));
    wake_status status =
        texels && records
            ? buffer_reserve(scene->device, &book.frames,
                             sizeof(uint32_t) * book.frame_words * (size_t)desc->frames)
            : fail_memory(sizeof(float) * (values + book.frame_words));
    if (status == WAKE_OK && texels && records)
        status = upload_frames(scene->device, &book, desc->texels, texels, records);
    buffer_release(scene->device, status == WAKE_OK ? &scene->flipbook.frames : &book.frames);
    if (status == WAKE_OK)
        scene->flipbook = book;
    free(texels);
    free(records);
    TRY(status);
    return device_status(scene->device);
}

mapping mapping_around(const double origin[2], double tile, double angle, const double pan[2]) {
    const double along = cos(angle) / tile, across = sin(angle) / tile;
    return (mapping){.u = {(float)along, (float)across},
                     .v = {(float)-across, (float)along},
                     .offset = {wrapped(along * origin[0] + across * origin[1] + pan[0]),
                                wrapped(along * origin[1] - across * origin[0] + pan[1])},
                     .log2_scale = (float)-log2(tile)};
}

double flipbook_position(const flipbook *book, double time) {
    const double loops = time / book->desc.period;
    return (loops - floor(loops)) * book->desc.frames;
}

const uint32_t *flipbook_frame(const flipbook *book, double position) {
    return (const uint32_t *)book->frames.memory +
           (size_t)position % (size_t)book->desc.frames * book->frame_words;
}

wake_status set_flat_textures(wake_scene *scene) {
    const uint8_t gray[4] = {128, 128, 128, 128};
    const uint16_t calm[4] = {32768, 32768, 32768, 0};
    for (int slot = 0; slot < TEXTURE_COUNT; slot++)
        TRY(store_texture(scene->device, &(wake_texture_desc){gray, 1}, &scene->textures[slot]));
    return wake_scene_set_flipbook(
        scene,
        &(wake_flipbook_desc){.texels = calm, .size = 1, .frames = 1, .tile = 1, .period = 1});
}

void release_textures(wake_scene *scene) {
    for (int slot = 0; slot < TEXTURE_COUNT; slot++) {
        buffer_release(scene->device, &scene->textures[slot].records);
        sampler_release(scene->device, &scene->textures[slot].sampler);
    }
    buffer_release(scene->device, &scene->flipbook.frames);
}
