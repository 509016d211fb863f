// wakelab: real-time stylized water.
//
// Units are meters and seconds, z is up, and colors are linear RGB.
//
// A call that can fail returns a status, and wake_last_error() then names the field and the rule.
// A call that refuses its input changes nothing. The library never prints, aborts or exits, and a
// steady-state step or render does not allocate. Objects are independent across threads, but one
// object takes one call at a time. Pointers must not be NULL unless a comment allows it, and
// nothing that you pass in is kept after the call returns.
#ifndef WAKELAB_H
#define WAKELAB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// The Python bindings read from here to the closing marker, so that part has no preprocessor lines.
// [declarations]

typedef enum wake_status {
    WAKE_OK,
    WAKE_ERROR_VALUE,  // An argument breaks a rule.
    WAKE_ERROR_NAME,   // No such parameter or texture.
    WAKE_ERROR_DEVICE, // The device is missing, or has failed.
    WAKE_ERROR_MEMORY, // An allocation failed, on the host or the device.
    WAKE_ERROR_FILE,   // A file could not be read.
    WAKE_INTERRUPTED   // The device's should_stop returned true.
} wake_status;

// "major.minor.patch"
const char *wake_version(void);

// What went wrong in this thread's last failed call.
const char *wake_last_error(void);

// ---- Parameters ---------------------------------------------------------------------------------

typedef enum wake_type {
    WAKE_REAL,
    WAKE_INTEGER,
    WAKE_SWITCH, // 0 or 1
    WAKE_CHOICE, // An index into the choices.
    WAKE_PAIR,   // Two reals.
    WAKE_SIZE,   // Two integers.
    WAKE_POINT,  // Three reals.
    WAKE_COLOR   // Three reals.
} wake_type;

// The smallest thing that can have its own value of a parameter. A scene takes every parameter.
typedef enum wake_scope {
    WAKE_SCOPE_SCENE,
    WAKE_SCOPE_WATER, // One water body of a scene.
    WAKE_SCOPE_FLOW,
    WAKE_SCOPE_MEMBER // One member of a batch of flows.
} wake_scope;

// The earliest stage that a parameter changes. The stages listed after it may then change too.
typedef enum wake_affects {
    WAKE_AFFECTS_BAKE,       // The sea's spectrum, and the flipbook that is baked from it.
    WAKE_AFFECTS_SIMULATION, // The state that stepping leaves.
    WAKE_AFFECTS_SURFACE,    // The shape of the water, as queries and floating things find it.
    WAKE_AFFECTS_PICTURE     // Only what is drawn. A view can have its own value of these.
} wake_affects;

typedef struct wake_parameter {
    const char *name;
    const char *group;
    const char *unit;
    const char *choices; // Separated by spaces; empty for other types.
    const char *effect;
    wake_type type;
    wake_scope scope;
    int components;
    bool needs_bake; // It shapes the flipbook, which changes only through wake_scene_set_flipbook.
    double initial[3];
    double minimum, maximum; // Inclusive, for each component.
    wake_affects affects;
} wake_parameter;

int wake_parameter_count(void);

// NULL past the end of the table.
const wake_parameter *wake_parameter_at(int index);

// A value for a parameter, such as {.name = "decay", .value = {0.5}}
// or {.name = "lighting", .choice = "matte"}.
typedef struct wake_setting {
    const char *name;
    double value[3];
    const char *choice; // If not NULL, it is used in place of `value`.
} wake_setting;

// Lists the values that older files imply for parameters added since, where those differ from the
// defaults. `format` is a scene file's version. Returns NULL past the last.
const wake_setting *wake_implied_setting(int format, int index);

// Checks a value against the table without applying it.
wake_status wake_setting_check(const wake_setting *setting);

// ---- Devices ------------------------------------------------------------------------------------

typedef struct wake_device_desc {
    // "cpu", "cuda", "cuda:N", or "auto" for the first GPU that works and the CPU otherwise.
    // The environment variable WAKELAB_ISA (baseline, avx2, avx512) overrides the CPU's best, and
    // WAKELAB_GRAPHS=0 has a GPU launch each kernel on its own.
    const char *name;
    int threads; // CPU threads, 1 to 1024. Results do not depend on it.
    // NULL for a stream of the library's own, or your cudaStream_t on the GPU that `name` gives as
    // "cuda" or "cuda:N". For the default stream, pass cudaStreamLegacy. All work is then queued on
    // it, and calls that would wait for all work on the device rely on its order instead: keep your
    // own use of shared arrays on it too. It is kept, and must last until the last step or render.
    void *stream;
    // NULL, or a function that long calls poll, on their own thread, between ticks, between the
    // stages of a frame, and between pieces of a large picture, query or transfer. It must be
    // quick, and must not use the object. If it returns true, the call returns WAKE_INTERRUPTED. A
    // step keeps the whole ticks that ran, and its clock stops at the last. A settle keeps the
    // time, with the wake only partly made. A render leaves no frame. The function and its context
    // are kept while the object lives.
    bool (*should_stop)(void *context);
    void *stop_context;
} wake_device_desc;

// "auto", with a thread for each core that may be used, or as many as OMP_NUM_THREADS says.
wake_device_desc wake_device_defaults(void);

typedef struct wake_device_info {
    char name[16];         // "cpu" or "cuda:N"
    char description[128]; // The GPU's model, or the CPU's instruction set and thread count.
    char uuid[48];         // Empty for the CPU. CUDA and nvidia-smi number GPUs differently.
    int gpu;               // CUDA's number for it, or -1 for the CPU.
    char pci_address[21];  // Empty for the CPU.
    uint8_t architecture;  // 90 for sm_90; 0 for the CPU.
    bool graphs;           // A frame or a run of ticks that repeats is launched as one CUDA graph.
    bool texture_units;    // Shading filters its textures in hardware.
} wake_device_info;

