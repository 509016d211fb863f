// A scene's life and settings.
#include "scene/scene.h"

#include <math.h>
#include <stdlib.h>

static bool belongs_to_flow(int parameter) {
    return FLOW_PARAMETERS.scopes >> wake_parameter_at(parameter)->scope & 1;
}

static settings current_values(const wake_scene *scene) {
    settings values = scene->values;
    for (int i = 0; i < PARAMETER_COUNT; i++)
        if (belongs_to_flow(i))
            settings_copy_one(&values, &scene->flow->members[0], i);
    return values;
}

// The rules that join several parameters.
static wake_status check_together(const settings *values) {
    double distance = 0;
    for (int axis = 0; axis < 3; axis++)
        distance += fabs(values->camera_target[axis] - values->camera_position[axis]);
    if (distance < 1e-6)
        return fail(WAKE_ERROR_VALUE, "camera_target must not be at camera_position");
    const int resolution = (int)values->wave_resolution;
    if (resolution & (resolution - 1))
        return fail(WAKE_ERROR_VALUE, "wave_resolution must be a power of two, not %d", resolution);
    return flow_check_fields(values, values->flow_extent / values->flow_resolution);
}

static wake_status set_scene(wake_scene *scene, const wake_setting *given, int count) {
    settings values = current_values(scene);
    bool changed[PARAMETER_COUNT] = {false};
    TRY(settings_apply(&values, SCENE_PARAMETERS, given, count, changed));
    TRY(check_together(&values));

    const int cells = (int)values.flow_resolution;
    if (cells != scene->flow->grid.columns || values.flow_extent / cells != scene->flow->cell_size)
        TRY(flow_regrid(scene->flow, cells, cells, 1, values.flow_extent));
    flow_apply_settings(scene->flow, 0, &values);
    scene->joined.stale |= values.light_count != scene->values.light_count;
    scene->values = values;
    for (int water = 0; water < scene->water_count; water++)
        for (int i = 0; i < PARAMETER_COUNT; i++)
            if (!scene->waters[water].own[i])
                settings_copy_one(&scene->waters[water].values, &values, i);
    if (changed[PARAMETER_flow_center])
        return wake_flow_set_center(scene->flow, values.flow_center[0], values.flow_center[1]);
    return WAKE_OK;
}

wake_status check_water_index(const wake_scene *scene, int water, int least) {
    if (water >= least && water < scene->water_count)
        return WAKE_OK;
    return fail(WAKE_ERROR_VALUE, "there is no water body %d: the scene has %d", water,
                scene->water_count);
}

wake_status wake_scene_set(wake_scene *scene, int water, const wake_setting *given, int count) {
    TRY(check_water_index(scene, water, -1));
    if (water < 0)
        return set_scene(scene, given, count);
    water_body body = scene->waters[water];
    TRY(settings_apply(&body.values, WATER_PARAMETERS, given, count, body.own));
    scene->waters[water] = body;
    return WAKE_OK;
}

wake_status wake_scene_get(const wake_scene *scene, int water, const char *name, double value[3]) {
    TRY(check_water_index(scene, water, -1));
    if (water >= 0)
        return settings_get(&scene->waters[water].values, WATER_PARAMETERS, name, value);
    const settings values = current_values(scene);
    return settings_get(&values, SCENE_PARAMETERS, name, value);
}

static wake_status start(wake_scene *scene, const wake_device_desc *device,
                         const wake_setting *given, int count) {
    // The smallest grid, until the settings give the real one.
    const wake_flow_desc flow = {
        .device = *device, .columns = 8, .rows = 8, .extent = 8, .members = 1};
    TRY(wake_flow_create(&flow, NULL, 0, &scene->flow));
    scene->device = scene->flow->device;
    scene->values = settings_defaults();
    scene->joined.stale = true;
    TRY(set_scene(scene, given, count));
    return set_flat_textures(scene);
}

wake_status wake_scene_create(const wake_device_desc *device, const wake_setting *given, int count,
                              wake_scene **scene) {
    wake_scene *created = calloc(1, sizeof *created);
    if (!created)
        return fail_memory(sizeof *created);
    wake_status status = start(created, device, given, count);
    if (status == WAKE_OK)
        *scene = created;
    else
        wake_scene_destroy(created);
    return status;
}

void wake_scene_destroy(wake_scene *scene) {
    if (!scene)
        return;
    wake_scene_remove_since(scene, (wake_part_counts){0});
    free(scene->meshes.items);
    free(scene->objects.items);
    free(scene->lamps.items);
    free(scene->movers.items);
    free(scene->riders.items);
    free(scene->checkpoint.on_host.items);
    if (scene->device) {
        buffer_release(scene->device, &scene->checkpoint.on_device);
        release_joined_objects(scene);
        release_textures(scene);
        release_workspace(scene->device, &scene->work);
    }
    wake_flow_destroy(scene->flow);
    free(scene);
}

wake_flow *wake_scene_flow(wake_scene *scene) {
    return scene->flow;
}
