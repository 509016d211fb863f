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
    WAKE_ERROR_MEMORY  // An allocation failed, on the host or the device.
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

// The smallest thing that can have a value of its own. A scene takes every parameter.
typedef enum wake_scope {
    WAKE_SCOPE_SCENE,
    WAKE_SCOPE_WATER, // One water body of a scene.
    WAKE_SCOPE_FLOW,
    WAKE_SCOPE_MEMBER // One member of a batch of flows.
} wake_scope;

typedef struct wake_parameter {
    const char *name;
    const char *group;
    const char *unit;
    const char *choices; // Separated by spaces; empty for other types.
    const char *effect;
    wake_type type;
    wake_scope scope;
    int components;
    bool needs_bake; // It shapes the flipbook, and acts only through wake_scene_set_flipbook.
    double initial[3];
    double minimum, maximum; // Inclusive, for each component.
} wake_parameter;

int wake_parameter_count(void);

// NULL past the end of the table.
const wake_parameter *wake_parameter_at(int index);

// A value for a parameter: {.name = "decay", .value = {0.5}}, {.name = "lighting", .choice = "matte"}.
typedef struct wake_setting {
    const char *name;
    double value[3];
    const char *choice; // If not NULL, stands for `value`.
} wake_setting;

// Checks a value against the table without applying it.
wake_status wake_setting_check(const wake_setting *setting);

// ---- Devices ------------------------------------------------------------------------------------

typedef struct wake_device_desc {
    // "cpu", "cuda", "cuda:N", or "auto" for the first GPU that works and the CPU otherwise.
    // The environment variable WAKELAB_ISA (baseline, avx2, avx512) overrides the CPU's best.
    const char *name;
    int threads; // CPU threads, 1 to 1024. Results do not depend on it.
} wake_device_desc;

// "auto", on as many threads as OpenMP offers.
wake_device_desc wake_device_defaults(void);

typedef struct wake_device_info {
    char name[16];         // "cpu" or "cuda:N"
    char description[128]; // The GPU's model, or the CPU's instruction set and thread count.
    char uuid[48];         // Empty for the CPU. CUDA and nvidia-smi number GPUs differently.
    char pci_address[24];  // Empty for the CPU.
} wake_device_info;

// Where there is no GPU, fails with the reason and gives a count of 0.
wake_status wake_gpu_count(int *count);

// Opens a device for long enough to describe it.
wake_status wake_device_query(const wake_device_desc *desc, wake_device_info *info);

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
    double cell_size;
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

wake_flow_desc wake_flow_defaults(void);
wake_splat wake_splat_defaults(void);
wake_stir wake_stir_defaults(void);

// `settings` may be NULL wherever its count is 0.
wake_status wake_flow_create(const wake_flow_desc *desc, const wake_setting *settings, int count,
                             wake_flow **flow);

// Takes NULL.
void wake_flow_destroy(wake_flow *flow);

void wake_flow_describe(const wake_flow *flow, wake_flow_info *info);

// Applies all the settings, or none. A `member` of -1 stands for every member.
wake_status wake_flow_set(wake_flow *flow, int member, const wake_setting *settings, int count);
wake_status wake_flow_get(const wake_flow *flow, int member, const char *name, double value[3]);

wake_status wake_flow_splat(wake_flow *flow, const wake_splat *splats, size_t count);
wake_status wake_flow_stir(wake_flow *flow, const wake_stir *stirs, size_t count);

// Advances the clock by 0 to 3600 seconds, and runs each whole tick that has come due. On a GPU
// it returns once the work is queued.
wake_status wake_flow_step(wake_flow *flow, double seconds);
wake_status wake_flow_synchronize(wake_flow *flow);

// Moves the window over the world by whole cells. Cells that come into it are still.
wake_status wake_flow_set_center(wake_flow *flow, double x, double y);

// `velocity` is members x rows x columns x 2 floats. Row 0 has the lowest y.
wake_status wake_flow_read(wake_flow *flow, float *velocity);
wake_status wake_flow_write(wake_flow *flow, const float *velocity);

// Interpolates at `count` pairs of world coordinates into members x count x 2 floats.
wake_status wake_flow_sample(wake_flow *flow, const double *points, size_t count, float *velocity);

// For each member, the share of tiles that the last tick did not skip.
wake_status wake_flow_active_share(wake_flow *flow, double *shares);

// [/declarations]

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
