// A frame: its stages in order, and their timing.
#include "view/frame.h"

static wake_status flow_stage(frame *frame) {
    return simulation_step(frame->sim, 1 / frame->sim->flow->members[0].tick_rate);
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
    return (unsigned)stage < WAKE_STAGE_COUNT ? stages[stage].name : nullptr;
}

// If the last frame was shared, the caller may still be reading it on another stream, so this
// waits.
static void forget_drawn(const frame *frame) {
    const buffer *drawn = frame->targets->drawn.buffer, *lit = frame->targets->lit.records.buffer;
    if ((drawn && buffer_is_shared(drawn)) || (lit && buffer_is_shared(lit)))
        frame->device->operations->synchronize_all(frame->device);
    frame->targets->drawn.buffer = frame->targets->lit.records.buffer = nullptr;
}

static void note_drawn(const frame *frame) {
    const camera *camera = &frame->view.camera;
    const drawn_frame records = {.buffer = &frame->work->buffers[frame->colors],
                                 .width = camera->width,
                                 .height = camera->height,
                                 .pitch = camera->pitch,
                                 .components = 4};
    if (frame->desc.channel <= WAKE_CHANNEL_LINEAR)
        frame->targets->lit = (lit_frame){
            .records = records, .merge = {*camera, frame->bodies, records.buffer->memory}};
    frame->targets->drawn = records;
    frame->targets->drawn.is_image = makes_image(&frame->desc);
    if (frame->targets->drawn.is_image)
        frame->targets->drawn.buffer = &frame->work->buffers[WORK_IMAGE];
    else
        frame->targets->drawn.components = wake_channel_components(frame->desc.channel);
}

// Timestamp s is taken before stage s, and the last one after all stages.
static wake_status queue_stages(frame *frame, int first) {
    device *device = frame->device;
    for (int stage = first; stage < WAKE_STAGE_COUNT; stage++) {
        if (frame->desc.time)
            device->operations->mark(device, stage);
        device->operations->label(device, stages[stage].name);
        device->may_abandon = stage >= WAKE_STAGE_BACKDROP;
        const wake_status status = stages[stage].run(frame);
        device->may_abandon = false;
        device->operations->label(device, nullptr);
        TRY(device_poll(device));
        TRY(status);
    }
    if (frame->desc.time)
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

static wake_status start_frame(frame *frame) {
    const wake_render_desc *desc = &frame->desc;
    TRY(check_range("channel", desc->channel, WAKE_CHANNEL_IMAGE, WAKE_CHANNEL_DIVERGENCE));
    if (!desc->backdrop_color != !desc->backdrop_depth ||
        !desc->backdrop_color_array != !desc->backdrop_depth_array)
        return fail(WAKE_ERROR_VALUE, "a backdrop needs both its color and its depth");
    const int backdrops = !!desc->backdrop_color + !!desc->backdrop_color_array + !!frame->source;
    TRY(check_range("the number of backdrops", backdrops, 0, 1));
    frame->device = frame->sim->device;
    frame->world = frame->sim->world;
    frame->work = &frame->targets->work;
    frame->has_backdrop = backdrops > 0;
    frame->water_count = (int)frame->world->parts.waters.count;
    for (int water = 0; water < frame->water_count; water++)
        frame->body_values[water] = water_settings(frame->world, water, &frame->values);
    frame->view = make_constants(&frame->values);
    return WAKE_OK;
}

wake_status draw_frame(frame *frame, wake_stage first, bool cold) {
    TRY(start_frame(frame));
    device *device = frame->device;
    wake_frame_time *time = frame->desc.time;
    double start = 0;
    forget_drawn(frame);
    if (time)
        TRY(start_timing(frame->sim->flow, cold, &start));
    device_start_batch(device);
    const wake_status status = queue_stages(frame, (int)first);
    device_finish_batch(device);
    TRY(status);
    // A frame that stays on the device must have read a shared grid before the caller next writes.
    flow_await_writes(frame->sim->flow);
    if (time) {
        *time = (wake_frame_time){.frame_ms = finish_timing(frame->sim->flow, start)};
        for (int stage = (int)first; stage < WAKE_STAGE_COUNT; stage++)
            time->stage_ms[stage] = device->operations->elapsed_ms(device, stage, stage + 1);
    }
    note_drawn(frame);
    return WAKE_OK;
}
