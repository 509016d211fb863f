#include "world/path.h"

#include "lanes/integers.h"
#include "world/numbers.h"

#include <math.h>
#include <stdlib.h>

enum { STEPS_PER_SEGMENT = 64 };

static double coordinate(const path *path, int point, int axis) {
    const int count = path->point_count;
    if (path->closed)
        return path->points[(point + count) % count][axis];
    if (point >= 0 && point < count)
        return path->points[point][axis];
    // A point past the end is the reflection of one before it, so the curve does not slow there.
    const int end = point < 0 ? 0 : count - 1;
    return 2 * path->points[end][axis] -
           path->points[int_min(int_max(2 * end - point, 0), count - 1)][axis];
}

static path_point at_step(const path *path, double step) {
    const int segment = int_min((int)step, path->step_count - 1) / STEPS_PER_SEGMENT;
    const double t = step / STEPS_PER_SEGMENT - segment;
    path_point point;
    double tangent[2];
    for (int axis = 0; axis < 2; axis++) {
        const double start = coordinate(path, segment, axis);
        const double before = coordinate(path, segment - 1, axis) - start;
        const double end = coordinate(path, segment + 1, axis) - start;
        const double after = coordinate(path, segment + 2, axis) - start;
        const double linear = (end - before) / 2, square = before + 2 * end - after / 2;
        const double cubic = end - linear - square;
        point.position[axis] = start + t * (linear + t * (square + t * cubic));
        tangent[axis] = linear + t * (2 * square + 3 * t * cubic);
    }
    point.heading = atan2(tangent[1], tangent[0]);
    return point;
}

wake_status path_make(const double *points, int count, bool closed, path *made) {
    path path = {.points = (const double (*)[2])points,
                 .point_count = count,
                 .step_count = int_max(closed ? count : count - 1, 1) * STEPS_PER_SEGMENT,
                 .closed = closed};
    const size_t bytes = sizeof(double) * ((size_t)path.step_count + 1);
    path.distances = malloc(bytes);
    if (!path.distances)
        return fail_memory(bytes);
    path.distances[0] = 0;
    path_point last = at_step(&path, 0);
    for (int step = 1; step <= path.step_count; step++) {
        const path_point next = at_step(&path, step);
        path.distances[step] =
            path.distances[step - 1] +
            hypot(next.position[0] - last.position[0], next.position[1] - last.position[1]);
        last = next;
    }
    *made = path;
    return WAKE_OK;
}

void path_free(path *path) {
    free(path->distances);
}

path_point path_at(const path *path, double distance) {
    const double length = path->distances[path->step_count];
    if (path->closed && length > 0)
        distance -= floor(distance / length) * length;
    const int low = interval_holding(path->distances, path->step_count + 1, distance);
    const double span = path->distances[low + 1] - path->distances[low];
    const double part = span > 0 ? (distance - path->distances[low]) / span : 0;
    return at_step(path, low + fmin(fmax(part, 0), 1));
}
