#include "world/world.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TEXTURE_SIZE = 4096 };

#define TEXTURE_NAME(name) #name,
const char *const TEXTURE_NAMES[TEXTURE_COUNT] = {TEXTURE_SLOTS(TEXTURE_NAME)};

const char *wake_texture_names(void) {
#define TEXTURE_WORD(name) " " #name
    static const char names[] = TEXTURE_SLOTS(TEXTURE_WORD);
    return names + 1;
}

static wake_status check_size(const char *name, int size, int most) {
    if (size < 1 || size > most || (size & (size - 1)))
        return fail(WAKE_ERROR_VALUE, "%s must be a power of two up to %d, not %d", name, most,
                    size);
    return WAKE_OK;
}

wake_status check_texture(const wake_texture_desc *desc) {
    return check_size("a texture's size", desc->size, MAX_TEXTURE_SIZE);
}

void visit_texture(cursor *at, void *desc) {
    wake_texture_desc *image = desc;
    visit_length(at, &image->size);
    image->texels = visit_array(at, image->texels, 4.0 * image->size * image->size);
}

static void release_texture(device *device, stored_texture *stored) {
    buffer_release(device, &stored->records);
    sampler_release(device, &stored->sampler);
    free(stored->storage);
}

// Fills in a texture from its `desc`.
static wake_status make_texture(device *device, stored_texture *made) {
    const int size = made->desc.size;
    uint32_t *records = nullptr;
    TRY(check_texture(&made->desc));
    TRY(copy_arrays(visit_texture, PACK_FORMAT, &made->desc, sizeof made->desc, &made->storage));
    TRY(sampler_reserve(device, &made->sampler, (sampler_shape){SAMPLER_BYTES, {size, size, 1}}));
    TRY(texture_prepare(&made->desc, &records, &made->view));
    const wake_status status = buffer_fill(device, &made->records, records,
                                           sizeof *records * texture_words(made->view.log2_size));
    free(records);
    TRY(status);
    made->view.records = made->records.memory;
    made->view.handle = made->sampler.handle;
    sampler_fill(device, &made->sampler, (sampler_source){.planes = {made->view.records}});
    return device_status(device);
}

wake_status set_texture(device *device, stored_texture textures[TEXTURE_COUNT], const char *name,
                        const wake_texture_desc *desc) {
    const char *names = wake_texture_names();
    const int slot = find_word(names, name);
    if (slot < 0)
        return fail(WAKE_ERROR_NAME, "there is no texture '%.100s', only: %s", name, names);
    stored_texture made = {.desc = *desc};
    const wake_status status = make_texture(device, &made);
    release_texture(device, status == WAKE_OK ? &textures[slot] : &made);
    if (status == WAKE_OK)
        textures[slot] = made;
    return status;
}

void visit_flipbook(cursor *at, void *desc) {
    wake_flipbook_desc *book = desc;
    visit_length(at, &book->size);
    visit_length(at, &book->frames);
    visit_real(at, &book->tile);
    visit_real(at, &book->period);
    visit_real(at, &book->height_range);
    visit_real(at, &book->slope_range);
    visit_real(at, &book->peak_wavelength);
    visit_real(at, &book->compression);
    book->texels = visit_array(at, book->texels, 8.0 * book->frames * book->size * book->size);
}

static wake_status check_flipbook(const wake_flipbook_desc *desc) {
    TRY(check_size("a flipbook's size", desc->size,
                   (int)wake_parameter_at(PARAMETER_wave_resolution)->maximum));
    TRY(check_range("frames", desc->frames, 1, wake_parameter_at(PARAMETER_wave_frames)->maximum));
    TRY(check_like(PARAMETER_wave_tile, "tile", desc->tile));
    TRY(check_like(PARAMETER_wave_period, "period", desc->period));
    TRY(check_range("height_range", desc->height_range, 0, 1e3));
    TRY(check_range("slope_range", desc->slope_range, 0, 1e6));
    TRY(check_range("peak_wavelength", desc->peak_wavelength, 0, 1e6));
    return check_range("compression", desc->compression, 0, 1e9);
}

static wake_status upload_frames(device *device, const flipbook *book, float *scratch,
                                 uint32_t *records) {
    const size_t values = (size_t)4 << 2 * book->log2_size;
    for (size_t frame = 0; frame < (size_t)book->desc.frames; frame++) {
        TRY(device_poll(device));
        flipbook_prepare(book->desc.texels + frame * values, book->log2_size, scratch, records);
        device->operations->upload(device,
                                   (uint32_t *)book->frames.memory + frame * book->frame_words,
                                   records, sizeof *records * book->frame_words);
    }
    return device_status(device);
}

// Fills in a flipbook from its `desc`.
static wake_status make_flipbook(device *device, flipbook *book) {
    TRY(check_flipbook(&book->desc));
    TRY(copy_arrays(visit_flipbook, PACK_FORMAT, &book->desc, sizeof book->desc, &book->storage));
    book->log2_size = lowest_bit((unsigned)book->desc.size);
    book->frame_words = 2 * texture_words(book->log2_size);
    TRY(buffer_reserve(device, &book->frames,
                       sizeof(uint32_t) * book->frame_words * (size_t)book->desc.frames));
    const size_t values = (size_t)1 << 2 * book->log2_size;
    float *scratch = calloc(values, sizeof *scratch);
    uint32_t *records = calloc(book->frame_words, sizeof *records);
    const wake_status status = scratch && records
                                   ? upload_frames(device, book, scratch, records)
                                   : fail_memory(sizeof(float) * (values + book->frame_words));
    free(scratch);
    free(records);
    return status;
}

static void release_flipbook(device *device, flipbook *book) {
    buffer_release(device, &book->frames);
    free(book->storage);
}

wake_status set_flipbook(device *device, flipbook *stored, const wake_flipbook_desc *desc) {
    flipbook made = {.desc = *desc};
    const wake_status status = make_flipbook(device, &made);
    release_flipbook(device, status == WAKE_OK ? stored : &made);
    if (status == WAKE_OK)
        *stored = made;
    return status;
}

// The first limit gives the peak wave the sideways motion of a Gerstner wave. At the second, the
// most compressed water keeps a fifth of its width.
double wake_flipbook_chop_length(const wake_flipbook_desc *desc, double wave_height) {
    return fmin(desc->peak_wavelength / radians(180),
                0.8 / fmax(desc->compression * wave_height, 1e-12));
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

wake_status set_flat_textures(device *device, stored_texture textures[TEXTURE_COUNT],
                              flipbook *book) {
    const uint8_t gray[4] = {128, 128, 128, 128};
    const uint16_t calm[4] = {32768, 32768, 32768, 0};
    for (int slot = 0; slot < TEXTURE_COUNT; slot++)
        TRY(set_texture(device, textures, TEXTURE_NAMES[slot], &(wake_texture_desc){gray, 1}));
    return set_flipbook(
        device, book,
        &(wake_flipbook_desc){.texels = calm, .size = 1, .frames = 1, .tile = 1, .period = 1});
}

void release_textures(device *device, stored_texture textures[TEXTURE_COUNT], flipbook *book) {
    for (int slot = 0; slot < TEXTURE_COUNT; slot++)
        release_texture(device, &textures[slot]);
    release_flipbook(device, book);
}
