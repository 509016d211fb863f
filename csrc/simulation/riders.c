// The state of each group of riders, and its tick.
#include "sea/random.h"
#include "simulation/simulation.h"

static const wake_riders_desc *desc_of(const simulation *sim, size_t group) {
    return &sim->world->parts.riders.items[group].desc;
}

rider_planes planes_of(const simulation *sim, size_t group) {
    const wake_riders_desc *desc = desc_of(sim, group);
    return (rider_planes){sim->states.riders.items[group].planes.memory, riders_pitch(desc),
                          (int)desc->kind};
}

water_choice water_of_riders(const simulation *sim, size_t group) {
    const wake_riders_desc *desc = desc_of(sim, group);
    if (!rides_a_mover(desc))
        return water_at(sim->world, desc->homes);
    const path_point source = mover_at(sim, (size_t)desc->mover, sim->time);
    return water_at(sim->world, source.position);
}

static void send_home(simulation *sim, size_t group) {
    const rider_planes planes = planes_of(sim, group);
    sim->device->run.riders_go_home(sim->device, &planes, (item_count){planes.pitch, 1, 1});
}

void send_riders_home(simulation *sim) {
    for (size_t i = 0; i < sim->states.riders.count; i++)
        send_home(sim, i);
}

static wake_status upload_mesh(simulation *sim, const world_primitive *drawn, buffer *vertices) {
    int32_t (*records)[4] = nullptr;
    const size_t bytes = 2 * sizeof *records * (size_t)drawn->desc.mesh.vertex_count;
    TRY(work_staging(&sim->work, bytes, &records));
    write_positions(drawn, 0, records);
    write_normals(drawn, records + drawn->desc.mesh.vertex_count);
    return buffer_fill(sim->device, vertices, records, bytes);
}

wake_status start_riders(simulation *sim, size_t index) {
    const wake_riders_desc *desc = desc_of(sim, index);
    rider_group *group = &sim->states.riders.items[index];
    const size_t count = (size_t)desc->count, pitch = (size_t)riders_pitch(desc);
    for (int axis = 0; axis < 3 && !rides_a_mover(desc); axis++)
        group->origin[axis] =
            axis == 2 && desc->kind == WAKE_RIDER_SPRAY ? 0 : rint(desc->homes[axis]);
    TRY(upload_mesh(sim, &sim->world->parts.meshes.items[desc->mesh], &group->vertices));
    TRY(buffer_reserve(sim->device, &group->planes, sizeof(float) * RIDER_PLANES * pitch));
    float *plane = nullptr;
    TRY(work_staging(&sim->work, sizeof(float) * pitch, &plane));
    for (size_t which = 0; which < RIDER_PLACE; which++) {
        // Padding lanes repeat the last rider, so their writes to the flow only duplicate its own.
        for (size_t slot = 0, i = 0; slot < pitch; slot++, i += i + 1 < count)
            plane[slot] = which < RIDER_RANDOM
                              ? (float)(desc->homes[3 * i + which] - group->origin[which])
                              : random_share(desc->seed, (int64_t)(2 * i + which));
        sim->device->operations->upload(sim->device, (float *)group->planes.memory + which * pitch,
                                        plane, sizeof(float) * pitch);
    }
    send_home(sim, index);
    return device_status(sim->device);
}

wake_status prepare_riders(simulation *sim) {
    if (sim->states.riders.count == 0)
        return WAKE_OK;
    const size_t bytes = sizeof(float[3]) * sim->states.movers.count;
    void *room = nullptr;
    TRY(work_staging(&sim->work, bytes, &room));
    return work_reserve(&sim->work, WORK_MOVERS, bytes + BUFFER_SLACK, &room);
}

