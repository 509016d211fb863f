// Where the movers are, and how they stir the flow.
#include "simulation/simulation.h"

path_point mover_at(const simulation *sim, size_t index, double time) {
    const world_mover *mover = &sim->world->parts.movers.items[index];
    const steering *arc = &sim->states.movers.items[index];
    if (!arc->steered)
        return path_at(&mover->path, mover->desc.start + mover->desc.speed * time);
    const path_point start = arc->start;
    const double seconds = time - arc->time, half_turn = arc->turn_rate * seconds / 2;
    const double chord = arc->speed * seconds * (half_turn != 0 ? sin(half_turn) / half_turn : 1);
    return (path_point){.position = {start.position[0] + chord * cos(start.heading + half_turn),
                                     start.position[1] + chord * sin(start.heading + half_turn)},
                        .heading = start.heading + 2 * half_turn};
}

wake_status steer_mover(simulation *sim, int mover, double speed, double turn_rate) {
    TRY(check_mover_index(mover, sim->states.movers.count));
    TRY(check_range("speed", speed, -MAX_MOVER_SPEED, MAX_MOVER_SPEED));
    TRY(check_range("turn_rate", turn_rate, -3600, 3600));
    const path_point start = mover_at(sim, (size_t)mover, sim->time);
    sim->states.movers.items[mover] = (steering){true, start, sim->time, speed, radians(turn_rate)};
    return WAKE_OK;
}

// A steered mover can leave the world, and the window then waits at its edge.
static double within_world(double coordinate) {
    return fmin(fmax(coordinate, -WORLD_LIMIT), WORLD_LIMIT);
}

// A mover's hull is as long as the longest of its objects that floats.
static void measure_hulls(const simulation *sim, double time, waiting_source *stirs) {
    for (size_t i = 0; i < sim->world->parts.objects.count; i++) {
        const wake_object_desc *object = &sim->world->parts.objects.items[i].desc;
        if (object->mover < 0)
            continue;
        double *bow = stirs[object->mover].bow;
        if (object->float_length / 2 > hypot(bow[0], bow[1])) {
            const double heading = mover_at(sim, (size_t)object->mover, time).heading;
            bow[0] = object->float_length / 2 * cos(heading);
            bow[1] = object->float_length / 2 * sin(heading);
        }
    }
}

// Each stir lasts one whole tick, so the wake does not depend on how time is cut into steps.
wake_status stir_with_movers(simulation *sim, double time) {
    const double tick = 1 / sim->flow->members[0].tick_rate;
    const size_t first = sim->flow->waiting.count;
    for (size_t i = 0; i < sim->states.movers.count; i++) {
        const wake_mover_desc *mover = &sim->world->parts.movers.items[i].desc;
        const path_point from = mover_at(sim, i, time), to = mover_at(sim, i, time + tick);
        const wake_stir stir = {.position = {from.position[0], from.position[1]},
                                .velocity = {(to.position[0] - from.position[0]) / tick,
                                             (to.position[1] - from.position[1]) / tick},
                                .radius = mover->radius,
                                .intensity = mover->intensity,
                                .push = mover->push,
                                .duration = tick};
        TRY(flow_queue(sim->flow, (waiting_source){.stir = stir, .kind = SOURCE_STIR}));
        if (mover->followed || sim->states.movers.items[i].steered)
            TRY(wake_flow_set_center(sim->flow, within_world(to.position[0]),
                                     within_world(to.position[1])));
    }
    if (field_is_on(&sim->flow->waves) && sim->states.movers.count > 0)
        measure_hulls(sim, time, sim->flow->waiting.items + first);
    return WAKE_OK;
}
