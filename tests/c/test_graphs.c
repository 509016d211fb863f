// Frames and runs of ticks as CUDA graphs.
#include "checks.h"
#include "controls.h"
#include "living.h"

#include <stdlib.h>

static void draw(wake_scene *scene) {
    OK(wake_scene_render(scene, &(wake_render_desc){}, nullptr));
}

static void set(wake_scene *scene, wake_setting setting) {
    OK(wake_scene_set(scene, -1, &setting, 1));
}

Test(graphs, a_frame_that_repeats_is_one_launch) {
    wake_scene *scene = make_living_scene(device_named("cuda"));
    stand_in_controls before;
    // The first frames make room, the next is seen, and the one after it builds the graph.
    for (int i = 0; i < 6; i++) {
        before = cuda_stand_in;
        set(scene, (wake_setting){.name = "camera_position", .value = {0.01 * i, -3, 9}});
        draw(scene);
    }
    cr_assert_eq(cuda_stand_in.graph_launches, before.graph_launches + 1);
    cr_assert_eq(cuda_stand_in.launches, before.launches);
    cr_assert_eq(cuda_stand_in.graphs, before.graphs);
    cr_assert_eq(cuda_stand_in.waits, before.waits);
    wake_scene_destroy(scene);
}

Test(graphs, a_run_of_ticks_is_launched_again_as_it_is) {
    const wake_flow_desc desc = {
        .device = device_named("cuda"), .columns = 8, .rows = 8, .extent = 8, .members = 1};
    wake_flow *flow = nullptr;
    double ms[3];
    OK(wake_flow_create(&desc, nullptr, 0, &flow));
    OK(wake_flow_time_tick_runs(flow, 3, 24, false, ms));
    const stand_in_controls before = cuda_stand_in;
    OK(wake_flow_step(flow, 72.0 / 60));
    cr_assert_eq(cuda_stand_in.graph_launches, before.graph_launches + 3);
    cr_assert_eq(cuda_stand_in.launches, before.launches);
    cr_assert_eq(cuda_stand_in.node_updates, before.node_updates);
    REFUSED(wake_flow_time_tick_runs(flow, 1, 0, false, ms), WAKE_ERROR_VALUE, "run must be");
    wake_flow_destroy(flow);
}

// Nothing waits between the frames, and there are more kinds of frame than graphs are kept.
static void live_a_varied_life(living_look *look) {
    wake_scene *scene = make_living_scene(device_named("cuda"));
    wake_frame_time time;
    for (int frame = 0; frame < 60; frame++) {
        set(scene, (wake_setting){.name = "lighting", .value = {frame / 3 % 5}});
        set(scene, (wake_setting){.name = "material", .value = {frame / 15 % 3}});
        set(scene, (wake_setting){.name = "volume_resolution", .value = {frame < 30 ? 4 : 5}});
        OK(wake_scene_step(scene, 0.011));
        draw(scene);
    }
    for (int frame = 0; frame < 4; frame++) {
        OK(wake_scene_time_frames(scene, 1, false, &time));
        cr_assert_gt(time.stage_ms[WAKE_STAGE_WATER], 0);
    }
    for (int frame = 0; frame < 3; frame++) {
        OK(wake_scene_step(scene, 0.011));
        look_at(scene, look);
    }
    wake_scene_destroy(scene);
}

Test(graphs, they_change_no_bit_and_can_be_turned_off) {
    static living_look plain, with_graphs;
    setenv("WAKELAB_GRAPHS", "0", 1);
    live_a_varied_life(&plain);
    cr_assert_eq(cuda_stand_in.graphs, 0);
    unsetenv("WAKELAB_GRAPHS");
    live_a_varied_life(&with_graphs);
    cr_assert_gt(cuda_stand_in.graphs, 16);
    cr_assert_gt(cuda_stand_in.node_updates, 100);
    assert_same_look(&plain, &with_graphs);
}

Test(graphs, a_switch_that_is_neither_on_nor_off_is_refused) {
    wake_device_info info;
    const wake_device_desc desc = wake_device_defaults();
    setenv("WAKELAB_GRAPHS", "off", 1);
    REFUSED(wake_device_query(&desc, &info), WAKE_ERROR_VALUE, "must be 0 or 1, not 'off'");
}
