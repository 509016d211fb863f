// The cascades' memory, and their textures at a time.
#include "fft/fft.h"
#include "sea/sea.h"

#include <math.h>
#include <string.h>

static wake_status make_room(sea *sea, const sea_desc *desc) {
    device *device = sea->device;
    const int size = (int)desc->size, log2_size = fft_log2(size), count = (int)desc->count;
    const size_t texture = sizeof(uint32_t) * texture_words(log2_size) * (size_t)count;
    TRY(fft_upload_tables(device, &sea->tables));
    TRY(buffer_reserve(device, &sea->columns, sizeof(float[2]) * (size_t)(count * size * size)));
    TRY(buffer_reserve(device, &sea->planes,
                       sizeof(float) * (size_t)sea_cell(log2_size, count * SEA_PLANES, 0, 0)));
    TRY(buffer_reserve(device, &sea->held,
                       sizeof(float) * (size_t)held_cell(log2_size, FOAMING_CASCADES, 0, 0)));
    TRY(buffer_reserve(device, &sea->textures[WAVES_NOW].records, SEA_SHADING * texture));
    TRY(buffer_reserve(device, &sea->textures[WAVES_SOON].records, SEA_SHAPE * texture));
    for (int i = 0; i < count; i++)
        for (int which = 0; which < SEA_SHADING - SEA_SHAPE; which++)
            TRY(sampler_reserve(device, &sea->samplers[i][which],
                                (sampler_shape){SAMPLER_BYTES, {size, size, 1}}));
    return WAKE_OK;
}

wake_status sea_prepare(sea *sea, device *device, const settings *values) {
    sea->device = device;
    if (values->wave_source != WAVE_SOURCE_spectral) {
        if (sea->tables.memory)
            sea_release(sea);
        return WAKE_OK;
    }
    const sea_desc desc = {sea_state_of(values), values->cascade_tile, values->cascade_resolution,
                           values->wave_cascades, values->wave_seed};
    const double step_seconds = values->whitecap_lifetime / STEPS_PER_LIFETIME;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is asked.
    if (memcmp(&desc, &sea->desc, sizeof desc) == 0 && step_seconds == sea->step_seconds)
        return WAKE_OK;
    sea->desc.count = 0;
    TRY(make_room(sea, &desc));
    TRY(find_modes(&desc, device->run.strip_lanes, device->threads, &sea->modes));
    TRY(buffer_fill(device, &sea->words, sea->modes.words.items,
                    sizeof(float) * sea->modes.words.count));
    sea->desc = desc;
    sea->step_seconds = step_seconds;
    sea->held_step = -INFINITY;
    sea->textures[WAVES_NOW].use = sea->textures[WAVES_SOON].use = SEA_UNUSED;
    return WAKE_OK;
}

void sea_release(sea *sea) {
    buffer *buffers[] = {&sea->tables,
                         &sea->words,
                         &sea->columns,
                         &sea->planes,
                         &sea->held,
                         &sea->textures[WAVES_NOW].records,
                         &sea->textures[WAVES_SOON].records};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        buffer_release(sea->device, buffers[i]);
    for (int i = 0; i < MAX_CASCADES; i++)
        for (int which = 0; which < SEA_SHADING - SEA_SHAPE; which++)
            sampler_release(sea->device, &sea->samplers[i][which]);
    release_modes(&sea->modes);
    memset(sea, 0, sizeof *sea);
}

sea_transform_job sea_transform_at(const sea *sea, double time) {
    sea_transform_job job = {.tables = sea->tables.memory,
                             .modes = sea->words.memory,
                             .columns = sea->columns.memory,
                             .planes = sea->planes.memory,
                             .clock = {(int32_t)(int64_t)floor(time), (float)(time - floor(time))},
                             .log2_size = fft_log2((int)sea->desc.size)};
    for (int i = 0; i < MAX_CASCADES; i++) {
        const cascade *band = &sea->modes.cascades[i];
        job.convergence_scale[i] =
            (float)(2 * M_PI / band->tile * band->displacement / band->convergence);
    }
    return job;
}

void sea_finish_transform(const sea *sea, const sea_transform_job *job, int pairs) {
    const int size = (int)sea->desc.size;
    sea->device->run.sea_transform_rows(sea->device, job, (item_count){pairs * size, size, 1});
}

static sea_pack_job make_pack_job(const sea *sea, const sea_textures *textures) {
    const double size = sea->desc.size;
    sea_pack_job job = {.planes = sea->planes.memory,
                        .held = sea->held.memory,
                        .textures = textures->records.memory,
                        .faded = sea_held_fading(sea, textures->time),
                        .log2_size = fft_log2((int)size),
                        .count = (int)sea->desc.count,
                        .textures_each = (int)textures->use};
    job.texture_words = (int)texture_words(job.log2_size);
    for (int i = 0; i < job.count; i++) {
        const cascade *band = &sea->modes.cascades[i];
        cascade_packing *packing = &job.cascades[i];
        packing->slope_scale = (float)(band->height / band->slope * size / band->tile);
        packing->strain_scale = (float)(band->displacement / band->convergence * size / band->tile);
        for (int axis = 0; axis < 2; axis++) {
            const double behind = -sea_drift(sea, i, axis, textures->time);
            const double texels = (behind - floor(behind)) * size;
            packing->held_shift[axis] = (int32_t)texels;
            packing->held_fraction[axis] = (float)(texels - floor(texels));
        }
    }
    return job;
}

static void pack_textures(const sea *sea, const sea_textures *textures) {
    device *device = sea->device;
    sea_pack_job job = make_pack_job(sea, textures);
    int size = 1 << job.log2_size;
    device->run.sea_pack_textures(device, &job,
                                  (item_count){size, size / SEA_BAND_ROWS * job.count, 1});
    while (--job.log2_size >= SEA_SMALLEST_LOG2) {
        size /= 2;
        device->run.sea_halve_textures(
            device, &job,
            (item_count){size, size / SEA_BAND_ROWS * job.count * job.textures_each, 1});
    }
    for (int texture = SEA_SHAPE; texture < (int)textures->use; texture++)
        for (int i = 0; i < job.count; i++)
            sampler_fill(device, &sea->samplers[i][texture - SEA_SHAPE],
                         (sampler_source){.planes = {sea_texture(&job, texture, i)}});
}

void sea_update(sea *sea, wave_moment moment, double time, sea_use use) {
    sea_textures *textures = &sea->textures[moment];
    if (textures->use >= use && textures->time == time)
        return;
    textures->time = time;
    textures->use = use;
    if (use == SEA_SHADING)
        sea_hold_crests_until(sea, time);
    const int size = (int)sea->desc.size, count = (int)sea->desc.count;
    const sea_transform_job job = sea_transform_at(sea, time);
    sea->device->run.sea_transform_modes(sea->device, &job,
                                         (item_count){count * size / 2, size, 1});
    sea_finish_transform(sea, &job, 2 * count);
    pack_textures(sea, textures);
}
