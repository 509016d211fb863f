// Copies of everything that a scene's step changes, to go back to.
#include "scene/scene.h"

static void visit_scene(void *context, state_walk *walk) {
    wake_scene *scene = context;
    state_on_host(walk, &scene->time, sizeof scene->time);
    for (size_t i = 0; i < scene->movers.count; i++) {
        mover *mover = &scene->movers.items[i];
        state_on_host(walk, &mover->steered, sizeof mover->steered);
        state_on_host(walk, &mover->arc_start, sizeof mover->arc_start);
        state_on_host(walk, &mover->arc_time, sizeof mover->arc_time);
        state_on_host(walk, &mover->arc_speed, sizeof mover->arc_speed);
        state_on_host(walk, &mover->turn_rate, sizeof mover->turn_rate);
    }
    for (size_t i = 0; i < scene->riders.count; i++) {
        rider_group *group = &scene->riders.items[i];
        state_on_host(walk, group->origin, sizeof group->origin);
        state_on_device(walk, group->planes.memory,
                        sizeof(float) * RIDER_PLANES * (size_t)planes_of(group).pitch);
    }
}

static state_owner owner_of(wake_scene *scene) {
    const uint64_t prime = 0x100000001b3U;
    uint64_t fingerprint = scene->movers.count + 1;
    for (size_t i = 0; i < scene->riders.count; i++) {
        const wake_riders_desc *riders = &scene->riders.items[i].desc;
        fingerprint = (fingerprint * prime + riders->kind) * prime + (uint64_t)riders->count;
    }
    return (state_owner){scene->flow, visit_scene, scene, fingerprint};
}

wake_status wake_scene_save_state(wake_scene *scene, void *state, size_t capacity, size_t *size) {
    const state_owner owner = owner_of(scene);
    return state_write(&owner, state, capacity, size);
}

wake_status wake_scene_restore_state(wake_scene *scene, const void *state, size_t size) {
    const state_owner owner = owner_of(scene);
    return state_read(&owner, state, size);
}

// Where the kept copy lies now: its memory may have grown, and moved, since it was made.
static const state_copy *locate(checkpoint *kept) {
    kept->copy.host = kept->on_host.items;
    kept->copy.device = kept->on_device.memory;
    return &kept->copy;
}

wake_status wake_scene_checkpoint(wake_scene *scene) {
    checkpoint *kept = &scene->checkpoint;
    const state_owner owner = owner_of(scene);
    state_copy sizes = {.split = true};
    TRY(state_measure(&owner, &sizes));
    TRY(list_reserve(&kept->on_host, sizes.host_bytes));
    TRY(buffer_reserve(scene->device, &kept->on_device, sizes.device_bytes));
    kept->copy = sizes;
    kept->layout = scene->flow->layout;
    return state_save(&owner, locate(kept));
}

wake_status wake_scene_rewind(wake_scene *scene) {
    TRY(flow_refresh_fields(scene->flow));
    if (scene->checkpoint.layout != scene->flow->layout)
        return fail(WAKE_ERROR_VALUE,
                    "the scene has no checkpoint with the grid, layers and riders that it has now");
    const state_owner owner = owner_of(scene);
    return state_restore(&owner, locate(&scene->checkpoint));
}
