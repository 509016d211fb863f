// The sea's spectrum, for the cascades and for the flipbook's bake.
//
// A sea is two wave systems: the wind's, and a swell. The variance of each, for a unit area of wave
// vectors, is a radial factor times an angular one. They are given as logarithms, up to a constant,
// because they span more than the range of a double.
#pragma once

#include "parameters/parameters.h"

typedef enum wave_system { SYSTEM_WIND, SYSTEM_SWELL, WAVE_SYSTEMS } wave_system;

// Every parameter that shapes the spectrum. Doubles only, so that two can be compared as bytes.
typedef struct sea_state {
    double spectrum, wind_speed, fetch, depth, ripples;
    double peak_frequency, peak_wavenumber; // About where the wind's waves are highest.
    double swell_share, swell_wavenumber;
    double heading[WAVE_SYSTEMS][2];
    double spreading[WAVE_SYSTEMS]; // Longuet-Higgins's s.
} sea_state;

sea_state sea_state_of(const settings *values);
double log_radial_spectrum(const sea_state *sea, wave_system system, double wavenumber);

// `direction` is a unit vector.
double log_spreading(const sea_state *sea, wave_system system, const double direction[2]);
