// The loader under the sanitizers, which also find what its failures leak.
#include "checks.h"
#include "controls.h"

#include <stdlib.h>

static const char SAMPLE[] = SAMPLES_FOLDER "/scene-1.wakepack";

Test(packs, a_scene_that_is_packed_again_draws_the_same) {
    wake_load_desc desc = wake_load_defaults();
    desc.device.name = "cpu";
    wake_scene *scenes[2] = {nullptr, nullptr};
    size_t size = 0;
    OK(wake_scene_load(SAMPLE, &desc, &scenes[0]));
    OK(wake_scene_pack(scenes[0], nullptr, 0, &size));
    uint8_t *pack = malloc(size), images[2][24][32][4];
    OK(wake_scene_pack(scenes[0], pack, size, &size));
    OK(wake_scene_load_memory(pack, size, &desc, &scenes[1]));
    free(pack);
    for (int i = 0; i < 2; i++) {
        OK(wake_scene_step(scenes[i], 0.1));
        OK(wake_scene_render(scenes[i], &(wake_render_desc){}, images[i]));
        wake_scene_destroy(scenes[i]);
    }
    cr_assert_arr_eq(images[0], images[1], sizeof images[0]);
    cr_assert_gt(images[1][12][16][0], images[1][12][16][2] + 100);
}

Test(packs, a_full_gpu_at_any_point_of_a_load_leaves_nothing_behind) {
    wake_load_desc desc = wake_load_defaults();
    desc.device.name = "cuda";
    wake_scene *scene = nullptr;
    int failures = 0;
    for (size_t room = 0;; room += room / 16 + 500, failures++) {
        cuda_stand_in.free_bytes = room;
        const wake_status status = wake_scene_load(SAMPLE, &desc, &scene);
        if (status == WAKE_OK)
            break;
        REFUSED(status, WAKE_ERROR_MEMORY, "scene-1.wakepack: out of memory on cuda:0");
        cr_assert_null(scene);
        cr_assert_eq(cuda_stand_in.free_bytes, room);
    }
    cr_assert_gt(failures, 15);
    wake_scene_destroy(scene);
}
