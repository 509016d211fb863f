#include "sea/spectrum.h"

#include "flow/dispersion.h"

// The standard deviation of the logarithm of a swell's wavenumber.
static constexpr double SWELL_BANDWIDTH = 0.12;

// wave_ripples is half in effect for waves that are this many times as short as the highest.
static constexpr double RIPPLE_ONSET = 5;

static void find_peak(sea_state *sea) {
    // JONSWAP's peak, but never below that of a fully developed sea.
    sea->peak_frequency = fmax(22 * cbrt(GRAVITY * GRAVITY / (sea->wind_speed * sea->fetch)),
                               0.855 * GRAVITY / sea->wind_speed);
    // Eckart's approximation is within 5% at any depth.
    const double deep = pow(sea->peak_frequency, 2) / GRAVITY;
    sea->peak_wavenumber = sea->spectrum == SPECTRUM_phillips
                               ? sqrt(2.0 / 3) * GRAVITY / pow(sea->wind_speed, 2)
                               : deep / sqrt(tanh(deep * sea->depth));
}

sea_state sea_state_of(const settings *values) {
    sea_state sea = {.spectrum = values->wave_spectrum,
                     .wind_speed = values->wind_speed,
                     .fetch = values->wind_fetch,
                     .depth = values->sea_depth,
                     .ripples = values->wave_ripples,
                     .swell_share = values->sea_swell,
                     .swell_wavenumber = 2 * M_PI / values->sea_swell_wavelength};
    const double headings[] = {values->wind_direction, values->sea_swell_direction},
                 spreads[] = {values->wave_spread, values->sea_swell_spread};
    for (int system = 0; system < WAVE_SYSTEMS; system++) {
        sea.heading[system][0] = cos(headings[system] * (M_PI / 180));
        sea.heading[system][1] = sin(headings[system] * (M_PI / 180));
        sea.spreading[system] = 2 / pow(spreads[system] * (M_PI / 180), 2) - 1;
    }
    find_peak(&sea);
    return sea;
}

// JONSWAP (Hasselmann et al. 1973), with the TMA correction for depth (Bouws et al. 1985).
static double log_jonswap(const sea_state *sea, double wavenumber) {
    const double omega = angular_frequency(wavenumber, sea->depth), peak = sea->peak_frequency;
    const double off_peak = (omega - peak) / ((omega <= peak ? 0.07 : 0.09) * peak);
    const double enhancement = log(3.3) * exp(-off_peak * off_peak / 2);
    const double depth = fmin(omega * sqrt(sea->depth / GRAVITY), 2);
    const double tma = depth <= 1 ? depth * depth / 2 : 1 - (2 - depth) * (2 - depth) / 2;
    const double group_speed =
        (angular_frequency(1.001 * wavenumber, sea->depth) - omega) / (0.001 * wavenumber);
    const double below = (peak / omega) * (peak / omega);
    return -5 * log(omega) - 1.25 * below * below + enhancement +
           log(tma * group_speed / wavenumber);
}

double log_radial_spectrum(const sea_state *sea, wave_system system, double wavenumber) {
    if (system == SYSTEM_SWELL) {
        const double off_peak = log(wavenumber / sea->swell_wavenumber) / SWELL_BANDWIDTH;
        return -off_peak * off_peak / 2 - 2 * log(wavenumber);
    }
    const double shortness = pow(wavenumber / (RIPPLE_ONSET * sea->peak_wavenumber), 2);
    const double ripples = 2 * log((1 + sea->ripples * shortness) / (1 + shortness));
    if (sea->spectrum == SPECTRUM_jonswap)
        return log_jonswap(sea, wavenumber) + ripples;
    const double longness = GRAVITY / (wavenumber * sea->wind_speed * sea->wind_speed);
    return ripples - longness * longness - 4 * log(wavenumber);
}

// Longuet-Higgins's spreading: cos^2s of half the angle, which is about sqrt(2 / (s + 1)) wide.
double log_spreading(const sea_state *sea, wave_system system, const double direction[2]) {
    const double *heading = sea->heading[system];
    const double cosine = direction[0] * heading[0] + direction[1] * heading[1];
    return sea->spreading[system] * log(fmax((1 + cosine) / 2, 1e-12));
}

wake_status wake_sea_spectrum(const wake_setting *given, int count, const double *wave_vectors,
                              size_t vector_count, wake_wave_mode *modes) {
    settings values = settings_defaults();
    TRY(settings_apply(&values, SCENE_PARAMETERS, given, count, nullptr));
    TRY(check_ranges("wave_vectors", wave_vectors, 2 * vector_count, -1e6, 1e6));
    const sea_state sea = sea_state_of(&values);
    for (size_t i = 0; i < vector_count; i++) {
        const double *vector = wave_vectors + 2 * i;
        const double wavenumber = fmax(hypot(vector[0], vector[1]), 1e-6);
        const double direction[2] = {vector[0] / wavenumber, vector[1] / wavenumber};
        modes[i].frequency = angular_frequency(wavenumber, sea.depth);
        for (wave_system system = 0; system < WAVE_SYSTEMS; system++)
            modes[i].log_variance[system] = log_radial_spectrum(&sea, system, wavenumber) +
                                            log_spreading(&sea, system, direction);
    }
    return WAKE_OK;
}
