// What acts on shallow water: friction, rain, springs, pourings and the edges.
#include "shallows/shallows.h"

#include <math.h>
#include <stdlib.h>

static constexpr double MOST_DISCHARGE = 1e7;

static wake_status check_disc(const char *name, const double position[2], double radius,
                              const double center[2], const double size[2]) {
    if (!(fabs(position[0] - center[0]) <= size[0] / 2 &&
          fabs(position[1] - center[1]) <= size[1] / 2))
        return fail(
            WAKE_ERROR_VALUE,
            "%s at (%g, %g) is outside the grid, which has x from %g to %g and y from %g to %g",
            name, position[0], position[1], center[0] - size[0] / 2, center[0] + size[0] / 2,
            center[1] - size[1] / 2, center[1] + size[1] / 2);
    return check_range("radius", radius, 0, WORLD_LIMIT);
}

static wake_status check_edge(const wake_edge *edge) {
    TRY(check_range("an edge's kind", edge->kind, WAKE_EDGE_WALL, WAKE_EDGE_WAVES));
    TRY(check_range("an edge's level", edge->level, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(check_range("an edge's discharge", edge->discharge, 0, MOST_DISCHARGE));
    TRY(check_range("an edge's wave_height", edge->wave_height, 0, 1000));
    return edge->kind == WAKE_EDGE_WAVES
               ? check_range("an edge's wave_period", edge->wave_period, 0.01, 1e6)
               : WAKE_OK;
}

wake_status check_forces(const wake_shallows_forces *forces, const double center[2],
                         const double size[2]) {
    TRY(check_range("friction", forces->friction, 0, 1));
    TRY(check_range("rain, in meters a second,", forces->rain, 0, 0.1));
    TRY(check_range("speed_limit", forces->speed_limit, 0.01, 1000));
    TRY(check_range("dry_depth", forces->dry_depth, 1e-9, 1));
    TRY(check_range("reservoir_level", forces->reservoir_level, -WORLD_LIMIT, WORLD_LIMIT));
    if (forces->reservoir_depth != 0)
        TRY(check_range("reservoir_depth", forces->reservoir_depth, 1e-3, SHALLOWS_MOST_DEPTH));
    for (int edge = 0; edge < SHALLOWS_EDGES; edge++)
        TRY(check_edge(&forces->edges[edge]));
    TRY(check_range("the number of springs", forces->spring_count, 0,
                    forces->springs ? MAX_SPRINGS : 0));
    for (int i = 0; i < forces->spring_count; i++) {
        const wake_spring *spring = &forces->springs[i];
        TRY(check_disc("a spring", spring->position, spring->radius, center, size));
        TRY(check_range("a spring's discharge", spring->discharge, -MOST_DISCHARGE,
                        MOST_DISCHARGE));
    }
    return WAKE_OK;
}

// Spreads a volume over a disc that is at least a cell in radius.
static shallows_source make_source(const wake_shallows *water, const double position[2],
                                   double radius, double volume) {
    const double cells = fmax(radius / water->cell_size, 1);
    const int sides[2] = {water->job.grid.columns, water->job.grid.rows};
    shallows_source source = {.per_radius_squared = (float)(1 / (cells * cells))};
    for (int axis = 0; axis < 2; axis++) {
        const double middle =
            (position[axis] - water->center[axis]) / water->cell_size + (sides[axis] - 1) / 2.0;
        source.center[axis] = (float)middle;
        source.first[axis] = (int)fmax(ceil(middle - cells), 0);
        source.count[axis] = (int)fmin(floor(middle + cells) + 1, sides[axis]) - source.first[axis];
    }
    double weights = 0;
    for (int y = 0; y < source.count[1]; y++)
        for (int x = 0; x < source.count[0]; x++)
            weights += shallows_source_weight(&source, source.first[0] + x, source.first[1] + y);
    source.depth = (float)(volume / (weights * water->cell_size * water->cell_size));
    return source;
}

wake_status wake_shallows_pour(wake_shallows *water, const double position[2], double radius,
                               double volume) {
    TRY(check_disc("a pouring", position, radius, water->center, water->size));
    TRY(check_range("volume", volume, -1e12, 1e12));
    const shallows_pour_job job = {water->job.grid, make_source(water, position, radius, volume)};
    if (water->shared_out)
        TRY(shallows_take_writes(water));
    water->device->run.shallows_pour(water->device, &job,
                                     (item_count){job.source.count[0] * job.source.count[1], 1, 1});
    return shallows_find_step(water);
}

// What a weir with this crest passes at a level, in critical flow, for each cell's width.
static double critical_discharge(const double *bed, ptrdiff_t count, double level) {
    double sum = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        const double depth = fmax(level - bed[i], 0);
        sum += depth * sqrt(GRAVITY * depth);
    }
    return sum;
}

// A discharge enters by the lowest part of an edge, or by the part that starts under water.
static void share_discharge(const double *bed, const double *depth, ptrdiff_t count,
                            double discharge, float *outside) {
    double low = INFINITY, surface = -INFINITY;
    for (ptrdiff_t i = 0; i < count; i++) {
        low = fmin(low, bed[i]);
        surface = depth[i] > 0 ? fmax(surface, bed[i] + depth[i]) : surface;
    }
    double high = low + cbrt(discharge * discharge / GRAVITY) + 1e-6;
    for (int i = 0; i < 40; i++)
        *(critical_discharge(bed, count, (low + high) / 2) > discharge ? &high : &low) =
            (low + high) / 2;
    const double level = fmax(high, surface), all = critical_discharge(bed, count, level);
    for (ptrdiff_t i = 0; i < count; i++)
        outside[i] = (float)(discharge * critical_discharge(bed + i, 1, level) / fmax(all, 1e-300));
}

static wake_status find_outside(const wake_shallows *water, const wake_edge *edges,
                                float *outside) {
    const shallows_grid *grid = &water->job.grid;
    const double *bed = water->rim.items, *depth = bed + rim_start(grid, SHALLOWS_EDGES);
    for (int which = 0; which < SHALLOWS_EDGES; which++) {
        const wake_edge *edge = &edges[which];
        const ptrdiff_t first = rim_start(grid, which), end = rim_start(grid, which + 1);
        const bool has_level = edge->kind == WAKE_EDGE_LEVEL || edge->kind == WAKE_EDGE_WAVES;
        for (ptrdiff_t i = first; i < end; i++) {
            outside[i] = (float)(has_level ? fmax(edge->level - bed[i], 0) : depth[i]);
            TRY(check_range("an edge's level over its bed", outside[i], 0, SHALLOWS_MOST_DEPTH));
        }
        if (edge->kind == WAKE_EDGE_DISCHARGE)
            share_discharge(bed + first, depth + first, end - first,
                            edge->discharge / water->cell_size, outside + first);
    }
    return WAKE_OK;
}

// The speeds do not yet show what a step will start: a film that begins to slide, or a spring or
// rain that raises a wave on dry ground.
static double longest_step(const wake_shallows *water, const wake_shallows_forces *forces,
                           double rising) {
    const double cell = water->cell_size;
    double longest =
        fmin(2 * sqrt(cell / GRAVITY), cbrt(0.1 * cell * cell / (GRAVITY * (rising + 1e-30))));
    for (int edge = 0; edge < SHALLOWS_EDGES; edge++)
        if (forces->edges[edge].kind == WAKE_EDGE_WAVES)
            longest = fmin(longest, forces->edges[edge].wave_period / 16);
    // A reservoir may start empty.
    const double flood = forces->reservoir_depth > 0 ? forces->reservoir_level - water->datum : 0;
    return fmin(longest, cell / sqrt(GRAVITY * fmax(flood, 1e-9)));
}

static wake_status apply_forces(wake_shallows *water, const wake_shallows_forces *forces,
                                float *outside) {
    shallows_job *job = &water->job;
    shallows_source springs[MAX_SPRINGS];
    double rising = 0;
    for (int i = 0; i < forces->spring_count; i++) {
        const wake_spring *spring = &forces->springs[i];
        springs[i] = make_source(water, spring->position, spring->radius, spring->discharge);
        rising = fmax(rising, springs[i].depth);
    }
    const bool holds = forces->reservoir_depth > 0;
    const double level = forces->reservoir_level - water->datum;
    TRY(check_range("the reservoir's level over the bed", holds ? fmax(level, 0) : 0, 0,
                    SHALLOWS_MOST_DEPTH));
    TRY(find_outside(water, forces->edges, outside));
    TRY(buffer_fill(water->device, &water->springs, springs,
                    sizeof *springs * (size_t)forces->spring_count));
    TRY(buffer_fill(water->device, &water->outside, outside,
                    sizeof(float) * (size_t)rim_start(&job->grid, SHALLOWS_EDGES)));
    for (int which = 0; which < SHALLOWS_EDGES; which++) {
        const wake_edge *edge = &forces->edges[which];
        const bool waves = edge->kind == WAKE_EDGE_WAVES;
        job->edges[which] = (shallows_edge){.outside = (float *)water->outside.memory +
                                                       rim_start(&job->grid, which),
                                            .kind = (int)edge->kind,
                                            .amplitude = waves ? (float)(edge->wave_height / 2) : 0,
                                            .hertz = waves ? (float)(1 / edge->wave_period) : 0};
    }
    job->reservoir =
        (shallows_reservoir){.level = (float)level,
                             .per_depth = holds ? (float)(1 / forces->reservoir_depth) : 0,
                             .rate = RESERVOIR_RATE};
    job->springs = water->springs.memory;
    job->spring_count = forces->spring_count;
    job->friction = (float)(GRAVITY * forces->friction * forces->friction);
    job->rain = (float)forces->rain;
    job->speed_limit = (float)forces->speed_limit;
    job->grid.dry_depth = (float)forces->dry_depth;
    job->longest_step = (float)longest_step(water, forces, rising + forces->rain);
    return shallows_take_writes(water);
}

wake_status wake_shallows_set_forces(wake_shallows *water, const wake_shallows_forces *forces) {
    TRY(check_forces(forces, water->center, water->size));
    LIST(float) outside = {};
    TRY(list_reserve(&outside, (size_t)rim_start(&water->job.grid, SHALLOWS_EDGES)));
    const wake_status status = apply_forces(water, forces, outside.items);
    free(outside.items);
    return status;
}
