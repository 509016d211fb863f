// The dispersion of gravity waves, for the wake and for the sea.
#pragma once

#include "flow/jobs.h"

#include <math.h>

static inline double angular_frequency(double wavenumber, double depth) {
    return sqrt(GRAVITY * wavenumber * tanh(wavenumber * depth));
}