// Where there is no GPU, fails with the reason and gives a count of 0.
wake_status wake_gpu_count(int *count);

// Opens a device for long enough to describe it.
wake_status wake_device_query(const wake_device_desc *desc, wake_device_info *info);

// Why "auto" skipped an installed GPU when this thread last opened a device, or an empty string.
const char *wake_device_note(void);

// Whether a GPU has had an error after which CUDA does nothing more until the process restarts.
bool wake_gpu_is_lost(void);

// ---- Arrays that are not copied -----------------------------------------------------------------

// A count of references to a block of a device's memory. Any thread may change it.
typedef struct wake_memory wake_memory;

void wake_memory_retain(wake_memory *memory);
void wake_memory_release(wake_memory *memory);

typedef struct wake_array {
    void *data;
    int gpu;    // The CUDA device that holds it, or -1 for the host.
    bool bytes; // Its elements are uint8_t rather than float.
    int dimensions;
    int64_t shape[4], strides[4]; // Strides count elements.
    wake_memory *memory;          // Release it when done. Not used in arrays that you pass in.
} wake_array;

// These handle another library's array without CUDA calls of your own. They find the GPU that holds
// an address, wait for a cudaStream_t on it, and copy to the host after all of its work.
wake_status wake_gpu_locate(const void *data, int *gpu);
wake_status wake_gpu_wait(int gpu, void *stream);
wake_status wake_gpu_read(int gpu, void *to, const void *from, size_t bytes);

// ---- Flow: a grid of velocities -----------------------------------------------------------------

typedef struct wake_flow wake_flow;

typedef struct wake_flow_desc {
    wake_device_desc device;
    int columns, rows; // 8 to 16384 each.
    double extent;     // The width. Cells are square.
    int members;       // Flows that take the same splats and stirs, each with its own settings.
} wake_flow_desc;

typedef struct wake_flow_info {
    wake_device_info device;
    int columns, rows, members;
    double extent, cell_size;
    double center[2]; // As it was set.
    double origin[2]; // The lower corner of the grid, after the center is snapped to a cell.
    double time;
    int64_t ticks;
} wake_flow_info;

// An impulse, added at the next tick.
typedef struct wake_splat {
    double position[2];
    double velocity[2];
    double radius;
    double intensity; // The share of `velocity` that the center gets.
    double push;      // Raising it adds an outward burst.
} wake_splat;

// A body that moves in a straight line from now on.
typedef struct wake_stir {
    double position[2];
    double velocity[2];
    double radius;
    double intensity; // The share of `velocity` left in the water that the center passes over.
    double push;      // Raising it throws water to the sides.
    double duration;
} wake_stir;

// A dent in the surface, made at the next tick, from which rings spread.
typedef struct wake_drop {
    double position[2];
    double radius;
    double depth;
} wake_drop;

wake_flow_desc wake_flow_defaults(void);
wake_splat wake_splat_defaults(void);
wake_stir wake_stir_defaults(void);
wake_drop wake_drop_defaults(void);

// `settings` may be NULL wherever its count is 0.
wake_status wake_flow_create(const wake_flow_desc *desc, const wake_setting *settings, int count,
                             wake_flow **flow);

// Accepts NULL.
void wake_flow_destroy(wake_flow *flow);

void wake_flow_describe(const wake_flow *flow, wake_flow_info *info);

// Applies all the settings, or none. A `member` of -1 stands for every member.
wake_status wake_flow_set(wake_flow *flow, int member, const wake_setting *settings, int count);
wake_status wake_flow_get(const wake_flow *flow, int member, const char *name, double value[3]);

wake_status wake_flow_splat(wake_flow *flow, const wake_splat *splats, size_t count);
wake_status wake_flow_stir(wake_flow *flow, const wake_stir *stirs, size_t count);

// The parameter `rings` or `wake_waves` must be on.
wake_status wake_flow_drop(wake_flow *flow, const wake_drop *drops, size_t count);

// A rectangle of the world, cut into equal texels. Row 0 has the lowest y.
typedef struct wake_map_desc {
    double center[2];
    double size[2];    // May be infinite.
    int columns, rows; // 1 to 16384 each.
} wake_map_desc;

// Sets a steady current, which is added to the grid's velocity wherever that is sampled, and which
// advects the wake. `velocity` is rows x columns x 2 floats. The current stays where it is when the
// window moves. A NULL `map` removes it.
wake_status wake_flow_set_current(wake_flow *flow, const wake_map_desc *map, const float *velocity);

// Sets obstacles in the same way. A cell of the grid is solid if any nonzero texel overlaps it.
wake_status wake_flow_set_obstacles(wake_flow *flow, const wake_map_desc *map,
                                    const uint8_t *solid);

// Advances the clock by 0 to 3600 seconds, and runs each whole tick that has come due. On a GPU
// it returns once the work is queued, but waits for the GPU every 240 ticks, or 2^29 cells' worth.
wake_status wake_flow_step(wake_flow *flow, double seconds);
wake_status wake_flow_synchronize(wake_flow *flow);

// Moves the window over the world by whole cells. Cells that come into it are still.
wake_status wake_flow_set_center(wake_flow *flow, double x, double y);

// `velocity` is members x rows x columns x 2 floats. Row 0 has the lowest y.
wake_status wake_flow_read(wake_flow *flow, float *velocity);
wake_status wake_flow_write(wake_flow *flow, const float *velocity);

