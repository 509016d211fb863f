// Timing by the wall clock, with warm or cold caches.
#include "flow/flow.h"

static const size_t ROW_BYTES = sizeof(float[STREAM_ROW_ITEMS][4]);

// Copies the first half of the cache_flush buffer to the second. Each half has at least `bytes`.
static wake_status stream(wake_flow *flow, size_t bytes) {
    const size_t rows = (bytes + ROW_BYTES - 1) / ROW_BYTES;
    TRY(buffer_reserve(flow->device, &flow->cache_flush, 2 * rows * ROW_BYTES));
    const stream_job job = {.from = flow->cache_flush.memory,
                            .to = (float *)flow->cache_flush.memory + rows * STREAM_ROW_ITEMS * 4};
    flow->device->run.stream_words(flow->device, &job,
                                   (item_count){STREAM_ROW_ITEMS, (int)rows, 1});
    return WAKE_OK;
}

wake_status start_timing(wake_flow *flow, bool cold, double *start) {
    // Caches do not evict in strict order, so flushing them takes several times their size.
    if (cold)
        TRY(stream(flow, 2 * flow->device->cache_bytes));
    flow->device->operations->synchronize(flow->device);
    *start = wall_clock_ms();
    return WAKE_OK;
}

double finish_timing(wake_flow *flow, double start) {
    flow->device->operations->synchronize(flow->device);
    return wall_clock_ms() - start;
}

static wake_status tick(wake_flow *flow, int run) {
    return wake_flow_step(flow, run / flow->members[0].tick_rate);
}

static wake_status copy(wake_flow *flow, int run) {
    const flow_grid *grid = &flow->grid;
    wake_status status = WAKE_OK;
    device_start_batch(flow->device);
    for (int i = 0; i < run && status == WAKE_OK; i++)
        status = stream(flow, sizeof(float[2]) * (size_t)grid->members * (size_t)grid->rows *
                                  (size_t)grid->columns);
    device_finish_batch(flow->device);
    return status;
}

static wake_status time_runs(wake_status (*call)(wake_flow *, int), wake_flow *flow, int count,
                             int run, bool cold, double *ms) {
    TRY(check_range("run", run, 1, 1000));
    for (int i = 0; i < count; i++) {
        double start = 0;
        TRY(device_poll(flow->device));
        TRY(start_timing(flow, cold, &start));
        TRY(call(flow, run));
        ms[i] = finish_timing(flow, start) / run;
    }
    return device_status(flow->device);
}

wake_status wake_flow_time_tick_runs(wake_flow *flow, int count, int run, bool cold, double *ms) {
    return time_runs(tick, flow, count, run, cold, ms);
}

wake_status wake_flow_time_copy_runs(wake_flow *flow, int count, int run, bool cold, double *ms) {
    return time_runs(copy, flow, count, run, cold, ms);
}

wake_status wake_flow_time_ticks(wake_flow *flow, int count, bool cold, double *ms) {
    return time_runs(tick, flow, count, 1, cold, ms);
}

wake_status wake_flow_time_copies(wake_flow *flow, int count, bool cold, double *ms) {
    return time_runs(copy, flow, count, 1, cold, ms);
}
