// The displaced surface at the caller's points.
#include "simulation/simulation.h"

enum { QUERY_BATCH = 1 << 16 };

wake_status measure_surface(simulation *sim, int water, const viewpoint *from,
                            surface_measure measure, const double *points, size_t count,
                            float *answers) {
    TRY(check_water_index(sim->world, water, 0));
    TRY(check_ranges("points", points, 2 * count, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(prepare_surface(sim));
    query_job job = {.waves[0] = make_wave_field(sim, water, from, WAVES_NOW), .measure = measure};
    if (measure == MEASURE_VELOCITY) {
        TRY(blend_flipbook(sim, WAVES_SOON));
        job.waves[1] = make_wave_field(sim, water, from, WAVES_SOON);
    }
    device *device = sim->device;
    const double *origin = from->origin;
    const size_t components = measure == MEASURE_HEIGHT ? 1 : 3;
    job.pitch = round_up(count < QUERY_BATCH ? (int)count : QUERY_BATCH, WIDEST_LANES);
    const size_t batch = (size_t)job.pitch;
    float *staged = NULL, *uploaded = NULL;
    TRY(work_staging(&sim->work, sizeof(float[3]) * batch, &staged));
    TRY(work_reserve(&sim->work, WORK_QUERIES, sizeof(float[5]) * batch, &uploaded));
    job.points = uploaded;
    job.answers = uploaded + 2 * batch;
    for (size_t first = 0; first < count; first += batch) {
        const size_t part = count - first < batch ? count - first : batch;
        TRY(device_poll(device));
        for (size_t i = 0; i < 2 * part; i++)
            staged[i] = (float)(points[2 * first + i] - origin[i % 2]);
        device->operations->upload(device, uploaded, staged, sizeof(float[2]) * part);
        device->run.query_surface(device, &job, (item_count){(int)part, 1, 1});
        device->operations->download(device, staged, job.answers,
                                     sizeof(float) * components * batch);
        for (size_t i = 0; i < part; i++)
            for (size_t axis = 0; axis < components; axis++)
                *answers++ = (float)(staged[axis * batch + i] + (components == 1 ? origin[2] : 0));
    }
    return device_status(device);
}
