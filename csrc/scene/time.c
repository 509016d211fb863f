// The calls that move a scene through time.
#include "scene/scene.h"

static constexpr double MAX_TIME = 1e9;

wake_status wake_scene_step(wake_scene *scene, double seconds) {
    return simulation_step(&scene->sim, seconds);
}

wake_status wake_scene_settle(wake_scene *scene) {
    return simulation_settle(&scene->sim);
}

double wake_scene_time(const wake_scene *scene) {
    return scene->sim.time;
}

wake_status wake_scene_set_time(wake_scene *scene, double seconds) {
    TRY(check_range("time", seconds, -MAX_TIME, MAX_TIME));
    scene->sim.time = seconds;
    return WAKE_OK;
}

wake_status wake_scene_steer(wake_scene *scene, int mover, double speed, double turn_rate) {
    return steer_mover(&scene->sim, mover, speed, turn_rate);
}

wake_status wake_scene_save_state(wake_scene *scene, void *state, size_t capacity, size_t *size) {
    const state_owner owner = state_owner_of(&scene->sim);
    return state_write(&owner, state, capacity, size);
}

wake_status wake_scene_restore_state(wake_scene *scene, const void *state, size_t size) {
    const state_owner owner = state_owner_of(&scene->sim);
    return state_read(&owner, state, size);
}

wake_status wake_scene_checkpoint(wake_scene *scene) {
    return simulation_checkpoint(&scene->sim);
}

wake_status wake_scene_rewind(wake_scene *scene) {
    return simulation_rewind(&scene->sim);
}