// The fields and maps that can be read as a pair of floats per cell. Each is zeros while it is off.
typedef enum wake_layer {
    WAKE_LAYER_VELOCITY,
    WAKE_LAYER_RINGS,    // The rings' height, and its rate of change.
    WAKE_LAYER_TRACERS,  // Foam and silt, from 0 to 1.
    WAKE_LAYER_CURRENT,  // The same for every member.
    WAKE_LAYER_OBSTACLES // (1, 0) in a solid cell, else (0, 0). The same for every member.
} wake_layer;

// `pairs` is members x rows x columns x 2 floats.
wake_status wake_flow_read_layer(wake_flow *flow, wake_layer layer, float *pairs);

// One simulated quantity by name, as members x rows x columns floats: velocity_x, velocity_y,
// rings, ring_rate, foam, silt, wake_height, wake_rate, wake_potential or wake_foam. It is zeros
// while its field is off. The last four are interpolated from the waves' own grid.
wake_status wake_flow_read_field(wake_flow *flow, const char *name, float *values);

// Writes members x rows x columns x 2 velocities from an array on the flow's own device. Waits for
// all work on that device.
wake_status wake_flow_write_array(wake_flow *flow, const wake_array *velocity);

// Shares the grid itself, in that shape, with all work on it finished. It shows the state, and may
// be written to, until the next call that changes the flow. While it is held, every call that reads
// it waits for all work on the device, and each tick reads every tile.
wake_status wake_flow_share(wake_flow *flow, wake_array *velocity);

// Interpolates at `count` pairs of world coordinates into members x count x 2 floats: the grid's
// velocity plus the current, and 0 in an obstacle.
wake_status wake_flow_sample(wake_flow *flow, const double *points, size_t count, float *velocity);

// For each member, the share of tiles that the last tick did not skip.
wake_status wake_flow_active_share(wake_flow *flow, double *shares);

// Saves everything that stepping changes: the clock, the window, the fields and the queued sources.
// Gives the state's `size`, and unless `state` is NULL writes at most `capacity` bytes there.
wake_status wake_flow_save_state(wake_flow *flow, void *state, size_t capacity, size_t *size);

// Restores what this version saved from a flow with the same grid and fields, on any device. It is
// not a file format: the shape and size are checked, and the rest is trusted.
wake_status wake_flow_restore_state(wake_flow *flow, const void *state, size_t size);

// ---- Shallow water: depth and momentum over a bed -----------------------------------------------

typedef struct wake_shallows wake_shallows;

typedef enum wake_edge_kind {
    WAKE_EDGE_WALL,
    WAKE_EDGE_OPEN,      // Water and waves pass out, to still water as deep as the edge started.
    WAKE_EDGE_LEVEL,     // The surface is held at `level`.
    WAKE_EDGE_DISCHARGE, // `discharge` comes in by the edge's lowest part.
    WAKE_EDGE_WAVES      // Waves come in from a sea at `level`, and others pass out.
} wake_edge_kind;

typedef struct wake_edge {
    wake_edge_kind kind;
    double level;
    double discharge;                // Cubic meters a second.
    double wave_height, wave_period; // From trough to crest, which is at most the depth.
} wake_edge;

typedef struct wake_spring {
    double position[2];
    double discharge; // Cubic meters a second. A drain's is negative, and takes what there is.
    double radius;    // It covers at least a cell.
} wake_spring;

typedef struct wake_shallows_forces {
    double friction;    // Manning's n: 0.012 for concrete, 0.03 for a river, 0.1 through brush.
    double rain;        // Meters a second.
    double speed_limit; // Along each axis. It keeps a film on a cliff from shortening every step.
    double dry_depth;   // Water that is thinner than this stays where it is.
    // A lake or a sea. Its level is held where the bed is over `reservoir_depth` below it, and
    // fully from twice that. With a depth of 0 there is none.
    double reservoir_level, reservoir_depth;
    wake_edge edges[4]; // West, east, south and north: at the lowest and highest x, and then y.
    const wake_spring *springs; // Up to 1024. NULL if there are none.
    int spring_count;
} wake_shallows_forces;

// Arrays are rows x columns at the centers of square cells. Row 0 has the lowest y.
typedef struct wake_shallows_desc {
    const double *bed;
    const float *depth;    // NULL if it starts dry.
    const float *velocity; // 2 for each cell; NULL if it starts at rest.
    int columns, rows;     // 1 to 16384 each.
    double center[2];
    double extent; // The width.
    wake_shallows_forces forces;
} wake_shallows_desc;

typedef struct wake_shallows_info {
    wake_device_info device;
    int columns, rows;
    double center[2], cell_size;
    double time;
    double stable_step; // The longest step that it would take now.
    int64_t steps;
    size_t bytes; // On the device.
} wake_shallows_info;

wake_shallows_desc wake_shallows_defaults(void);
wake_status wake_shallows_create(const wake_device_desc *device, const wake_shallows_desc *desc,
                                 wake_shallows **water);

// Accepts NULL.
void wake_shallows_destroy(wake_shallows *water);

void wake_shallows_describe(const wake_shallows *water, wake_shallows_info *info);
wake_status wake_shallows_set_forces(wake_shallows *water, const wake_shallows_forces *forces);

// Advances by 0 to 1e7 seconds, in as many stable steps as that takes, and waits for them.
wake_status wake_shallows_step(wake_shallows *water, double seconds);

// Adds a volume at once, or with a negative one takes what there is.
wake_status wake_shallows_pour(wake_shallows *water, const double position[2], double radius,
                               double volume);

