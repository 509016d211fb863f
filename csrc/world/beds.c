// The height of the ground.
#include "world/world.h"

enum { MAX_BED_SIDE = 16384 };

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

// Finds the line at or before a coordinate, and the share of the way to the next. False if the
// coordinate is off the grid.
static bool locate(const double *lines, int count, double at, ptrdiff_t *line, double *past) {
    if (at < lines[0] || at > lines[count - 1])
        return false;
    const int before = interval_holding(lines, count, at);
    *line = before;
    *past = (at - lines[before]) / (lines[before + 1] - lines[before]);
    return true;
}

double bed_height(const world *world, const double point[2]) {
    double highest = -INFINITY;
    for (size_t i = 0; i < world->parts.beds.count; i++) {
        const wake_bed_desc *bed = &world->parts.beds.items[i].desc;
        ptrdiff_t column = 0, row = 0;
        double across = 0, up = 0;
        if (!locate(bed->x, bed->columns, point[0] - bed->center[0], &column, &across) ||
            !locate(bed->y, bed->rows, point[1] - bed->center[1], &row, &up))
            continue;
        const double *below = bed->heights + row * bed->columns + column,
                     *above = below + bed->columns;
        const double low = below[0] + (below[1] - below[0]) * across;
        const double high = above[0] + (above[1] - above[0]) * across;
        highest = fmax(highest, low + (high - low) * up);
    }
    return highest;
}
