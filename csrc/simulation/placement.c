// Places the vertices of objects and riders in the world, for any view to project.
#include "simulation/simulation.h"

#include <string.h>

// A floating object's height is left to the kernel, which measures it from the origin.
static object_pose pose_of(const simulation *sim, const wake_object_desc *object,
                           const double origin[3]) {
    path_point carried = {};
    if (object->mover >= 0)
        carried = mover_at(sim, (size_t)object->mover, sim->time);
    const double place[2] = {object->position[0] + carried.position[0],
                             object->position[1] + carried.position[1]};
    const double heading = carried.heading + radians(object->heading);
    const water_choice water =
        object->float_length != 0 ? water_at(sim->world, place) : (water_choice){.index = -1};
    const bool floats = object->float_length > 0 && water.index >= 0;
    return (object_pose){
        .position = {(float)(place[0] - origin[0]), (float)(place[1] - origin[1]),
                     (float)(object->position[2] + (floats ? 0 : water.level - origin[2]))},
        .scale = (float)object->scale,
        .heading = {(float)cos(heading), (float)sin(heading)},
        .float_radius = floats ? (float)(object->float_length / 2) : 0,
        .water = floats ? water.index : 0};
}

// Without `all`, objects that neither float nor ride on a mover keep the vertices that they have.
static wake_status place_objects(simulation *sim, const viewpoint *from, bool all) {
    const joined_mesh *joined = &sim->world->joined;
    const size_t count = joined->objects.count;
    object_pose *poses = nullptr;
    bool floated_on[MAX_WATERS] = {false};
    TRY(work_staging(&sim->work, sizeof *poses * count, &poses));
    for (size_t i = 0; i < count; i++) {
        const wake_object_desc *object =
            &sim->world->parts.objects.items[joined->objects.items[i]].desc;
        poses[i] = pose_of(sim, object, from->origin);
        floated_on[poses[i].water] |= poses[i].float_radius > 0;
        if (!all && object->mover < 0 && object->float_length <= 0)
            poses[i].water = ALREADY_PLACED;
    }

    place_job place = {.pitch = round_up((int)count, WIDEST_LANES)};
    transform_job job = {.positions = joined->positions.memory,
                         .normals = joined->normals.memory,
                         .placed = sim->placed};
    TRY(work_upload(&sim->work, WORK_POSES, sizeof *poses * count, &place.poses));
    job.poses = place.poses;
    const size_t row_floats = 4 * (size_t)place.pitch;
    TRY(work_reserve(&sim->work, WORK_PROBES, sizeof(float[FLOAT_PROBES]) * (size_t)place.pitch,
                     &place.heights));
    TRY(work_reserve(&sim->work, WORK_MATRICES, 3 * row_floats * sizeof(float), &place.rows[0]));
    for (size_t axis = 0; axis < 3; axis++)
        job.rows[axis] = place.rows[axis] = place.rows[0] + axis * row_floats;
    for (place.water = 0; place.water < MAX_WATERS; place.water++)
        if (floated_on[place.water]) {
            place.waves = make_wave_field(sim, place.water, from, WAVES_NOW);
            sim->device->run.probe_surface(sim->device, &place,
                                           (item_count){(int)count, FLOAT_PROBES, 1});
        }
    sim->device->run.place_objects(sim->device, &place, (item_count){(int)count, 1, 1});
    sim->device->run.object_vertices(sim->device, &job,
                                     (item_count){joined->object_vertices, 1, 1});
    return WAKE_OK;
}

// A plant bends from its root to its top, and a fish from just behind its head to its tail.
static void find_bend(const wake_mesh_desc *mesh, wake_rider_kind kind, riders_draw_job *job) {
    const int axis = kind == WAKE_RIDER_FISH ? 0 : 2;
    float low = 0, high = 0;
    for (ptrdiff_t i = 0; i < mesh->vertex_count; i++) {
        low = fminf(low, mesh->positions[3 * i + axis]);
        high = fmaxf(high, mesh->positions[3 * i + axis]);
    }
    const float foot = kind == WAKE_RIDER_FISH ? 0.75f * high + 0.25f * low : 0;
    job->length = fmaxf(kind == WAKE_RIDER_FISH ? foot - low : high, 1e-6f);
    job->bending[axis] = (kind == WAKE_RIDER_FISH ? -1.0f : 1.0f) / job->length;
    job->bending[3] = foot / job->length;
}

