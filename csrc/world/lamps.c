// Point lights and spot lights.
#include "world/world.h"

wake_lamp_desc wake_lamp_defaults(void) {
    return (wake_lamp_desc){.color = {5, 5 * 0.5, 5 * 0.17},
                            .range = 16,
                            .direction = {0, 0, -1},
                            .inner_angle = 0,
                            .outer_angle = 180};
}

static wake_status check(const void *given) {
    const wake_lamp_desc *desc = given;
    const double *direction = desc->direction;
    TRY(check_ranges("position", desc->position, 3, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(check_ranges("color", desc->color, 3, 0, 1e6));
    TRY(check_range("range", desc->range, 0.01, 1e4));
    TRY(check_range("the length of direction",
                    hypot(hypot(direction[0], direction[1]), direction[2]), 1e-9, WORLD_LIMIT));
    TRY(check_range("outer_angle", desc->outer_angle, 0.1, 180));
    return check_range("inner_angle", desc->inner_angle, 0, desc->outer_angle);
}

static void visit(cursor *at, void *desc) {
    wake_lamp_desc *lamp = desc;
    visit_reals(at, lamp->position, 3);
    visit_reals(at, lamp->color, 3);
    visit_real(at, &lamp->range);
    visit_reals(at, lamp->direction, 3);
    visit_real(at, &lamp->inner_angle);
    visit_real(at, &lamp->outer_angle);
}

const part_kind lamp_part = {"lamps", MAX_LAMPS, .visit = visit, .check = check};
