// Checkpoints: copies of everything that a step changes, for rewinding.
#include "simulation/simulation.h"

static void visit_state(void *context, state_walk *walk) {
    simulation *sim = context;
    state_on_host(walk, &sim->time, sizeof sim->time);
    state_on_host(walk, sim->states.movers.items, sizeof(steering) * sim->states.movers.count);
    if (sim->states.shallows.solver)
        visit_simulated_water(&sim->states.shallows, walk);
    for (size_t i = 0; i < sim->states.riders.count; i++) {
        rider_group *group = &sim->states.riders.items[i];
        state_on_host(walk, group->origin, sizeof group->origin);
        state_on_device(walk, group->planes.memory,
                        sizeof(float) * RIDER_PLANES * (size_t)planes_of(sim, i).pitch);
    }
}

state_owner state_owner_of(simulation *sim) {
    const uint64_t prime = 0x100000001b3U;
    uint64_t fingerprint = sim->states.movers.count + 1;
    for (size_t i = 0; i < sim->states.riders.count; i++) {
        const wake_riders_desc *riders = &sim->world->parts.riders.items[i].desc;
        fingerprint = (fingerprint * prime + riders->kind) * prime + (uint64_t)riders->count;
    }
    const wake_shallows_desc *shallows = &sim->states.shallows.desc.shallows;
    fingerprint =
        (fingerprint * prime + (uint64_t)shallows->columns) * prime + (uint64_t)shallows->rows;
    return (state_owner){sim->flow, visit_state, sim, fingerprint};
}

// Points the copy at the checkpoint's memory, which may have moved since the copy was made.
static const state_copy *locate(checkpoint *kept) {
    kept->copy.host = kept->on_host.items;
    kept->copy.device = kept->on_device.memory;
    return &kept->copy;
}

wake_status simulation_checkpoint(simulation *sim) {
    checkpoint *kept = &sim->checkpoint;
    const state_owner owner = state_owner_of(sim);
    state_copy sizes = {.split = true};
    TRY(state_measure(&owner, &sizes));
    TRY(list_reserve(&kept->on_host, sizes.host_bytes));
    TRY(buffer_reserve(sim->device, &kept->on_device, sizes.device_bytes));
    kept->copy = sizes;
    kept->flow_layout = sim->flow->layout;
    kept->parts_layout = sim->states.layout;
    return state_save(&owner, locate(kept));
}

wake_status simulation_rewind(simulation *sim) {
    TRY(flow_refresh_fields(sim->flow));
    if (sim->checkpoint.flow_layout != sim->flow->layout ||
        sim->checkpoint.parts_layout != sim->states.layout)
        return fail(WAKE_ERROR_VALUE,
                    "the scene has no checkpoint with the grid, fields and riders that it has now");
    const state_owner owner = state_owner_of(sim);
    TRY(state_restore(&owner, locate(&sim->checkpoint)));
    // Otherwise the next frame would replay the sea's crests, and a timing would count that.
    if (sea_is_on(&sim->sea))
        sea_hold_crests_until(&sim->sea, sim->time);
    return WAKE_OK;
}
