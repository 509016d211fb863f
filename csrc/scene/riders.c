// Groups of things that ride the flow: their making, and their tick.
#include "scene/scene.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_GROUPS = 1024, MAX_RIDERS = 1 << 22 };

wake_riders_desc wake_riders_defaults(void) {
    return (wake_riders_desc){
        .mover = -1, .scale = 1, .scale_spread = 1, .tints = {{1, 1, 1}, {1, 1, 1}}, .range = 2};
}

// The index-th number from 0 to 1 of a seed's sequence, by SplitMix64.
static float random_share(uint32_t seed, int64_t index) {
    uint64_t bits = ((uint64_t)seed << 32) + (uint64_t)index * 0x9e3779b97f4a7c15U + 1;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (float)((bits ^ bits >> 31) >> 40) * 0x1p-24f;
}

static wake_status check_riders(const wake_scene *scene, const wake_riders_desc *desc) {
    const bool sprays = desc->kind == WAKE_RIDER_SPRAY;
    TRY(check_range("the number of groups of riders", (double)scene->riders.count + 1, 0,
                    MAX_GROUPS));
    TRY(check_range("kind", desc->kind, WAKE_RIDER_DEBRIS, WAKE_RIDER_SPRAY));
    if (scene->water_count == 0)
        return fail(WAKE_ERROR_VALUE, "riders need a body of water: add one first");
    TRY(check_range("mesh", desc->mesh, 0, (double)scene->meshes.count - 1));
    TRY(sprays ? check_mover_index(scene, desc->mover) : check_range("mover", desc->mover, -1, -1));
    TRY(check_range("the number of riders", desc->count, 1, MAX_RIDERS));
    TRY(check_range("scale", desc->scale, 1e-6, 1e3));
    TRY(check_range("scale_spread", desc->scale_spread, 1, 100));
    TRY(check_range("range", desc->range, 0, 1e4));
    for (int i = 0; i < 2; i++)
        TRY(check_ranges("tints", desc->tints[i], 3, 0, 1));
    const double reach = sprays ? 1e4 : WORLD_LIMIT;
    return check_ranges("homes", desc->homes, 3 * (size_t)desc->count, -reach, reach);
}

rider_planes planes_of(const rider_group *group) {
    return (rider_planes){group->planes.memory, round_up(group->desc.count, WIDEST_LANES),
                          (int)group->desc.kind};
}

static void send_home(wake_scene *scene, const rider_group *group) {
    const rider_planes planes = planes_of(group);
    scene->device->run.riders_go_home(scene->device, &planes, (item_count){planes.pitch, 1, 1});
}

void send_riders_home(wake_scene *scene) {
    for (size_t i = 0; i < scene->riders.count; i++)
        send_home(scene, &scene->riders.items[i]);
}

static wake_status upload_group(wake_scene *scene, const double *homes, rider_group *group) {
    const size_t count = (size_t)group->desc.count, pitch = (size_t)planes_of(group).pitch;
    const mesh *mesh = &scene->meshes.items[group->desc.mesh];
    TRY(buffer_fill(scene->device, &group->vertices, mesh->positions,
                    2 * sizeof *mesh->positions * (size_t)mesh->vertex_count));
    TRY(buffer_reserve(scene->device, &group->planes, sizeof(float) * RIDER_PLANES * pitch));
    float *plane = NULL;
    TRY(work_staging(scene, sizeof(float) * pitch, &plane));
    for (size_t which = 0; which < RIDER_PLACE; which++) {
        // The lanes past the last rider repeat it, so that what they do changes nothing.
        for (size_t slot = 0, i = 0; slot < pitch; slot++, i += i + 1 < count)
            plane[slot] = which < RIDER_RANDOM
                              ? (float)(homes[3 * i + which] - group->origin[which])
                              : random_share(group->desc.seed, (int64_t)(2 * i + which));
        scene->device->operations->upload(scene->device,
                                          (float *)group->planes.memory + which * pitch, plane,
                                          sizeof(float) * pitch);
    }
    send_home(scene, group);
    return device_status(scene->device);
}

wake_status wake_scene_add_riders(wake_scene *scene, const wake_riders_desc *desc, int *index) {
    element_totals totals;
    TRY(check_riders(scene, desc));
    TRY(check_room_for(scene, desc->mesh, round_up(desc->count, WIDEST_LANES), &totals));
    TRY(list_reserve(&scene->riders, scene->riders.count + 1));
    rider_group group = {.desc = *desc};
    group.desc.homes = NULL;
    for (int axis = 0; axis < 3 && desc->kind != WAKE_RIDER_SPRAY; axis++)
        group.origin[axis] = rint(desc->homes[axis]);
    const wake_status status = upload_group(scene, desc->homes, &group);
    if (status != WAKE_OK) {
        release_riders(scene->device, &group);
        return status;
    }
    give_index(index, scene->riders.count);
    scene->riders.items[scene->riders.count++] = group;
    scene->joined.most = totals;
    scene->joined.stale = true;
    scene->flow->layout++;
    return WAKE_OK;
}

