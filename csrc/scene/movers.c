// A scene's clock, and the movers that stir its flow.
#include "scene/scene.h"

#include <math.h>

enum { MAX_MOVERS = 65536, MAX_PATH_POINTS = 65536 };
static const double MAX_TIME = 1e9, MAX_SPEED = 1000;

wake_mover_desc wake_mover_defaults(void) {
    const wake_stir stir = wake_stir_defaults();
    return (wake_mover_desc){
        .closed = true, .speed = 1, .radius = stir.radius, .intensity = stir.intensity};
}

wake_status wake_scene_add_mover(wake_scene *scene, const wake_mover_desc *desc, int *index) {
    TRY(check_range("the number of movers", (double)scene->movers.count + 1, 0, MAX_MOVERS));
    TRY(check_range("the number of points on a path", desc->point_count, 1, MAX_PATH_POINTS));
    // A curve overshoots its points, and the flow's window may follow it.
    TRY(check_ranges("a path's points", desc->points, 2 * (size_t)desc->point_count,
                     -WORLD_LIMIT / 2, WORLD_LIMIT / 2));
    TRY(check_range("speed", desc->speed, 0, MAX_SPEED));
    TRY(check_range("start", desc->start, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(flow_check_stir(
        &(wake_stir){.radius = desc->radius, .intensity = desc->intensity, .push = desc->push}));
    TRY(list_reserve(&scene->movers, scene->movers.count + 1));
    mover mover = {.desc = *desc};
    mover.desc.points = NULL;
    TRY(path_make(desc->points, desc->point_count, desc->closed, &mover.path));
    give_index(index, scene->movers.count);
    scene->movers.items[scene->movers.count++] = mover;
    return WAKE_OK;
}

path_point mover_at(const mover *mover, double time) {
    if (!mover->steered)
        return path_at(&mover->path, mover->desc.start + mover->desc.speed * time);
    const path_point start = mover->arc_start;
    const double seconds = time - mover->arc_time, half_turn = mover->turn_rate * seconds / 2;
    const double chord =
        mover->arc_speed * seconds * (half_turn != 0 ? sin(half_turn) / half_turn : 1);
    return (path_point){.position = {start.position[0] + chord * cos(start.heading + half_turn),
                                     start.position[1] + chord * sin(start.heading + half_turn)},
                        .heading = start.heading + 2 * half_turn};
}

wake_status check_mover_index(const wake_scene *scene, int index) {
    if (index >= 0 && (size_t)index < scene->movers.count)
        return WAKE_OK;
    return fail(WAKE_ERROR_VALUE, "there is no mover %d: the scene has %zu", index,
                scene->movers.count);
}

wake_status wake_scene_steer(wake_scene *scene, int index, double speed, double turn_rate) {
    TRY(check_mover_index(scene, index));
    TRY(check_range("speed", speed, -MAX_SPEED, MAX_SPEED));
    TRY(check_range("turn_rate", turn_rate, -3600, 3600));
    mover *mover = &scene->movers.items[index];
    mover->arc_start = mover_at(mover, scene->time);
    mover->arc_time = scene->time;
    mover->turn_rate = radians(turn_rate);
    mover->arc_speed = speed;
    mover->steered = true;
    return WAKE_OK;
}

wake_status wake_scene_mover_pose(const wake_scene *scene, int index, double pose[3]) {
    TRY(check_mover_index(scene, index));
    const path_point point = mover_at(&scene->movers.items[index], scene->time);
    pose[0] = point.position[0];
    pose[1] = point.position[1];
    pose[2] = point.heading / radians(1);
    return WAKE_OK;
}

// A steered mover can leave the world, and the window then waits at its edge.
static double within_world(double coordinate) {
    return fmin(fmax(coordinate, -WORLD_LIMIT), WORLD_LIMIT);
}

// Stirs a whole tick at a time, so the wake is the same however the steps fall.
static wake_status before_tick(void *context, double tick_start) {
    wake_scene *scene = context;
    const double start = scene->time + tick_start, tick = 1 / scene->flow->members[0].tick_rate;
    for (size_t i = 0; i < scene->movers.count; i++) {
        const mover *mover = &scene->movers.items[i];
        const path_point from = mover_at(mover, start), to = mover_at(mover, start + tick);
        const wake_stir stir = {.position = {from.position[0], from.position[1]},
                                .velocity = {(to.position[0] - from.position[0]) / tick,
                                             (to.position[1] - from.position[1]) / tick},
                                .radius = mover->desc.radius,
                                .intensity = mover->desc.intensity,
                                .push = mover->desc.push,
                                .duration = tick};
        TRY(flow_queue(scene->flow, (waiting_source){.stir = stir, .kind = SOURCE_STIR}));
        if (mover->desc.followed || mover->steered)
            TRY(wake_flow_set_center(scene->flow, within_world(to.position[0]),
                                     within_world(to.position[1])));
    }
    leave_crest_foam(scene, start);
    return tick_riders(scene, start);
}

wake_status wake_scene_step(wake_scene *scene, double seconds) {
    TRY(prepare_riders(scene));
    const tick_hook hook = {before_tick, scene, scene->movers.count};
    const wake_status status = flow_step(scene->flow, &seconds, &hook);
    scene->time += seconds;
    return status;
}

wake_status wake_scene_settle(wake_scene *scene) {
    const double rate = scene->flow->members[0].tick_rate, now = scene->time;
    const double seconds = rint(scene->values.settle_time * rate) / rate;
    flow_clear(scene->flow);
    send_riders_home(scene);
    scene->flow->remainder = 0;
    scene->time -= seconds;
    const wake_status status = wake_scene_step(scene, seconds);
    scene->time = now;
    return status;
}

double wake_scene_time(const wake_scene *scene) {
    return scene->time;
}

wake_status wake_scene_set_time(wake_scene *scene, double seconds) {
    TRY(check_range("time", seconds, -MAX_TIME, MAX_TIME));
    scene->time = seconds;
    return WAKE_OK;
}
