// The lasting foam that the flipbook's breaking crests add to the flow.
#include "simulation/simulation.h"

void leave_crest_foam(simulation *sim, double time) {
    const wake_flow *flow = sim->flow;
    const flipbook *book = &sim->world->flipbook;
    const double rate = sim->values.crest_foam * flow->members[0].foam_rate;
    if (rate == 0)
        return;
    // The flipbook is mapped in cells from the middle of the grid.
    const double tile = book->desc.tile / flow->cell_size;
    const crests_job job = {
        .grid = flow->grid,
        .tracers = flow->tracers.state,
        .whitecaps.records =
            flipbook_frame(book, flipbook_position(book, time) + 0.5) + book->frame_words / 2,
        .mapping = mapping_around(flow->center_cell, tile, radians(sim->values.wind_direction),
                                  (double[]){0, 0}),
        .log2_size = (float)fmin(fmax(ceil(log2(tile)), 0), book->log2_size),
        .made = (float)(rate / flow->members[0].tick_rate)};
    sim->device->run.crests_leave_foam(sim->device, &job, flow_cells(flow));
}
