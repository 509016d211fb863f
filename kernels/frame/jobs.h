// What the host hands to the kernels of a frame.
//
// Positions are relative to the eye and phases are already wrapped, so floats lose no precision far
// from the world's origin or late in time.
#pragma once

#include "flow/fields/table.h"
#include "frame/shallows_jobs.h"
#include "parameters/table.h"
#include "sea/jobs.h"

static constexpr float NEAR_DEPTH = 0.05f;
static constexpr float SKY_DEPTH = 1e6f;
// The largest vertex glow, in multiples of the vertex's color.
static constexpr float GLOW_RANGE = 32.0f;

enum {
    MAX_WATERS = 4,
    MAX_LAMPS = 1024,
    MAX_GRADIENT_STOPS = 32,
    LIGHT_TILE = 16, // Pixels along the side of a tile with one list of lamps.
    GLINT_CELLS = 2, // Glint map cells along one cell of the light volume.
    BLOOM_RADIUS = 8,
    SHADER_WORDS = 48,    // The numbers in all the parameters of a material and a lighting.
    SHADER_PERIOD = 3600, // A float counts this many seconds to a quarter of a millisecond.
    SPARKLE_OCTAVES = 9,  // Times that the sparkle textures can double in size with distance.

    // The water is drawn as square patches, in sizes that double with distance.
    PATCH_CELLS = 8,
    PATCH_VERTICES = 96, // 9 x 9, padded for lanes.
    PATCH_TRIANGLES = 2 * PATCH_CELLS * PATCH_CELLS,
    PATCH_UNITS_PER_METER = 16, // The smallest cell. A power of two keeps positions exact.
};

// An orthographic view's depth key is this value minus the depth, precise to a millimeter.
static constexpr float ORTHOGRAPHIC_FAR = 16384.0f;

// A point is seen at focal * (x, y) / w + shift pixels from the center of the picture, where x, y
// and depth are along the three axes. w is the depth in perspective, and otherwise 1.
typedef struct camera {
    float right[3], down[3], forward[3];
    float focal, inverse_focal, shift[2];
    float last_pixel[2]; // The last column's and last row's centers, from the picture's center.
    float center_ray[3]; // What the center of the picture sees at a depth of 1.
    int orthographic;
    int width, height;
    int pitch; // Pixels from one row to the next, in every picture-sized buffer.
} camera;

// ---- Textures

// A copy of a texture that a GPU's texture units filter, or 0.
typedef unsigned long long texture_handle;

// A square, tiling texture with mip levels, the smallest first. A record holds a texel and the one
// above it, and each row repeats its first record, so one 16-byte load gives a bilinear footprint.
typedef struct texture {
    const uint32_t *records;
    texture_handle handle;
    int log2_size;
    float mean[4];
} texture;

// The number of records before a mip level. A level has size + 1 records in each row.
ANYWHERE int level_start(int log2_size) {
    return ((1 << 2 * log2_size) - 1) / 3 + (1 << log2_size) - 1;
}

// The words of all the levels, padded for the widest lanes.
ANYWHERE size_t texture_words(int log2_size) {
    return (size_t)round_up(2 * level_start(log2_size + 1), 16);
}

// From a position to texture coordinates: u = dot(position, u) + offset[0].
typedef struct mapping {
    float u[2], v[2], offset[2];
    float log2_scale; // log2 of the tiles in a meter.
} mapping;

// The two or three phases of flow mapping (Vlachos, "Water Flow in Portal 2").
typedef struct flow_phases {
    float age[3];    // Seconds that each phase has been advected; negative in its first half.
    float weight[3]; // Divided by their root sum of squares, which keeps the contrast.
} flow_phases;

// ---- Surface

typedef struct flipbook_job {
    const uint32_t *frames[4];
    uint32_t *blended;
    float weights[4];
} flipbook_job;

typedef struct cascade_sampler {
    const uint32_t *records;   // Of its first texture.
    texture_handle handles[2]; // Of the two that shade.
    float tiles_per_meter, offset[2], log2_tile;
    float height, displacement, slope, strain; // What a channel spans.
    float per_octave; // The share of its slopes' variance that each mip level loses.
    float per_depth;  // For shoal_gain.
    float zones;      // How finely its tiles are shuffled when seen from afar; 0 if they are not.
    float set_up;     // Keeps the mean level at 0.
} cascade_sampler;

