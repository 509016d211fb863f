// Steps a body's simulated water, with its surf and its white water.
#include "simulation/simulated_water.h"

#include <stdlib.h>

static constexpr float FASTEST_CURRENT = 8;

// The foam starts as if the water had been running as it is for this many lifetimes.
static constexpr double FOAM_HISTORY = 2.5;
enum { FOAM_HISTORY_STEPS = 40 };

static size_t tracer_bytes(const simulated_water *water) {
    return sizeof(float[TRACER_PLANES]) * (size_t)water->solver->job.grid.plane_floats;
}

// It has a row more than the grid, for interpolation to read.
static size_t padded_cells(const simulated_water *water) {
    return (size_t)water->padded_columns * (size_t)(water->solver->job.grid.rows + 1) +
           WIDEST_LANES;
}

static void carry(simulated_water *water, const settings *values, double seconds) {
    device *device = water->solver->device;
    const white_water_job job = {.grid = water->solver->job.grid,
                                 .foam_before =
                                     tracer_plane(water, TRACER_FOAM + water->foam_plane),
                                 .foam = tracer_plane(water, TRACER_FOAM + !water->foam_plane),
                                 .wetness = tracer_plane(water, TRACER_WETNESS),
                                 .shown = tracer_plane(water, TRACER_SHOWN),
                                 .current = water->current.memory,
                                 .padded_columns = water->padded_columns,
                                 .seconds = (float)seconds,
                                 .made = (float)-expm1(-values->white_water * seconds),
                                 .foam_kept = (float)exp(-seconds / values->white_water_lifetime),
                                 .wetness_kept = (float)exp(-seconds / values->drying_time),
                                 .fastest = FASTEST_CURRENT};
    device->run.carry_white_water(device, &job, (item_count){job.grid.columns, job.grid.rows, 1});
    water->foam_plane = !water->foam_plane;
    water->surface_is_stale = true;
}

wake_status restart_simulated_water(simulated_water *water, const settings *values) {
    wake_shallows *solver = water->solver;
    const device_operations *operations = solver->device->operations;
    operations->copy(solver->device, solver->state.memory, water->start.memory,
                     solver->state_bytes);
    operations->clear(solver->device, water->tracers.memory, tracer_bytes(water));
    water->foam_plane = 0;
    for (int i = 0; i < FOAM_HISTORY_STEPS; i++)
        carry(water, values, FOAM_HISTORY * values->white_water_lifetime / FOAM_HISTORY_STEPS);
    return shallows_take_writes(solver);
}

wake_status start_simulated_water(simulated_water *water, const world *world,
                                  const settings *values) {
    device *device = world->device;
    water->desc = world->parts.simulated_waters.items[0].desc;
    water->level = world->parts.waters.items[water->desc.water].desc.level;
    wake_shallows_desc *desc = &water->desc.shallows;
    desc->forces.reservoir_level = water->level;
    TRY(shallows_make(device, desc, &water->solver));
    water->highest = water->level;
    for (size_t i = 0; i < shallows_cells(water->solver); i++)
        water->highest = fmax(water->highest, desc->bed[i] + (desc->depth ? desc->depth[i] : 0));
    water->padded_columns = round_up(desc->columns, WIDEST_LANES);
    water->blocks[0] = ((desc->columns - 1) >> WET_BLOCK_LOG2) + 1;
    water->blocks[1] = ((desc->rows - 1) >> WET_BLOCK_LOG2) + 1;
    const size_t blocks = (size_t)water->blocks[0] * (size_t)water->blocks[1];
    TRY(buffer_reserve(device, &water->start, water->solver->state_bytes));
    TRY(buffer_reserve(device, &water->tracers, tracer_bytes(water)));
    TRY(buffer_reserve(device, &water->current, sizeof(float[2]) * padded_cells(water)));
    TRY(buffer_reserve(device, &water->records, sizeof(float[2][4]) * padded_cells(water)));
    TRY(buffer_reserve(device, &water->wet_blocks, sizeof(float) * blocks));
    TRY(list_reserve(&water->wet_sums, blocks));
    device->operations->copy(device, water->start.memory, water->solver->state.memory,
                             water->solver->state_bytes);
    return restart_simulated_water(water, values);
}