// Either array may be NULL, and is then left out.
wake_status wake_shallows_read(wake_shallows *water, float *depth, float *velocity);
wake_status wake_shallows_write(wake_shallows *water, const float *depth, const float *velocity);

// Shares depth, velocity_x or velocity_y itself. A velocity is at the faces, so it has one more
// column or row. It shows the state, and may be written to, until the next step.
wake_status wake_shallows_share(wake_shallows *water, const char *name, wake_array *array);

// The share of tiles that are near enough to water to be stepped.
wake_status wake_shallows_active_share(wake_shallows *water, double *share);

// Like the flow's calls. A state has all that stepping changes, and not the bed or the forces.
wake_status wake_shallows_save_state(wake_shallows *water, void *state, size_t capacity,
                                     size_t *size);
wake_status wake_shallows_restore_state(wake_shallows *water, const void *state, size_t size);

// ---- Scene: water, what is around it, and a camera ---------------------------------------------

typedef struct wake_scene wake_scene;

// A scene starts empty, with flat water textures and no waves.
wake_status wake_scene_create(const wake_device_desc *device, const wake_setting *settings,
                              int count, wake_scene **scene);

// Accepts NULL.
void wake_scene_destroy(wake_scene *scene);

// Applies all the settings, or none. With a `water` of -1 they go to the scene, and to each body
// that has no value of its own. A new flow_resolution or flow_extent leaves the flow still.
wake_status wake_scene_set(wake_scene *scene, int water, const wake_setting *settings, int count);
wake_status wake_scene_get(const wake_scene *scene, int water, const char *name, double value[3]);

// Returns the scene's flow, which belongs to the scene: do not destroy it.
wake_flow *wake_scene_flow(wake_scene *scene);

// A horizontal body of water. A scene takes up to 4, which may overlap.
typedef struct wake_water_desc {
    double level;
    double center[2], size[2]; // Its rectangle. The default is endless.
    // 0, or 2 to 32 stops of thickness, red, green and blue, in rising order of thickness. They
    // replace shore_color, shallow_color and deep_color.
    const double *gradient;
    int gradient_stops;
} wake_water_desc;

// A square RGBA image that tiles. Row 0 has the lowest y, or v.
typedef struct wake_texture_desc {
    const uint8_t *texels;
    int size; // A power of two, up to 4096.
} wake_texture_desc;

typedef struct wake_mesh_desc {
    const float *positions; // 3 for each vertex, around the object's own origin.
    const float *normals;   // 3 for each vertex.
    const float *colors;    // For each vertex, RGB from 0 to 1 and a glow of 0 to 32 times that.
    const float *uvs;       // 2 for each vertex; NULL if there is no albedo.
    const int32_t *triangles;
    int vertex_count, triangle_count;
    wake_texture_desc albedo; // sRGB, multiplied into the colors. Its texels may be NULL.
    double grain;             // How much of the grain texture shows, from 0 to 4.
} wake_mesh_desc;

// What a texture shows where a coordinate is not between 0 and 1.
typedef enum wake_wrap { WAKE_WRAP_REPEAT, WAKE_WRAP_CLAMP, WAKE_WRAP_MIRROR } wake_wrap;

// A mesh and how it is drawn, as in glTF. It is counted and indexed as a mesh.
typedef struct wake_primitive_desc {
    wake_mesh_desc mesh;
    int albedo_of;       // -1, or an earlier mesh whose albedo this one shares in place of its own.
    wake_wrap wrap[2];   // Along u and v.
    bool nearest;        // Magnified texels have hard edges.
    double alpha_cutoff; // Nothing is drawn where the albedo's alpha, from 0 to 1, is below this.
    bool one_sided;      // A triangle is drawn only where its corners run counterclockwise.
    bool unlit;          // It shows its color as it is, whatever the light.
} wake_primitive_desc;

// A point light, or with an outer angle under 180 degrees a spot light. A scene takes 1024.
typedef struct wake_lamp_desc {
    double position[3];
    double color[3]; // What a white surface that faces it reflects at one meter.
    double range;    // Its light eases to nothing here.
    double direction[3];
    double inner_angle,
        outer_angle; // Degrees from the axis at which the cone starts and ends fading.
} wake_lamp_desc;

// A body that follows a smooth curve at a steady speed, and stirs the flow.
typedef struct wake_mover_desc {
    const double *points; // Pairs that the curve goes through.
    int point_count;
    bool closed; // A closed curve loops forever. On an open one the mover waits at the ends.
    double speed;
    double start;                   // Meters along the curve at time 0.
    double radius, intensity, push; // As in wake_stir.
    bool followed;                  // The flow's window stays centered on it.
} wake_mover_desc;

// As a float_length: the object's z counts from the still level of the water that it is in.
enum { WAKE_ON_STILL_WATER = -1 };

// A mesh in the world.
typedef struct wake_object_desc {
    int mesh;
    double position[3]; // Added to the mover's place and to the water's height, where those apply.
    double heading;     // Degrees counterclockwise; added to the mover's.
    double scale;
    double float_length; // If above 0, it floats on the water that it is in with this hull length.
    int mover;           // -1, or the mover that carries it.
    int lamp;            // -1, or a lamp that must be lit for the object to be drawn.
} wake_object_desc;

typedef enum wake_rider_kind {
    WAKE_RIDER_DEBRIS, // Floats on the water, and drifts with it.
    WAKE_RIDER_SILT,   // Lies unseen at its home, until a wake lifts it.
    WAKE_RIDER_FISH,   // Keeps its place in a school that roams, and flees from movers.
    WAKE_RIDER_PLANT,  // Is rooted at its home, bends with the water, and springs back.
    WAKE_RIDER_SPRAY   // Is thrown from its home on a fast mover, and leaves a ring where it falls.
} wake_rider_kind;

