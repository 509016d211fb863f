// Loads and stores a rider's state in its group's planes.
#pragma once

#include "lanes/vec3.h"
#include "riders/jobs.h"
#include "wakelab.h"

typedef struct rider {
    vec3 home, place, velocity;
    lane_float random[2], turns, age;
} rider;

KERNEL float *rider_plane(const rider_planes *riders, int plane, int index) {
    return riders->first + ((ptrdiff_t)plane * riders->pitch + index);
}

KERNEL vec3 load_planes(const rider_planes *riders, int plane, int index) {
    return vec3_make(lane_load(rider_plane(riders, plane, index)),
                     lane_load(rider_plane(riders, plane + 1, index)),
                     lane_load(rider_plane(riders, plane + 2, index)));
}

KERNEL void store_planes(const rider_planes *riders, int plane, int index, vec3 value) {
    lane_store(rider_plane(riders, plane, index), value.x);
    lane_store(rider_plane(riders, plane + 1, index), value.y);
    lane_store(rider_plane(riders, plane + 2, index), value.z);
}

KERNEL rider load_rider(const rider_planes *riders, int index) {
    rider self;
    self.home = load_planes(riders, RIDER_HOME, index);
    self.place = load_planes(riders, RIDER_PLACE, index);
    self.velocity = load_planes(riders, RIDER_VELOCITY, index);
    for (int i = 0; i < 2; i++)
        self.random[i] = lane_load(rider_plane(riders, RIDER_RANDOM + i, index));
    self.turns = lane_load(rider_plane(riders, RIDER_TURNS, index));
    self.age = lane_load(rider_plane(riders, RIDER_AGE, index));
    return self;
}

KERNEL void store_rider(const rider_planes *riders, int index, const rider *self) {
    store_planes(riders, RIDER_PLACE, index, self->place);
    store_planes(riders, RIDER_VELOCITY, index, self->velocity);
    lane_store(rider_plane(riders, RIDER_TURNS, index), self->turns);
    lane_store(rider_plane(riders, RIDER_AGE, index), self->age);
}

// A random number from 0 to 1 for this rider. `which` picks one, and `die` shifts it, modulo 1.
KERNEL lane_float rider_random(const rider *self, int which, float die) {
    const float odd = (float)(2 * which + 1);
    return lane_fraction(self->random[0] * (7.0f * odd) + self->random[1] * (odd * odd + 10.0f) +
                         die);
}

// The unit vector at this many turns from +x.
KERNEL vec3 level_direction(lane_float turns) {
    return vec3_make(lane_sin_turns(turns + 0.25f), lane_sin_turns(turns), 0.0f);
}
