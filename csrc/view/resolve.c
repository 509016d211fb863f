// The resolve stage.
#include "view/frame.h"

// The bloom has about this many rows of cells, so halos keep their size in any picture.
enum { BLOOM_ROWS = 90 };

static wake_status spread_bloom(const frame *frame, resolve_job *job) {
    const camera *camera = &job->camera;
    job->bloom_step = int_max((camera->height + BLOOM_ROWS / 2) / BLOOM_ROWS, 1);
    job->bloom_size[0] = round_up(camera->width, job->bloom_step) / job->bloom_step;
    job->bloom_size[1] = round_up(camera->height, job->bloom_step) / job->bloom_step;
    job->bloom_pitch = round_up(job->bloom_size[0], WIDEST_LANES);
    // The sum of two Gaussians gives a bright core with a long tail.
    float sum = 0;
    for (int i = -BLOOM_RADIUS; i <= BLOOM_RADIUS; i++)
        sum += job->bloom_weights[i < 0 ? -i : i] =
            expf(-0.5f * (float)(i * i)) + 0.45f * expf(-0.06f * (float)(i * i));
    for (int i = 0; i <= BLOOM_RADIUS; i++)
        job->bloom_weights[i] /= sum;

    const size_t rows = (size_t)job->bloom_size[1], floats = 3 * rows * (size_t)job->bloom_pitch;
    TRY(work_reserve(frame->work, WORK_GLOW,
                     sizeof(float) * (2 * floats + 3 * rows * (size_t)camera->pitch),
                     &job->glow[0]));
    job->glow[1] = job->glow[0] + floats;
    job->wide_glow = job->glow[1] + floats;
    device *device = frame->device;
    const item_count pixels = {camera->width * job->bloom_step, job->bloom_size[1], 1};
    device->run.bloom_gather(device, job, pixels);
    device->run.bloom_spread(device, job, (item_count){camera->width, pixels.y, 1});
    return WAKE_OK;
}

// Brings a channel's usual values into the range from 0 to 1.
static void false_color(const frame *frame, wake_channel channel, resolve_job *job) {
    const bool wet = frame->water_count > 0;
    const settings *values = wet ? &frame->body_values[0] : &frame->values;
    const double level = wet ? frame->world->parts.waters.items[0].desc.level : 0;
    const double reach = 2 * (values->wave_height + values->swell_amplitude) + 0.2;
    const double gains_and_biases[WAKE_CHANNEL_DIVERGENCE + 1][2] = {
        [WAKE_CHANNEL_LINEAR] = {1, 0},
        [WAKE_CHANNEL_VIEW_DEPTH] = {-0.01, 1},
        [WAKE_CHANNEL_WATER] = {1, 0},
        [WAKE_CHANNEL_WATER_DEPTH] = {0.2, 0},
        [WAKE_CHANNEL_NORMAL] = {0.5, 0.5},
        [WAKE_CHANNEL_FLOW] = {0.5, 0.5},
        [WAKE_CHANNEL_ELEVATION] = {1 / reach, 0.5 - (level + values->wave_offset) / reach},
        [WAKE_CHANNEL_OPACITY] = {1, 0},
        [WAKE_CHANNEL_FOAM] = {1, 0},
        [WAKE_CHANNEL_DIVERGENCE] = {1.5, 0.5}};
    job->false_color = true;
    job->marks_edges = false;
    job->bloom = 0;
    job->exposure = (float)gains_and_biases[channel][0];
    job->bias = (float)gains_and_biases[channel][1];
}

wake_status resolve_stage(frame *frame) {
    if (!makes_image(&frame->desc))
        return WAKE_OK;
    resolve_job job = {.camera = frame->view.camera,
                       .colors = frame->work->buffers[frame->colors].memory,
                       .exposure = (float)frame->values.exposure,
                       .bloom = (float)frame->values.bloom,
                       .marks_edges = frame->values.antialiasing != 0};
    if (frame->desc.channel != WAKE_CHANNEL_IMAGE)
        false_color(frame, frame->desc.channel, &job);
    if (frame->values.wireframe != 0)
        job.wires = frame->bodies;
    const size_t pixels = padded_pixels(&job.camera);
    TRY(work_reserve(frame->work, WORK_IMAGE, sizeof(uint32_t) * pixels, &job.image));
    // Anti-aliasing loads, and then ignores, the pixel before the first.
    TRY(work_reserve(frame->work, WORK_TONED, sizeof(uint32_t) * (pixels + WIDEST_LANES),
                     &job.toned));
    job.toned += WIDEST_LANES;
    if (job.bloom > 0)
        TRY(spread_bloom(frame, &job));
    frame->device->run.tone_map(frame->device, &job, pixel_items(&job.camera));
    if (job.marks_edges)
        frame->device->run.smooth_edges(frame->device, &job, pixel_items(&job.camera));
    return WAKE_OK;
}