// Many copies of a mesh that ride the flow. The mesh has +x ahead and +z up. They all belong to the
// water body that the first is at home in, and spray to the one that its mover is in.
typedef struct wake_riders_desc {
    wake_rider_kind kind;
    int mesh;
    // The home position of each rider, as x, y and z. Debris takes its z from the water. Spray
    // homes are relative to the mover, with +x ahead and z above the water.
    const double *homes;
    int count; // Up to 2^22.
    int mover; // The mover that throws spray. With -1 the current throws it, from homes in the
               // world.
    double scale;
    double scale_spread; // Each is larger or smaller by up to this factor.
    double tints[2][3];  // Each has a blend of these, from 0 to 1, multiplied into its colors.
    double range;        // How far a school roams from its homes.
    uint32_t seed;
} wake_riders_desc;

// The height of the ground, under the water and above it, on a grid whose lines may be unevenly
// spaced. A scene takes 1024. It is not drawn: add a mesh for that.
typedef struct wake_bed_desc {
    double center[2];
    const double *x, *y;   // Where each column and each row is, from the center, in rising order.
    const double *heights; // rows x columns.
    int columns, rows;     // 2 to 16384 each.
} wake_bed_desc;

// Shallow water that takes the place of a body within its grid. A scene takes one, of 2 to 2048
// cells a side. It starts as it is given, and goes back to that when the scene settles. The body's
// level is its reservoir_level, and where that is held the body is drawn as it is elsewhere.
typedef struct wake_simulated_water_desc {
    wake_shallows_desc shallows;
    int water;
    double surf;         // The share of the body's wave_height that its reservoir sends ashore.
    bool frozen;         // It is not stepped. Its current and its foam stay as they are.
    bool drives_current; // Its velocity is the flow's current, unless that is given one.
} wake_simulated_water_desc;

// What the sea's spectrum holds at one wave vector.
typedef struct wake_wave_mode {
    double frequency; // Radians a second.
    // The logarithm of the variance for a unit area of wave vectors, in the wind's waves and in the
    // swell. Each is only up to a constant.
    double log_variance[2];
} wake_wave_mode;

// Evaluates the spectrum that a scene with these settings has, at pairs of radians a meter.
wake_status wake_sea_spectrum(const wake_setting *settings, int count, const double *wave_vectors,
                              size_t vector_count, wake_wave_mode *modes);

// A looping, tiling sea whose significant height is 1 m, with the wind along x.
typedef struct wake_flipbook_desc {
    // frames x size x size x 4, each from 0 to 1 over its 16 bits: the slopes -dz/dx and -dz/dy as
    // 0.5 + slope / slope_range, the height as 0.5 + z / height_range, and foam.
    const uint16_t *texels;
    int size; // A power of two.
    int frames;
    double tile, period;
    double height_range, slope_range;
    double peak_wavelength;
    double compression; // The largest negated eigenvalue of grad((1 - hs) grad z).
} wake_flipbook_desc;

// The meters that a slope of 1 pulls a trough toward a crest, at a choppiness of 1. It is limited
// so that the surface does not fold. The texels are not read.
double wake_flipbook_chop_length(const wake_flipbook_desc *desc, double wave_height);

wake_water_desc wake_water_defaults(void);
wake_lamp_desc wake_lamp_defaults(void);
wake_mover_desc wake_mover_defaults(void);
wake_object_desc wake_object_defaults(void);
wake_riders_desc wake_riders_defaults(void);
wake_primitive_desc wake_primitive_defaults(void);
wake_simulated_water_desc wake_simulated_water_defaults(void);

// Each gives the new part's index, counting from 0 for each kind, unless `index` is NULL.
wake_status wake_scene_add_water(wake_scene *scene, const wake_water_desc *desc, int *index);
wake_status wake_scene_add_mesh(wake_scene *scene, const wake_mesh_desc *desc, int *index);
wake_status wake_scene_add_primitive(wake_scene *scene, const wake_primitive_desc *desc,
                                     int *index);
wake_status wake_scene_add_lamp(wake_scene *scene, const wake_lamp_desc *desc, int *index);
wake_status wake_scene_add_mover(wake_scene *scene, const wake_mover_desc *desc, int *index);
wake_status wake_scene_add_object(wake_scene *scene, const wake_object_desc *desc, int *index);
wake_status wake_scene_add_riders(wake_scene *scene, const wake_riders_desc *desc, int *index);
wake_status wake_scene_add_bed(wake_scene *scene, const wake_bed_desc *desc, int *index);
wake_status wake_scene_add_simulated_water(wake_scene *scene, const wake_simulated_water_desc *desc,
                                           int *index);

// The simulated water's depth, foam, wetness or surface, as rows x columns floats, or its velocity,
// as twice as many. The surface is the z that is drawn, which lies under the ground where it is
// dry.
wake_status wake_scene_read_simulated_water(wake_scene *scene, const char *name, float *values);

// As wake_shallows_pour. It fails if the simulated water is frozen.
wake_status wake_scene_pour(wake_scene *scene, const double position[2], double radius,
                            double volume);

// The z of the highest bed at `count` pairs of world coordinates, or minus infinity where there is
// none.
wake_status wake_scene_bed_at(const wake_scene *scene, const double *points, size_t count,
                              double *heights);

// The water that a thing at each of `count` pairs of world coordinates is in: the highest body that
// covers the point, and its still level. Where none does, the body is -1, and the level is that of
// the nearest one, which things there go by, or 0 in a scene with no water.
wake_status wake_scene_water_at(const wake_scene *scene, const double *points, size_t count,
                                int *bodies, double *levels);