static wake_status upload_movers(simulation *sim, const rider_group *group, double time,
                                 riders_tick_job *job) {
    float (*movers)[3] = nullptr;
    job->mover_count = (int)sim->states.movers.count;
    TRY(work_staging(&sim->work, sizeof *movers * sim->states.movers.count, &movers));
    for (int i = 0; i < job->mover_count; i++) {
        const path_point at = mover_at(sim, (size_t)i, time);
        for (int axis = 0; axis < 2; axis++)
            movers[i][axis] = (float)(at.position[axis] - group->origin[axis]);
        movers[i][2] = (float)sim->world->parts.movers.items[i].desc.radius;
    }
    return work_upload(&sim->work, WORK_MOVERS, sizeof *movers * sim->states.movers.count,
                       &job->movers);
}

// Moves the middle of a school around an uneven loop, slowly enough for its fish to keep up.
static void roam(const simulation *sim, const wake_riders_desc *desc, double time,
                 riders_tick_job *job) {
    const double range = desc->range;
    const double angle = 0.6 * sim->values.fish_speed * time / fmax(range, 0.1) +
                         radians(360 * random_share(desc->seed, -1));
    job->school[0] = (float)(range * cos(angle));
    job->school[1] = (float)(range * (0.7 * sin(angle) + 0.2 * sin(2 * angle)));
    job->sway = wrapped(0.23 * time);
}

// Describes the mover that throws a group's spray, and moves the group's origin along with it.
static spray_source follow_mover(simulation *sim, const wake_riders_desc *desc, rider_group *group,
                                 double time, double tick) {
    wake_flow *flow = sim->flow;
    const size_t mover = (size_t)desc->mover;
    const path_point from = mover_at(sim, mover, time), to = mover_at(sim, mover, time + tick);
    const settings *values = &flow->members[0];
    const double speed =
        hypot(to.position[0] - from.position[0], to.position[1] - from.position[1]) / tick;
    const double excess_speed = fmin(speed / sim->values.spray_speed - 1, 1);
    spray_source source = {.heading = {(float)cos(to.heading), (float)sin(to.heading)},
                           .speed = (float)speed,
                           .chance = (float)(excess_speed * sim->values.spray_rate * tick),
                           .dent = (float)(0.015 * desc->scale),
                           .rings = flow->rings.state,
                           .waves = flow_splash_waves(flow),
                           .tracers =
                               values->foam_rate > 0 ? flow->tracers.state : (field_buffer){}};
    for (int axis = 0; axis < 2; axis++) {
        source.velocity[axis] = (float)((to.position[axis] - from.position[axis]) / tick);
        source.moved[axis] = (float)(to.position[axis] - group->origin[axis]);
        group->origin[axis] = to.position[axis];
    }
    return source;
}

wake_status tick_riders(simulation *sim, double time) {
    const double rate = sim->flow->members[0].tick_rate;
    for (size_t i = 0; i < sim->states.riders.count; i++) {
        const wake_riders_desc *desc = desc_of(sim, i);
        rider_group *group = &sim->states.riders.items[i];
        const wake_rider_kind kind = desc->kind;
        riders_tick_job job = {.riders = planes_of(sim, i),
                               .seconds = (float)(1 / rate),
                               .level = (float)(water_of_riders(sim, i).level - group->origin[2])};
        settings_narrow(&job.settings, &sim->values);
        job.settings.churn_speed = (float)sim->flow->members[0].churn_speed;
        for (int k = 0; k < 4; k++)
            job.random[k] = random_share(~desc->seed, 4 * llrint(time * rate) + k);
        if (kind == WAKE_RIDER_FISH || kind == WAKE_RIDER_PLANT)
            TRY(upload_movers(sim, group, time, &job));
        if (kind == WAKE_RIDER_FISH)
            roam(sim, desc, time, &job);
        if (rides_a_mover(desc))
            job.spray = follow_mover(sim, desc, group, time, 1 / rate);
        else if (kind == WAKE_RIDER_SPRAY)
            job.spray =
                (spray_source){.chance = (float)(sim->values.spray_rate / rate), .by_current = 1};
        TRY(flow_refresh_boundaries(sim->flow));
        job.flow = flow_sampler_at(sim->flow, group->origin);
        job.flow.lead = 0;
        sim->device->run.riders_tick(sim->device, &job, (item_count){desc->count, 1, 1});
    }
    return WAKE_OK;
}
