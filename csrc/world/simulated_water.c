// Shallow water that takes the place of part of a body.
#include "shallows/shallows.h"
#include "world/world.h"

enum { MAX_SIMULATED_SIDE = 2048 };

static wake_status check(const void *given) {
    const wake_simulated_water_desc *desc = given;
    TRY(check_range("the columns of simulated water", desc->shallows.columns, 2,
                    MAX_SIMULATED_SIDE));
    TRY(check_range("the rows of simulated water", desc->shallows.rows, 2, MAX_SIMULATED_SIDE));
    TRY(check_range("surf", desc->surf, 0, 4));
    return check_shallows(&desc->shallows);
}

static wake_status check_references(const void *given, const part_counts *counts) {
    const wake_simulated_water_desc *desc = given;
    if (desc->water >= 0 && (size_t)desc->water < counts->of[PART_water])
        return WAKE_OK;
    return fail(WAKE_ERROR_VALUE, "there is no water body %d to simulate: add one first",
                desc->water);
}

static void visit_forces(cursor *at, wake_shallows_forces *forces) {
    static_assert(sizeof(wake_spring) == sizeof(double[4]), "a spring is packed as four reals");
    double *reals[] = {&forces->friction,        &forces->rain,
                       &forces->speed_limit,     &forces->dry_depth,
                       &forces->reservoir_level, &forces->reservoir_depth};
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++)
        visit_real(at, reals[i]);
    for (wake_edge *edge = forces->edges; edge < forces->edges + SHALLOWS_EDGES; edge++) {
        edge->kind = (wake_edge_kind)visit_integer(at, edge->kind, 0, INT8_MAX);
        visit_real(at, &edge->level);
        visit_real(at, &edge->discharge);
        visit_real(at, &edge->wave_height);
        visit_real(at, &edge->wave_period);
    }
    visit_length(at, &forces->spring_count);
    forces->springs = visit_array(at, forces->springs, 32.0 * forces->spring_count);
}

static void visit(cursor *at, void *desc) {
    wake_simulated_water_desc *water = desc;
    wake_shallows_desc *shallows = &water->shallows;
    visit_length(at, &shallows->columns);
    visit_length(at, &shallows->rows);
    const double cells = (double)shallows->columns * shallows->rows;
    shallows->bed = visit_array(at, shallows->bed, 8 * cells);
    shallows->depth =
        visit_flag(at, shallows->depth) ? visit_array(at, shallows->depth, 4 * cells) : nullptr;
    shallows->velocity = visit_flag(at, shallows->velocity)
                             ? visit_array(at, shallows->velocity, 8 * cells)
                             : nullptr;
    visit_reals(at, shallows->center, 2);
    visit_real(at, &shallows->extent);
    visit_forces(at, &shallows->forces);
    visit_reference(at, &water->water);
    visit_real(at, &water->surf);
    water->frozen = visit_flag(at, water->frozen);
    water->drives_current = visit_flag(at, water->drives_current);
}

wake_simulated_water_desc wake_simulated_water_defaults(void) {
    return (wake_simulated_water_desc){.shallows = wake_shallows_defaults(),
                                       .drives_current = true};
}

const part_kind simulated_water_part = {"simulated waters", 1, .visit = visit, .check = check,
                                        .check_references = check_references};
