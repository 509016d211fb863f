// What the host hands to the kernels of things that ride the flow.
#pragma once

#include "frame/jobs.h"

// A group keeps a plane of floats for each of these. Places are from the group's own origin.
enum {
    RIDER_HOME = 0,     // x, y and z.
    RIDER_RANDOM = 3,   // Two random numbers from 0 to 1.
    RIDER_PLACE = 5,    // x, y and z. For a plant, how far its tip leans, in its heights.
    RIDER_VELOCITY = 8, // The rate of change of RIDER_PLACE.
    RIDER_TURNS = 11,   // Debris' heading, or the beat of a fish's tail.
    RIDER_AGE = 12,     // Debris: the share of its lifetime. Spray: seconds in the air, or 0.
    RIDER_PLANES = 13
};

typedef struct rider_planes {
    float *first;
    int pitch;
    int kind; // A wake_rider_kind.
} rider_planes;

// The mover that throws spray. The group's origin goes along with it.
typedef struct spray_source {
    float heading[2], velocity[2], speed;
    float moved[2]; // Since the last tick.
    float chance;   // That a droplet is thrown in this tick.
    float dent;     // The depth of the dent that a landing droplet makes.
    int by_current; // There is no mover, and the current throws the spray.
    field_buffer rings, tracers;
    float *waves;
} spray_source;

typedef struct riders_tick_job {
    rider_planes riders;
    kernel_settings settings;
    flow_sampler flow;
    float seconds;
    float random[4];          // Random numbers from 0 to 1, new at each tick.
    float level;              // The height of the water.
    const float (*movers)[3]; // x, y and radius.
    int mover_count;
    float school[2]; // The school's offset from its home.
    float sway;      // A slow phase, in turns.
    spray_source spray;
} riders_tick_job;

typedef struct riders_draw_job {
    rider_planes riders;
    wave_field waves;
    float origin[3];
    float scale, log2_spread;
    bool fades;    // Whether debris has a lifetime.
    float flutter; // A fast phase, in turns.
    float tint_roots[2][3];

    // The mesh. A vertex bends by the square of its distance from the plane `bending`.
    const float (*positions)[4], (*normals)[4];
    int vertex_count;
    float bending[4];
    float length; // From the foot of the bend to its tip.

    placed_vertices placed; // Vertex v of rider i is first_vertex + v * pitch + i.
    int first_vertex;
    float *places; // For riders_locate: a record for each.
} riders_draw_job;
