// The calls that read a scene's simulated water, and pour into it.
#include "scene/scene.h"

static wake_status check_simulated(const simulated_water *water) {
    return water->solver ? WAKE_OK : fail(WAKE_ERROR_VALUE, "the scene has no simulated water");
}

wake_status wake_scene_read_simulated_water(wake_scene *scene, const char *name, float *values) {
    TRY(check_simulated(&scene->sim.states.shallows));
    return read_simulated_water(&scene->sim.states.shallows, name, values);
}

wake_status wake_scene_pour(wake_scene *scene, const double position[2], double radius,
                            double volume) {
    simulated_water *water = &scene->sim.states.shallows;
    TRY(check_simulated(water));
    scene->sim.surface_revision++;
    return pour_simulated_water(water, &scene->sim.values, position, radius, volume);
}
