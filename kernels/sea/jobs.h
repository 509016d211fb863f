// What the host hands to the kernels of the spectral sea.
//
// The sea is a sum of cascades: tiles of different sizes, each with its own band of waves. Every
// field of a cascade is kept in units of its own standard deviation.
#pragma once

#include "fft/jobs.h"
#include "lanes/integers.h"

#define SEA_STRIP_KERNELS(KERNEL_ROW)                   \
    KERNEL_ROW(sea_transform_modes, sea_transform_job)  \
    KERNEL_ROW(sea_transform_crests, sea_transform_job) \
    KERNEL_ROW(sea_transform_rows, sea_transform_job)

#define SEA_MAP_KERNELS(KERNEL_ROW) KERNEL_ROW(sea_hold_crests, sea_hold_job)

#define SEA_ROW_KERNELS(KERNEL_ROW)             \
    KERNEL_ROW(sea_pack_textures, sea_pack_job) \
    KERNEL_ROW(sea_halve_textures, sea_pack_job)

enum {
    MAX_CASCADES = 4,
    FOAMING_CASCADES = 2,  // The largest ones, whose crests leave foam.
    SEA_MARGIN = 16,       // Floats on each side of a row. The nearest four continue the tile.
    SEA_SMALLEST_LOG2 = 4, // A smaller mip level could show none of a cascade's waves.
    SEA_BAND_ROWS = 8      // Rows that one item of a texture kernel writes.
};

// A texture's channel spans this many standard deviations, around 0.
static constexpr float SEA_RANGE = 10.0f;

// A crest's convergence is remembered between these values, and fades linearly in whole steps.
static constexpr float HELD_FLOOR = 0.5f;
static constexpr float HELD_CEILING = 4.0f;
static constexpr float HELD_FADE = 7.0f / 64;
enum { HELD_STEPS = 33 }; // After this many steps, nothing is left of any crest.

// The words of a mode. Its height is cosine * cos(wt) + sine * sin(wt), where both are complex, and
// its horizontal displacement is that times i, its numbers of waves across the tile, and `pull`.
enum { MODE_COSINE, MODE_SINE = 2, MODE_HERTZ = 4, MODE_PULL, MODE_WORDS };

// The planes that the transforms give for each cascade.
enum { SEA_HEIGHT, SEA_CONVERGENCE, SEA_DISPLACEMENT, SEA_PLANES = SEA_DISPLACEMENT + 2 };

// A cascade's textures. The first two shape the mesh, and have two channels of 16 bits. The others
// shade it, and have four of 8 bits.
enum {
    SEA_TEXTURE_DISPLACEMENT, // x, y
    SEA_TEXTURE_HEIGHT,       // z
    SEA_TEXTURE_SLOPES,       // -dz/dx, -dz/dy, z, and the held convergence
    SEA_TEXTURE_STRAIN,       // The displacement's xx, yy and xy derivatives
    SEA_TEXTURES
};

// A time, split so that a phase is exact however late it is.
typedef struct sea_clock {
    int32_t seconds;
    float fraction;
} sea_clock;

// A cascade has waves of at least four texels, so it has half as many modes as texels each way.
typedef struct sea_transform_job {
    const fft_tables *tables;
    const float *modes; // [cascade][strip][row][word][lane]
    float *columns;     // A blocked array for each pair of planes, between the two passes.
    float *planes;
    sea_clock clock;
    float convergence_scale[MAX_CASCADES];
    float drift[FOAMING_CASCADES][2]; // How far the foam has drifted, in tiles.
    int log2_size, unused;
} sea_transform_job;

// Each row of `held` has a tile's row twice over, so that it can be read from any column.
typedef struct sea_hold_job {
    const float *planes;
    float *held;
    int log2_size;
    float fade;
} sea_hold_job;

typedef struct cascade_packing {
    float slope_scale, strain_scale; // From differences over a texel to standard deviations.
    int32_t held_shift[2];           // Where a texel lies in `held`, which drifts...
    float held_fraction[2];          // ...and the part of a texel past that.
} cascade_packing;

typedef struct sea_pack_job {
    const float *planes, *held;
    uint32_t *textures; // [texture][cascade], each of `texture_words`.
    cascade_packing cascades[MAX_CASCADES];
    float faded; // What the held convergence has lost since its last step.
    int log2_size, texture_words, count;
    int textures_each; // Two or four, for each cascade.
    int unused;
} sea_pack_job;

ANYWHERE int sea_pitch(int log2_size) {
    return (1 << log2_size) + 2 * SEA_MARGIN;
}

// The offset of a texel in `planes`.
ANYWHERE int sea_cell(int log2_size, int plane, int column, int row) {
    return ((plane << log2_size) + row) * sea_pitch(log2_size) + SEA_MARGIN + column;
}

ANYWHERE int held_pitch(int log2_size) {
    return 2 * sea_pitch(log2_size);
}

// The offset of a texel in `held`.
ANYWHERE int held_cell(int log2_size, int cascade, int column, int row) {
    return ((cascade << log2_size) + row) * held_pitch(log2_size) + 2 * SEA_MARGIN + column;
}

ANYWHERE uint32_t *sea_texture(const sea_pack_job *job, int texture, int cascade) {
    return job->textures + (texture * job->count + cascade) * job->texture_words;
}
