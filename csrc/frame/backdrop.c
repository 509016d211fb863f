// The backdrop stage: the scene's own, or the caller's.
#include "frame/frame.h"

#include <math.h>

static const double GRAIN_TILE = 6;

static wake_status upload_backdrop(frame *frame) {
    const camera *camera = &frame->view.camera;
    const size_t bytes = sizeof(float[4]) * padded_pixels(camera);
    float(*records)[4] = NULL;
    TRY(work_staging(frame->scene, bytes, &records));
    for (ptrdiff_t y = 0; y < camera->height; y++)
        for (ptrdiff_t x = 0; x < camera->pitch; x++, records++) {
            const ptrdiff_t pixel = y * camera->width + (x < camera->width ? x : camera->width - 1);
            const float depth = frame->desc.backdrop_depth[pixel];
            for (int i = 0; i < 3; i++) {
                (*records)[i] = frame->desc.backdrop_color[3 * pixel + i];
                TRY(check_range("the backdrop's color", (*records)[i], 0, 1e9));
            }
            TRY(check_range("the backdrop's view depth", depth, 0, INFINITY));
            (*records)[3] = depth < SKY_DEPTH ? depth : SKY_DEPTH;
        }
    return work_upload(frame->scene, WORK_COLORS, bytes, &frame->colors);
}

wake_status backdrop_stage(frame *frame) {
    if (frame->desc.backdrop_color)
        return upload_backdrop(frame);
    wake_scene *scene = frame->scene;
    const double *eye = scene->values.camera_position;
    const double wind = radians(scene->values.wind_direction);
    const double cloud_tiles = scene->time * scene->values.wind_speed * 2e-4;
    backdrop_job job = {
        .view = frame->view,
        .mesh = frame->objects,
        .keys = frame->object_keys,
        .looks = scene->joined.looks.memory,
        .uvs = scene->joined.uvs.memory,
        .albedo = scene->joined.albedo.memory,
        .clouds = scene->textures[TEXTURE_clouds].view,
        .grain = scene->textures[TEXTURE_grain].view,
        .cloud_drift = {wrapped(-cloud_tiles * cos(wind)), wrapped(-cloud_tiles * sin(wind))},
        .grain_mapping = make_mapping(scene, GRAIN_TILE, 0, 0, 0),
        .grain_lift = {(float)fmod(eye[2] - eye[0], GRAIN_TILE),
                       (float)fmod(eye[2] - eye[1], GRAIN_TILE)}};
    TRY(work_reserve(scene, WORK_COLORS, sizeof(float[4]) * padded_pixels(&job.view.camera),
                     &job.colors));
    scene->device->run.shade_backdrop(scene->device, &job, pixel_items(&job.view.camera));
    frame->colors = job.colors;
    return WAKE_OK;
}
