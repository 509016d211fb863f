// The lasting foam that breaking crests add to the flow. Waves are mapped in cells from the middle
// of its grid.
#include "simulation/simulation.h"

static double rate_of(const simulation *sim) {
    return sim->values.crest_foam * sim->flow->members[0].foam_rate;
}

wake_status prepare_crest_foam(simulation *sim) {
    return rate_of(sim) > 0 ? sea_prepare(&sim->sea, sim->device, &sim->values) : WAKE_OK;
}

static void map_flipbook(const simulation *sim, double time, crests_job *job) {
    const flipbook *book = &sim->world->flipbook;
    const double tile = book->desc.tile / sim->flow->cell_size;
    job->whitecaps.records =
        flipbook_frame(book, flipbook_position(book, time) + 0.5) + book->frame_words / 2;
    job->mappings[0] = mapping_around(sim->flow->center_cell, tile,
                                      radians(sim->values.wind_direction), (double[]){0, 0});
    job->log2_size = (float)fmin(fmax(ceil(log2(tile)), 0), book->log2_size);
}

static void map_cascades(simulation *sim, double time, crests_job *job) {
    sea *sea = &sim->sea;
    sea_hold_crests_until(sea, time);
    job->held = sea->held.memory;
    job->log2_size = (float)log2(sea->desc.size);
    job->bias = (float)(-sea_held_excess(sea) / sea_convergence(sea));
    for (int i = 0; i < int_min(FOAMING_CASCADES, (int)sea->desc.count); i++) {
        const cascade *band = &sea->modes.cascades[i];
        const double behind[2] = {-sea_drift(sea, i, 0, time), -sea_drift(sea, i, 1, time)};
        job->mappings[i] =
            mapping_around(sim->flow->center_cell, band->tile / sim->flow->cell_size, 0, behind);
        job->weights[i] = (float)(band->convergence / sea_convergence(sea));
    }
}

void leave_crest_foam(simulation *sim, double time) {
    const wake_flow *flow = sim->flow;
    if (rate_of(sim) == 0)
        return;
    crests_job job = {.grid = flow->grid,
                      .tracers = flow->tracers.state,
                      .made = (float)(rate_of(sim) / flow->members[0].tick_rate)};
    if (sea_is_on(&sim->sea))
        map_cascades(sim, time, &job);
    else
        map_flipbook(sim, time, &job);
    sim->device->run.crests_leave_foam(sim->device, &job, flow_cells(flow));
}
