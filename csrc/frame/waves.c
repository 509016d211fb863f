// The waves at the scene's time, for a frame and for height queries.
#include "frame/frame.h"

#include <math.h>

enum { QUERY_BATCH = 1 << 16 };

wake_status blend_flipbook(wake_scene *scene) {
    const flipbook *book = &scene->flipbook;
    const double loops = scene->time / book->desc.period;
    const double frame = (loops - floor(loops)) * book->desc.frames;
    flipbook_job job = {.blend = wrapped(frame)};
    for (size_t i = 0; i < 2; i++)
        job.frames[i] = (const uint32_t *)book->frames.memory +
                        ((size_t)frame + i) % (size_t)book->desc.frames * book->frame_words;
    TRY(work_reserve(scene, WORK_WAVES, sizeof(uint32_t) * book->frame_words, &job.blended));
    scene->device->run.flipbook_blend(scene->device, &job,
                                      (item_count){(int)book->frame_words, 1, 1});
    return WAKE_OK;
}

wave_field make_wave_field(const wake_scene *scene, int water) {
    const settings *values = &scene->waters[water].values;
    const wake_flipbook_desc *book = &scene->flipbook.desc;
    const uint32_t *blended = scene->work.buffers[WORK_WAVES].memory;
    const double *eye = values->camera_position;
    const double wind = radians(values->wind_direction), swell = radians(values->swell_direction);
    const double turns[2] = {cos(swell) / values->swell_wavelength,
                             sin(swell) / values->swell_wavelength};
    // As far as vertices can go toward the crests before a choppiness of 1 folds the surface.
    const double reach = fmin(book->peak_wavelength / radians(180),
                              0.8 / fmax(book->compression * values->wave_height, 1e-12));
    return (wave_field){
        .slopes = {.records = blended, .log2_size = scene->flipbook.log2_size},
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
                          scene->time / values->swell_period)},
        .swell_amplitude = (float)values->swell_amplitude,
        .swell_wavelength = (float)values->swell_wavelength,
        .ripple_gain = (float)values->ripple_gain,
        .fade_start = (float)log2(values->fade_distance),
        .fade_rate = values->fade_levels > 0 ? (float)(1 / fmax(values->fade_levels, 1e-6)) : 0,
        .mesh_detail = (float)values->mesh_detail,
        .flow = flow_view_from(scene->flow, eye)};
}

wake_status wake_scene_height_at(wake_scene *scene, int water, const double *points, size_t count,
                                 float *heights) {
    TRY(check_water_index(scene, water, 0));
    TRY(check_ranges("points", points, 2 * count, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(blend_flipbook(scene));
    device *device = scene->device;
    const double *eye = scene->values.camera_position;
    const size_t batch =
        (size_t)round_up(count < QUERY_BATCH ? (int)count : QUERY_BATCH, WIDEST_LANES);
    height_job job = {.waves = make_wave_field(scene, water)};
    float *near = NULL, *uploaded = NULL;
    TRY(work_staging(scene, sizeof(float[2]) * batch, &near));
    TRY(work_reserve(scene, WORK_QUERIES, sizeof(float[3]) * batch, &uploaded));
    job.points = uploaded;
    job.heights = uploaded + 2 * batch;
    for (size_t first = 0; first < count; first += batch) {
        const size_t part = count - first < batch ? count - first : batch;
        for (size_t i = 0; i < 2 * part; i++)
            near[i] = (float)(points[2 * first + i] - eye[i % 2]);
        device->operations->upload(device, uploaded, near, sizeof(float[2]) * part);
        device->run.surface_heights(device, &job, (item_count){(int)part, 1, 1});
        device->operations->download(device, heights + first, job.heights, sizeof(float) * part);
    }
    for (size_t i = 0; i < count; i++)
        heights[i] = (float)(heights[i] + eye[2]);
    return device_status(device);
}
