#include "sea/modes.h"

#include "devices/threads.h"
#include "flow/dispersion.h"
#include "sea/random.h"

#include <stdlib.h>
#include <string.h>

// Too few cascades may hold little of the spectrum. They are then raised to this share of it, so
// that the sea keeps its height.
static constexpr double LEAST_SHARE = 0.92;

// Waves that are this many times as short as the highest move the water sideways less and less.
// Otherwise the ripples would use up the choppiness that the surface can take without folding.
static constexpr double CHOPPY_RANGE = 8;

enum { PHASES = 1024 };

// What depends only on a mode's wavenumber, for an eighth of the modes.
typedef struct radial_terms {
    double log_variance[WAVE_SYSTEMS]; // Minus infinity outside the cascade's band.
    double waves, hertz, pull;
} radial_terms;

typedef struct mode_search {
    const sea_desc *desc;
    sea_modes *modes;
    int reach, strip_lanes; // Modes have from -reach to reach - 1 waves along each axis.
    radial_terms *radial;
    double (*variances)[WAVE_SYSTEMS];
    double log_most[MAX_CASCADES][WAVE_SYSTEMS], totals[MAX_CASCADES][WAVE_SYSTEMS];
    double weights[MAX_CASCADES][WAVE_SYSTEMS]; // From `variances` to square meters.
    double phasors[PHASES][2];
} mode_search;

static radial_terms *radial_at(const mode_search *search, int cascade, int x, int y) {
    const int side = search->reach + 1;
    return &search->radial[(cascade * side + int_max(abs(x), abs(y))) * side +
                           int_min(abs(x), abs(y))];
}

static double *variances_at(const mode_search *search, int cascade, int x, int y) {
    const int side = 2 * search->reach;
    return search->variances[(cascade * side + y + search->reach) * side + x + search->reach];
}

static double variance_at(const mode_search *search, int cascade, int x, int y) {
    const double *parts = variances_at(search, cascade, x, y), *weights = search->weights[cascade];
    return parts[SYSTEM_WIND] * weights[SYSTEM_WIND] + parts[SYSTEM_SWELL] * weights[SYSTEM_SWELL];
}

static double share_of(const sea_state *sea, wave_system system) {
    return system == SYSTEM_SWELL ? sea->swell_share : 1 - sea->swell_share;
}

static void find_radial_terms(mode_search *search, int index) {
    const sea_state *sea = &search->desc->state;
    const cascade *band = &search->modes->cascades[index];
    const double step = 2 * M_PI / band->tile, choppy = CHOPPY_RANGE * sea->peak_wavenumber;
    double *most = search->log_most[index];
    most[SYSTEM_WIND] = most[SYSTEM_SWELL] = -INFINITY;
    for (int x = 0; x <= search->reach; x++)
        for (int y = 0; y <= x; y++) {
            const double waves = sqrt(x * x + y * y), wavenumber = waves * step;
            radial_terms *terms = radial_at(search, index, x, y);
            *terms = (radial_terms){{-INFINITY, -INFINITY}, .waves = waves};
            if (waves < band->fewest_waves || waves >= search->reach)
                continue;
            terms->hertz = angular_frequency(wavenumber, sea->depth) / (2 * M_PI);
            terms->pull = 1 / sqrt(1 + (wavenumber / choppy) * (wavenumber / choppy));
            for (wave_system system = 0; system < WAVE_SYSTEMS; system++)
                if (share_of(sea, system) > 0) {
                    terms->log_variance[system] = log_radial_spectrum(sea, system, wavenumber);
                    most[system] = fmax(most[system], terms->log_variance[system]);
                }
        }
}

// Finds each mode's variance in each system, relative to the most in its cascade.
static void find_variances(const void *context, int cascade) {
    mode_search *search = *(mode_search *const *)context;
    find_radial_terms(search, cascade);
    double totals[WAVE_SYSTEMS] = {};
    for (int y = -search->reach; y < search->reach; y++)
        for (int x = -search->reach; x < search->reach; x++)
            for (wave_system system = 0; system < WAVE_SYSTEMS; system++) {
                const radial_terms *terms = radial_at(search, cascade, x, y);
                const double radial =
                    terms->log_variance[system] - search->log_most[cascade][system];
                double *variance = variances_at(search, cascade, x, y) + system;
                *variance = 0;
                if (radial > -60) {
                    const double direction[2] = {x / terms->waves, y / terms->waves};
                    *variance =
                        exp(radial + log_spreading(&search->desc->state, system, direction));
                }
                totals[system] += *variance;
            }
    memcpy(search->totals[cascade], totals, sizeof totals);
}

// Scales the systems to their shares of a sea of 1 m, whose variance is 1/16.
static void find_weights(mode_search *search) {
    const int count = (int)search->desc->count;
    double used = 0;
    for (wave_system system = 0; system < WAVE_SYSTEMS; system++) {
        const double share = share_of(&search->desc->state, system);
        double most = -INFINITY, total = 0;
        for (int i = 0; i < MAX_CASCADES; i++)
            most = fmax(most, search->log_most[i][system]);
        for (int i = 0; i < MAX_CASCADES && share > 0; i++) {
            const double tile = search->modes->cascades[i].tile;
            search->weights[i][system] = exp(search->log_most[i][system] - most) / (tile * tile);
            total += search->weights[i][system] * search->totals[i][system];
        }
        for (int i = 0; i < MAX_CASCADES && share > 0; i++) {
            search->weights[i][system] *= share / (16 * total);
            used += i < count ? 16 * search->weights[i][system] * search->totals[i][system] : 0;
        }
    }
    for (int i = 0; i < count; i++)
        for (wave_system system = 0; system < WAVE_SYSTEMS; system++)
            search->weights[i][system] *= fmax(LEAST_SHARE / fmax(used, 1e-280), 1);
}

