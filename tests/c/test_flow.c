#include "checks.h"
#include "controls.h"

#include <math.h>

enum { COLUMNS = 45, ROWS = 70 };

static wake_flow *make_flow(const char *device) {
    wake_flow_desc desc = wake_flow_defaults();
    desc.device.name = device;
    desc.columns = COLUMNS;
    desc.rows = ROWS;
    desc.extent = 9;
    wake_flow *flow = nullptr;
    OK(wake_flow_create(&desc, nullptr, 0, &flow));
    return flow;
}

static void stir_and_step(wake_flow *flow) {
    wake_stir stir = wake_stir_defaults();
    stir.velocity[0] = 3;
    OK(wake_flow_stir(flow, &stir, 1));
    OK(wake_flow_step(flow, 1.0 / 60));
}

Test(flow, a_stir_moves_the_water_its_way) {
    wake_flow *flow = make_flow("cpu");
    float velocity[2];
    stir_and_step(flow);
    OK(wake_flow_sample(flow, (double[]){0, 0}, 1, velocity));
    cr_assert_gt(velocity[0], 0.1);
    cr_assert_eq(velocity[1], 0);
    wake_flow_destroy(flow);
}

Test(flow, a_refused_call_changes_nothing) {
    wake_flow *flow = make_flow("cpu");
    double decay[3], share = 1;
    wake_setting settings[] = {{.name = "decay", .value = {2}}, {.name = "blur", .value = {-1}}};
    REFUSED(wake_flow_set(flow, -1, settings, 2), WAKE_ERROR_VALUE, "blur must be from 0");
    OK(wake_flow_get(flow, 0, "decay", decay));
    cr_assert_eq(decay[0], 0.8);

    wake_splat splats[2] = {{.velocity = {1}, .radius = 1, .intensity = 1}, {.radius = NAN}};
    REFUSED(wake_flow_splat(flow, splats, 2), WAKE_ERROR_VALUE, "radius");
    OK(wake_flow_step(flow, 0.1));
    OK(wake_flow_active_share(flow, &share));
    cr_assert_eq(share, 0);
    wake_flow_destroy(flow);
}

Test(flow, a_flow_takes_only_its_own_parameters) {
    wake_flow *flow = make_flow("cpu");
    REFUSED(wake_flow_set(flow, -1, &(wake_setting){.name = "choppiness"}, 1), WAKE_ERROR_NAME,
            "a flow has no parameter 'choppiness'");
    wake_flow_destroy(flow);
}

Test(flow, steady_steps_on_a_gpu_neither_wait_nor_allocate) {
    wake_flow *flow = make_flow("cuda");
    stir_and_step(flow);
    const stand_in_controls before = cuda_stand_in;
    for (int i = 0; i < 5; i++) {
        stir_and_step(flow);
        OK(wake_flow_set_center(flow, 0.3 * i, 0));
    }
    cr_assert_eq(cuda_stand_in.waits, before.waits);
    cr_assert_eq(cuda_stand_in.allocations, before.allocations);
    wake_flow_destroy(flow);
}

Test(flow, a_full_gpu_is_an_error_that_leaks_nothing) {
    wake_flow_desc desc = wake_flow_defaults();
    wake_flow *flow = nullptr;
    const size_t room_for_one_field = 3000000;
    cuda_stand_in.free_bytes = room_for_one_field;
    REFUSED(wake_flow_create(&desc, nullptr, 0, &flow), WAKE_ERROR_MEMORY,
            "out of memory on cuda:0");
    cr_assert_null(flow);
    cr_assert_eq(cuda_stand_in.free_bytes, room_for_one_field);
}