void release_simulated_water(simulated_water *water) {
    buffer *buffers[] = {&water->start, &water->tracers, &water->current, &water->records,
                         &water->wet_blocks};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers && water->solver; i++)
        buffer_release(water->solver->device, buffers[i]);
    wake_shallows_destroy(water->solver);
    free(water->wet_sums.items);
    *water = (simulated_water){};
}

// Surf is a few trains of about the sea's own height and period, whose beats come in as sets. The
// reservoir's whole rim sends them, since refraction brings real waves to every side of a shore.
static void set_surf(simulated_water *water, const settings *values, double wavelength,
                     double time) {
    static const struct {
        double frequency, heading, share;
    } trains[SURF_WAVES] = {{1, 0, 0.5}, {0.83, 35, 0.3}, {1.29, -50, 0.2}};
    shallows_reservoir *reservoir = &water->solver->job.reservoir;
    const double length = fmax(wavelength, 8 * water->solver->cell_size),
                 hertz = sqrt(GRAVITY / (radians(360) * length));
    const double crest = fmin(0.5 * water->desc.surf * values->wave_height,
                              0.6 * water->desc.shallows.forces.reservoir_depth);
    reservoir->rate = crest > 0 ? (float)(2 * radians(360) * hertz) : RESERVOIR_RATE;
    for (int i = 0; i < SURF_WAVES; i++) {
        const double heading = radians(values->wind_direction + trains[i].heading),
                     turns = 0.5 * water->solver->cell_size / length;
        reservoir->surf[i] =
            (surf_wave){{(float)(turns * cos(heading)), (float)(turns * sin(heading))},
                        wrapped(-hertz * trains[i].frequency * time),
                        (float)(crest * trains[i].share)};
    }
}

wake_status tick_simulated_water(simulated_water *water, const settings *values, double wavelength,
                                 double time, double seconds) {
    set_surf(water, values, wavelength, time);
    TRY(wake_shallows_step(water->solver, seconds));
    carry(water, values, seconds);
    return WAKE_OK;
}

wake_status pour_simulated_water(simulated_water *water, const settings *values,
                                 const double position[2], double radius, double volume) {
    if (water->desc.frozen)
        return fail(WAKE_ERROR_VALUE,
                    "the simulated water is frozen, so nothing can be poured into it");
    TRY(wake_shallows_pour(water->solver, position, radius, volume));
    carry(water, values, 0);
    return WAKE_OK;
}

void visit_simulated_water(simulated_water *water, state_walk *walk) {
    wake_shallows *solver = water->solver;
    state_on_host(walk, &solver->clock, sizeof solver->clock);
    state_on_host(walk, &water->foam_plane, sizeof water->foam_plane);
    state_on_device(walk, solver->state.memory, solver->state_bytes);
    state_on_device(walk, water->tracers.memory, tracer_bytes(water));
    state_on_device(walk, water->current.memory, sizeof(float[2]) * padded_cells(water));
    water->surface_is_stale |= walk->direction == STATE_RESTORE;
}

void drive_current(const simulated_water *water, wake_flow *flow) {
    if (!water->solver || !water->desc.drives_current) {
        flow_drive_current(flow, nullptr, nullptr, 0);
        return;
    }
    const wake_shallows *solver = water->solver;
    const double width = water->padded_columns * solver->cell_size;
    const wake_map_desc map = {
        {solver->center[0] + (width - solver->size[0]) / 2, solver->center[1]},
        {width, solver->size[1]},
        water->padded_columns,
        solver->job.grid.rows};
    flow_drive_current(flow, &map, water->current.memory, FASTEST_CURRENT);
}
