// The spectral sea: cascades of waves, and the foam that their crests leave.
//
// Both are functions of the settings and the time alone. All that is kept here is a cache, so no
// checkpoint or saved state holds any of it.
#pragma once

#include "devices/device.h"
#include "sea/modes.h"

enum { STEPS_PER_LIFETIME = 8 }; // At which crests are held.

// A query of velocities needs the sea at two times, which are QUERY_INTERVAL apart.
typedef enum wave_moment { WAVES_NOW, WAVES_SOON, WAVE_MOMENTS } wave_moment;

// How many of the textures are needed: those that shape the surface, or all.
typedef enum sea_use {
    SEA_UNUSED,
    SEA_SHAPE = SEA_TEXTURE_SLOPES,
    SEA_SHADING = SEA_TEXTURES
} sea_use;

typedef struct sea_textures {
    buffer records;
    double time;
    sea_use use;
} sea_textures;

// Zero-initialized, it is off.
typedef struct sea {
    device *device;
    sea_desc desc; // Its count is 0 while the sea is off.
    sea_modes modes;
    buffer tables, words, columns, planes, held;
    sea_textures textures[WAVE_MOMENTS];
    sampler samplers[MAX_CASCADES][SEA_TEXTURES - SEA_TEXTURE_SLOPES];
    double step_seconds; // Between the times at which crests are held.
    double held_step;    // The last of those steps, counted from time 0, or minus infinity.
} sea;

static inline bool sea_is_on(const sea *sea) {
    return sea->desc.count > 0;
}

// cascades.c

// Turns the sea on or off, and follows the settings. After this its updates allocate nothing.
wake_status sea_prepare(sea *sea, device *device, const settings *values);
void sea_release(sea *sea);
void sea_update(sea *sea, wave_moment moment, double time, sea_use use);

// A job for the transforms at a time, and their second pass for some pairs of planes.
sea_transform_job sea_transform_at(const sea *sea, double time);
void sea_finish_transform(const sea *sea, const sea_transform_job *job, int pairs);

// whitecaps.c

// Brings the held crests up to the last step at or before a time.
void sea_hold_crests_until(sea *sea, double time);

// What they have faded by since that step.
float sea_held_fading(const sea *sea, double time);

// How far a cascade's foam has drifted along an axis, in tiles.
double sea_drift(const sea *sea, int cascade, int axis, double time);

// What to subtract from the sum of the cascades' held crests, since they did not all peak at once.
double sea_held_excess(const sea *sea);

// The standard deviation of the whole sea's convergence.
double sea_convergence(const sea *sea);
