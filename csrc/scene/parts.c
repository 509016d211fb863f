// The calls that change a scene's world, and keep its simulation in step.
#include "scene/scene.h"

static void remove_past(wake_scene *scene, const part_counts *counts) {
    truncate_parts(&scene->world.parts, counts);
    scene->world.revision++;
    simulation_follow_world(&scene->sim);
}

wake_status scene_add(wake_scene *scene, int kind, const void *desc, int *index) {
    const part_counts before = count_parts(&scene->world.parts);
    const uint64_t layout = scene->sim.states.layout;
    TRY(world_add(&scene->world, kind, desc));
    const wake_status status = simulation_follow_world(&scene->sim);
    if (status != WAKE_OK) {
        remove_past(scene, &before);
        scene->sim.states.layout = layout;
    } else if (index) {
        *index = (int)before.of[kind];
    }
    return status;
}

// Defines wake_scene_add_water, wake_scene_add_lamp, and so on.
#define DEFINE_ADD(name, ...)                                                            \
    wake_status wake_scene_add_##name(wake_scene *scene, const wake_##name##_desc *desc, \
                                      int *index) {                                      \
        return scene_add(scene, PART_##name, desc, index);                               \
    }
PART_TABLE(DEFINE_ADD)

wake_status wake_scene_add_mesh(wake_scene *scene, const wake_mesh_desc *desc, int *index) {
    wake_primitive_desc plain = wake_primitive_defaults();
    plain.mesh = *desc;
    return wake_scene_add_primitive(scene, &plain, index);
}

wake_part_counts wake_scene_parts(const wake_scene *scene) {
    const world_parts *parts = &scene->world.parts;
    return (wake_part_counts){.waters = (int)parts->waters.count,
                              .meshes = (int)parts->meshes.count,
                              .lamps = (int)parts->lamps.count,
                              .movers = (int)parts->movers.count,
                              .objects = (int)parts->objects.count,
                              .riders = (int)parts->riders.count};
}

wake_status wake_scene_remove_since(wake_scene *scene, wake_part_counts counts) {
    if (scene->edit.open)
        return fail(WAKE_ERROR_VALUE, "parts cannot be removed during an edit");
    const struct {
        const char *name;
        int count;
    } given[] = {
        [PART_water] = {"waters", counts.waters},    [PART_primitive] = {"meshes", counts.meshes},
        [PART_lamp] = {"lamps", counts.lamps},       [PART_mover] = {"movers", counts.movers},
        [PART_object] = {"objects", counts.objects}, [PART_riders] = {"riders", counts.riders}};
    part_counts kept = count_parts(&scene->world.parts);
    for (size_t kind = 0; kind < sizeof given / sizeof *given; kind++) {
        TRY(check_range(given[kind].name, given[kind].count, 0, (double)kept.of[kind]));
        kept.of[kind] = (size_t)given[kind].count;
    }
    TRY(check_removal(&scene->world.parts, &kept));
    remove_past(scene, &kept);
    return WAKE_OK;
}

// Exchanges the scene's parts and their states with those that the edit holds.
static void swap_parts(wake_scene *scene) {
    const scene_edit held = scene->edit;
    scene->edit.parts = scene->world.parts;
    scene->edit.states = scene->sim.states;
    scene->world.parts = held.parts;
    scene->sim.states = held.states;
    drive_current(&scene->sim.states.shallows, scene->sim.flow);
    scene->world.revision++;
}

wake_status wake_scene_begin_edit(wake_scene *scene, bool replace) {
    if (scene->edit.open)
        return fail(WAKE_ERROR_VALUE, "the scene is already being edited");
    scene->edit = (scene_edit){.open = true,
                               .replacing = replace,
                               .counts = count_parts(&scene->world.parts),
                               .layout = scene->sim.states.layout};
    if (replace)
        swap_parts(scene);
    return WAKE_OK;
}

void wake_scene_end_edit(wake_scene *scene, bool keep) {
    scene_edit *edit = &scene->edit;
    if (edit->open && !keep) {
        if (edit->replacing)
            swap_parts(scene);
        else
            remove_past(scene, &edit->counts);
        scene->sim.states.layout = edit->layout;
    }
    release_parts(&edit->parts);
    release_states(scene->sim.device, &edit->states);
    edit->open = false;
}

wake_status wake_scene_set_texture(wake_scene *scene, const char *name,
                                   const wake_texture_desc *desc) {
    return set_texture(scene->world.device, scene->world.textures, name, desc);
}

wake_status wake_scene_set_flipbook(wake_scene *scene, const wake_flipbook_desc *desc) {
    scene->sim.surface_revision++;
    return set_flipbook(scene->world.device, &scene->world.flipbook, desc);
}
