// The backdrop stage: the scene's own, or the caller's.
#include "view/frame.h"

static constexpr double GRAIN_TILE = 6;

static wake_status upload_backdrop(const frame *frame, import_job *job) {
    device *device = frame->device;
    const int width = job->camera.width;
    const size_t pixels = (size_t)width * (size_t)job->camera.height;
    float *uploaded = nullptr;
    TRY(work_reserve(frame->work, WORK_BACKDROP, sizeof(float[4]) * pixels, &uploaded));
    device->operations->upload(device, uploaded, frame->desc.backdrop_color,
                               sizeof(float[3]) * pixels);
    device->operations->upload(device, uploaded + 3 * pixels, frame->desc.backdrop_depth,
                               sizeof(float) * pixels);
    job->color = (strided_floats){uploaded, 3L * width, 1, 3, width};
    job->depth = (strided_floats){uploaded + 3 * pixels, width, 0, 1, width};
    return WAKE_OK;
}

static wake_status view_backdrop(const frame *frame, import_job *job) {
    device *device = frame->device;
    const int64_t shape[3] = {job->camera.height, job->camera.width, 3};
    TRY(check_array(device, "the backdrop's color", frame->desc.backdrop_color_array, 3, shape));
    TRY(check_array(device, "the backdrop's view depth", frame->desc.backdrop_depth_array, 2,
                    shape));
    device->operations->synchronize_all(device);
    job->color = array_planes(frame->desc.backdrop_color_array, 0);
    job->depth = array_planes(frame->desc.backdrop_depth_array, 0);
    return WAKE_OK;
}

static wake_status import_backdrop(frame *frame, float *colors) {
    device *device = frame->device;
    import_job job = {.camera = frame->view.camera, .colors = colors};
    const item_count pixels = pixel_items(&job.camera);
    buffer *flag = &frame->work->buffers[WORK_FLAG];
    TRY(frame->desc.backdrop_color ? upload_backdrop(frame, &job) : view_backdrop(frame, &job));
    TRY(check_floats_on(device, "the backdrop's color", job.color,
                        (item_count){pixels.x, pixels.y, 3}, 0, 1e9f, flag));
    TRY(check_floats_on(device, "the backdrop's view depth", job.depth, pixels, 0, INFINITY, flag));
    device->run.import_backdrop(device, &job, pixels);
    if (frame->desc.backdrop_color_array) // The caller may free it as soon as the call returns.
        device->operations->synchronize(device);
    return WAKE_OK;
}

wake_status backdrop_stage(frame *frame) {
    float *colors = nullptr;
    frame->colors = WORK_COLORS;
    TRY(work_reserve(frame->work, WORK_COLORS,
                     sizeof(float[4]) * padded_pixels(&frame->view.camera), &colors));
    if (frame->source)
        return frame->source->fill(frame->source->context, frame->device, &frame->view.camera,
                                   colors);
    if (frame->has_backdrop)
        return import_backdrop(frame, colors);
    const double *eye = frame->values.camera_position;
    const double wind = radians(frame->values.wind_direction);
    const double cloud_tiles = frame->sim->time * frame->values.wind_speed * 2e-4;
    backdrop_job job = {
        .view = frame->view,
        .mesh = frame->objects,
        .colors = colors,
        .keys = frame->object_keys,
        .looks = looks_of(&frame->world->joined),
        .clouds = frame->world->textures[TEXTURE_clouds].view,
        .grain = frame->world->textures[TEXTURE_grain].view,
        .cloud_drift = {wrapped(-cloud_tiles * cos(wind)), wrapped(-cloud_tiles * sin(wind))},
        .grain_mapping = make_mapping(frame, GRAIN_TILE, 0, 0, 0),
        .grain_lift = {(float)fmod(eye[2] - eye[0], GRAIN_TILE),
                       (float)fmod(eye[2] - eye[1], GRAIN_TILE)}};
    frame->device->run.shade_backdrop(frame->device, &job, pixel_items(&job.view.camera));
    const simulated_water *shallows = &frame->sim->states.shallows;
    if (shallows->solver && frame->values.wet_darkening > 0) {
        job.shallows = simulated_sampler_at(shallows, eye);
        frame->device->run.darken_wet_ground(frame->device, &job, pixel_items(&job.view.camera));
    }
    return WAKE_OK;
}
