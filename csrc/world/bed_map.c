// The beds joined into one grid on the device, for the waves to feel.
//
// The grid has every bed's lines, so it is exact unless they are too many.
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

// The lines of one axis, in meters from the map's center.
typedef struct map_axis {
    double lines[MAX_BED_MAP_LINES];
    int count;
} map_axis;

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static const wake_bed_desc *bed_at(const world *world, size_t index) {
    return &world->parts.beds.items[index].desc;
}

static int line_count(const wake_bed_desc *bed, int axis) {
    return axis ? bed->rows : bed->columns;
}

static double line_of(const world *world, const wake_bed_desc *bed, int axis, int line) {
    return (axis ? bed->y : bed->x)[line] + (bed->center[axis] - bed_at(world, 0)->center[axis]);
}

static wake_status find_axis(const world *world, int axis, map_axis *found) {
    LIST(double) all = {};
    for (size_t i = 0; i < world->parts.beds.count; i++)
        all.count += (size_t)line_count(bed_at(world, i), axis);
    TRY(list_reserve(&all, all.count));
    for (size_t i = 0, next = 0; i < world->parts.beds.count; i++)
        for (int line = 0; line < line_count(bed_at(world, i), axis); line++)
            all.items[next++] = line_of(world, bed_at(world, i), axis, line);
    qsort(all.items, all.count, sizeof *all.items, compare_doubles);
    const size_t kept = all.count < MAX_BED_MAP_LINES ? all.count : MAX_BED_MAP_LINES;
    for (size_t i = 0; i < kept; i++)
        found->lines[i] = all.items[i * (all.count - 1) / (kept - 1)];
    found->count = (int)kept;
    free(all.items);
    return WAKE_OK;
}

static int nearest_line(const map_axis *axis, double at) {
    const int before = interval_holding(axis->lines, axis->count, at);
    return before + (axis->lines[before + 1] - at < at - axis->lines[before]);
}

// Raises the map to a bed. Where lines were dropped, it keeps the highest of the points between.
static void add_bed(const world *world, const wake_bed_desc *bed, const map_axis axes[2],
                    double base, float *heights) {
    bed_place places[2][MAX_BED_MAP_LINES];
    int first[2] = {}, count[2] = {};
    for (int axis = 0; axis < 2; axis++) {
        const int last = line_count(bed, axis) - 1;
        const double low = line_of(world, bed, axis, 0), high = line_of(world, bed, axis, last);
        const double *lines = axis ? bed->y : bed->x;
        for (int i = 0; i < axes[axis].count && axes[axis].lines[i] <= high; i++)
            if (axes[axis].lines[i] < low)
                first[axis] = i + 1;
            else
                places[axis][count[axis]++] =
                    place_on_axis(lines, last + 1, lines[0] + (axes[axis].lines[i] - low));
    }
    for (int y = 0; y < count[1]; y++)
        for (int x = 0; x < count[0]; x++) {
            float *height = heights + (first[1] + y) * axes[0].count + first[0] + x;
            *height =
                fmaxf(*height, (float)(height_of_bed(bed, places[0][x], places[1][y]) - base));
        }
    if (axes[0].count < MAX_BED_MAP_LINES && axes[1].count < MAX_BED_MAP_LINES)
        return;
    int16_t columns[MAX_BED_SIDE];
    for (int x = 0; x < bed->columns; x++)
        columns[x] = (int16_t)nearest_line(&axes[0], line_of(world, bed, 0, x));
    for (int y = 0; y < bed->rows; y++) {
        float *row = heights + nearest_line(&axes[1], line_of(world, bed, 1, y)) * axes[0].count;
        for (int x = 0; x < bed->columns; x++)
            row[columns[x]] =
                fmaxf(row[columns[x]], (float)(bed->heights[y * bed->columns + x] - base));
    }
}

// Where there is no bed, the ground slopes away from the nearest, so that waves grow gradually.
static void slope_away(const map_axis axes[2], const float *heights, float *sloped) {
    const int columns = axes[0].count, rows = axes[1].count;
    for (int way = 1; way >= -1; way -= 2)
        for (int y = way > 0 ? 0 : rows - 1; y >= 0 && y < rows; y += way)
            for (int x = way > 0 ? 0 : columns - 1; x >= 0 && x < columns; x += way) {
                const int at[2] = {x, y}, cell = y * columns + x;
                for (int axis = 0; axis < 2 && heights[cell] == -INFINITY; axis++) {
                    const int from = at[axis] - way;
                    if (from >= 0 && from < axes[axis].count)
                        sloped[cell] = fmaxf(
                            sloped[cell], sloped[cell - way * (axis ? columns : 1)] -
                                              BED_RUNOFF * (float)fabs(axes[axis].lines[at[axis]] -
                                                                       axes[axis].lines[from]));
                }
            }
}

// `floats` has room for the lines of both axes, and for the heights twice over.
static wake_status fill_map(world *world, const map_axis axes[2], float *floats) {
    const int cells = axes[0].count * axes[1].count;
    float *next = floats;
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i < axes[axis].count; i++)
            *next++ = (float)axes[axis].lines[i];
    float *heights = next + cells;
    for (int i = 0; i < cells; i++)
        heights[i] = -INFINITY;
    for (size_t i = 0; i < world->parts.beds.count; i++) {
        TRY(device_poll(world->device));
        add_bed(world, bed_at(world, i), axes, bed_at(world, 0)->heights[0], heights);
    }
    for (int i = 0; i < cells; i++)
        next[i] = fmaxf(heights[i], (float)(-4 * WORLD_LIMIT));
    slope_away(axes, heights, next);
    return buffer_fill(world->device, &world->bed_map.floats, floats,
                       sizeof(float) * (size_t)(heights - floats));
}

wake_status world_map_beds(world *world) {
    if (world->parts.beds.count == 0 || world->bed_map.revision == world->revision)
        return WAKE_OK;
    map_axis axes[2];
    for (int axis = 0; axis < 2; axis++) {
        TRY(find_axis(world, axis, &axes[axis]));
        world->bed_map.size[axis] = axes[axis].count;
    }
    LIST(float) floats = {};
    TRY(list_reserve(&floats, 2 * (size_t)(axes[0].count + 1) * (size_t)(axes[1].count + 1)));
    const wake_status status = fill_map(world, axes, floats.items);
    free(floats.items);
    world->bed_map.revision = status == WAKE_OK ? world->revision : 0;
    return status;
}

bed_sampler bed_sampler_at(const world *world, const double origin[2], double level) {
    if (world->parts.beds.count == 0)
        return (bed_sampler){};
    const wake_bed_desc *first = bed_at(world, 0);
    return (bed_sampler){
        .floats = world->bed_map.floats.memory,
        .size = {world->bed_map.size[0], world->bed_map.size[1]},
        .origin = {(float)(origin[0] - first->center[0]), (float)(origin[1] - first->center[1])},
        .level = (float)(level - first->heights[0])};
}