// Where a group of riders is drawn now, as x, y and z for each: the tips of plants, and NaN for
// spray that is not in the air.
wake_status wake_scene_rider_positions(wake_scene *scene, int riders, double *positions);

// How many parts of these kinds a scene has.
typedef struct wake_part_counts {
    int waters, meshes, lamps, movers, objects, riders;
} wake_part_counts;

wake_part_counts wake_scene_parts(const wake_scene *scene);

// Removes the parts of those kinds that were added since wake_scene_parts gave `counts`.
wake_status wake_scene_remove_since(wake_scene *scene, wake_part_counts counts);

// Starts a change of parts that is then kept or undone as a whole. With `replace`, the scene has no
// parts until you add them. Edits cannot be nested, and no part can be removed during one.
wake_status wake_scene_begin_edit(wake_scene *scene, bool replace);

// Ends an edit, if there is one. Without `keep`, the parts, their riders and their steering go back
// to how they were when the edit began, provided that the scene has not been stepped since.
void wake_scene_end_edit(wake_scene *scene, bool keep);

// The names of the textures, separated by spaces.
const char *wake_texture_names(void);

// `name` is normal, mask, detail, foam, sparkle, clouds, grain, caustics or lace.
wake_status wake_scene_set_texture(wake_scene *scene, const char *name,
                                   const wake_texture_desc *desc);
wake_status wake_scene_set_flipbook(wake_scene *scene, const wake_flipbook_desc *desc);

// Moves the movers, and steps the flow that they stir and what rides on it.
wake_status wake_scene_step(wake_scene *scene, double seconds);

// Takes a mover off its path. From where it is, it goes at `speed` and turns left at `turn_rate`
// degrees a second, and the flow's window follows it.
wake_status wake_scene_steer(wake_scene *scene, int mover, double speed, double turn_rate);

// x, y, and the heading in degrees.
wake_status wake_scene_mover_pose(const wake_scene *scene, int mover, double pose[3]);

// Stills the flow, sends the riders home, and replays the settle_time seconds that lead up to now.
wake_status wake_scene_settle(wake_scene *scene);

// Like the flow's calls, but the state also has the time, the movers' steering and the riders.
wake_status wake_scene_save_state(wake_scene *scene, void *state, size_t capacity, size_t *size);
wake_status wake_scene_restore_state(wake_scene *scene, const void *state, size_t size);

// Keeps a copy of that state on the device.
wake_status wake_scene_checkpoint(wake_scene *scene);

// Goes back to that copy. It fails if the grid, fields, movers or riders are no longer the same.
wake_status wake_scene_rewind(wake_scene *scene);

// The clock of the waves, textures and movers. Setting it runs no ticks.
double wake_scene_time(const wake_scene *scene);
wake_status wake_scene_set_time(wake_scene *scene, double seconds);

// Matrices as OpenGL has them: element (row, column) is at [4 * column + row], and the camera looks
// down its -z with +y up. The world is the scene's, with z up.
typedef struct wake_camera {
    double view[16], projection[16];
} wake_camera;

// The projection maps the two depths to -1 and 1. `far_depth` may be infinite, which an
// orthographic camera takes as 16 km. They are for your own drawing: the scene is always drawn from
// 0.05 m to the horizon.
wake_status wake_scene_camera(const wake_scene *scene, double near_depth, double far_depth,
                              wake_camera *camera);

// Sets camera_position, camera_target, camera_roll, camera_projection, lens_shift, and
// field_of_view or orthographic_height. The view must only rotate and translate. The projection is
// a perspective or an orthographic one, which may be off center. It must have the shape of
// image_size, to within a pixel; what it does with depth does not matter.
wake_status wake_scene_set_camera(wake_scene *scene, const wake_camera *camera);

// What a render gives for each pixel. Channels of the water are those of the nearest body, and 0
// where there is none.
typedef enum wake_channel {
    WAKE_CHANNEL_IMAGE,       // 4 bytes: sRGB, and an alpha of 255.
    WAKE_CHANNEL_LINEAR,      // 3 floats: the light before exposure, bloom and tone mapping.
    WAKE_CHANNEL_VIEW_DEPTH,  // 1 float: along the camera's axis; 1e6 for the sky.
    WAKE_CHANNEL_WATER,       // 1 float: 1 on water.
    WAKE_CHANNEL_WATER_DEPTH, // 1 float: down to the backdrop that the pixel sees, up to 1000.
    WAKE_CHANNEL_NORMAL,      // 3 floats: the shading normal.
    WAKE_CHANNEL_FLOW,        // 2 floats.
    WAKE_CHANNEL_ELEVATION,   // 1 float: z.
    WAKE_CHANNEL_OPACITY,     // 1 float.
    WAKE_CHANNEL_FOAM,        // 1 float: the foam's opacity.
    WAKE_CHANNEL_DIVERGENCE   // 1 float: of the horizontal displacement.
} wake_channel;

typedef enum wake_stage {
    WAKE_STAGE_FLOW,
    WAKE_STAGE_SURFACE,
    WAKE_STAGE_RASTER,
    WAKE_STAGE_VOLUME,
    WAKE_STAGE_CULLING,
    WAKE_STAGE_BACKDROP,
    WAKE_STAGE_WATER,
    WAKE_STAGE_RESOLVE,
    WAKE_STAGE_COUNT
} wake_stage;

// NULL if there is no such stage.
const char *wake_stage_name(wake_stage stage);

typedef struct wake_frame_time {
    double frame_ms;                   // By the wall clock, until the device has finished.
    double stage_ms[WAKE_STAGE_COUNT]; // By the device's clock.
} wake_frame_time;

