#include "checks.h"
#include "controls.h"
#include "living.h"

// Says to stop at the nth time of asking, and only then.
static bool count_down(void *context) {
    return --*(int *)context == 0;
}

static wake_device_desc stopping_device(const char *name, int *countdown) {
    wake_device_desc device = device_named(name);
    device.should_stop = count_down;
    device.stop_context = countdown;
    return device;
}

Test(interrupts, a_step_keeps_whole_ticks_and_can_be_finished) {
    static living_look stopped, straight;
    int countdown = 0;
    wake_scene *scene = make_living_scene(stopping_device("cpu", &countdown));
    wake_scene *other = make_living_scene(device_named("cpu"));
    OK(wake_scene_step(scene, 0.5 / 60));
    countdown = 7;
    REFUSED(wake_scene_step(scene, 3600), WAKE_INTERRUPTED, "interrupted");
    wake_flow_info info;
    wake_flow_describe(wake_scene_flow(scene), &info);
    cr_assert_eq(info.ticks, 3 + 7); // The first 3 settled it.
    cr_assert_float_eq(info.time, 10.0 / 60, 1e-12);
    cr_assert_float_eq(wake_scene_time(scene), 7.0 / 60, 1e-12);

    OK(wake_scene_step(scene, 5.0 / 60));
    OK(wake_scene_step(other, 12.0 / 60));
    look_at(scene, &stopped);
    look_at(other, &straight);
    assert_same_look(&stopped, &straight);
    wake_scene_destroy(scene);
    wake_scene_destroy(other);
}

Test(interrupts, a_frame_that_is_stopped_at_any_point_leaves_no_trace) {
    static living_look expected, look;
    int countdown = 0;
    wake_scene *scene = make_living_scene(stopping_device("cpu", &countdown));
    look_at(scene, &expected);
    int stops = 0;
    for (countdown = 1; wake_scene_render(scene, &(wake_render_desc){}, nullptr) != WAKE_OK;
         countdown = ++stops + 1) {
        wake_array frame;
        REFUSED(wake_scene_share_frame(scene, &frame), WAKE_ERROR_VALUE, "no frame");
        look_at(scene, &look);
        assert_same_look(&look, &expected);
    }
    cr_assert_geq(stops, 7 + 3); // After each stage, and within those that make pixels.
    wake_scene_destroy(scene);
}

static size_t longest_queue;

static bool watch_queue(void *stream) {
    const size_t length = stand_in_stream_length(stream);
    longest_queue = length > longest_queue ? length : longest_queue;
    return false;
}

Test(interrupts, a_long_step_queues_no_more_on_a_gpu_than_a_short_one) {
    wake_flow_desc desc = {.device = device_named("cuda"), 8, 8, 8, 1};
    desc.device.stream = desc.device.stop_context = stand_in_stream_create();
    desc.device.should_stop = watch_queue;
    wake_flow *flow = nullptr;
    OK(wake_flow_create(&desc, nullptr, 0, &flow));
    OK(wake_flow_step(flow, 256.0 / 60));
    const size_t after_256 = longest_queue;
    cr_assert_geq(after_256, 255);
    OK(wake_flow_synchronize(flow));
    OK(wake_flow_step(flow, 10));
    cr_assert_leq(longest_queue, after_256);
    wake_flow_destroy(flow);
    stand_in_stream_destroy(desc.device.stream);
}

Test(interrupts, shallow_water_stops_with_its_clock_and_its_spring_in_step) {
    static const double bed[4 * 4];
    const char *devices[] = {"cpu", "cuda"};
    for (int i = 0; i < 2; i++) {
        int countdown = 2;
        const wake_device_desc device = stopping_device(devices[i], &countdown);
        wake_shallows_desc desc = wake_shallows_defaults();
        desc.bed = bed;
        desc.extent = desc.columns = desc.rows = 4;
        desc.forces.springs = &(wake_spring){.discharge = 1};
        desc.forces.spring_count = 1;
        wake_shallows *water = nullptr;
        OK(wake_shallows_create(&device, &desc, &water));
        REFUSED(wake_shallows_step(water, 3600), WAKE_INTERRUPTED, "interrupted");
        OK(wake_shallows_step(water, 0.5));
        wake_shallows_info info;
        wake_shallows_describe(water, &info);
        float depths[4 * 4], volume = 0;
        OK(wake_shallows_read(water, depths, nullptr));
        for (int cell = 0; cell < 4 * 4; cell++)
            volume += depths[cell];
        cr_assert(info.time > 1 && info.time < 60);
        cr_assert_float_eq(volume, info.time, 1e-4);
        wake_shallows_destroy(water);
    }
}
