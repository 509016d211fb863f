// Creating and destroying a scene, and its settings.
#include "scene/scene.h"

#include <stdlib.h>

static bool belongs_to_flow(int parameter) {
    return FLOW_PARAMETERS.scopes >> wake_parameter_at(parameter)->scope & 1;
}

settings scene_settings(const wake_scene *scene) {
    settings values = scene->sim.values;
    for (int i = 0; i < PARAMETER_COUNT; i++)
        if (belongs_to_flow(i))
            settings_copy_one(&values, &scene->sim.flow->members[0], i);
    return values;
}

static wake_status check_power_of_two(const char *name, int value) {
    return value & (value - 1)
               ? fail(WAKE_ERROR_VALUE, "%s must be a power of two, not %d", name, value)
               : WAKE_OK;
}

// Checks the rules that involve more than one parameter's range.
static wake_status check_together(const settings *values) {
    TRY(check_camera(values));
    TRY(check_power_of_two("wave_resolution", (int)values->wave_resolution));
    TRY(check_power_of_two("cascade_resolution", (int)values->cascade_resolution));
    return flow_check_fields(values, values->flow_extent / values->flow_resolution);
}

static wake_status set_scene(wake_scene *scene, const wake_setting *given, int count) {
    wake_flow *flow = scene->sim.flow;
    settings values = scene_settings(scene);
    bool changed[PARAMETER_COUNT] = {false};
    TRY(settings_apply(&values, SCENE_PARAMETERS, given, count, changed));
    TRY(check_together(&values));

    const int cells = (int)values.flow_resolution;
    if (cells != flow->grid.columns || values.flow_extent / cells != flow->cell_size)
        TRY(flow_regrid(flow, cells, cells, 1, values.flow_extent));
    flow_apply_settings(flow, 0, &values);
    scene->sim.values = values;
    if (changed[PARAMETER_flow_center])
        return wake_flow_set_center(flow, values.flow_center[0], values.flow_center[1]);
    return WAKE_OK;
}

wake_status wake_scene_set(wake_scene *scene, int water, const wake_setting *given, int count) {
    TRY(check_water_index(&scene->world, water, -1));
    scene->sim.surface_revision++;
    if (water < 0)
        return set_scene(scene, given, count);
    overrides own = scene->world.parts.waters.items[water].own;
    TRY(settings_apply(&own.values, WATER_PARAMETERS, given, count, own.given));
    scene->world.parts.waters.items[water].own = own;
    return WAKE_OK;
}

wake_status wake_scene_get(const wake_scene *scene, int water, const char *name, double value[3]) {
    TRY(check_water_index(&scene->world, water, -1));
    const settings values = water < 0 ? scene_settings(scene)
                                      : water_settings(&scene->world, water, &scene->sim.values);
    return settings_get(&values, water < 0 ? SCENE_PARAMETERS : WATER_PARAMETERS, name, value);
}

static wake_status start(wake_scene *scene, const wake_device_desc *desc, const wake_setting *given,
                         int count) {
    // The flow starts with the smallest grid, until the settings give the real one.
    const wake_flow_desc smallest = {
        .device = *desc, .columns = 8, .rows = 8, .extent = 8, .members = 1};
    wake_flow *flow = nullptr;
    TRY(wake_flow_create(&smallest, nullptr, 0, &flow));
    device *device = flow->device;
    flow->keeps_maps = true;
    scene->sim = (simulation){.world = &scene->world,
                              .flow = flow,
                              .device = device,
                              .values = settings_defaults(),
                              .work.device = device};
    scene->view = (wake_view){.scene = scene, .targets.work.device = device};
    TRY(world_start(&scene->world, device));
    return set_scene(scene, given, count);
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
    if (scene->sim.flow) {
        wake_scene_end_edit(scene, true);
        release_targets(&scene->view.targets);
        simulation_release(&scene->sim);
        world_release(&scene->world);
        wake_flow_destroy(scene->sim.flow);
    }
    free(scene);
}

wake_flow *wake_scene_flow(wake_scene *scene) {
    return scene->sim.flow;
}