// The spectral sea, as one water body has it. Its count is 0 for the flipbook.
typedef struct sea_sampler {
    cascade_sampler cascades[MAX_CASCADES];
    int count, log2_size;
    int texture_stride;   // Words from one of a cascade's textures to the next.
    float missing_slopes; // The variance of those in the cascades that are not used.
    float held_excess;
    int unused;
} sea_sampler;

// Beyond the beds, the ground is taken to fall away at this slope.
static constexpr float BED_RUNOFF = 0.25f;

// The height of the ground, on a grid with uneven lines.
typedef struct bed_sampler {
    const float *floats; // The lines along x, those along y, and the heights. null with no bed.
    int size[2];
    float origin[2], level; // Of the body, in the grid's coordinates.
    int unused;
} bed_sampler;

// Everything that displaces one water body.
typedef struct wave_field {
    // 16 bits each of (slope x, slope y) and (height, foam). The handle of `slopes` has all four.
    texture slopes, heights;
    mapping mapping;
    float wind[2];      // The flipbook's x axis in the world.
    float slope_scale;  // For the wave height in use.
    float height_scale; // 2 max|z|
    float chop;         // For the flipbook, choppiness * L.
    float level;        // The height of the surface at rest.
    float swell[3];     // Its phase in turns is dot(position, swell) + swell[2].
    float swell_amplitude, swell_wavelength;
    float ripple_gain, ring_gain, wake_gain;  // wake_gain is 0 without wake_waves.
    float wake_log2_cell, wake_last_place[2]; // A lookup stays just short of the last cell.
    const float *wake_slopes;                 // From find_wake_slopes.
    float fade_start, fade_rate;              // In log2 of distance.
    float mesh_detail;
    float shoaling_depth; // Where the waves start to grow.
    float per_depth;      // For shoal_gain, of all the waves together.
    float per_height;     // 1 over their significant height.
    float surf;           // How much foam they make in breaking.
    // Detail falls with a distance that is sqrt(lod_weight * (x^2 + y^2) + lod_height^2).
    float lod_weight, lod_height;
    flow_sampler flow;
    sea_sampler sea;
    bed_sampler bed;
    shallows_sampler shallows;
} wave_field;

// Makes a record of (slope x, slope y, foam, crest) for each cell of the wake's waves, at a frame's
// time. Its rows have `pitch` records, and its outermost cells are left as zeros.
typedef struct wake_slopes_job {
    wave_grid grid;
    const float *cells;
    float *records;
    float ahead;
    int unused;
} wake_slopes_job;

typedef struct patch {
    int32_t x, y; // Of the lower corner, in units from the anchor.
    int32_t step; // Units in a cell.
} patch;

// Vertices as the rasterizer and the shading read them, in records of four words.
// The fields of a triangle's fourth word.
enum { TRIANGLE_OBJECT = (1 << 24) - 1, TRIANGLE_MASKED = 1 << 24, TRIANGLE_ONE_SIDED = 1 << 25 };

typedef struct projected_mesh {
    const int32_t *triangles; // Three vertices, and an object with its flags.
    float *clip;              // x and y in pixels times w, depth, and a color's bits.
    float *screen;            // x and y in 1/256 pixels, a key for the depth test, and clip flags.
    float *varying;   // Water: the undisplaced position and its shoal. Objects: normal and glow.
    float *simulated; // For simulated water: its slopes, its foam, and how open it is. Else null.
    int triangle_count;
} projected_mesh;

typedef struct surface_job {
    camera camera;
    wave_field waves;
    const patch *patches;
    float anchor[2];       // The origin of the patches' coordinates.
    float low[2], high[2]; // The edges of the body.
    float horizon;         // How far off, along x or y, the water is lifted to the eye's level.
    int unused;
    projected_mesh mesh;
} surface_job;

typedef enum surface_measure {
    MEASURE_HEIGHT,
    MEASURE_NORMAL,
    MEASURE_VELOCITY,
    MEASURE_JACOBIAN
} surface_measure;

// Seconds over which the waves' velocity is taken.
static constexpr float QUERY_INTERVAL = 1.0f / 32;

typedef struct query_job {
    wave_field waves[2]; // Now, and for velocities QUERY_INTERVAL later.
    surface_measure measure;
    float nudge; // How far apart the samples of a normal or a Jacobian are, and otherwise 0.
    const float *points; // Pairs.
    float *answers;      // A plane for each component.
    int pitch;
} query_job;

