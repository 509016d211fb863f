// A small scene with every field, both maps and each kind of rider.
#pragma once

#include "wakelab.h"

enum { LIVING_WIDTH = 21, LIVING_HEIGHT = 13, LIVING_RIDERS = 19, LIVING_CELLS = 24 };

// Makes a call that may have been set up to fail, until it does not.
#define RETRIED(call) while (must_retry(call, #call))

// Fails the test for any status but success and a lack of memory.
bool must_retry(wake_status status, const char *call);

wake_scene *make_living_scene(wake_device_desc device);

// All that a caller can see of its state.
typedef struct living_look {
    double time, riders[WAKE_RIDER_SPRAY + 1][LIVING_RIDERS][3];
    float layers[WAKE_LAYER_OBSTACLES + 1][LIVING_CELLS][LIVING_CELLS][2];
    float linear[LIVING_HEIGHT][LIVING_WIDTH][3], velocity[3];
} living_look;

void look_at(wake_scene *scene, living_look *look);
void assert_same_look(const living_look *first, const living_look *second);

wake_device_desc device_named(const char *name);
