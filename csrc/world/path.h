// A Catmull-Rom curve through points of the plane, addressed by distance along it.
#pragma once

#include "status/status.h"

typedef struct path {
    const double (*points)[2];
    double *distances; // Along the curve, at even steps of its parameter.
    int point_count, step_count;
    bool closed;
} path;

typedef struct path_point {
    double position[2];
    double heading; // Radians.
} path_point;

// The path points into `points`, which must outlast it.
wake_status path_make(const double *points, int count, bool closed, path *made);
void path_free(path *path);

// Wraps around a closed path, and stops at the ends of an open one.
path_point path_at(const path *path, double distance);
