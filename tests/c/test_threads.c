// The CPU's threads, under the sanitizers.
#include "checks.h"
#include "living.h"

#include <pthread.h>
#include <stdlib.h>

enum { CALLERS = 3 };

typedef struct caller {
    pthread_t thread;
    int threads;
    uint8_t image[96][128][4];
} caller;

static void *draw(void *argument) {
    caller *self = argument;
    wake_device_desc device = device_named("cpu");
    device.threads = self->threads;
    wake_scene *scene = make_living_scene(device);
    const wake_setting settings[] = {{.name = "image_size", .value = {128, 96}},
                                     {.name = "flow_resolution", .value = {160}}};
    OK(wake_scene_set(scene, -1, settings, 2));
    OK(wake_scene_step(scene, 0.1));
    OK(wake_scene_render(scene, &(wake_render_desc){}, self->image));
    wake_scene_destroy(scene);
    return nullptr;
}

// Each caller's workers must also end with it, or they would count as a leak.
Test(threads, callers_at_once_with_more_threads_than_cores_draw_what_one_does) {
    static caller alone = {.threads = 1}, callers[CALLERS];
    draw(&alone);
    for (int i = 0; i < CALLERS; i++) {
        callers[i].threads = 2 + 7 * i;
        cr_assert_eq(pthread_create(&callers[i].thread, nullptr, draw, &callers[i]), 0);
    }
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(callers[i].thread, nullptr);
        cr_assert_arr_eq(callers[i].image, alone.image, sizeof alone.image);
    }
}

Test(threads, their_number_follows_a_scheduler_s_variable) {
    setenv("OMP_NUM_THREADS", "7", 1);
    cr_assert_eq(wake_device_defaults().threads, 7);
    setenv("OMP_NUM_THREADS", "none", 1);
    cr_assert_geq(wake_device_defaults().threads, 1);
}
