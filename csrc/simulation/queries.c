// The displaced surface at the caller's points.
#include "simulation/simulation.h"

enum { QUERY_BATCH = 1 << 16 };

static size_t measure_components(surface_measure measure) {
    return measure == MEASURE_NORMAL || measure == MEASURE_VELOCITY ? 3 : 1;
}

viewpoint viewpoint_near(const double point[2], double level) {
    const double spacing = 256;
    return (viewpoint){
        .origin = {rint(point[0] / spacing) * spacing, rint(point[1] / spacing) * spacing, level},
        .mesh_detail = 1,
        .zoom = 1};
}

// A tenth of a texel, unless floats or the wake's waves need another distance.
static float nudge_for(const simulation *sim) {
    const sea *sea = &sim->sea;
    const wake_flipbook_desc *book = &sim->world->flipbook.desc;
    const double texel = sea_is_on(sea)
                             ? sea->modes.cascades[(int)sea->desc.count - 1].tile / sea->desc.size
                             : book->tile / book->size;
    return exp2f(floorf((float)log2(fmin(fmax(0.1 * texel, 0.002), 0.02))));
}

// Answers a batch of points, from an origin near its first.
static void measure_batch(simulation *sim, int water, query_job *job, float *staged,
                          const double *points, size_t count, float *answers) {
    device *device = sim->device;
    const viewpoint from = viewpoint_near(points, sim->world->parts.waters.items[water].desc.level);
    job->waves[WAVES_NOW] = make_wave_field(sim, water, &from, WAVES_NOW);
    if (job->measure == MEASURE_VELOCITY)
        job->waves[WAVES_SOON] = make_wave_field(sim, water, &from, WAVES_SOON);
    for (size_t i = 0; i < 2 * count; i++)
        staged[i] = (float)(points[i] - from.origin[i % 2]);
    device->operations->upload(device, (float *)job->points, staged, sizeof(float[2]) * count);
    device->run.query_surface(device, job, (item_count){(int)count, 1, 1});
    const size_t components = measure_components(job->measure), pitch = (size_t)job->pitch;
    device->operations->download(device, staged, job->answers, sizeof(float) * components * pitch);
    const double base = job->measure == MEASURE_HEIGHT ? from.origin[2] : 0;
    for (size_t i = 0; i < count; i++)
        for (size_t axis = 0; axis < components; axis++)
            *answers++ = (float)(staged[axis * pitch + i] + base);
}

wake_status measure_surface(simulation *sim, int water, surface_measure measure,
                            const double *points, size_t count, float *answers) {
    TRY(check_water_index(sim->world, water, 0));
    TRY(check_ranges("points", points, 2 * count, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(prepare_surface(sim, SEA_SHAPE));
    if (measure == MEASURE_VELOCITY)
        TRY(update_waves(sim, WAVES_SOON, SEA_SHAPE));
    query_job job = {.measure = measure,
                     .nudge = measure == MEASURE_VELOCITY ? 0 : nudge_for(sim),
                     .pitch =
                         round_up(count < QUERY_BATCH ? (int)count : QUERY_BATCH, WIDEST_LANES)};
    const size_t batch = (size_t)job.pitch;
    float *staged = nullptr;
    TRY(work_staging(&sim->work, sizeof(float[3]) * batch, &staged));
    TRY(work_reserve(&sim->work, WORK_QUERIES, sizeof(float[5]) * batch, &job.answers));
    job.points = job.answers + 3 * batch;
    for (size_t first = 0; first < count; first += batch) {
        TRY(device_poll(sim->device));
        measure_batch(sim, water, &job, staged, points + 2 * first,
                      count - first < batch ? count - first : batch,
                      answers + first * measure_components(measure));
    }
    return device_status(sim->device);
}
