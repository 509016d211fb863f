// The simulation: the clock, and all that moves in a world. It knows nothing of cameras.
#pragma once

#include "devices/workspace.h"
#include "flow/state.h"
#include "sea/sea.h"
#include "simulation/simulated_water.h"
#include "world/world.h"

// A mover that has been steered is on an arc, which starts at this point and time.
typedef struct steering {
    int64_t steered; // 64 bits wide, so that a saved state has no padding.
    path_point start;
    double time, speed, turn_rate;
} steering;

typedef struct rider_group {
    double origin[3]; // The positions in its planes are relative to this.
    buffer planes;
    buffer vertices; // The mesh's positions, and then its normals.
} rider_group;

// The state of the world's movers and riders, in the same order. Zero-initialized, it is empty.
typedef struct part_states {
    LIST(steering) movers;
    LIST(rider_group) riders;
    simulated_water shallows;
    uint64_t
        layout; // Differs after simulated water or any group of riders has been added or removed.
} part_states;

typedef struct checkpoint {
    uint64_t flow_layout, parts_layout; // The layouts when it was made. The flow's is never 0.
    state_copy copy;                    // Points into the two buffers below.
    buffer on_device;
    LIST(char) on_host;
} checkpoint;

// The point that positions are measured from, so that floats are precise near it, and how the
// surface's detail falls away from there.
typedef struct viewpoint {
    double origin[3];
    double mesh_detail;
    double zoom; // How many times as large as in the usual field of view things look, or else 1.
    // 0 if the level of detail depends on the distance from the origin. Otherwise detail is nearly
    // uniform, as if all the water were this far away.
    double even_distance;
} viewpoint;

// All that decides where objects and riders are placed. It has no padding.
typedef struct placement_key {
    uint64_t world, flow, surface; // Revisions.
    int64_t lit_lamps;
    double time;
    viewpoint viewpoint;
} placement_key;

// The buffers of a simulation's workspace.
enum {
    WORK_MOVERS,
    WORK_POSES,
    WORK_PROBES,
    WORK_MATRICES,
    WORK_PLACED,
    WORK_QUERIES,
    WORK_WAKE_SLOPES,
    WORK_WAVES // One for each wave_moment.
};

typedef struct simulation {
    world *world;
    wake_flow *flow;
    device *device;
    settings values; // The flow's parameters are stale here, because it keeps its own.
    double time;
    part_states states;
    uint64_t last_layout;
    checkpoint checkpoint;

    uint64_t surface_revision; // Rises when the flipbook or any parameter of the surface changes.
    sampler wave_sampler;
    sea sea;
    placed_vertices placed;
    placement_key placed_for;
    workspace work;
} simulation;

// simulation.c

// Gives a state to each mover and group of riders that the world has gained, and drops the states
// of those that it has lost. Only adding a state can fail.
wake_status simulation_follow_world(simulation *sim);
void release_states(device *device, part_states *states);
void simulation_release(simulation *sim);
wake_status simulation_step(simulation *sim, double seconds);
wake_status simulation_settle(simulation *sim);

// movers.c
path_point mover_at(const simulation *sim, size_t mover, double time);
wake_status steer_mover(simulation *sim, int mover, double speed, double turn_rate);

// Queues each mover's stir for the tick that starts at `time`, and has the window follow one.
wake_status stir_with_movers(simulation *sim, double time);

// riders.c
water_choice water_of_riders(const simulation *sim, size_t group);
rider_planes planes_of(const simulation *sim, size_t group);
wake_status start_riders(simulation *sim, size_t group);
void send_riders_home(simulation *sim);
wake_status prepare_riders(simulation *sim); // After this, their ticks allocate nothing.
wake_status tick_riders(simulation *sim, double time);

// crests.c
wake_status prepare_crest_foam(simulation *sim); // After this, their ticks allocate nothing.
void leave_crest_foam(simulation *sim, double time);

// checkpoint.c
state_owner state_owner_of(simulation *sim);
wake_status simulation_checkpoint(simulation *sim);
wake_status simulation_rewind(simulation *sim);

// waves.c

// Blends the flipbook, or transforms the cascades.
wake_status update_waves(simulation *sim, wave_moment moment, sea_use use);

// Call it before launching anything that reads the surface as it is now.
wake_status prepare_surface(simulation *sim, sea_use use);
wave_field make_wave_field(const simulation *sim, int water, const viewpoint *from,
                           wave_moment moment);

// The length of a body's waves, and of its sine swell, weighted by their energy.
double mean_wavelength(const simulation *sim, const settings *values);

// cascades.c: gives a field the spectral sea, scaled to the body whose settings these are.
void add_cascades(const sea *sea, const settings *values, const double origin[2],
                  wave_moment moment, wave_field *field);

// For shoal_gain: 1 over the depth at which waves of a significant height break.
static inline float breaking_per_depth(double height) {
    // The highest waves, at 0.78 of the depth, are about 1.7 times the significant height.
    return (float)(0.45 / fmax(height, 1e-6));
}

// queries.c

// A viewpoint near a point, for answers that must not depend on any camera.
viewpoint viewpoint_near(const double point[2], double level);

// Implements wake_scene_height_at and the calls like it.
wake_status measure_surface(simulation *sim, int water, surface_measure measure,
                            const double *points, size_t count, float *answers);

// placement.c

// Fills `placed` with the vertices of the world's joined mesh, unless it already holds them.
wake_status place_vertices(simulation *sim, const viewpoint *from, int lit_lamps);
wake_status locate_riders(simulation *sim, int group, double *positions);
