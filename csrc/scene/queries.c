// The calls that ask where the water, the bed, the movers and the riders are.
#include "scene/scene.h"

wake_status wake_scene_height_at(wake_scene *scene, int water, const double *points, size_t count,
                                 float *heights) {
    return measure_surface(&scene->sim, water, MEASURE_HEIGHT, points, count, heights);
}

wake_status wake_scene_normal_at(wake_scene *scene, int water, const double *points, size_t count,
                                 float *normals) {
    return measure_surface(&scene->sim, water, MEASURE_NORMAL, points, count, normals);
}

wake_status wake_scene_velocity_at(wake_scene *scene, int water, const double *points, size_t count,
                                   float *velocities) {
    return measure_surface(&scene->sim, water, MEASURE_VELOCITY, points, count, velocities);
}

wake_status wake_scene_jacobian_at(wake_scene *scene, int water, const double *points, size_t count,
                                   float *jacobians) {
    return measure_surface(&scene->sim, water, MEASURE_JACOBIAN, points, count, jacobians);
}

wake_status wake_scene_bed_at(const wake_scene *scene, const double *points, size_t count,
                              double *heights) {
    TRY(check_ranges("points", points, 2 * count, -INFINITY, INFINITY));
    for (size_t i = 0; i < count; i++) {
        if (i % 65536 == 0)
            TRY(device_poll(scene->world.device));
        heights[i] = bed_height(&scene->world, points + 2 * i);
    }
    return WAKE_OK;
}

wake_status wake_scene_water_at(const wake_scene *scene, const double *points, size_t count,
                                int *bodies, double *levels) {
    TRY(check_ranges("points", points, 2 * count, -INFINITY, INFINITY));
    for (size_t i = 0; i < count; i++) {
        const water_choice water = water_at(&scene->world, points + 2 * i);
        bodies[i] = water.outside == 0 ? water.index : -1;
        levels[i] = water.level;
    }
    return WAKE_OK;
}

wake_status wake_scene_mover_pose(const wake_scene *scene, int mover, double pose[3]) {
    TRY(check_mover_index(mover, scene->sim.states.movers.count));
    const path_point point = mover_at(&scene->sim, (size_t)mover, scene->sim.time);
    pose[0] = point.position[0];
    pose[1] = point.position[1];
    pose[2] = point.heading / radians(1);
    return WAKE_OK;
}

wake_status wake_scene_rider_positions(wake_scene *scene, int riders, double *positions) {
    return locate_riders(&scene->sim, riders, positions);
}
