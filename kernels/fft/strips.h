// The fast Fourier transform of a strip of columns, with one column in each lane, so that no
// butterfly needs a shuffle. It decimates in frequency, in place, two bits at a time.
//
// Exchanging the real and imaginary parts, going in and coming out, gives the inverse transform.
// Neither direction is scaled.
#pragma once

#include "fft/jobs.h"
#include "lanes/lanes.h"

enum { FFT_SCRATCH_FLOATS = 2 * STRIP_LANES * FFT_MAX_SIZE };

typedef struct lane_complex {
    lane_float real, imaginary;
} lane_complex;

// The columns of one strip.
typedef struct fft_strip {
    float *real, *imaginary;
    int stride;
} fft_strip;

KERNEL fft_strip strip_of(const fft_array *array, int strip) {
    const int first = strip * array->strip_stride + STRIP_COLUMN;
    const fft_strip found = {array->real + first, array->imaginary + first, array->row_stride};
    return found;
}

KERNEL fft_strip scratch_strip(float *scratch) {
    const fft_strip found = {scratch + STRIP_COLUMN, scratch + STRIP_COLUMN + STRIP_LANES,
                             2 * STRIP_LANES};
    return found;
}

KERNEL fft_strip exchanged(fft_strip strip) {
    const fft_strip other = {strip.imaginary, strip.real, strip.stride};
    return other;
}

KERNEL lane_complex strip_load(fft_strip strip, ptrdiff_t row) {
    const lane_complex value = {lane_load(strip.real + row * strip.stride),
                                lane_load(strip.imaginary + row * strip.stride)};
    return value;
}

KERNEL void strip_store(fft_strip strip, ptrdiff_t row, lane_complex value) {
    lane_store(strip.real + row * strip.stride, value.real);
    lane_store(strip.imaginary + row * strip.stride, value.imaginary);
}

KERNEL lane_complex complex_make(lane_float real, lane_float imaginary) {
    const lane_complex made = {real, imaginary};
    return made;
}

KERNEL lane_complex complex_add(lane_complex a, lane_complex b) {
    return complex_make(a.real + b.real, a.imaginary + b.imaginary);
}

KERNEL lane_complex complex_sub(lane_complex a, lane_complex b) {
    return complex_make(a.real - b.real, a.imaginary - b.imaginary);
}

// a + i b
KERNEL lane_complex complex_add_turned(lane_complex a, lane_complex b) {
    return complex_make(a.real - b.imaginary, a.imaginary + b.real);
}

// a - i b
KERNEL lane_complex complex_sub_turned(lane_complex a, lane_complex b) {
    return complex_make(a.real + b.imaginary, a.imaginary - b.real);
}

KERNEL lane_complex complex_product(lane_complex a, lane_complex b) {
    return complex_make(lane_fma(a.real, b.real, -(a.imaginary * b.imaginary)),
                        lane_fma(a.real, b.imaginary, a.imaginary * b.real));
}

KERNEL lane_complex complex_mul(lane_complex a, const float by[2]) {
    return complex_product(a, complex_make(lane(by[0]), lane(by[1])));
}

// The transform of four values, in bit-reversed order.
KERNEL void transform_four(lane_complex x[4]) {
    const lane_complex even = complex_add(x[0], x[2]), even_apart = complex_sub(x[0], x[2]);
    const lane_complex odd = complex_add(x[1], x[3]), odd_apart = complex_sub(x[1], x[3]);
    x[0] = complex_add(even, odd);
    x[1] = complex_sub(even, odd);
    x[2] = complex_sub_turned(even_apart, odd_apart);
    x[3] = complex_add_turned(even_apart, odd_apart);
}

// The transform of eight values, in bit-reversed order.
KERNEL void transform_eight(lane_complex x[8]) {
    const float eighth[2] = {0.70710678f, -0.70710678f},
                three_eighths[2] = {-0.70710678f, -0.70710678f};
    for (int i = 0; i < 4; i++) {
        const lane_complex first = x[i];
        x[i] = complex_add(first, x[i + 4]);
        x[i + 4] = complex_sub(first, x[i + 4]);
    }
    x[5] = complex_mul(x[5], eighth);
    x[6] = complex_make(x[6].imaginary, -x[6].real);
    x[7] = complex_mul(x[7], three_eighths);
    transform_four(x);
    transform_four(x + 4);
}

// Splits each transform of 2^log2_length rows into four that are a quarter as long.
KERNEL void fft_split(const fft_tables *tables, int log2_size, int log2_length, fft_strip from,
                      fft_strip to) {
    const int quarter = 1 << (log2_length - 2);
    STRIP_EACH(i, 1 << (log2_size - 2)) {
        const int k = i & (quarter - 1), first = 4 * i - 3 * k;
        const float (*twiddles)[2] = tables->twiddles[k << (FFT_MAX_LOG2 - log2_length)];
        lane_complex x[4];
        for (int j = 0; j < 4; j++)
            x[j] = strip_load(from, first + j * quarter);
        transform_four(x);
        x[1] = complex_mul(x[1], twiddles[1]);
        x[2] = complex_mul(x[2], twiddles[0]);
        x[3] = complex_mul(x[3], twiddles[2]);
        for (int j = 0; j < 4; j++)
            strip_store(to, first + j * quarter, x[j]);
    }
    row_barrier();
}

