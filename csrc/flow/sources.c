// Queues splats, stirs and drops, and converts them from world units to cells and ticks.
#include "flow/flow.h"

#include <math.h>

enum { MAX_WAITING = 1 << 22 };
static const double MAX_SPEED = 1e4;

wake_splat wake_splat_defaults(void) {
    return (wake_splat){.radius = 0.5, .intensity = 1};
}

wake_stir wake_stir_defaults(void) {
    return (wake_stir){.radius = 0.5, .intensity = 1, .duration = 1.0 / 60};
}

wake_drop wake_drop_defaults(void) {
    return (wake_drop){.radius = 0.3, .depth = 0.05};
}

wake_status flow_check_stir(const wake_stir *stir) {
    TRY(check_ranges("position", stir->position, 2, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(check_ranges("velocity", stir->velocity, 2, -MAX_SPEED, MAX_SPEED));
    TRY(check_range("radius", stir->radius, 1e-4, 1e6));
    TRY(check_range("intensity", stir->intensity, -100, 100));
    TRY(check_range("push", stir->push, -100, 100));
    return check_range("duration", stir->duration, 0, 1e6);
}

wake_status flow_queue(wake_flow *flow, waiting_source source) {
    TRY(list_reserve(&flow->waiting, flow->waiting.count + 1));
    flow->waiting.items[flow->waiting.count++] = source;
    return WAKE_OK;
}

// Queues a source. If it is refused, the `earlier` sources of the same call are removed too.
static wake_status queue_or_undo(wake_flow *flow, waiting_source source, size_t earlier) {
    wake_status status = flow_check_stir(&source.stir);
    if (status == WAKE_OK)
        status = check_range("the number of splats and stirs that wait",
                             (double)flow->waiting.count + 1, 0, MAX_WAITING);
    if (status == WAKE_OK)
        status = flow_queue(flow, source);
    if (status != WAKE_OK)
        flow->waiting.count -= earlier;
    return status;
}

wake_status wake_flow_splat(wake_flow *flow, const wake_splat *splats, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const wake_splat *splat = &splats[i];
        wake_stir stir = {.position = {splat->position[0], splat->position[1]},
                          .velocity = {splat->velocity[0], splat->velocity[1]},
                          .radius = splat->radius,
                          .intensity = splat->intensity,
                          .push = splat->push};
        TRY(queue_or_undo(flow, (waiting_source){.stir = stir, .kind = SOURCE_SPLAT}, i));
    }
    return WAKE_OK;
}

wake_status wake_flow_stir(wake_flow *flow, const wake_stir *stirs, size_t count) {
    const double elapsed = -flow->remainder / flow->members[0].tick_rate;
    for (size_t i = 0; i < count; i++)
        TRY(queue_or_undo(
            flow, (waiting_source){.stir = stirs[i], .kind = SOURCE_STIR, .elapsed = elapsed}, i));
    return WAKE_OK;
}

wake_status wake_flow_drop(wake_flow *flow, const wake_drop *drops, size_t count) {
    if (!rings_field.is_on(&flow->members[0]))
        return fail(WAKE_ERROR_VALUE, "a drop needs the parameter rings to be on");
    for (size_t i = 0; i < count; i++)
        TRY(check_range("depth", drops[i].depth, -100, 100));
    for (size_t i = 0; i < count; i++) {
        const wake_stir stir = {.position = {drops[i].position[0], drops[i].position[1]},
                                .radius = drops[i].radius,
                                .intensity = drops[i].depth};
        TRY(queue_or_undo(flow, (waiting_source){.stir = stir, .kind = SOURCE_DROP}, i));
    }
    return WAKE_OK;
}

static int clamp_to_int(double value, int low, int high) {
    return (int)fmin(fmax(value, low), high);
}

// Converts a queued source to cells, as `kind`. Returns false if it adds nothing in the next tick.
static bool place_source(const wake_flow *flow, const waiting_source *waiting, source_kind kind,
                         flow_source *source) {
    const wake_stir *stir = &waiting->stir;
    const double cell_size = flow->cell_size;
    const double speed = hypot(stir->velocity[0], stir->velocity[1]);
    double start = 0, end = 0, gain = stir->intensity;
    *source = (flow_source){.kind = kind,
                            .radii_per_cell = (float)(cell_size / stir->radius),
                            .push = (float)(stir->push * (kind == SOURCE_SPLAT ? speed : 1))};
    if (waiting->kind == SOURCE_STIR) {
        start = fmax(waiting->elapsed, 0);
        end = fmin(waiting->elapsed + 1 / flow->members[0].tick_rate, stir->duration);
        if (end <= start)
            return false;
        source->travel = (float)fmax(speed * (end - start) / stir->radius, 1e-12);
        // The bump integrates to 16/15 along a diameter.
        gain *= kind == SOURCE_STIR ? 15.0 / 16 * (end - start) / stir->radius
                                    : flow->members[0].ring_wake * stir->radius;
    }
    const bool acts_at_rest =
        kind == SOURCE_DROP || (kind == SOURCE_STIR && flow->fastest_current > 0);
    if (gain == 0 || (speed == 0 && !acts_at_rest))
        return false;
    source->gain = (float)gain;

    int low[2], high[2], anchor[2];
    for (int axis = 0; axis < 2; axis++) {
        const int cells = axis == 0 ? flow->grid.columns : flow->grid.rows;
        const double velocity = stir->velocity[axis];
        double from = flow_to_cells(flow, flow->center_cell, axis, stir->position[axis]) +
                      velocity * start / cell_size;
        double to = from + velocity * (end - start) / cell_size;
        low[axis] = clamp_to_int(ceil(fmin(from, to) - stir->radius / cell_size), 0, cells);
        high[axis] = clamp_to_int(floor(fmax(from, to) + stir->radius / cell_size) + 1, 0, cells);
        anchor[axis] = clamp_to_int(from, 0, cells);
        source->fraction[axis] = (float)(from - anchor[axis]);
        source->direction[axis] = speed > 0 ? (float)(velocity / speed) : (float)(axis == 0);
        source->velocity[axis] = (float)velocity;
    }
    source->left = low[0], source->right = high[0], source->column = anchor[0];
    source->bottom = low[1], source->top = high[1], source->row = anchor[1];
    return low[0] < high[0] && low[1] < high[1];
}

static void cover(flow_add_job *job, const flow_source *source) {
    job->tile_left = int_min(job->tile_left, source->left / FLOW_TILE);
    job->tile_bottom = int_min(job->tile_bottom, source->bottom / FLOW_TILE);
    job->tile_right = int_max(job->tile_right, (source->right - 1) / FLOW_TILE + 1);
    job->tile_top = int_max(job->tile_top, (source->top - 1) / FLOW_TILE + 1);
}

static void add_to_field(wake_flow *flow, const flow_field *field, const field_kind *takes) {
    flow_add_job job = {.grid = field->grid,
                        .field = field->state,
                        .current = flow_boundaries_of(flow).current,
                        .sources = flow->source_buffer.memory,
                        .tile_left = flow->grid.tile_columns,
                        .tile_bottom = flow->grid.tile_rows};
    for (size_t i = 0; i < flow->waiting.count; i++) {
        const waiting_source *waiting = &flow->waiting.items[i];
        const source_kind kind = takes->sources[waiting->kind];
        if (kind != SOURCE_NONE &&
            place_source(flow, waiting, kind, &flow->sources.items[job.source_count]))
            cover(&job, &flow->sources.items[job.source_count++]);
    }
    if (job.source_count == 0)
        return;
    flow->device->operations->upload(flow->device, flow->source_buffer.memory, flow->sources.items,
                                     sizeof(flow_source) * (size_t)job.source_count);
    flow->device->run.flow_add(flow->device, &job);
}

wake_status flow_reserve_sources(wake_flow *flow, size_t more) {
    const size_t total = flow->waiting.count + more;
    TRY(list_reserve(&flow->waiting, total));
    TRY(list_reserve(&flow->sources, total));
    return buffer_reserve(flow->device, &flow->source_buffer, sizeof(flow_source) * total);
}

bool flow_add_waiting(wake_flow *flow) {
    bool splatted = false;
    for (int i = 0; i < FIELD_COUNT; i++)
        if (field_is_on(&flow->fields[i]))
            add_to_field(flow, &flow->fields[i], FIELDS[i].kind);
    size_t kept = 0;
    for (size_t i = 0; i < flow->waiting.count; i++) {
        waiting_source waiting = flow->waiting.items[i];
        splatted |= waiting.kind == SOURCE_SPLAT;
        waiting.elapsed += 1 / flow->members[0].tick_rate;
        if (waiting.elapsed < waiting.stir.duration)
            flow->waiting.items[kept++] = waiting;
    }
    flow->waiting.count = kept;
    return splatted;
}
