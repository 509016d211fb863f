// Each of the library's allocations fails in turn. The stand-in's device memory is among them.
#define _GNU_SOURCE
#include "checks.h"
#include "living.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

// The allocation that fails, counting from 1; 0 for none.
static int doomed, granted, refusals;

static bool refuses(const void *caller) {
    Dl_info origin;
    if (doomed == 0 || !dladdr(caller, &origin) || !strstr(origin.dli_fname, "libwakelab"))
        return false;
    if (++granted < doomed)
        return false;
    doomed = 0;
    refusals++;
    return true;
}

// These take the place of AddressSanitizer's, and pass on to them.
void *__interceptor_malloc(size_t size);
void *__interceptor_calloc(size_t count, size_t size);
void *__interceptor_realloc(void *memory, size_t size);
int __interceptor_posix_memalign(void **memory, size_t alignment, size_t size);
#define REPLACEMENT __attribute__((visibility("default"), no_sanitize("address", "undefined")))
#define REFUSING (doomed != 0 && refuses(__builtin_return_address(0)))

REPLACEMENT void *malloc(size_t size) {
    return REFUSING ? nullptr : __interceptor_malloc(size);
}

REPLACEMENT void *calloc(size_t count, size_t size) {
    return REFUSING ? nullptr : __interceptor_calloc(count, size);
}

REPLACEMENT void *realloc(void *memory, size_t size) {
    return REFUSING ? nullptr : __interceptor_realloc(memory, size);
}

REPLACEMENT int posix_memalign(void **memory, size_t alignment, size_t size) {
    return REFUSING ? ENOMEM : __interceptor_posix_memalign(memory, alignment, size);
}

static void pack_and_load(wake_scene *scene, const char *device) {
    wake_load_desc load = wake_load_defaults();
    load.device = device_named(device);
    wake_scene *loaded = nullptr;
    size_t size = 0;
    RETRIED(wake_scene_pack(scene, nullptr, 0, &size));
    void *pack = malloc(size);
    RETRIED(wake_scene_pack(scene, pack, size, &size));
    RETRIED(wake_scene_load_memory(pack, size, &load, &loaded));
    wake_scene_destroy(loaded);
    free(pack);
}

static void live_a_life(const char *device, living_look *look) {
    wake_scene *scene = make_living_scene(device_named(device));
    wake_flow *flow = wake_scene_flow(scene);
    wake_splat splats[40];
    for (int i = 0; i < 40; i++)
        splats[i] = (wake_splat){{0.1 * i - 2, 0}, {0, 1}, 0.5, 1, 0};
    wake_array shared;
    RETRIED(wake_flow_splat(flow, splats, 40));
    RETRIED(wake_scene_checkpoint(scene));
    RETRIED(wake_scene_step(scene, 0.04));
    RETRIED(wake_scene_rewind(scene));
    RETRIED(wake_scene_step(scene, 0.04));
    look_at(scene, look);
    RETRIED(wake_flow_share(flow, &shared));
    wake_memory_release(shared.memory);
    if (strcmp(device, "cpu") == 0)
        pack_and_load(scene, device);
    wake_scene_destroy(scene);
}

static void sail_a_sea(const char *device, living_look *look) {
    const wake_setting settings[] = {{.name = "image_size", .value = {LIVING_WIDTH, LIVING_HEIGHT}},
                                     {.name = "flow_resolution", .value = {8}},
                                     {.name = "mesh_detail", .value = {2.5}},
                                     {.name = "camera_position", .value = {0, -3, 9}},
                                     {.name = "wave_source", .choice = "spectral"},
                                     {.name = "wave_cascades", .value = {1}},
                                     {.name = "cascade_tile", .value = {20}},
                                     {.name = "cascade_resolution", .value = {32}}};
    const wake_device_desc desc = device_named(device);
    const wake_water_desc water = wake_water_defaults();
    const double lines[] = {-9, 9}, heights[] = {-2, -1, -1, 0};
    const wake_bed_desc bed = {.x = lines, .y = lines, .heights = heights, .columns = 2, .rows = 2};
    wake_scene *scene = nullptr;
    RETRIED(wake_scene_create(&desc, settings, sizeof settings / sizeof *settings, &scene));
    RETRIED(wake_scene_add_water(scene, &water, nullptr));
    RETRIED(wake_scene_add_bed(scene, &bed, nullptr));
    RETRIED(wake_scene_velocity_at(scene, 0, (double[]){0.5, 0.5}, 1, look->velocity));
    RETRIED(wake_scene_render(scene, &(wake_render_desc){.channel = WAKE_CHANNEL_LINEAR},
                              look->linear));
    wake_scene_destroy(scene);
}

static void run_a_river(const char *device, living_look *look) {
    const wake_setting settings[] = {{.name = "image_size", .value = {LIVING_WIDTH, LIVING_HEIGHT}},
                                     {.name = "flow_resolution", .value = {8}},
                                     {.name = "mesh_detail", .value = {2.5}},
                                     {.name = "settle_time", .value = {0.05}},
                                     {.name = "camera_position", .value = {0, -3, 9}}};
    const wake_device_desc desc = device_named(device);
    const wake_water_desc water = wake_water_defaults();
    wake_simulated_water_desc river = wake_simulated_water_defaults();
    river.shallows.bed = (double[]){-1, -1, -1, 1, 0.5, 1, 2, 1, 2};
    river.shallows.columns = river.shallows.rows = 3;
    river.shallows.extent = 6;
    river.shallows.forces.springs = &(wake_spring){{0, 2}, 50, 0};
    river.shallows.forces.spring_count = 1;
    river.shallows.forces.reservoir_depth = 0.3;
    wake_scene *scene = nullptr;
    float depths[9];
    RETRIED(wake_scene_create(&desc, settings, sizeof settings / sizeof *settings, &scene));
    RETRIED(wake_scene_add_water(scene, &water, nullptr));
    RETRIED(wake_scene_add_simulated_water(scene, &river, nullptr));
    RETRIED(wake_scene_settle(scene));
    RETRIED(wake_scene_read_simulated_water(scene, "depth", depths));
    cr_assert_gt(depths[7], 0.1);
    RETRIED(wake_scene_velocity_at(scene, 0, (double[]){0, 1}, 1, look->velocity));
    RETRIED(wake_scene_render(scene, &(wake_render_desc){.channel = WAKE_CHANNEL_LINEAR},
                              look->linear));
    wake_scene_destroy(scene);
}

static void fail_each_in_turn(void (*live)(const char *, living_look *), const char *device,
                              int least) {
    static living_look expected, look;
    live(device, &expected);
    int turn = 0;
    do {
        granted = 0;
        doomed = ++turn;
        live(device, &look);
        assert_same_look(&look, &expected);
    } while (refusals == turn);
    doomed = 0;
    cr_assert_gt(refusals, least);
}

Test(allocations, on_the_cpu_a_call_that_is_tried_again_gives_the_same_result) {
    fail_each_in_turn(live_a_life, "cpu", 80);
}

Test(allocations, on_a_gpu_a_call_that_is_tried_again_gives_the_same_result) {
    fail_each_in_turn(live_a_life, "cuda", 80);
}

Test(allocations, a_sea_that_is_tried_again_gives_the_same_result) {
    fail_each_in_turn(sail_a_sea, "cpu", 40);
}

Test(allocations, a_river_that_is_tried_again_gives_the_same_result) {
    fail_each_in_turn(run_a_river, "cpu", 40);
}
