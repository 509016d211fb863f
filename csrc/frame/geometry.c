// The surface and raster stages: from the scene's parts to visibility buffers.
#include "frame/frame.h"

#include <math.h>

static wake_status reserve_vertices(wake_scene *scene, int plane, int count, projected_mesh *mesh) {
    const size_t floats = 4 * (size_t)round_up(count, WIDEST_LANES);
    TRY(work_reserve(scene, WORK_VERTICES + plane, 3 * floats * sizeof(float), &mesh->clip));
    mesh->screen = mesh->clip + floats;
    mesh->varying = mesh->screen + floats;
    return WAKE_OK;
}

// Every patch has the same triangles, so all bodies share one list that only ever grows.
static wake_status index_patches(wake_scene *scene, int needed) {
    if (needed <= scene->work.indexed_patches)
        return WAKE_OK;
    const int patches = needed + needed / 2, row = PATCH_CELLS + 1;
    const size_t bytes = sizeof(int32_t[PATCH_TRIANGLES][4]) * (size_t)patches;
    int32_t *records = NULL;
    TRY(work_staging(scene, bytes, &records));
    for (int i = 0; i < patches * PATCH_TRIANGLES; i++, records += 4) {
        const int cell = i % PATCH_TRIANGLES / 2;
        const int corner =
            i / PATCH_TRIANGLES * PATCH_VERTICES + cell / PATCH_CELLS * row + cell % PATCH_CELLS;
        records[0] = corner;
        records[1] = corner + (i % 2 ? row : 1);
        records[2] = corner + row + 1;
        records[3] = 0;
    }
    TRY(work_upload(scene, WORK_PATCH_TRIANGLES, bytes, &records));
    scene->work.indexed_patches = patches;
    return WAKE_OK;
}

static wake_status displace_water(frame *frame, int water) {
    wake_scene *scene = frame->scene;
    const wake_water_desc *body = &scene->waters[water].desc;
    surface_job job = {.camera = frame->view.camera,
                       .waves = make_wave_field(scene, water, WAVES_NOW)};
    for (int axis = 0; axis < 2; axis++) {
        const double middle = body->center[axis] - scene->values.camera_position[axis];
        job.low[axis] = (float)(middle - body->size[axis] / 2);
        job.high[axis] = (float)(middle + body->size[axis] / 2);
    }
    TRY(choose_patches(scene, &job));
    const int patches = (int)scene->work.patches.count;
    buffer *uploaded = &scene->work.buffers[WORK_PATCHES];
    TRY(buffer_fill(scene->device, uploaded, scene->work.patches.items,
                    sizeof(patch) * (size_t)patches));
    TRY(index_patches(scene, patches));
    TRY(reserve_vertices(scene, 1 + water, patches * PATCH_VERTICES, &job.mesh));
    job.patches = uploaded->memory;
    job.mesh.triangle_count = patches * PATCH_TRIANGLES;
    scene->device->run.surface_vertices(scene->device, &job,
                                        (item_count){PATCH_VERTICES, patches, 1});
    frame->waves[water] = job.waves;
    frame->waters[water] = job.mesh;
    return WAKE_OK;
}

static object_pose pose_of(const wake_scene *scene, const wake_object_desc *object) {
    const double *eye = scene->values.camera_position;
    const bool floats = object->float_length > 0 && scene->water_count > 0;
    path_point carried = {0};
    if (object->mover >= 0)
        carried = mover_at(&scene->movers.items[object->mover], scene->time);
    const double heading = carried.heading + radians(object->heading);
    return (object_pose){.position = {(float)(object->position[0] + carried.position[0] - eye[0]),
                                      (float)(object->position[1] + carried.position[1] - eye[1]),
                                      // The water's height is already from the eye.
                                      (float)(object->position[2] - (floats ? 0 : eye[2]))},
                         .scale = (float)object->scale,
                         .heading = {(float)cos(heading), (float)sin(heading)},
                         .float_radius = floats ? (float)(object->float_length / 2) : 0};
}