void release_riders(device *device, rider_group *group) {
    buffer_release(device, &group->planes);
    buffer_release(device, &group->vertices);
}

wake_status prepare_riders(wake_scene *scene) {
    if (scene->riders.count == 0)
        return WAKE_OK;
    const size_t bytes = sizeof(float[3]) * scene->movers.count;
    void *room = NULL;
    TRY(work_staging(scene, bytes, &room));
    return work_reserve(scene, WORK_MOVERS, bytes + BUFFER_SLACK, &room);
}

static wake_status upload_movers(wake_scene *scene, const rider_group *group, double time,
                                 riders_tick_job *job) {
    float(*movers)[3] = NULL;
    job->mover_count = (int)scene->movers.count;
    TRY(work_staging(scene, sizeof *movers * scene->movers.count, &movers));
    for (int i = 0; i < job->mover_count; i++) {
        const path_point at = mover_at(&scene->movers.items[i], time);
        for (int axis = 0; axis < 2; axis++)
            movers[i][axis] = (float)(at.position[axis] - group->origin[axis]);
        movers[i][2] = (float)scene->movers.items[i].desc.radius;
    }
    return work_upload(scene, WORK_MOVERS, sizeof *movers * scene->movers.count, &job->movers);
}

// A lopsided loop, at a pace that the fish can keep up with.
static void roam(const wake_scene *scene, const rider_group *group, double time,
                 riders_tick_job *job) {
    const double range = group->desc.range;
    const double angle = 0.6 * scene->values.fish_speed * time / fmax(range, 0.1) +
                         radians(360 * random_share(group->desc.seed, -1));
    job->school[0] = (float)(range * cos(angle));
    job->school[1] = (float)(range * (0.7 * sin(angle) + 0.2 * sin(2 * angle)));
    job->sway = wrapped(0.23 * time);
}

// Takes the group's origin along with the mover.
static spray_source follow_mover(wake_scene *scene, rider_group *group, double time, double tick) {
    const wake_flow *flow = scene->flow;
    const mover *mover = &scene->movers.items[group->desc.mover];
    const path_point from = mover_at(mover, time), to = mover_at(mover, time + tick);
    const settings *values = &flow->members[0];
    const double speed =
        hypot(to.position[0] - from.position[0], to.position[1] - from.position[1]) / tick;
    const double eagerness = fmin(speed / scene->values.spray_speed - 1, 1);
    spray_source source = {.heading = {(float)cos(to.heading), (float)sin(to.heading)},
                           .speed = (float)speed,
                           .chance = (float)(eagerness * scene->values.spray_rate * tick),
                           .dent = (float)(0.015 * group->desc.scale),
                           .rings = flow->rings.state,
                           .tracers =
                               values->foam_rate > 0 ? flow->tracers.state : (field_buffer){0}};
    for (int axis = 0; axis < 2; axis++) {
        source.velocity[axis] = (float)((to.position[axis] - from.position[axis]) / tick);
        source.moved[axis] = (float)(to.position[axis] - group->origin[axis]);
        group->origin[axis] = to.position[axis];
    }
    return source;
}

wake_status tick_riders(wake_scene *scene, double time) {
    const double rate = scene->flow->members[0].tick_rate;
    for (size_t i = 0; i < scene->riders.count; i++) {
        rider_group *group = &scene->riders.items[i];
        const wake_rider_kind kind = group->desc.kind;
        riders_tick_job job = {.riders = planes_of(group),
                               .seconds = (float)(1 / rate),
                               .level = (float)(scene->waters[0].desc.level - group->origin[2])};
        settings_narrow(&job.settings, &scene->values);
        job.settings.churn_speed = (float)scene->flow->members[0].churn_speed;
        for (int die = 0; die < 4; die++)
            job.random[die] = random_share(~group->desc.seed, 4 * llrint(time * rate) + die);
        if (kind == WAKE_RIDER_FISH || kind == WAKE_RIDER_PLANT)
            TRY(upload_movers(scene, group, time, &job));
        if (kind == WAKE_RIDER_FISH)
            roam(scene, group, time, &job);
        if (kind == WAKE_RIDER_SPRAY)
            job.spray = follow_mover(scene, group, time, 1 / rate);
        TRY(flow_refresh_boundaries(scene->flow));
        job.flow = flow_sampler_at(scene->flow, group->origin);
        job.flow.lead = 0;
        scene->device->run.riders_tick(scene->device, &job, (item_count){group->desc.count, 1, 1});
    }
    return WAKE_OK;
}
