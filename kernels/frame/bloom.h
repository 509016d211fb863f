// Bloom: the light that is too bright for the screen, blurred on a coarse grid of cells.
#pragma once

#include "frame/camera.h"

// A row of colors has a plane of `pitch` floats for each of R, G and B.
KERNEL float *color_row(float *rows, int pitch, int row) {
    return rows + (ptrdiff_t)row * 3 * pitch;
}

KERNEL void store_planes(float *at, int pitch, vec3 color) {
    lane_store(at, color.x);
    lane_store(at + pitch, color.y);
    lane_store(at + 2 * pitch, color.z);
}

KERNEL vec3 load_planes(const float *at, int pitch) {
    return vec3_make(lane_load(at), lane_load(at + pitch), lane_load(at + 2 * pitch));
}

// Columns past either end of a row of `count` repeat that end.
KERNEL vec3 gather_planes(const float *row, int pitch, lane_int column, int count) {
    column = lane_int_clamp(column, 0, count - 1);
    return vec3_make(lane_gather(row, column), lane_gather(row + pitch, column),
                     lane_gather(row + 2 * pitch, column));
}

// The excess light in a column of pixels, summed over one row of cells.
KERNEL vec3 excess_light(const resolve_job *job, int x, int row) {
    const camera *camera = &job->camera;
    vec3 sum = vec3_all(0.0f);
    for (int y = row * job->bloom_step; y < (row + 1) * job->bloom_step; y++) {
        const ptrdiff_t pixel = pixel_index(camera, x, int_min(y, camera->height - 1));
        const vec3 color = vec3_scale(vec3_xyz(lane_load4(job->colors + 4 * pixel)), job->exposure);
        // The cap keeps one very bright pixel (a firefly) from making the bloom flicker.
        const lane_float peak = lane_max(lane_max(color.x, color.y), lane_max(color.z, 1.0f));
        sum = vec3_add_scaled(sum, color, lane_min(peak - 1.0f, 10.0f) / peak);
    }
    return sum;
}

KERNEL float bloom_weight(const resolve_job *job, int offset) {
    return job->bloom_weights[offset < 0 ? -offset : offset];
}

// Finds the mean excess light in each cell of a row, and blurs it across into glow[1].
KERNEL void bloom_gather(const resolve_job *job, int row) {
    const camera *camera = &job->camera;
    const int step = job->bloom_step, pitch = job->bloom_pitch, columns = job->bloom_size[0];
    float *sums = color_row(job->wide_glow, camera->pitch, row);
    float *means = color_row(job->glow[0], pitch, row);
    ROW_EACH(x, camera->width)
        store_planes(sums + x, camera->pitch, excess_light(job, x, row));
    row_barrier();
    ROW_EACH(column, columns) {
        vec3 sum = vec3_all(0.0f);
        for (int i = 0; i < step; i++)
            sum = vec3_add(sum, gather_planes(sums, camera->pitch, lane_sequence(column) * step + i,
                                              camera->width));
        store_planes(means + column, pitch, vec3_scale(sum, job->bloom / (float)(step * step)));
    }
    row_barrier();
    ROW_EACH(column, columns) {
        vec3 sum = vec3_all(0.0f);
        for (int i = -BLOOM_RADIUS; i <= BLOOM_RADIUS; i++)
            sum = vec3_add_scaled(sum,
                                  gather_planes(means, pitch, lane_sequence(column + i), columns),
                                  bloom_weight(job, i));
        store_planes(color_row(job->glow[1], pitch, row) + column, pitch, sum);
    }
}

// Blurs a row of cells down, and stretches it to the picture's width so that glow_at needs no
// gathers.
KERNEL void bloom_spread(const resolve_job *job, int row) {
    const camera *camera = &job->camera;
    const int pitch = job->bloom_pitch, columns = job->bloom_size[0];
    float *blurred = color_row(job->glow[0], pitch, row);
    ROW_EACH(column, columns) {
        vec3 sum = vec3_all(0.0f);
        for (int i = -BLOOM_RADIUS; i <= BLOOM_RADIUS; i++) {
            const int other = int_min(int_max(row + i, 0), job->bloom_size[1] - 1);
            sum = vec3_add_scaled(
                sum, load_planes(color_row(job->glow[1], pitch, other) + column, pitch),
                bloom_weight(job, i));
        }
        store_planes(blurred + column, pitch, sum);
    }
    row_barrier();
    ROW_EACH(x, camera->width) {
        const lane_float cells =
            (lane_to_float(lane_sequence(x)) + 0.5f) / (float)job->bloom_step - 0.5f;
        const lane_int left = lane_whole(cells);
        store_planes(color_row(job->wide_glow, camera->pitch, row) + x, camera->pitch,
                     vec3_mix(gather_planes(blurred, pitch, left, columns),
                              gather_planes(blurred, pitch, left + 1, columns),
                              lane_fraction(cells)));
    }
}

KERNEL vec3 glow_at(const resolve_job *job, int x, int y) {
    const int pitch = job->camera.pitch;
    const float cells = fmaxf(((float)y + 0.5f) / (float)job->bloom_step - 0.5f, 0.0f);
    const int row = (int)cells, next = int_min(row + 1, job->bloom_size[1] - 1);
    return vec3_mix(load_planes(color_row(job->wide_glow, pitch, row) + x, pitch),
                    load_planes(color_row(job->wide_glow, pitch, next) + x, pitch),
                    cells - (float)row);
}
