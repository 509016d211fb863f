// The waves at the simulation's time, for a frame and for queries.
#include "simulation/simulation.h"

// With uniform detail, horizontal distances are scaled by this when choosing a level of detail. It
// is above 0 to bound the number of patches when the water is seen edge on.
static const double EVEN_FALLOFF = 1.0 / 16;

static double time_of(const simulation *sim, wave_moment moment) {
    return sim->time + (moment == WAVES_SOON ? QUERY_INTERVAL : 0);
}

wake_status blend_flipbook(simulation *sim, wave_moment moment) {
    const flipbook *book = &sim->world->flipbook;
    const double position = flipbook_position(book, time_of(sim, moment));
    flipbook_job job = {
        .frames = {flipbook_frame(book, position), flipbook_frame(book, floor(position) + 1)},
        .blend = wrapped(position)};
    TRY(work_reserve(&sim->work, WORK_WAVES + (int)moment, sizeof(uint32_t) * book->frame_words,
                     &job.blended));
    sim->device->run.flipbook_blend(sim->device, &job, (item_count){(int)book->frame_words, 1, 1});
    return WAKE_OK;
}

wake_status prepare_surface(simulation *sim) {
    TRY(flow_refresh_fields(sim->flow));
    TRY(flow_refresh_boundaries(sim->flow));
    flow_await_writes(sim->flow);
    return blend_flipbook(sim, WAVES_NOW);
}

static wake_status find_wake_slopes(simulation *sim) {
    const flow_sampler flow = flow_sampler_at(sim->flow, sim->flow->center);
    wake_slopes_job job = {
        .grid = flow.waves, .cells = flow.fields[FIELD_waves], .ahead = flow.ahead};
    // The slopes do not depend on the origin, and without it a GPU's graph needs no update.
    job.grid.origin[0] = job.grid.origin[1] = 0;
    TRY(work_reserve(&sim->work, WORK_WAKE_SLOPES,
                     sizeof(float[4]) * (size_t)job.grid.pitch * (size_t)job.grid.rows,
                     &job.records));
    sim->device->run.find_wake_slopes(sim->device, &job, grid_cells(&sim->flow->waves.grid));
    return WAKE_OK;
}

wake_status prepare_shading(simulation *sim) {
    if (field_is_on(&sim->flow->waves))
        TRY(find_wake_slopes(sim));
    const int size = sim->world->flipbook.desc.size;
    const uint32_t *blended = sim->work.buffers[WORK_WAVES + WAVES_NOW].memory;
    TRY(sampler_reserve(sim->device, &sim->wave_sampler,
                        (sampler_shape){SAMPLER_WAVES, {size, size, 1}}));
    sampler_fill(
        sim->device, &sim->wave_sampler,
        (sampler_source){.planes = {blended, blended + sim->world->flipbook.frame_words / 2}});
    return WAKE_OK;
}

wave_field make_wave_field(const simulation *sim, int water, const viewpoint *from,
                           wave_moment moment) {
    const settings body = water_settings(sim->world, water, &sim->values), *values = &body;
    const wake_flipbook_desc *book = &sim->world->flipbook.desc;
    const uint32_t *blended = sim->work.buffers[WORK_WAVES + moment].memory;
    const double *origin = from->origin;
    const double wind = radians(values->wind_direction), swell = radians(values->swell_direction);
    const double turns[2] = {cos(swell) / values->swell_wavelength,
                             sin(swell) / values->swell_wavelength};
    const double level =
        sim->world->parts.waters.items[water].desc.level + values->wave_offset - origin[2];
    const bool even = from->even_distance > 0;
    flow_sampler flow = flow_sampler_at(sim->flow, origin);
    flow.ahead += (float)(time_of(sim, moment) - sim->time);
    return (wave_field){
        .slopes = {.records = blended,
                   .handle = sim->wave_sampler.handle,
                   .log2_size = sim->world->flipbook.log2_size},
        .heights = {.records = blended + sim->world->flipbook.frame_words / 2,
                    .log2_size = sim->world->flipbook.log2_size},
        .mapping = mapping_around(origin, book->tile, wind, (double[]){0, 0}),
        .wind = {(float)cos(wind), (float)sin(wind)},
        .slope_scale = (float)(book->slope_range * values->wave_height),
        .height_scale = (float)(book->height_range * values->wave_height),
        .chop = (float)(values->choppiness * wake_flipbook_chop_length(book, values->wave_height)),
        .level = (float)level,
        .swell = {(float)turns[0], (float)turns[1],
                  wrapped(turns[0] * origin[0] + turns[1] * origin[1] -
                          time_of(sim, moment) / values->swell_period)},
        .swell_amplitude = (float)values->swell_amplitude,
        .swell_wavelength = (float)values->swell_wavelength,
        .ripple_gain = (float)values->ripple_gain,
        .ring_gain = (float)values->ring_gain,
        .wake_gain = flow.fields[FIELD_waves] ? (float)values->wake_gain : 0,
        .wake_log2_cell = flow.fields[FIELD_waves] ? (float)log2(sim->flow->waves.cell_size) : 0,
        .wake_last_place = {(float)flow.waves.columns - 1.001f, (float)flow.waves.rows - 1.001f},
        .wake_slopes = sim->work.buffers[WORK_WAKE_SLOPES].memory,
        .fade_start = (float)log2(values->fade_distance),
        .fade_rate = values->fade_levels > 0 ? (float)(1 / fmax(values->fade_levels, 1e-6)) : 0,
        .mesh_detail = (float)from->mesh_detail,
        .lod_weight = even ? (float)(EVEN_FALLOFF * EVEN_FALLOFF) : 1,
        .lod_height = (float)(even ? from->even_distance : level),
        .flow = flow};
}