static riders_draw_job make_riders_job(const simulation *sim, size_t index, const viewpoint *from) {
    const wake_riders_desc *desc = &sim->world->parts.riders.items[index].desc;
    const wake_mesh_desc *mesh = mesh_at(&sim->world->parts, desc->mesh);
    const rider_group *group = &sim->states.riders.items[index];
    riders_draw_job job = {
        .riders = planes_of(sim, index),
        .waves = make_wave_field(sim, water_of_riders(sim, index).index, from, WAVES_NOW),
        .scale = (float)desc->scale,
        .log2_spread = (float)log2(desc->scale_spread),
        .fades = sim->values.debris_lifetime > 0,
        .flutter = wrapped(1.7 * sim->values.plant_frequency * sim->time),
        .positions = group->vertices.memory,
        .vertex_count = mesh->vertex_count};
    job.normals = job.positions + mesh->vertex_count;
    for (int axis = 0; axis < 3; axis++) {
        job.origin[axis] = (float)(group->origin[axis] - from->origin[axis]);
        for (int i = 0; i < 2; i++)
            job.tint_roots[i][axis] = (float)sqrt(desc->tints[i][axis]);
    }
    find_bend(mesh, desc->kind, &job);
    return job;
}

wake_status place_vertices(simulation *sim, const viewpoint *from, int lit_lamps) {
    const world_parts *parts = &sim->world->parts;
    const placement_key key = {sim->world->revision,
                               sim->flow->revision,
                               sim->surface_revision,
                               lit_lamps,
                               sim->time,
                               *from};
    TRY(world_join(sim->world, lit_lamps));
    // The caller can write to a shared grid at any time, so cached vertices cannot be reused then.
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is asked.
    if (memcmp(&key, &sim->placed_for, sizeof key) == 0 && !sim->flow->shared_out)
        return WAKE_OK;
    bool all = key.world != sim->placed_for.world || key.lit_lamps != sim->placed_for.lit_lamps;
    for (int axis = 0; axis < 3; axis++)
        all |= from->origin[axis] != sim->placed_for.viewpoint.origin[axis];
    sim->placed_for = (placement_key){};
    const size_t floats = 4 * (size_t)round_up(sim->world->joined.vertex_count, WIDEST_LANES);
    TRY(work_reserve(&sim->work, WORK_PLACED, 2 * floats * sizeof(float), &sim->placed.positions));
    sim->placed.normals = sim->placed.positions + floats;
    TRY(place_objects(sim, from, all));
    for (size_t i = 0; i < parts->riders.count; i++) {
        riders_draw_job job = make_riders_job(sim, i, from);
        job.placed = sim->placed;
        job.first_vertex = parts->riders.items[i].first_vertex;
        sim->device->run.rider_vertices(sim->device, &job,
                                        (item_count){parts->riders.items[i].desc.count, 1, 1});
    }
    sim->placed_for = key;
    return WAKE_OK;
}

wake_status locate_riders(simulation *sim, int group, double *positions) {
    TRY(check_range("riders", group, 0, (double)sim->states.riders.count - 1));
    const wake_riders_desc *desc = &sim->world->parts.riders.items[group].desc;
    const size_t bytes = sizeof(float[4]) * (size_t)riders_pitch(desc);
    float (*places)[4] = nullptr;
    TRY(prepare_surface(sim, SEA_SHAPE));
    const double *origin = sim->states.riders.items[group].origin;
    const viewpoint from = viewpoint_near(origin, origin[2]);
    riders_draw_job job = make_riders_job(sim, (size_t)group, &from);
    TRY(work_reserve(&sim->work, WORK_QUERIES, bytes, &job.places));
    TRY(work_staging(&sim->work, bytes, &places));
    sim->device->run.riders_locate(sim->device, &job, (item_count){desc->count, 1, 1});
    sim->device->operations->download(sim->device, places, job.places, bytes);
    for (int i = 0; i < desc->count; i++) {
        const bool landed = desc->kind == WAKE_RIDER_SPRAY && places[i][3] == 0;
        for (int axis = 0; axis < 3; axis++)
            *positions++ = landed ? NAN : places[i][axis] + from.origin[axis];
    }
    return device_status(sim->device);
}
