// The clock, and keeping a state for each of the world's parts that moves.
#include "simulation/simulation.h"

#include <stdlib.h>

static void drop_riders_past(device *device, part_states *states, size_t count) {
    while (states->riders.count > count) {
        rider_group *group = &states->riders.items[--states->riders.count];
        buffer_release(device, &group->planes);
        buffer_release(device, &group->vertices);
    }
}

static wake_status follow_simulated_water(simulation *sim) {
    simulated_water *water = &sim->states.shallows;
    if ((sim->world->parts.simulated_waters.count > 0) == (water->solver != nullptr))
        return WAKE_OK;
    sim->states.layout = ++sim->last_layout;
    const bool starts = !water->solver;
    const wake_status status =
        starts ? start_simulated_water(water, sim->world, &sim->values) : WAKE_OK;
    if (!starts || status != WAKE_OK)
        release_simulated_water(water);
    drive_current(water, sim->flow);
    return status;
}

wake_status simulation_follow_world(simulation *sim) {
    part_states *states = &sim->states;
    TRY(follow_simulated_water(sim));
    const size_t movers = sim->world->parts.movers.count, groups = sim->world->parts.riders.count;
    if (movers == states->movers.count && groups == states->riders.count)
        return WAKE_OK;
    TRY(list_reserve(&states->movers, movers));
    TRY(list_reserve(&states->riders, groups));
    for (size_t i = states->movers.count; i < movers; i++)
        states->movers.items[i] = (steering){};
    states->movers.count = movers;
    if (groups != states->riders.count)
        states->layout = ++sim->last_layout;
    drop_riders_past(sim->device, states, groups);
    while (states->riders.count < groups) {
        states->riders.items[states->riders.count++] = (rider_group){};
        TRY(start_riders(sim, states->riders.count - 1));
    }
    return WAKE_OK;
}

void release_states(device *device, part_states *states) {
    drop_riders_past(device, states, 0);
    release_simulated_water(&states->shallows);
    free(states->movers.items);
    free(states->riders.items);
    *states = (part_states){};
}

void simulation_release(simulation *sim) {
    release_states(sim->device, &sim->states);
    free(sim->checkpoint.on_host.items);
    buffer_release(sim->device, &sim->checkpoint.on_device);
    sampler_release(sim->device, &sim->wave_sampler);
    sea_release(&sim->sea);
    work_release(&sim->work);
}

static wake_status tick_shallows(simulation *sim, double time) {
    simulated_water *water = &sim->states.shallows;
    if (!water->solver || water->desc.frozen)
        return WAKE_OK;
    const settings values = water_settings(sim->world, water->desc.water, &sim->values);
    return tick_simulated_water(water, &values, mean_wavelength(sim, &values), time,
                                1 / sim->flow->members[0].tick_rate);
}

static wake_status before_tick(void *context, double tick_start) {
    simulation *sim = context;
    const double time = sim->time + tick_start;
    sim->flow->tick_time = time;
    TRY(tick_shallows(sim, time));
    TRY(stir_with_movers(sim, time));
    leave_crest_foam(sim, time);
    return tick_riders(sim, time);
}

wake_status simulation_step(simulation *sim, double seconds) {
    TRY(prepare_riders(sim));
    TRY(prepare_crest_foam(sim));
    const tick_hook hook = {before_tick, sim, sim->states.movers.count};
    const wake_status status = flow_step(sim->flow, &seconds, &hook);
    sim->time += seconds;
    return status;
}

wake_status simulation_settle(simulation *sim) {
    const double rate = sim->flow->members[0].tick_rate, now = sim->time;
    const double seconds = rint(sim->values.settle_time * rate) / rate;
    if (sim->states.shallows.solver)
        TRY(restart_simulated_water(&sim->states.shallows, &sim->values));
    flow_clear(sim->flow);
    send_riders_home(sim);
    sim->flow->remainder = 0;
    sim->time -= seconds;
    const wake_status status = simulation_step(sim, seconds);
    sim->time = now;
    return status;
}
