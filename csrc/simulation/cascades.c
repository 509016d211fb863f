// The spectral sea as one water body has it: at its own height and choppiness.
#include "simulation/simulation.h"

// The most that the convergence's standard deviation may be at a choppiness of 1. Much more, and
// the surface would often fold.
static constexpr double MOST_CONVERGENCE = 0.25;

// A cascade that strains the surface by less than this is not moved sideways.
static constexpr double LEAST_CONVERGENCE = 0.004;

// The highest crest of a flipbook, and so `height` 1 in shading, is about this many significant
// heights.
static constexpr double HIGHEST_CREST = 1.1;

// The wind's highest waves, counted across a cascade's tile.
static double peak_in(const sea *sea, const cascade *band) {
    return sea->desc.state.peak_wavenumber * band->tile / radians(360);
}

// A small tile shows its lattice only if no longer waves hide it.
static double zones_of(const sea *sea, const cascade *band) {
    return 3 * fmin(fmax(2 * peak_in(sea, band) / band->fewest_waves - 1, 0), 1);
}

// The octaves over which a cascade has its slopes, as mip levels see them.
static double octaves_of(const sea *sea, const cascade *band) {
    return fmax(log2(sea->desc.size / fmax(band->fewest_waves, peak_in(sea, band))) - 1, 1);
}

void add_cascades(const sea *sea, const settings *values, const double origin[2],
                  wave_moment moment, wave_field *field) {
    const double height = values->wave_height, span = SEA_RANGE * height;
    const double chop =
        values->choppiness * fmin(MOST_CONVERGENCE / fmax(sea_convergence(sea) * height, 1e-9), 1);
    sea_sampler *sampler = &field->sea;
    sampler->count = (int)sea->desc.count;
    sampler->log2_size = lowest_bit((unsigned)sea->desc.size);
    const int words = (int)texture_words(sampler->log2_size);
    sampler->texture_stride = sampler->count * words;
    sampler->held_excess = (float)(sea_held_excess(sea) * height * chop);
    field->height_scale = (float)(2 * HIGHEST_CREST * height);
    field->chop = (float)chop;
    double shorter = 0; // The variance of a cascade and of all those after it.
    for (int i = MAX_CASCADES - 1; i >= 0; i--) {
        const cascade *band = &sea->modes.cascades[i];
        if (i >= sampler->count) {
            sampler->missing_slopes += (float)pow(band->slope * height, 2);
            continue;
        }
        shorter += pow(band->height * height, 2);
        const double pull = band->convergence * height * chop < LEAST_CONVERGENCE ? 0 : chop;
        sampler->cascades[i] = (cascade_sampler){
            .records = (const uint32_t *)sea->textures[moment].records.memory + i * words,
            .handles = {sea->samplers[i][0].handle, sea->samplers[i][1].handle},
            .tiles_per_meter = (float)(1 / band->tile),
            .offset = {wrapped(origin[0] / band->tile), wrapped(origin[1] / band->tile)},
            .log2_tile = (float)log2(band->tile),
            .height = (float)(band->height * span),
            .displacement = (float)(band->displacement * span * pull),
            .slope = (float)(band->slope * span),
            .strain = (float)(band->convergence * span * pull),
            .per_octave = (float)(1 / octaves_of(sea, band)),
            .zones = (float)zones_of(sea, band),
            .set_up = (float)(band->set_down * height * height * pull),
            // Short waves live on in shallows that have broken the long ones.
            .per_depth = fmaxf(field->per_depth, breaking_per_depth(4 * sqrt(shorter)) / 2)};
    }
}