static void find_deviations(const mode_search *search, int index) {
    cascade *band = &search->modes->cascades[index];
    double height = 0, slope = 0, displacement = 0, convergence = 0, set_down = 0;
    for (int y = -search->reach; y < search->reach; y++)
        for (int x = -search->reach; x < search->reach; x++) {
            const radial_terms *terms = radial_at(search, index, x, y);
            const double variance = variance_at(search, index, x, y), waves = x * x + y * y;
            height += variance;
            set_down += variance * terms->pull * terms->waves;
            slope += variance * waves;
            displacement += variance * terms->pull * terms->pull;
            convergence += variance * terms->pull * terms->pull * waves;
        }
    // The floor keeps a cascade with no waves from dividing by zero.
    const double least = 1e-24, step = 2 * M_PI / band->tile;
    band->set_down = set_down * step;
    band->height = sqrt(height + least);
    band->slope = sqrt(slope + least) * step;
    band->displacement = sqrt(displacement + least);
    band->convergence = sqrt(convergence + least) * step;
}

// A wave's complex amplitude, in its cascade's standard deviations.
static void find_amplitude(const mode_search *search, int cascade, int x, int y,
                           double amplitude[2]) {
    // Interpolation between texels keeps (2 + cos) / 3 of a wave's variance along each axis.
    const int turn = PHASES / (4 * search->reach);
    const double kept =
        (2 + search->phasors[abs(x) * turn][0]) * (2 + search->phasors[abs(y) * turn][0]) / 9;
    const double size = sqrt(variance_at(search, cascade, x, y) / (2 * kept)) /
                        search->modes->cascades[cascade].height;
    const float phase =
        random_share((uint32_t)search->desc->seed, (cascade * 1024L + y) * 1024 + x);
    for (int i = 0; i < 2; i++)
        amplitude[i] = size > 1e-9 ? size * search->phasors[(int)(phase * PHASES)][i] : 0;
}

// A real surface pairs each wave with the conjugate of the opposite one.
static void write_words(const void *context, int index) {
    const mode_search *search = *(mode_search *const *)context;
    find_deviations(search, index);
    const cascade *band = &search->modes->cascades[index];
    const int reach = search->reach, side = 2 * reach, lanes = search->strip_lanes;
    for (int y = 1 - reach; y < reach && index < search->desc->count; y++)
        for (int x = 1 - reach; x < reach; x++) {
            const radial_terms *terms = radial_at(search, index, x, y);
            if (terms->hertz == 0)
                continue;
            double own[2], opposite[2];
            find_amplitude(search, index, x, y, own);
            find_amplitude(search, index, -x, -y, opposite);
            const double words[MODE_WORDS] = {[MODE_COSINE] = own[0] + opposite[0],
                                              own[1] - opposite[1],
                                              [MODE_SINE] = own[1] + opposite[1],
                                              opposite[0] - own[0],
                                              [MODE_HERTZ] = terms->hertz,
                                              [MODE_PULL] = terms->pull * band->height /
                                                            (terms->waves * band->displacement)};
            const int column = index * side + x + reach;
            float *first = search->modes->words.items +
                           (column / lanes * side + y + reach) * MODE_WORDS * lanes +
                           column % lanes;
            for (int i = 0; i < MODE_WORDS; i++)
                first[i * lanes] = (float)words[i];
        }
}

// Each band ends where its waves have four texels, and the next one starts there. The tiles' ratio
// is irrational, so they never line up.
static void lay_out_cascades(const sea_desc *desc, cascade cascades[MAX_CASCADES]) {
    const double ratio = sqrt(desc->size) * M_PI / 6;
    for (int i = 0; i < MAX_CASCADES; i++)
        cascades[i] = (cascade){.tile = desc->tile / pow(ratio, i),
                                .fewest_waves = i > 0 ? desc->size / 4 / ratio : 1};
}

wake_status find_modes(const sea_desc *desc, int strip_lanes, int threads, sea_modes *modes) {
    const size_t reach = (size_t)desc->size / 4, each = 4 * reach * reach;
    const size_t radial =
        MAX_CASCADES * (reach + 1) * (reach + 1) * sizeof(radial_terms) / sizeof(double);
    const size_t words = (size_t)fmax(desc->count, FOAMING_CASCADES) * each * MODE_WORDS;
    TRY(list_reserve(&modes->scratch, radial + MAX_CASCADES * each * WAVE_SYSTEMS));
    TRY(list_reserve(&modes->words, words));
    modes->words.count = words;
    memset(modes->words.items, 0, sizeof(float) * words);
    lay_out_cascades(desc, modes->cascades);
    mode_search *search =
        &(mode_search){.desc = desc,
                       .modes = modes,
                       .reach = (int)reach,
                       .strip_lanes = strip_lanes,
                       .radial = (radial_terms *)modes->scratch.items,
                       .variances = (double (*)[WAVE_SYSTEMS])(modes->scratch.items + radial)};
    for (int i = 0; i < PHASES; i++) {
        search->phasors[i][0] = cos(2 * M_PI * i / PHASES);
        search->phasors[i][1] = sin(2 * M_PI * i / PHASES);
    }
    parallel_for(threads, MAX_CASCADES, find_variances, (const void *)&search);
    find_weights(search);
    parallel_for(threads, MAX_CASCADES, write_words, (const void *)&search);
    return WAKE_OK;
}

void release_modes(sea_modes *modes) {
    free(modes->words.items);
    free(modes->scratch.items);
}