// Zero-initialized, it asks for the image over the scene's own backdrop.
typedef struct wake_render_desc {
    wake_channel channel;
    // Both NULL, or a picture to shade the water over: 3 floats of linear color for each pixel, and
    // 1 of view depth, which may be infinite. The top row comes first.
    const float *backdrop_color, *backdrop_depth;
    // Or the same as rows x columns x 3 and rows x columns, on the scene's own device.
    const wake_array *backdrop_color_array, *backdrop_depth_array;
    bool false_color;      // Gives an image of `channel` instead of its values.
    wake_frame_time *time; // If not NULL, waits for the frame and gives its cost.
} wake_render_desc;

// The number of values in each pixel of a channel; 0 if there is no such channel.
int wake_channel_components(wake_channel channel);

// Draws a frame into `pixels`, top row first. With NULL, the frame stays on the device.
wake_status wake_scene_render(wake_scene *scene, const wake_render_desc *desc, void *pixels);

// Shares the last frame itself, rows x columns x components, with all work on it finished. It shows
// that frame until the next render.
wake_status wake_scene_share_frame(wake_scene *scene, wake_array *pixels);

// The linear color and the view depth of the last frame, with no second render: 4 floats for each
// pixel, top row first. That frame must have been of the image or the linear channel. The depth is
// the nearest water's, or else the backdrop's.
wake_status wake_scene_read_color_and_depth(wake_scene *scene, float *pixels);

// The same without a copy, as wake_scene_share_frame gives a frame.
wake_status wake_scene_share_color_and_depth(wake_scene *scene, wake_array *pixels);

// The z of a body's displaced surface over `count` pairs of world coordinates.
wake_status wake_scene_height_at(wake_scene *scene, int water, const double *points, size_t count,
                                 float *heights);

// The same surface's unit normals, and the velocities of the water in it: the flow, the current and
// the waves' own motion. Each is 3 floats for a point.
wake_status wake_scene_normal_at(wake_scene *scene, int water, const double *points, size_t count,
                                 float *normals);
wake_status wake_scene_velocity_at(wake_scene *scene, int water, const double *points, size_t count,
                                   float *velocities);

// The factor by which the waves stretch the area of the water that rests at each point. It is least
// on sharp crests, and below 0 the surface folds.
wake_status wake_scene_jacobian_at(wake_scene *scene, int water, const double *points, size_t count,
                                   float *jacobians);

// ---- Views: more cameras on one scene ----------------------------------------------------------
//
// A view draws its scene's world and simulation as they are, into targets of its own. It follows
// the scene's parameters, except for those that it is given, which must affect only the picture. A
// water body's own values win over both. A scene and its views count as one object for threads.

typedef struct wake_view wake_view;

// The view that the scene's own calls draw with, and whose parameters are the scene's. It belongs
// to the scene: do not destroy it.
wake_view *wake_scene_view(wake_scene *scene);

wake_status wake_view_create(wake_scene *scene, const wake_setting *settings, int count,
                             wake_view **view);

// Accepts NULL. It is the only call that is valid on a view after its scene has been destroyed.
void wake_view_destroy(wake_view *view);

// Each works like the scene's call of the same name.
wake_status wake_view_set(wake_view *view, const wake_setting *settings, int count);
wake_status wake_view_get(const wake_view *view, const char *name, double value[3]);
wake_status wake_view_camera(const wake_view *view, double near_depth, double far_depth,
                             wake_camera *camera);
wake_status wake_view_set_camera(wake_view *view, const wake_camera *camera);
wake_status wake_view_render(wake_view *view, const wake_render_desc *desc, void *pixels);
wake_status wake_view_share_frame(wake_view *view, wake_array *pixels);
wake_status wake_view_read_color_and_depth(wake_view *view, float *pixels);
wake_status wake_view_share_color_and_depth(wake_view *view, wake_array *pixels);

// ---- Users' shaders -----------------------------------------------------------------------------
//
// The Python package compiles a material and a lighting into one file, for one device and for this
// very build. Loading that file runs its code.

// Finds a kernel in such a file. It serves all devices of this kind until the process ends.
wake_status wake_scene_load_kernel(wake_scene *scene, const char *path, const char *name,
                                   void **kernel);

// Kernels that take the place of a body's `material` and `lighting`. Zero it for the built-in ones.
typedef struct wake_shader_desc {
    void *shade;
    void *inspect; // For the channels. NULL if the material is the built-in one.
    bool reads_glint_map, reads_lamp_lists;
    float parameters[48];
} wake_shader_desc;

// Gives each of the first `count` water bodies its kernels in this view, and the rest none. A scene
// whose own view has any cannot be packed.
wake_status wake_view_set_shaders(wake_view *view, const wake_shader_desc *bodies, int count);

// ---- Packs: a scene in one file -----------------------------------------------------------------
//
// A pack has the parameters, the time, the textures, the flipbook, the current, the obstacles and
// every part. It does not have the wake, or where riders have got to: loading settles the scene.
// A steered mover is packed on its path.

// Gives the pack's `size`, and unless `pack` is NULL writes it there, in `capacity` bytes at most.
wake_status wake_scene_pack(wake_scene *scene, void *pack, size_t capacity, size_t *size);

typedef struct wake_load_desc {
    wake_device_desc device;
    const wake_setting *settings; // These override the pack's settings. Nothing is baked again.
    int setting_count;
    // A few bytes can ask for a huge grid, or hours of settling. A pack that is estimated to need
    // more than these is refused before the scene is made. Either may be infinite.
    double memory_limit; // Bytes, on the host and the device, for the scene and a frame of it.
    double work_limit;   // For settling, in updates of a cell. One takes a core about 1 ns.
} wake_load_desc;

