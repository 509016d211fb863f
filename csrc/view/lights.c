// The volume and culling stages.
#include "view/frame.h"

#include <string.h>

enum { VOLUME_LAYERS = 12 };

static lamp make_lamp(const wake_lamp_desc *desc, const double eye[3]) {
    const double length = hypot(hypot(desc->direction[0], desc->direction[1]), desc->direction[2]);
    lamp made = {.range = (float)desc->range,
                 .inverse_range_squared = (float)(1 / (desc->range * desc->range)),
                 .cone_offset = 1};
    for (int axis = 0; axis < 3; axis++) {
        made.position[axis] = (float)(desc->position[axis] - eye[axis]);
        made.color[axis] = (float)desc->color[axis];
        made.direction[axis] = (float)(desc->direction[axis] / length);
    }
    if (desc->outer_angle < 180) {
        const double outer = cos(radians(desc->outer_angle));
        const double scale = 1 / fmax(cos(radians(desc->inner_angle)) - outer, 1e-4);
        made.cone_scale = (float)scale;
        made.cone_offset = (float)(-outer * scale);
    }
    return made;
}

// The volume spans the lit lamps' reach, so that its outermost cells are dark.
static light_volume fit_volume(const frame *frame, int count) {
    light_volume volume = {};
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < count; i++) {
            const wake_lamp_desc *lamp = &frame->world->parts.lamps.items[i].desc;
            low = fmin(low, lamp->position[axis] - lamp->range);
            high = fmax(high, lamp->position[axis] + lamp->range);
        }
        volume.size[axis] = axis < 2 ? (int)frame->values.volume_resolution : VOLUME_LAYERS;
        volume.origin[axis] = (float)(low - frame->values.camera_position[axis]);
        volume.cell_size[axis] = (float)((high - low) / (volume.size[axis] - 1));
        volume.cells_per_meter[axis] = 1 / volume.cell_size[axis];
        volume.last_place[axis] = (float)volume.size[axis] - 1.001f;
    }
    volume.pitch = round_up(volume.size[0], WIDEST_LANES);
    return volume;
}

// The glint map is finer than the volume, because an error in a light's direction shows sooner in a
// highlight than in diffuse light.
static light_volume fit_glints(const light_volume *volume, int layers) {
    light_volume map = {.size[2] = layers};
    for (int axis = 0; axis < 2; axis++) {
        map.size[axis] = GLINT_CELLS * (volume->size[axis] - 1) + 1;
        map.origin[axis] = volume->origin[axis];
        map.cell_size[axis] = volume->cell_size[axis] / GLINT_CELLS;
    }
    map.pitch = round_up(map.size[0], WIDEST_LANES);
    return map;
}

static bool needs_glints(const frame *frame) {
    bool needed = false;
    for (int water = 0; water < frame->water_count; water++) {
        const settings *values = &frame->body_values[water];
        const wake_shader_desc *shader = &frame->shaders[water];
        needed |= values->sparkle_focus != 0 &&
                  (shader->shade ? shader->reads_glint_map : values->lighting == LIGHTING_sparkle);
    }
    return needed;
}

// Fills one of the volumes of `view`, in a buffer of the workspace.
static wake_status gather(const frame *frame,
                          void (*fill)(device *, const frame_constants *, item_count),
                          const frame_constants *view, light_volume *volume, int buffer,
                          sampler *sampler) {
    const int *size = volume->size, pitch = volume->pitch;
    const size_t words = 2 * (size_t)pitch * (size_t)size[1] * (size_t)size[2];
    TRY(work_reserve(frame->work, buffer, sizeof(float) * (words + WIDEST_LANES), &volume->cells));
    TRY(sampler_reserve(frame->device, sampler,
                        (sampler_shape){SAMPLER_VOLUME, {size[0], size[1], size[2]}}));
    volume->cells += WIDEST_LANES; // A gather may load from before the first cell.
    volume->handle = sampler->handle;
    fill(frame->device, view, (item_count){size[0], size[1], size[2]});
    const uint32_t *cells = (const uint32_t *)volume->cells;
    sampler_fill(frame->device, sampler, (sampler_source){{cells, cells + pitch}, 2 * pitch});
    return WAKE_OK;
}

