// Riders as a frame draws them, and as the caller reads them.
#include "frame/frame.h"

#include <math.h>

// A plant bends from its root to its top, and a fish from just behind its head to its tail.
static void find_bend(const mesh *mesh, wake_rider_kind kind, riders_draw_job *job) {
    const int axis = kind == WAKE_RIDER_FISH ? 0 : 2;
    float low = 0, high = 0;
    for (int i = 0; i < mesh->vertex_count; i++) {
        low = fminf(low, mesh->positions[i][axis]);
        high = fmaxf(high, mesh->positions[i][axis]);
    }
    const float foot = kind == WAKE_RIDER_FISH ? 0.75f * high + 0.25f * low : 0;
    job->length = fmaxf(kind == WAKE_RIDER_FISH ? foot - low : high, 1e-6f);
    job->bending[axis] = (kind == WAKE_RIDER_FISH ? -1.0f : 1.0f) / job->length;
    job->bending[3] = foot / job->length;
}

static riders_draw_job make_job(const wake_scene *scene, const rider_group *group) {
    const wake_riders_desc *desc = &group->desc;
    const mesh *mesh = &scene->meshes.items[desc->mesh];
    riders_draw_job job = {.riders = planes_of(group),
                           .waves = make_wave_field(scene, 0, WAVES_NOW),
                           .scale = (float)desc->scale,
                           .log2_spread = (float)log2(desc->scale_spread),
                           .fades = scene->values.debris_lifetime > 0,
                           .flutter = wrapped(1.7 * scene->values.plant_frequency * scene->time),
                           .positions = group->vertices.memory,
                           .vertex_count = mesh->vertex_count};
    job.normals = job.positions + mesh->vertex_count;
    for (int axis = 0; axis < 3; axis++) {
        job.origin[axis] = (float)(group->origin[axis] - scene->values.camera_position[axis]);
        for (int i = 0; i < 2; i++)
            job.tint_roots[i][axis] = (float)sqrt(desc->tints[i][axis]);
    }
    find_bend(mesh, desc->kind, &job);
    return job;
}

void draw_riders(const frame *frame) {
    wake_scene *scene = frame->scene;
    for (size_t i = 0; i < scene->riders.count; i++) {
        const rider_group *group = &scene->riders.items[i];
        riders_draw_job job = make_job(scene, group);
        job.camera = frame->view.camera;
        job.mesh = frame->objects;
        job.first_vertex = group->first_vertex;
        scene->device->run.rider_vertices(scene->device, &job,
                                          (item_count){group->desc.count, 1, 1});
    }
}

wake_status wake_scene_rider_positions(wake_scene *scene, int riders, double *positions) {
    TRY(check_range("riders", riders, 0, (double)scene->riders.count - 1));
    const rider_group *group = &scene->riders.items[riders];
    const size_t bytes = sizeof(float[4]) * (size_t)planes_of(group).pitch;
    float(*places)[4] = NULL;
    TRY(prepare_surface(scene));
    riders_draw_job job = make_job(scene, group);
    TRY(work_reserve(scene, WORK_QUERIES, bytes, &job.places));
    TRY(work_staging(scene, bytes, &places));
    scene->device->run.riders_locate(scene->device, &job, (item_count){group->desc.count, 1, 1});
    scene->device->operations->download(scene->device, places, job.places, bytes);
    for (int i = 0; i < group->desc.count; i++) {
        const bool landed = group->desc.kind == WAKE_RIDER_SPRAY && places[i][3] == 0;
        for (int axis = 0; axis < 3; axis++)
            *positions++ = landed ? NAN : places[i][axis] + scene->values.camera_position[axis];
    }
    return device_status(scene->device);
}