// The default device, no settings, 4e9 bytes and 3e10 updates.
wake_load_desc wake_load_defaults(void);

// Makes a scene from a pack. One that is cut short, altered, from a later version of the format or
// over a limit gives WAKE_ERROR_VALUE.
wake_status wake_scene_load(const char *path, const wake_load_desc *desc, wake_scene **scene);
wake_status wake_scene_load_memory(const void *pack, size_t size, const wake_load_desc *desc,
                                   wake_scene **scene);

// ---- Timing -------------------------------------------------------------------------------------

// Runs and times `count` frames. Each is one tick and one render, with no read-back. With `cold`,
// the device's caches are flushed, untimed, before each.
wake_status wake_scene_time_frames(wake_scene *scene, int count, bool cold, wake_frame_time *times);

// The same for ticks of a flow on its own, in milliseconds by the wall clock.
wake_status wake_flow_time_ticks(wake_flow *flow, int count, bool cold, double *ms);

// Times copies of a buffer as large as the flow's velocity field, within its device's memory. A
// tick that reads and writes every cell once can be no faster.
wake_status wake_flow_time_copies(wake_flow *flow, int count, bool cold, double *ms);

// Like the two above, but each figure is the mean of a `run` of 1 to 1,000 in a row. A GPU launches
// a run as a whole, so that launch overhead does not hide small work.
wake_status wake_flow_time_tick_runs(wake_flow *flow, int count, int run, bool cold, double *ms);
wake_status wake_flow_time_copy_runs(wake_flow *flow, int count, int run, bool cold, double *ms);

// Times the 2D Fourier transform that wake_waves uses, `count` times over. `planes` holds rows x
// columns real parts and then as many imaginary ones, and gets their transform, unscaled. Each side
// is a power of two from 32 to 1024.
wake_status wake_time_fft(const wake_device_desc *device, int columns, int rows, bool inverse,
                          float *planes, int count, double *ms);

// ---- OpenGL -------------------------------------------------------------------------------------
//
// These work in any OpenGL 3.3 core context, which must be current, and leave its state as they
// found it. On CUDA, data goes through registered buffers and never touches the host. Where that is
// not possible, and on the CPU, it is uploaded. Set the environment variable WAKELAB_INTEROP to 0
// to always upload.

typedef struct wake_gl wake_gl;

// Such as glfwGetProcAddress or eglGetProcAddress.
typedef void (*wake_gl_function)(void);
typedef wake_gl_function (*wake_gl_loader)(const char *name);

wake_status wake_gl_create(wake_gl_loader loader, wake_gl **gl);

// Accepts NULL.
void wake_gl_destroy(wake_gl *gl);

typedef struct wake_gl_area {
    int x, y, width, height; // As for glViewport.
    double from, to;         // The part of the width that is drawn; 0 and 1 for all.
} wake_gl_area;

// Draws the scene's last image into the current draw framebuffer, stretched over `area`. The
// image's sRGB values are written as they are.
wake_status wake_gl_present(wake_gl *gl, wake_scene *scene, const wake_gl_area *area);

// What the values of your depth buffer mean. Reversed, infinite and orthographic projections work.
// glDepthRange must be the default.
typedef struct wake_gl_depth {
    double projection[16]; // As in wake_camera.
    bool zero_to_one;      // You have called glClipControl with GL_ZERO_TO_ONE.
} wake_gl_depth;

// Two GL_TEXTURE_2D of what you have drawn with the scene's camera. If their size is not
// image_size, each pixel takes the nearest texel.
typedef struct wake_gl_backdrop {
    unsigned color_texture; // Must sample as linear (float or sRGB formats). NaN counts as 0.
    unsigned depth_texture; // The far plane counts as sky.
    wake_gl_depth depth;
} wake_gl_backdrop;

// As wake_scene_render with NULL pixels, over your textures. `desc` must have no other backdrop.
wake_status wake_gl_render(wake_gl *gl, wake_scene *scene, const wake_gl_backdrop *backdrop,
                           const wake_render_desc *desc);

// As wake_gl_present, and replaces the depth buffer's values too, so that what you draw next is
// tested against the water. With `linear` the color is the light before exposure, bloom and tone
// mapping, for a float or an sRGB framebuffer; a render of the linear channel is enough for that.
wake_status wake_gl_composite(wake_gl *gl, wake_scene *scene, const wake_gl_area *area,
                              const wake_gl_depth *depth, bool linear);

// The same three for a view.
wake_status wake_gl_present_view(wake_gl *gl, wake_view *view, const wake_gl_area *area);
wake_status wake_gl_render_view(wake_gl *gl, wake_view *view, const wake_gl_backdrop *backdrop,
                                const wake_render_desc *desc);
wake_status wake_gl_composite_view(wake_gl *gl, wake_view *view, const wake_gl_area *area,
                                   const wake_gl_depth *depth, bool linear);

typedef struct wake_gl_texture {
    unsigned name; // GL_TEXTURE_2D, GL_RG32F, linear, and zero outside. It belongs to the wake_gl.
    double scale[2], offset[2]; // uv = world * scale + offset
} wake_gl_texture;

// Copies one member's velocities into a texture, which keeps its name from call to call.
wake_status wake_gl_export_flow(wake_gl *gl, wake_flow *flow, int member, wake_gl_texture *texture);

// Whether the last transfer to or from GL went by interop. `reason` gets a sentence on why, which
// is good until the next call.
bool wake_gl_uses_interop(const wake_gl *gl, const char **reason);

// [/declarations]

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