static wake_status transform_objects(frame *frame) {
    wake_scene *scene = frame->scene;
    const joined_objects *joined = &scene->joined;
    if (joined->stale)
        TRY(join_objects(scene));
    const size_t count = joined->objects.count;
    object_pose *poses = NULL;
    TRY(work_staging(scene, sizeof *poses * count, &poses));
    for (size_t i = 0; i < count; i++)
        poses[i] = pose_of(scene, &scene->objects.items[joined->objects.items[i]]);

    place_job place = {.waves = frame->waves[0], .pitch = round_up((int)count, WIDEST_LANES)};
    transform_job job = {
        .camera = frame->view.camera,
        .positions = joined->positions.memory,
        .normals = joined->normals.memory,
        .mesh = {.triangles = joined->triangles.memory, .triangle_count = joined->triangle_count}};
    TRY(work_upload(scene, WORK_POSES, sizeof *poses * count, &place.poses));
    const size_t row_floats = 4 * (size_t)place.pitch;
    TRY(work_reserve(scene, WORK_PROBES, sizeof(float[FLOAT_PROBES]) * (size_t)place.pitch,
                     &place.heights));
    TRY(work_reserve(scene, WORK_MATRICES, 3 * row_floats * sizeof(float), &place.rows[0]));
    TRY(reserve_vertices(scene, 0, joined->vertex_count, &job.mesh));
    for (size_t axis = 0; axis < 3; axis++)
        job.rows[axis] = place.rows[axis] = place.rows[0] + axis * row_floats;
    scene->device->run.probe_surface(scene->device, &place,
                                     (item_count){(int)count, FLOAT_PROBES, 1});
    scene->device->run.place_objects(scene->device, &place, (item_count){(int)count, 1, 1});
    scene->device->run.object_vertices(scene->device, &job,
                                       (item_count){joined->object_vertices, 1, 1});
    frame->objects = job.mesh;
    draw_riders(frame);
    return WAKE_OK;
}

wake_status surface_stage(frame *frame) {
    wake_scene *scene = frame->scene;
    TRY(prepare_surface(scene));
    TRY(prepare_wave_sampler(scene));
    for (int water = 0; water < scene->water_count; water++)
        TRY(displace_water(frame, water));
    for (int water = 0; water < scene->water_count; water++)
        frame->waters[water].triangles = scene->work.buffers[WORK_PATCH_TRIANGLES].memory;
    return frame->has_backdrop ? WAKE_OK : transform_objects(frame);
}

static wake_status add_mesh(const frame *frame, int plane, const projected_mesh *mesh,
                            raster_jobs *jobs, const uint64_t **keys) {
    raster_job *job = &jobs->meshes[jobs->count++];
    *job = (raster_job){.camera = frame->view.camera, .mesh = *mesh};
    TRY(work_reserve(frame->scene, WORK_KEYS + plane,
                     sizeof(uint64_t) * padded_pixels(&job->camera), &job->keys));
    jobs->scratch_pairs += 2 * round_up(mesh->triangle_count + 1, 1024);
    *keys = job->keys;
    return WAKE_OK;
}

wake_status raster_stage(frame *frame) {
    wake_scene *scene = frame->scene;
    // A GPU queues a few strips for each triangle, and more for large ones.
    raster_jobs jobs = {.scratch_pairs = (int)(padded_pixels(&frame->view.camera) / 4)};
    frame->bodies.count = scene->water_count;
    if (!frame->has_backdrop)
        TRY(add_mesh(frame, 0, &frame->objects, &jobs, &frame->object_keys));
    for (int water = 0; water < frame->bodies.count; water++)
        TRY(add_mesh(frame, 1 + water, &frame->waters[water], &jobs, &frame->bodies.keys[water]));
    TRY(work_reserve(scene, WORK_RASTER, sizeof(int32_t[2]) * (size_t)jobs.scratch_pairs,
                     &jobs.scratch));
    scene->device->run.rasterize(scene->device, &jobs);
    return WAKE_OK;
}
