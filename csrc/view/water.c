// The water stage: shades each body with its own settings, back to front at each pixel.
#include "view/frame.h"

#include <string.h>

enum { REFLECTION_DEPTH_ROWS = 540 }; // At most.

static gradient make_gradient(const wake_water_desc *body, const settings *values) {
    double three[3][4] = {
        {0}, {values->shallow_thickness}, {values->shallow_thickness + values->deep_thickness}};
    memcpy(three[0] + 1, values->shore_color, sizeof values->shore_color);
    memcpy(three[1] + 1, values->shallow_color, sizeof values->shallow_color);
    memcpy(three[2] + 1, values->deep_color, sizeof values->deep_color);

    const bool own = body->gradient_stops > 0;
    gradient made = {.count = own ? body->gradient_stops : 3};
    double last = 0;
    for (int i = 0; i < made.count; i++) {
        const double *stop = own ? body->gradient + 4L * i : three[i];
        made.start[i] = (float)last;
        made.rate[i] = (float)(1 / fmax(stop[0] - last, 1e-6));
        for (int component = 0; component < 3; component++)
            made.color[i][component] = (float)stop[1 + component];
        last = stop[0];
    }
    return made;
}

static flow_phases make_phases(double time, double period, int count) {
    flow_phases phases = {};
    double weights[3], squares = 0;
    // Two phases start a quarter of a period in. Otherwise, at time 0 all the weight would be on a
    // phase that has not moved, and no flow would show.
    const double start = count == 2 ? 0.25 : 0;
    for (int i = 0; i < count; i++) {
        const double phase = wrapped(time / period + start + (double)i / count);
        weights[i] = count == 2 ? 1 - fabs(2 * phase - 1) : (1 - cos(radians(360 * phase))) / 3;
        squares += weights[i] * weights[i];
        phases.age[i] = (float)(period * (phase - 0.5));
    }
    for (int i = 0; i < count; i++)
        phases.weight[i] = (float)(weights[i] / sqrt(squares));
    return phases;
}

static void map_textures(const frame *frame, const settings *values, water_job *job) {
    const double *pan = values->normal_pan, twinkle = values->sparkle_speed;
    job->normal_mapping = make_mapping(frame, values->normal_tile, 0, pan[0], pan[1]);
    job->foam_mapping = make_mapping(frame, values->foam_tile, 0, 0, 0);
    job->foam_warp = make_mapping(frame, 4.3 * values->foam_tile, 0.6, 0, 0);
    job->foam_warp_meters = job->waves.wake_gain > 0 ? (float)(0.9 * values->foam_tile) : 0;
    // Streaks are four times as long as they are wide.
    const double wind = radians(values->wind_direction);
    const mapping along = make_mapping(frame, 4 * 2.7 * values->foam_tile, wind, 0, 0);
    job->streak_mapping = make_mapping(frame, 2.7 * values->foam_tile, wind, 0, 0);
    memcpy(job->streak_mapping.u, along.u, sizeof along.u);
    job->streak_mapping.offset[0] = along.offset[0];
    job->panning_normals[0] = make_mapping(frame, values->normal_tile, 0, -0.03, 0);
    job->panning_normals[1] = make_mapping(frame, values->normal_tile, 0, 0.04, 0.04);
    job->panning_foam = make_mapping(frame, values->foam_tile, 0, 0.02, 0.01);
    job->detail_mapping =
        make_mapping(frame, values->detail_tile, radians(values->wind_direction), 0, 0);
    // Odd sizes and angles keep the gusts and the caustics from lining up with other tilings.
    const double gusts = job->waves.sea.count > 0 ? 2.3 * values->cascade_tile
                                                  : 5.3 * frame->world->flipbook.desc.tile;
    job->gust_mapping = make_mapping(frame, gusts, 0.4, 0.002, 0);
    job->caustic_mapping[0] = make_mapping(frame, values->caustic_tile, 0, 0.035, 0.012);
    job->caustic_mapping[1] = make_mapping(frame, 1.31 * values->caustic_tile, 1, -0.02, 0.025);
    // The second sparkle texture has an odd size and angle, so the product of the two never
    // repeats.
    const double largest = values->sparkle_tile * (1 << SPARKLE_OCTAVES);
    for (int i = 0; i < 2; i++) {
        job->sparkle_mapping[i] = make_mapping(frame, i ? 1.37 * largest : largest, 0.6 * i, 0, 0);
        job->sparkle_pan[i][0] = wrapped(twinkle * frame->sim->time * (i ? -0.7 : 1));
        job->sparkle_pan[i][1] = wrapped(twinkle * frame->sim->time * (i ? 0.4 : 0.3));
    }
    for (int count = 2; count <= 3; count++)
        job->phases[count - 2] = make_phases(frame->sim->time, values->flow_period, count);
}