typedef struct crests_job {
    flow_grid grid;
    field_buffer tracers;
    texture whitecaps; // The flipbook's.
    const float *held; // The spectral sea's crests, or null.
    // From flow cells to texture coordinates: of the flipbook, or of each cascade's held crests.
    mapping mappings[FOAMING_CASCADES];
    float weights[FOAMING_CASCADES], bias; // From the held crests to the sea's standard deviations.
    float log2_size;
    float made; // Foam added per tick under a breaking crest.
    int unused;
} crests_job;

// ---- Objects

enum { ALREADY_PLACED = -1 };

typedef struct object_pose {
    float position[3], scale;
    float heading[2];
    float float_radius; // Half the length that rides the waves; 0 if the object does not float.
    int32_t water;      // The body that it floats on, 0 if none, or ALREADY_PLACED.
} object_pose;

// The fields of a look's style. The flag for v is twice that for u, and a mirrored axis is clamped.
enum {
    STYLE_LOG2_SIZE = 15,
    STYLE_CLAMP_U = 1 << 4,
    STYLE_MIRROR_U = 1 << 6,
    STYLE_NEAREST = 1 << 8,
    STYLE_UNLIT = 1 << 9,
    STYLE_CUTOFF_SHIFT = 16,
    CUTOFF_STEPS = 255 << 7, // The alpha cutoff is counted in these.
};

typedef struct object_look {
    float grain;
    int32_t albedo_start; // In records; negative if the object has no texture.
    int32_t style;
    float albedo_density; // log2 of the texture's tiles in a meter.
} object_look;

typedef struct mesh_looks {
    const object_look *objects;
    const float *uvs; // A record for each vertex.
    const uint32_t *albedo;
} mesh_looks;

enum { FLOAT_PROBES = 4 }; // At the bow, the stern, and each side.

typedef struct place_job {
    wave_field waves;
    int water; // The body that those are the waves of.
    const object_pose *poses;
    float *heights; // Surface heights: a row of `pitch` objects for each of the FLOAT_PROBES.
    int pitch;
    float *rows[3]; // The rows of each object's 3x4 matrix.
} place_job;

// Vertices in the world, which any camera at the same eye can project. Each is a record of four
// words.
typedef struct placed_vertices {
    float *positions; // xyz, and the bits of a color.
    float *normals;   // xyz, and glow.
} placed_vertices;

typedef struct transform_job {
    const object_pose *poses;
    const float *rows[3];
    const float *positions; // xyz, and the object's index.
    const float *normals;   // xyz, and the color's bits: the square roots of RGB, and glow.
    placed_vertices placed;
} transform_job;

typedef struct project_job {
    camera camera;
    const float *positions; // As in placed_vertices.
    projected_mesh mesh;
} project_job;

// ---- Visibility

// A pixel's key has the bits of 1 / depth in its high word and the triangle's index in its low
// word. The largest wins, so draw order never matters, and 0 is empty. An orthographic view uses
// ORTHOGRAPHIC_FAR - depth, which is linear on its screen, and converts its keys afterward.
typedef struct raster_job {
    camera camera;
    projected_mesh mesh;
    mesh_looks looks; // Only masked triangles need them.
    uint64_t *keys;
} raster_job;

// Every mesh of a frame, each with keys of its own, all for one camera.
typedef struct raster_jobs {
    raster_job meshes[MAX_WATERS + 1];
    int count;
    int32_t *scratch;
    int scratch_pairs; // At least 9/8 of the triangles, rounded up to a multiple of 1024.
} raster_jobs;

// ---- Light

typedef struct lamp {
    float position[3], range;
    float color[3], inverse_range_squared;
    float direction[3];
    float cone_scale, cone_offset; // 0 and 1 for a point light.
} lamp;

// The lamps' light at coarse points. A row has two planes of words with three 10-bit fields: the
// square root of the color, and the mean direction that the light comes from.
typedef struct light_volume {
    float *cells;
    texture_handle handle; // With all the layers of colors, and then all those of directions.
    int size[3], pitch;
    float origin[3], cell_size[3];
    float cells_per_meter[3], last_place[3]; // A lookup stays just short of the last cell.
} light_volume;

