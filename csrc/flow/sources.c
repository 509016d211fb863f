// Queues splats, stirs and drops, and converts them from world units to cells and ticks.
#include "flow/flow.h"

#include <math.h>

enum { MAX_WAITING = 1 << 22 };
static constexpr double MAX_SPEED = 1e4;

// The least radius in cells. The cells under a bump this wide sum to its volume within 1.5%,
// wherever it falls.
static constexpr double NARROWEST = 2;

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
    if (!rings_field.is_on(&flow->members[0]) && !waves_field.is_on(&flow->members[0]))
        return fail(WAKE_ERROR_VALUE, "a drop needs the parameter rings to be on, or wake_waves");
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

// Gives a source the cells that it may touch: `reach` meters around a move from `start` to `end`
// seconds into it. Returns false if there are none.
static bool cover_cells(const wake_flow *flow, const flow_field *field, const wake_stir *stir,
                        double start, double end, const double reach[2], flow_source *source) {
    int low[2], high[2], anchor[2];
    for (int axis = 0; axis < 2; axis++) {
        const int cells = axis == 0 ? field->grid.columns : field->grid.rows;
        const double velocity = stir->velocity[axis], around = reach[axis] / field->cell_size;
        const double from = field_to_cells(flow, field, axis, stir->position[axis]) +
                            velocity * start / field->cell_size;
        const double to = from + velocity * (end - start) / field->cell_size;
        low[axis] = clamp_to_int(ceil(fmin(from, to) - around), 0, cells);
        high[axis] = clamp_to_int(floor(fmax(from, to) + around) + 1, 0, cells);
        anchor[axis] = clamp_to_int(from, 0, cells);
        source->fraction[axis] = (float)(from - anchor[axis]);
    }
    source->left = low[0], source->right = high[0], source->column = anchor[0];
    source->bottom = low[1], source->top = high[1], source->row = anchor[1];
    return low[0] < high[0] && low[1] < high[1];
}

// The height of a source's bump, if it is drawn with `radius` in place of its own and acts for
// `seconds`. A source that has been widened keeps its momentum, or the volume that it moves.
static double gain_of(const wake_flow *flow, const wake_stir *stir, source_kind kind, double radius,
                      double seconds) {
    const double share = stir->radius / radius;
    switch (kind) {
    case SOURCE_STIR: // The bump integrates to 16/15 along a diameter.
        return stir->intensity * (15.0 / 16 * seconds / radius) * share;
    case SOURCE_HULL:
        return stir->intensity * (flow->members[0].ring_wake * stir->radius) * share * share;
    case SOURCE_DISPLACEMENT: // The kernel's height goes with the radius.
        return stir->intensity * share * share * share;
    default:
        return stir->intensity * share * share;
    }
}

// A blunt body sheds eddies to each side in turn, and so throws its trail from side to side. This
// share goes by the body's place, as three crossing waves, so it needs no memory and never repeats.
static double lift_at(const wake_stir *stir, double radius, double seconds) {
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        const double along[2] = {cos(0.3 + i * M_PI / 3), sin(0.3 + i * M_PI / 3)};
        double meters = 0;
        for (int axis = 0; axis < 2; axis++)
            meters += (stir->position[axis] + stir->velocity[axis] * seconds) * along[axis];
        sum += sin(2 * M_PI * meters / ((6 + 0.7 * i) * radius) + i);
    }
    return 0.35 * sum;
}

// Stretches a displacement along its hull, and widens `reach` to match.
static void shape_hull(const wake_flow *flow, const flow_field *field,
                       const waiting_source *waiting, double radius, double seconds,
                       double reach[2], flow_source *source) {
    const double length = hypot(waiting->bow[0], waiting->bow[1]), half = fmax(length - radius, 0);
    source->half_length = (float)(half / radius);
    source->narrowest = (float)(NARROWEST * field->cell_size / radius);
    source->radius = (float)radius;
    source->radii_per_speed = (float)(seconds / radius);
    for (int axis = 0; axis < 2; axis++) {
        if (half > 0)
            source->direction[axis] = (float)(waiting->bow[axis] / length);
        reach[axis] +=
            half * fabsf(source->direction[axis]) + fmin(flow->fastest_current * seconds, radius);
    }
}

// Converts a queued source to cells, as `kind`. Returns false if it adds nothing in the next tick.
static bool place_source(const wake_flow *flow, const flow_field *field,
                         const waiting_source *waiting, source_kind kind, flow_source *source) {
    const wake_stir *stir = &waiting->stir;
    const double speed = hypot(stir->velocity[0], stir->velocity[1]);
    const double radius = fmax(stir->radius, NARROWEST * field->cell_size);
    double start = 0, end = 0, reach[2] = {radius, radius};
    *source = (flow_source){.kind = kind,
                            .radii_per_cell = (float)(field->cell_size / radius),
                            .push = (float)(stir->push * (kind == SOURCE_SPLAT ? speed : 1))};
    if (waiting->kind == SOURCE_STIR) {
        start = fmax(waiting->elapsed, 0);
        end = fmin(waiting->elapsed + 1 / flow->members[0].tick_rate, stir->duration);
        if (end <= start)
            return false;
        source->travel = (float)fmax(speed * (end - start) / radius, 1e-12);
    }
    const bool feels_current = kind == SOURCE_STIR || kind == SOURCE_DISPLACEMENT;
    const bool acts_at_rest = kind == SOURCE_DROP || (feels_current && flow->fastest_current > 0);
    source->gain = (float)gain_of(flow, stir, kind, radius, end - start);
    if (source->gain == 0 || (speed == 0 && !acts_at_rest))
        return false;
    for (int axis = 0; axis < 2; axis++) {
        source->direction[axis] =
            speed > 0 ? (float)(stir->velocity[axis] / speed) : (float)(axis == 0);
        source->velocity[axis] = (float)stir->velocity[axis];
    }
    if (kind == SOURCE_STIR && flow->members[0].projection != 0)
        source->lift = (float)lift_at(stir, radius, start);
    if (kind == SOURCE_DISPLACEMENT)
        shape_hull(flow, field, waiting, radius, end - start, reach, source);
    return cover_cells(flow, field, stir, start, end, reach, source);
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
                        .current = field_current(flow, field),
                        .sources = flow->source_buffer.memory,
                        .tile_left = field->grid.tile_columns,
                        .tile_bottom = field->grid.tile_rows};
    for (size_t i = 0; i < flow->waiting.count; i++) {
        const waiting_source *waiting = &flow->waiting.items[i];
        const source_kind kind = takes->sources[waiting->kind];
        if (kind != SOURCE_NONE &&
            place_source(flow, field, waiting, kind, &flow->sources.items[job.source_count]))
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
