#include "checks.h"
#include "living.h"

#include <stdlib.h>

static void *saved_state(wake_scene *scene, size_t *size) {
    OK(wake_scene_save_state(scene, nullptr, 0, size));
    void *state = malloc(*size);
    REFUSED(wake_scene_save_state(scene, state, *size - 1, size), WAKE_ERROR_VALUE, "capacity");
    OK(wake_scene_save_state(scene, state, *size, size));
    return state;
}

static void goes_on_as_the_original(const char *device) {
    static living_look looks[2];
    wake_scene *scenes[2] = {make_living_scene(device_named(device)),
                             make_living_scene(device_named(device))};
    const wake_stir stir = {.velocity = {2, 1}, .radius = 1, .intensity = 1, .duration = 9};
    OK(wake_scene_steer(scenes[0], 0, 5, 90));
    OK(wake_flow_stir(wake_scene_flow(scenes[0]), &stir, 1));
    OK(wake_scene_step(scenes[0], 0.06));
    size_t size = 0;
    void *state = saved_state(scenes[0], &size);
    OK(wake_scene_restore_state(scenes[1], state, size));
    free(state);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 2; i++) {
            look_at(scenes[i], &looks[i]);
            OK(wake_scene_step(scenes[i], 0.04));
        }
        assert_same_look(&looks[0], &looks[1]);
    }
    wake_scene_destroy(scenes[0]);
    wake_scene_destroy(scenes[1]);
}

Test(states, a_restored_scene_goes_on_as_the_original) {
    goes_on_as_the_original("cpu");
    goes_on_as_the_original("cuda");
}

Test(states, one_that_does_not_fit_is_refused) {
    wake_scene *scene = make_living_scene(device_named("cpu"));
    size_t size = 0;
    char *state = saved_state(scene, &size);
    REFUSED(wake_scene_restore_state(scene, state, size - 1), WAKE_ERROR_VALUE, "size");
    REFUSED(wake_scene_restore_state(scene, state, 3), WAKE_ERROR_VALUE, "not a state");
    REFUSED(wake_scene_restore_state(scene, state + 1, size - 1), WAKE_ERROR_VALUE, "not a state");
    REFUSED(wake_flow_restore_state(wake_scene_flow(scene), state, size), WAKE_ERROR_VALUE,
            "movers or riders");
    OK(wake_scene_set(scene, -1, &(wake_setting){.name = "rings"}, 1));
    REFUSED(wake_scene_restore_state(scene, state, size), WAKE_ERROR_VALUE, "other fields");
    free(state);
    wake_scene_destroy(scene);
}
