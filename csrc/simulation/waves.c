// The waves at the simulation's time, for a frame and for queries.
#include "simulation/simulation.h"

// With uniform detail, horizontal distances are scaled by this when choosing a level of detail. It
// is above 0 to bound the number of patches when the water is seen edge on.
static constexpr double EVEN_FALLOFF = 1.0 / 16;

static double time_of(const simulation *sim, wave_moment moment) {
    return sim->time + (moment == WAVES_SOON ? QUERY_INTERVAL : 0);
}

// A Catmull-Rom spline through the frames, so that the surface's speed never jumps.
static wake_status blend_flipbook(simulation *sim, wave_moment moment) {
    const flipbook *book = &sim->world->flipbook;
    const double position = flipbook_position(book, time_of(sim, moment));
    const float t = wrapped(position), rest = 1 - t;
    flipbook_job job = {.weights = {-0.5f * t * rest * rest, rest * (1 + t - 1.5f * t * t),
                                    t * (1 + rest - 1.5f * rest * rest), -0.5f * rest * t * t}};
    for (int i = 0; i < 4; i++)
        job.frames[i] = flipbook_frame(book, floor(position) + book->desc.frames + i - 1);
    TRY(work_reserve(&sim->work, WORK_WAVES + (int)moment, sizeof(uint32_t) * book->frame_words,
                     &job.blended));
    sim->device->run.flipbook_blend(sim->device, &job, (item_count){(int)book->frame_words, 1, 1});
    return WAKE_OK;
}

static wake_status copy_flipbook_for_texture_units(simulation *sim) {
    const int size = sim->world->flipbook.desc.size;
    const uint32_t *blended = sim->work.buffers[WORK_WAVES + WAVES_NOW].memory;
    TRY(sampler_reserve(sim->device, &sim->wave_sampler,
                        (sampler_shape){SAMPLER_WAVES, {size, size, 1}}));
    sampler_fill(
        sim->device, &sim->wave_sampler,
        (sampler_source){.planes = {blended, blended + sim->world->flipbook.frame_words / 2}});
    return WAKE_OK;
}

wake_status update_waves(simulation *sim, wave_moment moment, sea_use use) {
    TRY(sea_prepare(&sim->sea, sim->device, &sim->values));
    if (sea_is_on(&sim->sea)) {
        sea_update(&sim->sea, moment, time_of(sim, moment), use);
        return WAKE_OK;
    }
    TRY(blend_flipbook(sim, moment));
    return use == SEA_SHADING ? copy_flipbook_for_texture_units(sim) : WAKE_OK;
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

wake_status prepare_surface(simulation *sim, sea_use use) {
    TRY(flow_refresh_fields(sim->flow));
    TRY(flow_refresh_boundaries(sim->flow));
    TRY(world_map_beds(sim->world));
    TRY(update_simulated_surface(&sim->states.shallows));
    flow_await_writes(sim->flow);
    if (use == SEA_SHADING && field_is_on(&sim->flow->waves))
        TRY(find_wake_slopes(sim));
    return update_waves(sim, WAVES_NOW, use);
}

static void add_flipbook(const simulation *sim, const settings *values, const double origin[2],
                         wave_moment moment, wave_field *field) {
    const flipbook *book = &sim->world->flipbook;
    const uint32_t *blended = sim->work.buffers[WORK_WAVES + moment].memory;
    field->slopes = (texture){
        .records = blended, .handle = sim->wave_sampler.handle, .log2_size = book->log2_size};
    field->heights =
        (texture){.records = blended + book->frame_words / 2, .log2_size = book->log2_size};
    field->mapping =
        mapping_around(origin, book->desc.tile, radians(values->wind_direction), (double[]){0, 0});
    field->slope_scale = (float)(book->desc.slope_range * values->wave_height);
    field->height_scale = (float)(book->desc.height_range * values->wave_height);
    field->chop =
        (float)(values->choppiness * wake_flipbook_chop_length(&book->desc, values->wave_height));
}

static double swell_height(const settings *values) {
    return 2 * M_SQRT2 * values->swell_amplitude;
}

// The significant height of the waves and the sine swell together.
static double whole_height(const settings *values) {
    return fmax(hypot(values->wave_height, swell_height(values)), 1e-6);
}

double mean_wavelength(const simulation *sim, const settings *values) {
    double waves = sim->world->flipbook.desc.peak_wavelength;
    if (values->wave_source == WAVE_SOURCE_spectral) {
        const sea_state state = sea_state_of(values);
        waves = radians(360) * ((1 - state.swell_share) / state.peak_wavenumber +
                                state.swell_share / state.swell_wavenumber);
    }
    return waves +
           (values->swell_wavelength - waves) * pow(swell_height(values) / whole_height(values), 2);
}

// The mesh's cells there are a power of two that is about as large as the simulation's.
static void add_shallows(const simulated_water *water, const viewpoint *from, wave_field *field) {
    const double mesh_cell = exp2(floor(log2(1.3 * water->solver->cell_size)));
    field->shallows = simulated_sampler_at(water, from->origin);
    field->shallows.finest_distance = (float)(1.1 * PATCH_CELLS * mesh_cell * from->mesh_detail);
}

static void add_bed(const simulation *sim, const settings *values, const double origin[2],
                    double level, wave_field *field) {
    const double height = whole_height(values);
    if (values->shoaling != 0)
        field->bed = bed_sampler_at(sim->world, origin, level);
    // Waves start to grow where the depth is about a twentieth of their length.
    field->shoaling_depth = (float)(mean_wavelength(sim, values) / 20);
    field->per_depth = breaking_per_depth(height);
    field->per_height = (float)(1 / height);
    // Waves of under half a meter spill little air into the water.
    field->surf = field->bed.floats ? (float)(values->surf_foam * fmin(2 * height, 1)) : 0;
}

wave_field make_wave_field(const simulation *sim, int water, const viewpoint *from,
                           wave_moment moment) {
    const settings body = water_settings(sim->world, water, &sim->values), *values = &body;
    const double *origin = from->origin;
    const double wind = radians(values->wind_direction), swell = radians(values->swell_direction);
    const double turns[2] = {cos(swell) / values->swell_wavelength,
                             sin(swell) / values->swell_wavelength};
    const double level =
        sim->world->parts.waters.items[water].desc.level + values->wave_offset - origin[2];
    const bool even = from->even_distance > 0;
    flow_sampler flow = flow_sampler_at(sim->flow, origin);
    flow.ahead += (float)(time_of(sim, moment) - sim->time);
    wave_field field = {
        .wind = {(float)cos(wind), (float)sin(wind)},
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
        .fade_start = (float)log2(values->fade_distance * from->zoom),
        .fade_rate = values->fade_levels > 0 ? (float)(1 / fmax(values->fade_levels, 1e-6)) : 0,
        .mesh_detail = (float)from->mesh_detail,
        .lod_weight = even ? (float)(EVEN_FALLOFF * EVEN_FALLOFF) : 1,
        .lod_height = (float)(even ? from->even_distance : level),
        .flow = flow};
    add_bed(sim, values, origin, level + origin[2], &field);
    if (sim->states.shallows.solver && sim->states.shallows.desc.water == water)
        add_shallows(&sim->states.shallows, from, &field);
    if (sea_is_on(&sim->sea))
        add_cascades(&sim->sea, values, origin, moment, &field);
    else
        add_flipbook(sim, values, origin, moment, &field);
    return field;
}
