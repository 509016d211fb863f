// From the sea's modes to its planes at a time, after Tessendorf's "Simulating Ocean Water".
//
// Two real planes make one complex transform. The first pass goes along y, over only the half of
// the columns that have any waves, and the second goes along x.
#pragma once

#include "fft/strips.h"
#include "sea/jobs.h"

// The phase in turns. The whole seconds are multiplied in fixed point, where whole turns overflow.
KERNEL lane_float phase_at(sea_clock clock, lane_float hertz) {
    const lane_int rate = lane_to_int(lane_fraction(hertz) * 0x1p31f);
    const lane_int turned = lane_int_wrapping_mul(rate, clock.seconds) & INT32_MAX;
    return lane_fma(hertz, clock.fraction, lane_to_float(turned) * 0x1p-31f);
}

typedef struct sea_mode {
    lane_complex height, convergence;
    lane_float waves[2]; // Across the tile, along x and y.
    lane_float pull;
} sea_mode;

// The strips and the rows of a cascade's modes both start at the most negative frequency.
KERNEL sea_mode mode_at(const sea_transform_job *job, int cascade, int strip, int row) {
    const int half = 1 << (job->log2_size - 1);
    const float *words = job->modes + (((cascade * half / STRIP_LANES + strip) * half + row) *
                                           MODE_WORDS * STRIP_LANES +
                                       STRIP_COLUMN);
    const lane_float turns = phase_at(job->clock, lane_load(words + MODE_HERTZ * STRIP_LANES));
    const lane_float cosine = lane_sin_turns(turns + 0.25f), sine = lane_sin_turns(turns);
    lane_float parts[2];
    for (int i = 0; i < 2; i++)
        parts[i] = lane_fma(lane_load(words + (MODE_COSINE + i) * STRIP_LANES), cosine,
                            lane_load(words + (MODE_SINE + i) * STRIP_LANES) * sine);
    sea_mode mode;
    mode.height = complex_make(parts[0], parts[1]);
    mode.waves[0] = lane_to_float(lane_sequence(strip * STRIP_LANES + STRIP_COLUMN - half / 2));
    mode.waves[1] = lane_to_float(lane_integer(row - half / 2));
    mode.pull = lane_load(words + MODE_PULL * STRIP_LANES);
    const lane_float converging = (lane_square(mode.waves[0]) + lane_square(mode.waves[1])) *
                                  mode.pull * job->convergence_scale[cascade];
    mode.convergence = complex_make(parts[0] * converging, parts[1] * converging);
    return mode;
}

// Puts a row of modes at its frequency, and zeros at one of those that have no waves.
KERNEL void store_mode(fft_strip scratch, int log2_size, int row, lane_complex value) {
    const int size = 1 << log2_size;
    strip_store(scratch, (row - size / 4) & (size - 1), value);
    strip_store(scratch, row + size / 4, complex_make(lane(0.0f), lane(0.0f)));
}

KERNEL fft_array columns_of(const sea_transform_job *job, int pair) {
    float *first = job->columns + (pair << 2 * job->log2_size);
    const fft_array array = {first, first + STRIP_LANES, 2 * STRIP_LANES,
                             STRIP_LANES << job->log2_size};
    return array;
}

KERNEL void invert_to_rows(const sea_transform_job *job, fft_strip scratch, const fft_array *to,
                           int strip) {
    row_barrier();
    fft_transform(job->tables, job->log2_size, exchanged(scratch), exchanged(scratch), false,
                  exchanged(scratch));
    store_rows(job->tables, job->log2_size, scratch, to, strip);
}

// The first pass for all of a cascade's planes.
KERNEL void sea_transform_modes(const sea_transform_job *job, int index, float *memory) {
    const int half = 1 << (job->log2_size - 1), strips = half / STRIP_LANES;
    const int cascade = index / strips, strip = index % strips;
    float *second = memory + FFT_SCRATCH_FLOATS / 2;
    STRIP_EACH(row, half) {
        const sea_mode mode = mode_at(job, cascade, strip, row);
        // This factor is i (x + i y), which pulls water toward the crests.
        const lane_complex pulling =
            complex_make(mode.waves[1] * -mode.pull, mode.waves[0] * mode.pull);
        store_mode(scratch_strip(memory), job->log2_size, row,
                   complex_add_turned(mode.height, mode.convergence));
        store_mode(scratch_strip(second), job->log2_size, row,
                   complex_product(mode.height, pulling));
    }
    LANE_KEEP_LOOP
    for (int pair = 0; pair < 2; pair++) {
        const fft_array to = columns_of(job, 2 * cascade + pair);
        invert_to_rows(job, scratch_strip(pair ? second : memory), &to, strip);
    }
}

// The first pass for the convergence of the FOAMING_CASCADES, as seen from their drifting foam.
KERNEL void sea_transform_crests(const sea_transform_job *job, int strip, float *memory) {
    STRIP_EACH(row, 1 << (job->log2_size - 1)) {
        lane_complex both[FOAMING_CASCADES];
        for (int i = 0; i < FOAMING_CASCADES; i++) {
            const sea_mode mode = mode_at(job, i, strip, row);
            const lane_float turns =
                mode.waves[0] * job->drift[i][0] + mode.waves[1] * job->drift[i][1];
            both[i] = complex_product(mode.convergence, complex_make(lane_sin_turns(turns + 0.25f),
                                                                     lane_sin_turns(turns)));
        }
        store_mode(scratch_strip(memory), job->log2_size, row,
                   complex_add_turned(both[0], both[1]));
    }
    const fft_array to = columns_of(job, 0);
    invert_to_rows(job, scratch_strip(memory), &to, strip);
}

// The second pass, for a strip of rows of a pair of planes.
KERNEL void sea_transform_rows(const sea_transform_job *given, int index, float *memory) {
    const sea_transform_job job = *given;
    const int log2_size = job.log2_size, size = 1 << log2_size, strips = size / STRIP_LANES;
    const int pair = index / strips, strip = index % strips;
    const fft_strip scratch = scratch_strip(memory);
    const fft_array from = columns_of(&job, pair);
    STRIP_EACH(row, size / 2) {
        store_mode(scratch, log2_size, row, strip_load(strip_of(&from, strip), row));
    }
    const fft_array to = {job.planes + sea_cell(log2_size, 2 * pair, 0, 0),
                          job.planes + sea_cell(log2_size, 2 * pair + 1, 0, 0),
                          sea_pitch(log2_size), STRIP_LANES};
    invert_to_rows(&job, scratch, &to, strip);
    // Each end's four columns are repeated past the other end.
    STRIP_EACH(end, 2) {
        const int shift = end ? -size : size;
        const fft_array beyond = {to.real + shift, to.imaginary + shift, to.row_stride,
                                  STRIP_LANES};
        store_four_across(job.tables, log2_size, scratch, &beyond, strip, end * (size - 4));
    }
}
