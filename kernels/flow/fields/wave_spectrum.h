// The exact step of the wake's waves, after Tessendorf's eWave: each Fourier mode of the height and
// the velocity potential turns through its own angle.
//
// The two real planes go along x as one complex one. They are then parted, and half the frequencies
// of each go along y, so the whole step costs one complex transform each way. Starting and ending
// with rows lets each CPU thread keep its own part of the field, in whole cache lines.
#pragma once

#include "fft/strips.h"
#include "flow/fields/table.h"

// Transforms a strip of rows, and writes twice the spectra of its height and potential.
KERNEL void waves_to_spectrum(const wave_spectrum_job *given, int strip, float *memory) {
    const wave_spectrum_job job = *given;
    const int log2_columns = job.log2_size[0], last = (1 << log2_columns) - 1;
    const fft_strip scratch = scratch_strip(memory);
    load_rows(&job.from, strip, log2_columns, scratch);
    fft_transform(job.tables, log2_columns, scratch, scratch, false, scratch);
    STRIP_EACH(i, 1 << (log2_columns - 3)) {
        prefetch_across(&job.spectra[0], strip, 4 * i);
        prefetch_across(&job.spectra[1], strip, 4 * i);
        lane_complex height[4], potential[4];
        for (int j = 0; j < 4; j++) {
            const int k = 4 * i + j;
            const lane_complex z = strip_load(scratch, fft_row_of(job.tables, log2_columns, k));
            const lane_complex mirror =
                strip_load(scratch, fft_row_of(job.tables, log2_columns, -k & last));
            height[j] = complex_make(z.real + mirror.real, z.imaginary - mirror.imaginary);
            potential[j] = complex_make(z.imaginary + mirror.imaginary, mirror.real - z.real);
        }
        store_across(&job.spectra[0], strip, 4 * i, height);
        store_across(&job.spectra[1], strip, 4 * i, potential);
    }
}

KERNEL lane_complex mix_modes(lane_complex a, lane_float a_share, lane_complex b,
                              lane_float b_share) {
    return complex_make(lane_fma(a.real, a_share, b.real * b_share),
                        lane_fma(a.imaginary, a_share, b.imaginary * b_share));
}

// Finishes the transform of a strip of each spectrum, turns its modes, and undoes that transform.
KERNEL void waves_turn_modes(const wave_spectrum_job *given, int strip, float *memory) {
    const wave_spectrum_job job = *given;
    const int log2_rows = job.log2_size[1], rows = 1 << log2_rows;
    const fft_strip scratch = scratch_strip(memory);
    const fft_strip heights = strip_of(&job.spectra[0], strip),
                    potentials = strip_of(&job.spectra[1], strip);
    const float *turns = job.turns + (strip * (rows / 2 + 1) * 3 * STRIP_LANES + STRIP_COLUMN);
    LANE_KEEP_LOOP
    for (int pass = 0; pass < 4; pass++) {
        const fft_strip plane = pass & 1 ? potentials : heights,
                        turned = pass < 2 ? plane : exchanged(plane);
        fft_transform(job.tables, log2_rows, turned, scratch, true, turned);
        if (pass != 1)
            continue;
        STRIP_EACH(k, rows) {
            const float *turn = turns + int_min(k, rows - k) * 3 * STRIP_LANES;
            const lane_complex height = strip_load(heights, k),
                               potential = strip_load(potentials, k);
            const lane_float kept = lane_load(turn);
            strip_store(heights, k,
                        mix_modes(height, kept, potential, lane_load(turn + STRIP_LANES)));
            strip_store(potentials, k,
                        mix_modes(potential, kept, height, lane_load(turn + 2 * STRIP_LANES)));
        }
        row_barrier();
    }
}

// Joins the two spectra of a strip of rows, without the highest frequency, and inverts them.
KERNEL void waves_from_spectrum(const wave_spectrum_job *given, int strip, float *memory) {
    const wave_spectrum_job job = *given;
    const int log2_columns = job.log2_size[0], columns = 1 << log2_columns;
    const fft_strip scratch = scratch_strip(memory);
    STRIP_EACH(i, columns / 8) {
        prefetch_across(&job.spectra[0], strip, 4 * i);
        prefetch_across(&job.spectra[1], strip, 4 * i);
        lane_complex height[4], potential[4];
        load_across(&job.spectra[0], strip, 4 * i, height);
        load_across(&job.spectra[1], strip, 4 * i, potential);
        for (int j = 0; j < 4; j++) {
            const int k = 4 * i + j;
            const lane_complex mirror = complex_sub_turned(height[j], potential[j]);
            strip_store(scratch, k, complex_add_turned(height[j], potential[j]));
            if (k > 0)
                strip_store(scratch, columns - k, complex_make(mirror.real, -mirror.imaginary));
            else
                strip_store(scratch, columns / 2, complex_make(lane(0.0f), lane(0.0f)));
        }
    }
    row_barrier();
    fft_transform(job.tables, log2_columns, exchanged(scratch), exchanged(scratch), false,
                  exchanged(scratch));
    store_rows(job.tables, log2_columns, scratch, &job.to, strip);
}
