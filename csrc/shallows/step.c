// Steps shallow water. The device chooses each step's length, so the host only queues as many as it
// expects to be needed, and then reads the clock. A step that is not needed does nothing.
#include "shallows/shallows.h"

#include <math.h>

static constexpr double MAX_SECONDS = 1e7;

// These limit the work between two readings of the clock, since an interrupt has to wait for it.
enum { MAX_QUEUED_STEPS = 24, MAX_QUEUED_CELLS = 1 << 25 };

static item_count tile_items(const shallows_grid *grid) {
    return (item_count){grid->tile_columns, grid->tile_rows, 1};
}

static void queue_between_steps(const wake_shallows *water, int64_t added) {
    shallows_job job = water->job;
    job.added = added;
    water->device->run.shallows_between_steps(
        water->device, &job, (item_count){int_max(job.grid.columns, job.grid.rows), 1, 1});
}

static void queue_step(const wake_shallows *water, int64_t added) {
    const shallows_grid *grid = &water->job.grid;
    if (water->job.reservoir.per_depth > 0 && water->job.reservoir.level > 0)
        water->device->run.shallows_hold_level(water->device, &water->job,
                                               (item_count){grid->columns, grid->rows, 1});
    water->device->run.shallows_step(water->device, &water->job, tile_items(&water->job.grid));
    queue_between_steps(water, added);
}

static wake_status read_clock(wake_shallows *water) {
    water->device->operations->download(water->device, &water->clock, water->job.grid.clock,
                                        sizeof water->clock);
    return device_status(water->device);
}

wake_status shallows_find_step(wake_shallows *water) {
    queue_between_steps(water, -1);
    return read_clock(water);
}

wake_status shallows_take_writes(wake_shallows *water) {
    device *device = water->device;
    if (water->shared_out)
        device->operations->synchronize_all(device);
    water->shared_out = buffer_is_shared(&water->state);
    device->run.shallows_survey(device, &water->job, tile_items(&water->job.grid));
    return shallows_find_step(water);
}

// Finishes the step that has been chosen, and gives up the time that remains.
static wake_status stop_early(wake_shallows *water) {
    queue_step(water, -1);
    TRY(read_clock(water));
    water->time -= (double)water->clock.remaining * SHALLOWS_TIME_UNIT;
    water->clock.remaining = 0;
    water->device->operations->upload(water->device, water->job.grid.clock, &water->clock,
                                      sizeof water->clock);
    return WAKE_INTERRUPTED;
}

static wake_status run_steps(wake_shallows *water, double seconds) {
    const int most =
        int_max(int_min(MAX_QUEUED_CELLS / (int)shallows_cells(water), MAX_QUEUED_STEPS), 1);
    queue_between_steps(water, llrint(seconds / SHALLOWS_TIME_UNIT));
    water->time += seconds;
    for (;;) {
        for (int left = (int)fmin(seconds / water->clock.longest + 1, most); left > 0; left--)
            queue_step(water, 0);
        TRY(read_clock(water));
        if (water->clock.seconds == 0)
            return WAKE_OK;
        if (device_poll(water->device) != WAKE_OK)
            return stop_early(water);
        seconds = (double)water->clock.remaining * SHALLOWS_TIME_UNIT + water->clock.seconds;
    }
}

wake_status wake_shallows_step(wake_shallows *water, double seconds) {
    TRY(check_range("the time step", seconds, 0, MAX_SECONDS));
    if (water->shared_out)
        TRY(shallows_take_writes(water));
    device_start_batch(water->device);
    const wake_status status = run_steps(water, seconds);
    device_finish_batch(water->device);
    return status;
}
