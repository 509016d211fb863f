// A body's simulated water: the solver, and the foam, the current and the surface that come from
// it.
#pragma once

#include "flow/state.h"
#include "shallows/shallows.h"
#include "world/world.h"

// The planes that go with the solver's. Foam is advected from one of two into the other.
enum { TRACER_FOAM, TRACER_WETNESS = 2, TRACER_SHOWN, TRACER_PLANES };

// Zero-initialized, there is none.
typedef struct simulated_water {
    wake_shallows *solver;
    wake_simulated_water_desc desc; // Its arrays are the world's.
    double level;                   // Of its body.
    double highest;                 // The z of the highest bed.
    buffer start;                   // The solver's state as it was given.
    buffer tracers, current, records, wet_blocks;
    int64_t foam_plane;
    int padded_columns, blocks[2];
    bool surface_is_stale;
    LIST(float) wet_sums; // A summed-area table of the blocks that have water to draw.
} simulated_water;

// simulated_water.c

// Release it even if this fails.
wake_status start_simulated_water(simulated_water *water, const world *world,
                                  const settings *values);
void release_simulated_water(simulated_water *water);

// Goes back to the water as it was given, with the foam that it would have.
wake_status restart_simulated_water(simulated_water *water, const settings *values);

// `wavelength` is that of the body's waves.
wake_status tick_simulated_water(simulated_water *water, const settings *values, double wavelength,
                                 double time, double seconds);
wake_status pour_simulated_water(simulated_water *water, const settings *values,
                                 const double position[2], double radius, double volume);
void visit_simulated_water(simulated_water *water, state_walk *walk);

// Makes its velocity the flow's current if it should be, and otherwise takes that away.
void drive_current(const simulated_water *water, wake_flow *flow);

static inline float *tracer_plane(const simulated_water *water, int64_t plane) {
    const shallows_grid *grid = &water->solver->job.grid;
    return (float *)water->tracers.memory + plane * grid->plane_floats + shallows_first_cell(grid);
}

// simulated_surface.c

// Brings the surface's records up to date. The calls below need it.
wake_status update_simulated_surface(simulated_water *water);
shallows_sampler simulated_sampler_at(const simulated_water *water, const double origin[3]);

// Whether a square of the world lies within the grid, and has no water to draw.
bool is_dry_land(const simulated_water *water, const double middle[2], double half);
wake_status read_simulated_water(simulated_water *water, const char *name, float *values);
