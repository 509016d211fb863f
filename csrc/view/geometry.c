// The surface and raster stages: from the simulation to visibility buffers.
#include "view/frame.h"

// `which` is 0 for the objects, and 1 + its index for a water body. The mesh gets this many arrays
// of records: its clip coordinates, its screen coordinates, and perhaps its varyings.
static wake_status reserve_vertices(const frame *frame, int which, int count, size_t arrays,
                                    projected_mesh *mesh) {
    const size_t floats = 4 * (size_t)round_up(count, WIDEST_LANES);
    TRY(work_reserve(frame->work, WORK_VERTICES + which, arrays * floats * sizeof(float),
                     &mesh->clip));
    mesh->screen = mesh->clip + floats;
    if (arrays > 2)
        mesh->varying = mesh->screen + floats;
    if (arrays > 3)
        mesh->simulated = mesh->varying + floats;
    return WAKE_OK;
}

// Every patch has the same triangles, so all bodies share one list that only ever grows.
static wake_status index_patches(const frame *frame, int needed) {
    if (needed <= frame->targets->indexed_patches)
        return WAKE_OK;
    const int patches = needed + needed / 2, row = PATCH_CELLS + 1;
    const size_t bytes = sizeof(int32_t[PATCH_TRIANGLES][4]) * (size_t)patches;
    int32_t *records = nullptr;
    TRY(work_staging(frame->work, bytes, &records));
    for (int i = 0; i < patches * PATCH_TRIANGLES; i++, records += 4) {
        const int cell = i % PATCH_TRIANGLES / 2;
        const int corner =
            i / PATCH_TRIANGLES * PATCH_VERTICES + cell / PATCH_CELLS * row + cell % PATCH_CELLS;
        records[0] = corner;
        records[1] = corner + (i % 2 ? row : 1);
        records[2] = corner + row + 1;
        records[3] = 0;
    }
    TRY(work_upload(frame->work, WORK_PATCH_TRIANGLES, bytes, &records));
    frame->targets->indexed_patches = patches;
    return WAKE_OK;
}

static wake_status displace_water(frame *frame, int water, const viewpoint *from) {
    const wake_water_desc *body = &frame->world->parts.waters.items[water].desc;
    surface_job job = {.camera = frame->view.camera,
                       .waves = make_wave_field(frame->sim, water, from, WAVES_NOW),
                       .horizon = frame->view.camera.orthographic ? INFINITY : FARTHEST_WATER};
    for (int axis = 0; axis < 2; axis++) {
        const double middle = body->center[axis] - frame->values.camera_position[axis];
        job.low[axis] = (float)fmax(middle - body->size[axis] / 2, -FARTHEST_WATER);
        job.high[axis] = (float)fmin(middle + body->size[axis] / 2, FARTHEST_WATER);
    }
    TRY(choose_patches(frame, &job));
    const int patches = (int)frame->targets->patches.count;
    buffer *uploaded = &frame->work->buffers[WORK_PATCHES];
    TRY(buffer_fill(frame->device, uploaded, frame->targets->patches.items,
                    sizeof(patch) * (size_t)patches));
    TRY(index_patches(frame, patches));
    TRY(reserve_vertices(frame, 1 + water, patches * PATCH_VERTICES,
                         job.waves.shallows.records[0] ? 4 : 3, &job.mesh));
    job.patches = uploaded->memory;
    job.mesh.triangle_count = patches * PATCH_TRIANGLES;
    frame->device->run.surface_vertices(frame->device, &job,
                                        (item_count){PATCH_VERTICES, patches, 1});
    frame->waves[water] = job.waves;
    frame->waters[water] = job.mesh;
    return WAKE_OK;
}

static wake_status project_objects(frame *frame, const viewpoint *from) {
    const joined_mesh *joined = &frame->world->joined;
    TRY(place_vertices(frame->sim, from, lit_lamps(frame->world, &frame->values)));
    frame->objects = (projected_mesh){.triangles = joined->triangles.memory,
                                      .varying = frame->sim->placed.normals,
                                      .triangle_count = joined->triangle_count};
    TRY(reserve_vertices(frame, 0, joined->vertex_count, 2, &frame->objects));
    const project_job job = {frame->view.camera, frame->sim->placed.positions, frame->objects};
    frame->device->run.project_vertices(frame->device, &job,
                                        (item_count){joined->vertex_count, 1, 1});
    return WAKE_OK;
}

wake_status surface_stage(frame *frame) {
    const viewpoint from = viewpoint_of(&frame->values);
    TRY(prepare_surface(frame->sim, SEA_SHADING));
    for (int water = 0; water < frame->water_count; water++)
        TRY(displace_water(frame, water, &from));
    for (int water = 0; water < frame->water_count; water++)
        frame->waters[water].triangles = frame->work->buffers[WORK_PATCH_TRIANGLES].memory;
    return frame->has_backdrop ? WAKE_OK : project_objects(frame, &from);
}

static wake_status add_mesh(const frame *frame, int which, const projected_mesh *mesh,
                            raster_jobs *jobs, const uint64_t **keys) {
    raster_job *job = &jobs->meshes[jobs->count++];
    *job = (raster_job){
        .camera = frame->view.camera, .mesh = *mesh, .looks = looks_of(&frame->world->joined)};
    TRY(work_reserve(frame->work, WORK_KEYS + which, sizeof(uint64_t) * padded_pixels(&job->camera),
                     &job->keys));
    jobs->scratch_pairs += 2 * round_up(mesh->triangle_count + 1, 1024);
    *keys = job->keys;
    return WAKE_OK;
}

wake_status raster_stage(frame *frame) {
    // A GPU queues a few strips for each triangle, and more for large ones.
    raster_jobs jobs = {.scratch_pairs = (int)(padded_pixels(&frame->view.camera) / 4)};
    frame->bodies.count = frame->water_count;
    if (!frame->has_backdrop)
        TRY(add_mesh(frame, 0, &frame->objects, &jobs, &frame->object_keys));
    for (int water = 0; water < frame->bodies.count; water++)
        TRY(add_mesh(frame, 1 + water, &frame->waters[water], &jobs, &frame->bodies.keys[water]));
    TRY(work_reserve(frame->work, WORK_RASTER, sizeof(int32_t[2]) * (size_t)jobs.scratch_pairs,
                     &jobs.scratch));
    frame->device->run.rasterize(frame->device, &jobs);
    for (int i = 0; i < jobs.count && frame->view.camera.orthographic; i++)
        frame->device->run.convert_orthographic_keys(frame->device, &jobs.meshes[i],
                                                     pixel_items(&frame->view.camera));
    return WAKE_OK;
}