typedef struct lights {
    float sun[3]; // The direction toward the sun.
    const lamp *lamps;
    int lamp_count;
    const float *spheres; // Planes of each lamp's x, y, z and range squared, padded with zeros.
    int sphere_pitch;
    light_volume volume;
    // The glint map covers the same ground, with a layer at the level of each water body. It holds
    // the lamp that the eye is likeliest to see reflected there.
    light_volume glints;
    float levels[MAX_WATERS];
    uint32_t *lists; // A bit for each lamp, in [word][tile row][tile column].
    int tile_pitch, tile_rows;
} lights;

typedef struct body_keys {
    const uint64_t *keys[MAX_WATERS];
    int count;
} body_keys;

typedef struct culling_job {
    camera camera;
    lights lights;
    body_keys bodies;
    float *spans; // The least and greatest 1 / depth of water, in each column of each tile row.
} culling_job;

// ---- Shading. Colors are records of linear RGB and the depth of the backdrop.

typedef struct frame_constants {
    camera camera;
    lights lights;
    kernel_settings settings;
} frame_constants;

typedef struct backdrop_job {
    frame_constants view;
    projected_mesh mesh;
    const uint64_t *keys;
    mesh_looks looks;
    texture clouds, grain;
    float cloud_drift[2];
    mapping grain_mapping;
    float grain_lift[2];       // Turns a height into an x, or a y, for grain_mapping.
    shallows_sampler shallows; // For the ground that it wets.
    float *colors;
} backdrop_job;

typedef struct import_job {
    camera camera;
    strided_floats color, depth;
    float *colors;
} import_job;

typedef struct gradient {
    int count;
    float start[MAX_GRADIENT_STOPS], rate[MAX_GRADIENT_STOPS]; // The ramp before each stop.
    float color[MAX_GRADIENT_STOPS][3];
} gradient;

// A downsampled buffer with the depth_key of whatever is above the water, and 0 elsewhere.
// Reflection rays march over it, because it is small enough to stay in the caches.
typedef struct reflection_depth {
    float *keys;
    int step, pitch;
    float cells_per_pixel, last_cell[2];
} reflection_depth;

typedef struct reflection_depth_job {
    camera camera;
    body_keys bodies;
    const float *colors;
    reflection_depth reflection_depth;
} reflection_depth_job;

typedef struct water_job {
    frame_constants view;
    wave_field waves;
    projected_mesh mesh;

    // A launch shades the pixels at which `body` has `rank` others in front of it.
    body_keys bodies;
    int body, rank;
    bool fills; // The first launch of each rank also copies the pixels that it does not shade.
    const float *behind;
    float *colors;
    reflection_depth reflection_depth;
    int channel; // A wake_channel, for water_inspect.

    gradient gradient;
    float drift[2];
    texture normal, mask, detail, foam, sparkle, caustics, lace;
    mapping normal_mapping, foam_mapping, detail_mapping, gust_mapping, sparkle_mapping[2];
    mapping caustic_mapping[2];
    mapping foam_warp, streak_mapping;
    float foam_warp_meters;                   // 0 without wake_waves.
    mapping panning_normals[2], panning_foam; // For a material with no flow mapping.
    float sparkle_pan[2][2];
    flow_phases phases[2]; // For flow mapping in two phases, and in three.

    float time; // Seconds, modulo SHADER_PERIOD.
    union {
        float parameter_words[SHADER_WORDS];
#if defined(DECLARED_PARAMETERS)
        DECLARED_PARAMETERS
        parameters; // The same words, by the names that a user's shader declares.
#endif
    };
} water_job;

typedef struct depth_job {
    camera camera;
    body_keys bodies;
    float *colors;
} depth_job;

typedef struct resolve_job {
    camera camera;
    const float *colors;
    float exposure, bloom;
    bool false_color; // Shows value * exposure + bias, without tone mapping.
    float bias;
    body_keys wires; // The water whose triangles are outlined.
    int bloom_step;  // Pixels along the side of a cell of the bloom.
    int bloom_size[2], bloom_pitch;
    float bloom_weights[BLOOM_RADIUS + 1];
    float *glow[2];   // For each row of cells, a plane of `bloom_pitch` for each of R, G and B.
    float *wide_glow; // Like `glow`, but stretched to the picture's width.
    bool marks_edges; // Leaves luma in alpha, for anti-aliasing.
    uint32_t *toned, *image;
} resolve_job;
