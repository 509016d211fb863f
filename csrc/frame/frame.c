// A frame: its stages in order, their timing, and the way back to the host.
#include "frame/frame.h"

#include <string.h>

static wake_status flow_stage(frame *frame) {
    return wake_scene_step(frame->scene, 1 / frame->scene->flow->members[0].tick_rate);
}

static const struct {
    const char *name;
    wake_status (*run)(frame *);
} stages[WAKE_STAGE_COUNT] = {
    [WAKE_STAGE_FLOW] = {"flow", flow_stage},
    [WAKE_STAGE_SURFACE] = {"surface", surface_stage},
    [WAKE_STAGE_RASTER] = {"raster", raster_stage},
    [WAKE_STAGE_VOLUME] = {"volume", volume_stage},
    [WAKE_STAGE_CULLING] = {"culling", culling_stage},
    [WAKE_STAGE_BACKDROP] = {"backdrop", backdrop_stage},
    [WAKE_STAGE_WATER] = {"water", water_stage},
    [WAKE_STAGE_RESOLVE] = {"resolve", resolve_stage},
};

const char *wake_stage_name(wake_stage stage) {
    return (unsigned)stage < WAKE_STAGE_COUNT ? stages[stage].name : NULL;
}

// If `timed`, mark s is before stage s, and the last is after them all.
static wake_status run_stages(frame *frame, int first, bool timed) {
    device *device = frame->scene->device;
    frame->view = make_view(&frame->scene->values);
    for (int stage = first; stage < WAKE_STAGE_COUNT; stage++) {
        if (timed)
            device->operations->mark(device, stage);
        device->operations->label(device, stages[stage].name);
        const wake_status status = stages[stage].run(frame);
        device->operations->label(device, NULL);
        TRY(status);
    }
    if (timed)
        device->operations->mark(device, WAKE_STAGE_COUNT);
    return WAKE_OK;
}

int wake_channel_components(wake_channel channel) {
    switch (channel) {
    case WAKE_CHANNEL_IMAGE:
        return 4;
    case WAKE_CHANNEL_LINEAR:
    case WAKE_CHANNEL_NORMAL:
        return 3;
    case WAKE_CHANNEL_FLOW:
        return 2;
    default:
        return (unsigned)channel <= WAKE_CHANNEL_DIVERGENCE;
    }
}

static wake_status read_image(const frame *frame, uint32_t *pixels) {
    const camera *camera = &frame->view.camera;
    device *device = frame->scene->device;
    const size_t bytes = sizeof(uint32_t) * padded_pixels(camera);
    uint32_t *padded = pixels;
    if (camera->pitch != camera->width)
        TRY(work_staging(frame->scene, bytes, &padded));
    device->operations->download(device, padded, frame->image, bytes);
    for (ptrdiff_t y = 0; y < camera->height && padded != pixels; y++)
        memcpy(pixels + y * camera->width, padded + y * camera->pitch,
               sizeof(uint32_t) * (size_t)camera->width);
    return WAKE_OK;
}

static wake_status read_channel(const frame *frame, float *values) {
    const camera *camera = &frame->view.camera;
    device *device = frame->scene->device;
    const wake_channel channel = frame->desc.channel;
    const int components = wake_channel_components(channel);
    // With no water stage to write the channel, the records are still the backdrop's.
    const bool dry = frame->scene->water_count == 0 && channel != WAKE_CHANNEL_LINEAR;
    const size_t bytes = sizeof(float[4]) * padded_pixels(camera);
    const float(*records)[4] = NULL;
    TRY(work_staging(frame->scene, bytes, &records));
    device->operations->download(device, (void *)records, frame->colors, bytes);
    for (int y = 0; y < camera->height; y++, records += camera->pitch)
        for (int x = 0; x < camera->width; x++)
            for (int i = 0; i < components; i++)
                *values++ = !dry                                 ? records[x][i]
                            : channel == WAKE_CHANNEL_VIEW_DEPTH ? records[x][3]
                                                                 : 0;
    return WAKE_OK;
}

wake_status wake_scene_render(wake_scene *scene, const wake_render_desc *desc, void *pixels) {
    TRY(check_range("channel", desc->channel, WAKE_CHANNEL_IMAGE, WAKE_CHANNEL_DIVERGENCE));
    if (!desc->backdrop_color != !desc->backdrop_depth)
        return fail(WAKE_ERROR_VALUE, "a backdrop needs both its color and its depth");
    frame frame = {.scene = scene, .desc = *desc};
    TRY(run_stages(&frame, WAKE_STAGE_SURFACE, false));
    if (pixels)
        TRY(desc->channel == WAKE_CHANNEL_IMAGE ? read_image(&frame, pixels)
                                                : read_channel(&frame, pixels));
    return device_status(scene->device);
}

wake_status wake_scene_time_frames(wake_scene *scene, int count, bool cold,
                                   wake_frame_time *times) {
    device *device = scene->device;
    for (int i = 0; i < count; i++) {
        frame frame = {.scene = scene};
        double start = 0;
        TRY(start_timing(scene->flow, cold, &start));
        TRY(run_stages(&frame, WAKE_STAGE_FLOW, true));
        times[i].frame_ms = finish_timing(scene->flow, start);
        for (int stage = 0; stage < WAKE_STAGE_COUNT; stage++)
            times[i].stage_ms[stage] = device->operations->elapsed_ms(device, stage, stage + 1);
    }
    return device_status(device);
}