static water_job make_job(const frame *frame, int water) {
    const settings *values = &frame->body_values[water];
    const wave_field *waves = &frame->waves[water];
    const float drift = (float)(values->wind_drift * values->wind_speed);
    water_job job = {.view = frame->view,
                     .waves = *waves,
                     .mesh = frame->waters[water],
                     .bodies = frame->bodies,
                     .body = water,
                     .gradient =
                         make_gradient(&frame->world->parts.waters.items[water].desc, values),
                     .time = (float)SHADER_PERIOD * wrapped(frame->sim->time / SHADER_PERIOD),
                     .drift = {drift * waves->wind[0], drift * waves->wind[1]},
                     .normal = frame->world->textures[TEXTURE_normal].view,
                     .mask = frame->world->textures[TEXTURE_mask].view,
                     .detail = frame->world->textures[TEXTURE_detail].view,
                     .foam = frame->world->textures[TEXTURE_foam].view,
                     .sparkle = frame->world->textures[TEXTURE_sparkle].view,
                     .caustics = frame->world->textures[TEXTURE_caustics].view,
                     .lace = frame->world->textures[TEXTURE_lace].view};
    settings_narrow(&job.view.settings, values);
    map_textures(frame, values, &job);
    static_assert(sizeof job.parameter_words == sizeof frame->shaders->parameters, "sizes differ");
    memcpy(job.parameter_words, frame->shaders[water].parameters, sizeof job.parameter_words);
    return job;
}

static void shade_built_in(device *device, const water_job *job, bool inspecting) {
#define VARIANT_ENTRY(unused, material, lighting) \
    [MATERIAL_##material][LIGHTING_##lighting] = device->run.water_##material##_##lighting,
    void (*const variants[MATERIAL_COUNT][LIGHTING_COUNT])(
        struct device *, const water_job *, item_count) = {WATER_VARIANTS(VARIANT_ENTRY, )};
    const kernel_settings *settings = &job->view.settings;
    (inspecting ? device->run.water_inspect
                : variants[(int)settings->material][(int)settings->lighting])(
        device, job, pixel_items(&job->view.camera));
}

static void shade(const frame *frame, const water_job *job, bool inspecting) {
    const wake_shader_desc *shader = &frame->shaders[job->body];
    void *kernel = inspecting ? shader->inspect : shader->shade;
    if (kernel)
        frame->device->run.loaded(frame->device, kernel, job, pixel_items(&job->view.camera));
    else
        shade_built_in(frame->device, job, inspecting);
}

static wake_status fill_reflection_depth(const frame *frame, reflection_depth *reflection_depth) {
    const camera *camera = &frame->view.camera;
    bool needed = false;
    for (int water = 0; water < frame->water_count; water++)
        needed |= frame->body_values[water].scenery_reflection > 0;
    if (!needed)
        return WAKE_OK;
    const int step = round_up(camera->height, REFLECTION_DEPTH_ROWS) / REFLECTION_DEPTH_ROWS;
    const item_count cells = {round_up(camera->width, step) / step,
                              round_up(camera->height, step) / step, 1};
    reflection_depth->step = step;
    reflection_depth->cells_per_pixel = 1 / (float)step;
    for (int axis = 0; axis < 2; axis++)
        reflection_depth->last_cell[axis] =
            2 * camera->last_pixel[axis] * reflection_depth->cells_per_pixel;
    reflection_depth->pitch = round_up(cells.x, WIDEST_LANES);
    TRY(work_reserve(frame->work, WORK_REFLECTION_DEPTH,
                     sizeof(float) * (size_t)reflection_depth->pitch * (size_t)cells.y,
                     &reflection_depth->keys));
    const reflection_depth_job job = {
        *camera, frame->bodies, frame->work->buffers[frame->colors].memory, *reflection_depth};
    frame->device->run.fill_reflection_depth(frame->device, &job, cells);
    return WAKE_OK;
}

wake_status water_stage(frame *frame) {
    const size_t bytes = sizeof(float[4]) * padded_pixels(&frame->view.camera);
    const bool inspecting = frame->desc.channel > WAKE_CHANNEL_LINEAR;
    const bool nearest_only = inspecting || frame->values.single_layer != 0;
    reflection_depth reflection_depth = {};
    if (!inspecting)
        TRY(fill_reflection_depth(frame, &reflection_depth));
    // A channel is written even where there is no body to inspect.
    const int count = int_max(frame->water_count, inspecting);
    for (int rank = (nearest_only ? int_min(count, 1) : count) - 1; rank >= 0; rank--) {
        const int other = WORK_COLORS + (frame->colors == WORK_COLORS);
        float *colors = nullptr;
        TRY(work_reserve(frame->work, other, bytes, &colors));
        for (int water = 0; water < count; water++) {
            water_job job =
                frame->water_count > 0 ? make_job(frame, water) : (water_job){.view = frame->view};
            job.channel = (int)frame->desc.channel;
            job.reflection_depth = reflection_depth;
            job.rank = rank;
            job.fills = water == 0;
            job.behind = frame->work->buffers[frame->colors].memory;
            job.colors = colors;
            shade(frame, &job, inspecting);
        }
        frame->colors = other;
    }
    return WAKE_OK;
}
