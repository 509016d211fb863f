// The height of the ground.
#include "world/world.h"

static wake_status check_axis(const char *name, const double *lines, int count) {
    TRY(check_ranges(name, lines, (size_t)count, -WORLD_LIMIT, WORLD_LIMIT));
    for (int i = 1; i < count; i++)
        if (lines[i] <= lines[i - 1])
            return fail(WAKE_ERROR_VALUE, "%s must rise, and goes from %g to %g", name,
                        lines[i - 1], lines[i]);
    return WAKE_OK;
}

static wake_status check(const void *given) {
    const wake_bed_desc *desc = given;
    TRY(check_range("a bed's columns", desc->columns, 2, MAX_BED_SIDE));
    TRY(check_range("a bed's rows", desc->rows, 2, MAX_BED_SIDE));
    TRY(check_ranges("center", desc->center, 2, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(check_axis("a bed's x", desc->x, desc->columns));
    TRY(check_axis("a bed's y", desc->y, desc->rows));
    return check_ranges("a bed's heights", desc->heights,
                        (size_t)desc->columns * (size_t)desc->rows, -WORLD_LIMIT, WORLD_LIMIT);
}

static void visit(cursor *at, void *desc) {
    wake_bed_desc *bed = desc;
    visit_length(at, &bed->columns);
    visit_length(at, &bed->rows);
    visit_reals(at, bed->center, 2);
    bed->x = visit_array(at, bed->x, 8.0 * bed->columns);
    bed->y = visit_array(at, bed->y, 8.0 * bed->rows);
    bed->heights = visit_array(at, bed->heights, 8.0 * bed->columns * bed->rows);
}

const part_kind bed_part = {"beds", 1024, .visit = visit, .check = check};

bed_place place_on_axis(const double *lines, int count, double at) {
    const int before = interval_holding(lines, count, at);
    return (bed_place){before, (at - lines[before]) / (lines[before + 1] - lines[before])};
}

double height_of_bed(const wake_bed_desc *bed, bed_place x, bed_place y) {
    const double *below = bed->heights + y.line * bed->columns + x.line,
                 *above = below + bed->columns;
    const double low = below[0] + (below[1] - below[0]) * x.past;
    const double high = above[0] + (above[1] - above[0]) * x.past;
    return low + (high - low) * y.past;
}

double bed_height(const world *world, const double point[2]) {
    double highest = -INFINITY;
    for (size_t i = 0; i < world->parts.beds.count; i++) {
        const wake_bed_desc *bed = &world->parts.beds.items[i].desc;
        const double x = point[0] - bed->center[0], y = point[1] - bed->center[1];
        if (x >= bed->x[0] && x <= bed->x[bed->columns - 1] && y >= bed->y[0] &&
            y <= bed->y[bed->rows - 1])
            highest = fmax(highest, height_of_bed(bed, place_on_axis(bed->x, bed->columns, x),
                                                  place_on_axis(bed->y, bed->rows, y)));
    }
    return highest;
}
