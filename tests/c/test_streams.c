// Work on the caller's CUDA streams.
#include "checks.h"
#include "controls.h"
#include "living.h"

enum { SIDE = 16 };

static wake_scene *make_scene(void *stream) {
    const wake_device_desc device = {.name = "cuda", .threads = 1, .stream = stream};
    const wake_setting settings[] = {{.name = "image_size", .value = {SIDE, SIDE}},
                                     {.name = "flow_resolution", .value = {SIDE}}};
    wake_scene *scene = nullptr;
    OK(wake_scene_create(&device, settings, 2, &scene));
    return scene;
}

Test(streams, a_backdrop_that_is_still_queued_is_waited_for_by_the_stream_alone) {
    void *stream = stand_in_stream_create();
    wake_scene *scene = make_scene(stream), *other = make_scene(stream);
    wake_array records;
    float pixels[SIDE][SIDE][4];
    OK(wake_scene_render(scene, &(wake_render_desc){}, nullptr));
    OK(wake_scene_render(other, &(wake_render_desc){}, nullptr));
    cr_assert_gt(stand_in_stream_length(stream), 10);
    OK(wake_scene_share_color_and_depth(other, &records));
    OK(wake_scene_render(scene, &(wake_render_desc){}, nullptr));

    wake_array color = records, depth = records;
    color.shape[2] = 3;
    depth.data = (float *)records.data + 3;
    depth.dimensions = 2;
    const long before = cuda_stand_in.device_waits;
    stand_in_stream_fill(stream, records.data, sizeof pixels / sizeof(float), 0.25f);
    OK(wake_scene_render(
        scene, &(wake_render_desc){.backdrop_color_array = &color, .backdrop_depth_array = &depth},
        nullptr));
    OK(wake_scene_read_color_and_depth(scene, pixels[0][0]));
    cr_assert_eq(pixels[3][5][1], 0.25f);
    cr_assert_eq(pixels[3][5][3], 0.25f);
    cr_assert_eq(cuda_stand_in.device_waits, before);

    // The stream is the caller's to end, even before what was made on it.
    wake_scene_destroy(other);
    stand_in_stream_destroy(stream);
    wake_scene_destroy(scene);
    wake_memory_release(records.memory);
}

Test(streams, a_shared_grid_does_not_make_a_tick_wait) {
    void *stream = stand_in_stream_create();
    wake_scene *scene = make_scene(stream);
    wake_array grid;
    float velocity[SIDE][SIDE][2];
    OK(wake_flow_share(wake_scene_flow(scene), &grid));
    const long before = cuda_stand_in.waits;
    stand_in_stream_fill(stream, (float *)grid.data + 8 * grid.strides[1] + 8, 1, 2);
    OK(wake_scene_step(scene, 1.0 / 60));
    cr_assert_eq(cuda_stand_in.waits, before);
    OK(wake_flow_read(wake_scene_flow(scene), velocity[0][0]));
    cr_assert_float_eq(velocity[8][8][0], 1.94, 0.03);
    wake_memory_release(grid.memory);
    wake_scene_destroy(scene);
    stand_in_stream_destroy(stream);
}

Test(streams, one_that_is_not_the_gpu_s_is_refused) {
    int not_a_stream = 0;
    wake_device_desc device = {.name = "cuda", .threads = 1, .stream = &not_a_stream};
    wake_device_info info;
    REFUSED(wake_device_query(&device, &info), WAKE_ERROR_DEVICE, "could not use the given stream");
    device.name = "cuda:1";
    device.stream = stand_in_stream_create();
    REFUSED(wake_device_query(&device, &info), WAKE_ERROR_DEVICE, "could not use the given stream");
    stand_in_stream_destroy(device.stream);
    device.name = "auto";
    REFUSED(wake_device_query(&device, &info), WAKE_ERROR_VALUE, "must name its GPU");
}

typedef enum reader { SAMPLE, LAYER, FRAME, QUERY, RIDERS, READER_COUNT } reader;

static void read_with(reader reader, wake_scene *scene, living_look *look) {
    const wake_render_desc linear = {.channel = WAKE_CHANNEL_LINEAR};
    const double point[2] = {0.5, 0.5};
    wake_flow *flow = wake_scene_flow(scene);
    OK(reader == SAMPLE  ? wake_flow_sample(flow, point, 1, look->velocity)
       : reader == LAYER ? wake_flow_read(flow, look->layers[0][0][0])
       : reader == FRAME ? wake_scene_render(scene, &linear, look->linear)
       : reader == QUERY ? wake_scene_velocity_at(scene, 0, point, 1, look->velocity)
                         : wake_scene_rider_positions(scene, 0, look->riders[0][0]));
}

Test(streams, whatever_reads_a_shared_grid_waits_for_the_caller_s_writes) {
    static living_look at_once, later;
    void *stream = stand_in_stream_create();
    wake_scene *scene = make_living_scene(device_named("cuda"));
    wake_array grid;
    OK(wake_flow_share(wake_scene_flow(scene), &grid));
    for (reader reader = SAMPLE; reader < READER_COUNT; reader++) {
        for (int row = 0; row < LIVING_CELLS; row++)
            stand_in_stream_fill(stream, (float *)grid.data + row * grid.strides[1], LIVING_CELLS,
                                 1.0f + (float)reader);
        read_with(reader, scene, &at_once);
        OK(wake_gpu_wait(0, stream));
        read_with(reader, scene, &later);
        assert_same_look(&at_once, &later);
    }
    wake_memory_release(grid.memory);
    wake_scene_destroy(scene);
    stand_in_stream_destroy(stream);
}