// The row in which a transform in place leaves a frequency. It is its own inverse.
KERNEL int fft_row_of(const fft_tables *tables, int log2_size, int frequency) {
    return tables->reversed[frequency << (FFT_MAX_LOG2 - log2_size)];
}

// Does the last transforms, which are 4 or 8 rows long.
KERNEL void fft_finish(const fft_tables *tables, int log2_size, int length, fft_strip from,
                       fft_strip to, bool in_order) {
    const int count = (1 << log2_size) / length;
    STRIP_EACH(i, count) {
        const int first = length * (in_order ? fft_row_of(tables, log2_size, i) / length : i);
        lane_complex x[8];
        for (int j = 0; j < length; j++)
            x[j] = strip_load(from, first + j);
        if (length == 8)
            transform_eight(x);
        else
            transform_four(x);
        const int reversed[8] = {0, 4, 2, 6, 1, 5, 3, 7};
        for (int j = 0; j < length; j++)
            strip_store(to, in_order ? i + reversed[j] * length / 8 * count : first + j, x[j]);
    }
    row_barrier();
}

// Transforms a strip by way of `scratch`, which `from` may be. With `in_order`, the result goes to
// `to` in its natural order. Otherwise it stays in `scratch`, where fft_row_of finds each
// frequency.
KERNEL void fft_transform(const fft_tables *tables, int log2_size, fft_strip from,
                          fft_strip scratch, bool in_order, fft_strip to) {
    fft_split(tables, log2_size, log2_size, from, scratch);
    LANE_KEEP_LOOP
    for (int log2_length = log2_size - 2; log2_length > 3; log2_length -= 2)
        fft_split(tables, log2_size, log2_length, scratch, scratch);
    if (log2_size & 1)
        fft_finish(tables, log2_size, 8, scratch, in_order ? to : scratch, in_order);
    else
        fft_finish(tables, log2_size, 4, scratch, in_order ? to : scratch, in_order);
}

// Where four consecutive columns from `column` lie, in the rows that match a strip's columns.
KERNEL int across_offset(const fft_array *array, int strip, int column) {
    return (strip * STRIP_LANES + STRIP_COLUMN) * array->row_stride +
           (int)((unsigned)column / STRIP_LANES) * array->strip_stride +
           (int)((unsigned)column % STRIP_LANES);
}

// The rows of a strip jump from block to block of a blocked array, which a CPU does not foresee.
// This asks for as many cache lines as four columns fill, some way ahead.
KERNEL void prefetch_across(const fft_array *blocked, int strip, int column) {
    const int within = (int)((unsigned)column % STRIP_LANES), ahead = 32;
    const float *block = blocked->real + across_offset(blocked, strip, column - within);
    for (int line = 0; line < STRIP_LANES / 2; line++)
        lane_prefetch(block, ahead / STRIP_LANES * blocked->strip_stride +
                                 2 * STRIP_LANES * within + 16 * line);
}

// Writes four rows of a strip, transposed.
KERNEL void store_across(const fft_array *to, int strip, int column, const lane_complex x[4]) {
    const int offset = across_offset(to, strip, column);
    const lane_float4 real = {x[0].real, x[1].real, x[2].real, x[3].real};
    const lane_float4 imaginary = {x[0].imaginary, x[1].imaginary, x[2].imaginary, x[3].imaginary};
    lane_store_across(to->real + offset, to->row_stride, real);
    lane_store_across(to->imaginary + offset, to->row_stride, imaginary);
}

KERNEL void load_across(const fft_array *from, int strip, int column, lane_complex x[4]) {
    const int offset = across_offset(from, strip, column);
    const lane_float4 real = lane_load_across(from->real + offset, from->row_stride);
    const lane_float4 imaginary = lane_load_across(from->imaginary + offset, from->row_stride);
    x[0] = complex_make(real.x, imaginary.x);
    x[1] = complex_make(real.y, imaginary.y);
    x[2] = complex_make(real.z, imaginary.z);
    x[3] = complex_make(real.w, imaginary.w);
}

// Reads as many rows as a strip has columns, transposed.
KERNEL void load_rows(const fft_array *from, int strip, int log2_size, fft_strip scratch) {
    STRIP_EACH(i, 1 << (log2_size - 2)) {
        lane_complex x[4];
        load_across(from, strip, 4 * i, x);
        for (int j = 0; j < 4; j++)
            strip_store(scratch, 4 * i + j, x[j]);
    }
    row_barrier();
}

// Writes four frequencies of the transform that was left in `scratch`, transposed.
KERNEL void store_four_across(const fft_tables *tables, int log2_size, fft_strip scratch,
                              const fft_array *to, int strip, int first) {
    lane_complex x[4];
    for (int j = 0; j < 4; j++)
        x[j] = strip_load(scratch, fft_row_of(tables, log2_size, first + j));
    store_across(to, strip, first, x);
}

// Writes all of that transform as rows, in its natural order.
KERNEL void store_rows(const fft_tables *tables, int log2_size, fft_strip scratch,
                       const fft_array *to, int strip) {
    STRIP_EACH(i, 1 << (log2_size - 2)) {
        store_four_across(tables, log2_size, scratch, to, strip, 4 * i);
    }
}

KERNEL void fft_columns(const fft_job *given, int strip, float *memory) {
    const fft_job job = *given;
    const fft_strip scratch = scratch_strip(memory);
    fft_transform(job.tables, job.log2_size, strip_of(&job.from, strip), scratch, false, scratch);
    store_rows(job.tables, job.log2_size, scratch, &job.to, strip);
}
