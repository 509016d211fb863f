// The waves at the scene's time, for a frame and for queries.
#include "frame/frame.h"

#include <math.h>

static double time_of(const wake_scene *scene, wave_moment moment) {
    return scene->time + (moment == WAVES_SOON ? QUERY_INTERVAL : 0);
}

wake_status blend_flipbook(wake_scene *scene, wave_moment moment) {
    const flipbook *book = &scene->flipbook;
    const double position = flipbook_position(book, time_of(scene, moment));
    flipbook_job job = {
        .frames = {flipbook_frame(book, position), flipbook_frame(book, floor(position) + 1)},
        .blend = wrapped(position)};
    TRY(work_reserve(scene, WORK_WAVES + (int)moment, sizeof(uint32_t) * book->frame_words,
                     &job.blended));
    scene->device->run.flipbook_blend(scene->device, &job,
                                      (item_count){(int)book->frame_words, 1, 1});
    return WAKE_OK;
}

wake_status prepare_surface(wake_scene *scene) {
    TRY(flow_refresh_fields(scene->flow));
    TRY(flow_refresh_boundaries(scene->flow));
    flow_await_writes(scene->flow);
    return blend_flipbook(scene, WAVES_NOW);
}

wake_status prepare_wave_sampler(wake_scene *scene) {
    const int size = scene->flipbook.desc.size;
    const uint32_t *blended = scene->work.buffers[WORK_WAVES + WAVES_NOW].memory;
    TRY(sampler_reserve(scene->device, &scene->work.waves,
                        (sampler_shape){SAMPLER_WAVES, {size, size, 1}}));
    sampler_fill(scene->device, &scene->work.waves,
                 (sampler_source){.planes = {blended, blended + scene->flipbook.frame_words / 2}});
    return WAKE_OK;
}

wave_field make_wave_field(const wake_scene *scene, int water, wave_moment moment) {
    const settings *values = &scene->waters[water].values;
    const wake_flipbook_desc *book = &scene->flipbook.desc;
    const uint32_t *blended = scene->work.buffers[WORK_WAVES + moment].memory;
    const double *eye = values->camera_position;
    const double wind = radians(values->wind_direction), swell = radians(values->swell_direction);
    const double turns[2] = {cos(swell) / values->swell_wavelength,
                             sin(swell) / values->swell_wavelength};
    // As far as vertices can go toward the crests before a choppiness of 1 folds the surface.
    const double reach = fmin(book->peak_wavelength / radians(180),
                              0.8 / fmax(book->compression * values->wave_height, 1e-12));
    flow_sampler flow = flow_sampler_at(scene->flow, eye);
    flow.ahead += (float)(time_of(scene, moment) - scene->time);
    return (wave_field){
        .slopes = {.records = blended,
                   .handle = scene->work.waves.handle,
                   .log2_size = scene->flipbook.log2_size},
        .heights = {.records = blended + scene->flipbook.frame_words / 2,
                    .log2_size = scene->flipbook.log2_size},
        .mapping = make_mapping(scene, book->tile, wind, 0, 0),
        .wind = {(float)cos(wind), (float)sin(wind)},
        .slope_scale = (float)(book->slope_range * values->wave_height),
        .height_scale = (float)(book->height_range * values->wave_height),
        .chop = (float)(values->choppiness * reach),
        .level = (float)(scene->waters[water].desc.level + values->wave_offset - eye[2]),
        .swell = {(float)turns[0], (float)turns[1],
                  wrapped(turns[0] * eye[0] + turns[1] * eye[1] -
                          time_of(scene, moment) / values->swell_period)},
        .swell_amplitude = (float)values->swell_amplitude,
        .swell_wavelength = (float)values->swell_wavelength,
        .ripple_gain = (float)values->ripple_gain,
        .ring_gain = (float)values->ring_gain,
        .fade_start = (float)log2(values->fade_distance),
        .fade_rate = values->fade_levels > 0 ? (float)(1 / fmax(values->fade_levels, 1e-6)) : 0,
        .mesh_detail = (float)values->mesh_detail,
        .flow = flow};
}
