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

// Mark s is before stage s, and the last is after them all.
static wake_status run_stages(frame *frame, int first, bool cold) {
    wake_scene *scene = frame->scene;
    device *device = scene->device;
    wake_frame_time *time = frame->desc.time;
    double start = 0;
    if (scene->drawn.buffer && buffer_is_shared(scene->drawn.buffer))
        device->operations->synchronize_all(device);
    scene->drawn.buffer = NULL;
    if (time)
        TRY(start_timing(scene->flow, cold, &start));
    frame->view = make_view(&scene->values);
    for (int stage = first; stage < WAKE_STAGE_COUNT; stage++) {
        if (time)
            device->operations->mark(device, stage);
        device->operations->label(device, stages[stage].name);
        const wake_status status = stages[stage].run(frame);
        device->operations->label(device, NULL);
        TRY(status);
    }
    if (time) {
        device->operations->mark(device, WAKE_STAGE_COUNT);
        *time = (wake_frame_time){.frame_ms = finish_timing(scene->flow, start)};
        for (int stage = first; stage < WAKE_STAGE_COUNT; stage++)
            time->stage_ms[stage] = device->operations->elapsed_ms(device, stage, stage + 1);
    }
    const camera *camera = &frame->view.camera;
    const bool image = makes_image(&frame->desc);
    scene->drawn =
        (drawn_frame){.buffer = &scene->work.buffers[image ? WORK_IMAGE : frame->colors],
                      .width = camera->width,
                      .height = camera->height,
                      .pitch = camera->pitch,
                      .components = image ? 4 : wake_channel_components(frame->desc.channel),
                      .is_image = image};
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

static wake_status read_back(wake_scene *scene, char *pixels) {
    const drawn_frame *drawn = &scene->drawn;
    const size_t element = drawn->is_image ? 1 : sizeof(float);
    const size_t stored = 4 * element, wanted = (size_t)drawn->components * element;
    const size_t width = (size_t)drawn->width, row_bytes = stored * (size_t)drawn->pitch;
    char *padded = pixels;
    if (row_bytes != wanted * width)
        TRY(work_staging(scene, row_bytes * (size_t)drawn->height, &padded));
    scene->device->operations->download(scene->device, padded, drawn->buffer->memory,
                                        row_bytes * (size_t)drawn->height);
    if (padded == pixels)
        return WAKE_OK;
    for (int y = 0; y < drawn->height; y++, padded += row_bytes)
        for (size_t x = 0; x < width; x++)
            for (size_t word = 0; word < wanted; word += 4, pixels += 4)
                memcpy(pixels, padded + x * stored + word, 4);
    return WAKE_OK;
}

wake_status wake_scene_render(wake_scene *scene, const wake_render_desc *desc, void *pixels) {
    TRY(check_range("channel", desc->channel, WAKE_CHANNEL_IMAGE, WAKE_CHANNEL_DIVERGENCE));
    if (!desc->backdrop_color != !desc->backdrop_depth ||
        !desc->backdrop_color_array != !desc->backdrop_depth_array)
        return fail(WAKE_ERROR_VALUE, "a backdrop needs both its color and its depth");
    frame frame = {.scene = scene,
                   .desc = *desc,
                   .has_backdrop = desc->backdrop_color || desc->backdrop_color_array};
    TRY(run_stages(&frame, WAKE_STAGE_SURFACE, false));
    if (pixels)
        TRY(read_back(scene, pixels));
    return device_status(scene->device);
}

wake_status wake_scene_share_frame(wake_scene *scene, wake_array *pixels) {
    const drawn_frame *drawn = &scene->drawn;
    if (!drawn->buffer)
        return fail(WAKE_ERROR_VALUE, "the scene has no frame: render one first");
    *pixels = (wake_array){.data = drawn->buffer->memory,
                           .bytes = drawn->is_image,
                           .dimensions = 3,
                           .shape = {drawn->height, drawn->width, drawn->components},
                           .strides = {4L * drawn->pitch, 4, 1}};
    return buffer_share(scene->device, drawn->buffer, pixels);
}

wake_status wake_scene_time_frames(wake_scene *scene, int count, bool cold,
                                   wake_frame_time *times) {
    for (int i = 0; i < count; i++)
        TRY(run_stages(&(frame){.scene = scene, .desc.time = &times[i]}, WAKE_STAGE_FLOW, cold));
    return device_status(scene->device);
}
