// A frame: its stages in order, and their timing.
#include "frame/frame.h"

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

// The caller may still be reading it, on another stream.
static void forget_drawn(wake_scene *scene) {
    const buffer *drawn = scene->drawn.buffer, *lit = scene->lit.records.buffer;
    if ((drawn && buffer_is_shared(drawn)) || (lit && buffer_is_shared(lit)))
        scene->device->operations->synchronize_all(scene->device);
    scene->drawn.buffer = scene->lit.records.buffer = NULL;
}

static void note_drawn(const frame *frame) {
    wake_scene *scene = frame->scene;
    const camera *camera = &frame->view.camera;
    const drawn_frame records = {.buffer = &scene->work.buffers[frame->colors],
                                 .width = camera->width,
                                 .height = camera->height,
                                 .pitch = camera->pitch,
                                 .components = 4};
    if (frame->desc.channel <= WAKE_CHANNEL_LINEAR)
        scene->lit = (lit_frame){.records = records,
                                 .merge = {*camera, frame->bodies, records.buffer->memory}};
    scene->drawn = records;
    scene->drawn.is_image = makes_image(&frame->desc);
    if (scene->drawn.is_image)
        scene->drawn.buffer = &scene->work.buffers[WORK_IMAGE];
    else
        scene->drawn.components = wake_channel_components(frame->desc.channel);
}

// Mark s is before stage s, and the last is after them all.
static wake_status queue_stages(frame *frame, int first) {
    device *device = frame->scene->device;
    for (int stage = first; stage < WAKE_STAGE_COUNT; stage++) {
        if (frame->desc.time)
            device->operations->mark(device, stage);
        device->operations->label(device, stages[stage].name);
        device->may_abandon = stage >= WAKE_STAGE_BACKDROP;
        const wake_status status = stages[stage].run(frame);
        device->may_abandon = false;
        device->operations->label(device, NULL);
        TRY(device_poll(device));
        TRY(status);
    }
    if (frame->desc.time)
        device->operations->mark(device, WAKE_STAGE_COUNT);
    return WAKE_OK;
}

static wake_status run_stages(frame *frame, int first, bool cold) {
    wake_scene *scene = frame->scene;
    device *device = scene->device;
    wake_frame_time *time = frame->desc.time;
    double start = 0;
    forget_drawn(scene);
    if (time)
        TRY(start_timing(scene->flow, cold, &start));
    frame->view = make_view(&scene->values);
    device_start_batch(device);
    const wake_status status = queue_stages(frame, first);
    device_finish_batch(device);
    TRY(status);
    // A frame that stays on the device must have read a shared grid before the caller next writes.
    flow_await_writes(scene->flow);
    if (time) {
        *time = (wake_frame_time){.frame_ms = finish_timing(scene->flow, start)};
        for (int stage = first; stage < WAKE_STAGE_COUNT; stage++)
            time->stage_ms[stage] = device->operations->elapsed_ms(device, stage, stage + 1);
    }
    note_drawn(frame);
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

wake_status draw_frame(wake_scene *scene, const wake_render_desc *desc,
                       const backdrop_source *source) {
    TRY(check_range("channel", desc->channel, WAKE_CHANNEL_IMAGE, WAKE_CHANNEL_DIVERGENCE));
    if (!desc->backdrop_color != !desc->backdrop_depth ||
        !desc->backdrop_color_array != !desc->backdrop_depth_array)
        return fail(WAKE_ERROR_VALUE, "a backdrop needs both its color and its depth");
    const int backdrops = !!desc->backdrop_color + !!desc->backdrop_color_array + !!source;
    TRY(check_range("the number of backdrops", backdrops, 0, 1));
    frame frame = {.scene = scene, .desc = *desc, .has_backdrop = backdrops > 0, .source = source};
    return run_stages(&frame, WAKE_STAGE_SURFACE, false);
}

wake_status wake_scene_render(wake_scene *scene, const wake_render_desc *desc, void *pixels) {
    TRY(draw_frame(scene, desc, NULL));
    if (pixels)
        TRY(read_frame(scene, &scene->drawn, pixels));
    return device_status(scene->device);
}

wake_status wake_scene_time_frames(wake_scene *scene, int count, bool cold,
                                   wake_frame_time *times) {
    for (int i = 0; i < count; i++)
        TRY(run_stages(&(frame){.scene = scene, .desc.time = &times[i]}, WAKE_STAGE_FLOW, cold));
    return device_status(scene->device);
}
