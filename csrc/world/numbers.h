// Small pieces of arithmetic that the world, the simulation and the views share.
#pragma once

#include <math.h>

// The fractional part, as a float. Phases are wrapped in doubles so that they stay precise.
static inline float wrapped(double value) {
    return (float)(value - floor(value));
}

static inline double radians(double degrees) {
    return degrees * (3.14159265358979323846 / 180);
}

// The index of the last of some rising values that is not above `value`, from 0 to count - 2.
static inline int interval_holding(const double *rising, int count, double value) {
    int low = 0;
    for (int span = count - 1; span > 1; span -= span / 2)
        low += rising[low + span / 2] <= value ? span / 2 : 0;
    return low;
}