static wake_status upload_lamps(const frame *frame, lights *lights) {
    const int pitch = lights->sphere_pitch = round_up(lights->lamp_count, WIDEST_LANES);
    const size_t sphere_bytes = sizeof(float[4]) * (size_t)pitch;
    const size_t bytes = sphere_bytes + sizeof(lamp) * (size_t)lights->lamp_count;
    float *spheres = nullptr;
    TRY(work_staging(frame->work, bytes, &spheres));
    memset(spheres, 0, sphere_bytes);
    lamp *lamps = (lamp *)(spheres + 4 * pitch);
    for (int i = 0; i < lights->lamp_count; i++) {
        lamps[i] =
            make_lamp(&frame->world->parts.lamps.items[i].desc, frame->values.camera_position);
        for (int axis = 0; axis < 3; axis++)
            spheres[axis * pitch + i] = lamps[i].position[axis];
        spheres[3 * pitch + i] = lamps[i].range * lamps[i].range;
    }
    TRY(work_upload(frame->work, WORK_LAMPS, bytes, &lights->spheres));
    lights->lamps = (const lamp *)(lights->spheres + 4 * pitch);
    return WAKE_OK;
}

wake_status volume_stage(frame *frame) {
    lights *lights = &frame->view.lights;
    lights->lamp_count = lit_lamps(frame->world, &frame->values);
    if (lights->lamp_count == 0)
        return WAKE_OK;
    TRY(upload_lamps(frame, lights));
    lights->volume = fit_volume(frame, lights->lamp_count);
    TRY(gather(frame, frame->device->run.fill_volume, &frame->view, &lights->volume, WORK_VOLUME,
               &frame->targets->volume));
    if (!needs_glints(frame))
        return WAKE_OK;
    lights->glints = fit_glints(&lights->volume, frame->water_count);
    for (int water = 0; water < frame->water_count; water++)
        lights->levels[water] = frame->waves[water].level;
    return gather(frame, frame->device->run.fill_glints, &frame->view, &lights->glints, WORK_GLINTS,
                  &frame->targets->glints);
}

static bool needs_lamp_lists(const frame *frame) {
    bool needed = false;
    for (int water = 0; water < frame->water_count; water++) {
        const wake_shader_desc *shader = &frame->shaders[water];
        needed |= shader->shade ? shader->reads_lamp_lists
                                : frame->body_values[water].lighting == LIGHTING_forward;
    }
    return needed;
}

wake_status culling_stage(frame *frame) {
    lights *lights = &frame->view.lights;
    if (!needs_lamp_lists(frame) || lights->lamp_count == 0)
        return WAKE_OK;

    const camera *camera = &frame->view.camera;
    const int tile_columns = round_up(camera->width, LIGHT_TILE) / LIGHT_TILE;
    lights->tile_pitch = round_up(tile_columns, WIDEST_LANES);
    lights->tile_rows = round_up(camera->height, LIGHT_TILE) / LIGHT_TILE;
    const size_t rows = (size_t)lights->tile_rows,
                 words = (size_t)round_up(lights->lamp_count, 32) / 32;
    TRY(work_reserve(frame->work, WORK_LAMP_LISTS,
                     sizeof(uint32_t) * words * rows * (size_t)lights->tile_pitch, &lights->lists));
    culling_job job = {.camera = *camera, .lights = *lights, .bodies = frame->bodies};
    TRY(work_reserve(frame->work, WORK_SPANS, sizeof(float[2]) * rows * (size_t)camera->pitch,
                     &job.spans));
    frame->device->run.water_spans(frame->device, &job,
                                   (item_count){camera->width, lights->tile_rows, 1});
    frame->device->run.cull_lamps(frame->device, &job,
                                  (item_count){tile_columns, lights->tile_rows, 1});
    return WAKE_OK;
}
