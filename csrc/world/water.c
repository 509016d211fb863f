// Bodies of water.
#include "world/world.h"

wake_water_desc wake_water_defaults(void) {
    return (wake_water_desc){.size = {INFINITY, INFINITY}};
}

static wake_status check(const void *given) {
    const wake_water_desc *desc = given;
    TRY(check_range("level", desc->level, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(check_ranges("center", desc->center, 2, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(check_ranges("size", desc->size, 2, 0, INFINITY));
    if (desc->gradient_stops != 0)
        TRY(check_range("the number of gradient stops", desc->gradient_stops, 2,
                        MAX_GRADIENT_STOPS));
    for (ptrdiff_t i = 0; i < desc->gradient_stops; i++) {
        const double *stop = desc->gradient + 4 * i;
        TRY(check_range("the thickness of each gradient stop, in rising order,", stop[0],
                        i > 0 ? stop[-4] : 0, 1000));
        for (int component = 1; component < 4; component++)
            TRY(check_like(PARAMETER_deep_color, "a gradient's color", stop[component]));
    }
    return WAKE_OK;
}

static void visit(cursor *at, void *desc) {
    wake_water_desc *water = desc;
    visit_real(at, &water->level);
    visit_reals(at, water->center, 2);
    visit_reals(at, water->size, 2);
    visit_length(at, &water->gradient_stops);
    water->gradient = visit_array(at, water->gradient, 32.0 * water->gradient_stops);
}

const part_kind water_part = {"water bodies", MAX_WATERS, .visit = visit, .check = check};

wake_status check_water_index(const world *world, int water, int least) {
    const int count = (int)world->parts.waters.count;
    if (water >= least && water < count)
        return WAKE_OK;
    return fail(WAKE_ERROR_VALUE, "there is no water body %d: the scene has %d", water, count);
}

settings water_settings(const world *world, int water, const settings *base) {
    settings values = *base;
    settings_override(&values, &world->parts.waters.items[water].own);
    return values;
}

water_choice water_at(const world *world, const double point[2]) {
    water_choice best = {.index = -1, .outside = INFINITY};
    for (size_t i = 0; i < world->parts.waters.count; i++) {
        const wake_water_desc *body = &world->parts.waters.items[i].desc;
        const double x = fmax(fabs(point[0] - body->center[0]) - body->size[0] / 2, 0),
                     y = fmax(fabs(point[1] - body->center[1]) - body->size[1] / 2, 0);
        const double outside = sqrt(x * x + y * y);
        if (i == 0 || outside < best.outside ||
            (outside == best.outside && body->level > best.level))
            best = (water_choice){(int)i, body->level, outside};
    }
    return best;
}
