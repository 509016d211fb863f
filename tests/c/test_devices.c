#include "checks.h"
#include "controls.h"
#include "living.h"

static wake_status query(const char *name, wake_device_info *info) {
    wake_device_desc desc = wake_device_defaults();
    desc.name = name;
    return wake_device_query(&desc, info);
}

Test(devices, auto_takes_a_gpu_that_works) {
    wake_device_info info;
    OK(query("auto", &info));
    cr_assert_str_eq(info.name, "cuda:0");
    cr_assert_str_eq(info.uuid, "GPU-30313233-3435-3637-3839-616263646500");
    cr_assert_str_eq(info.pci_address, "0000:01:00.0");
    cr_assert_eq(info.architecture, 90);
    cr_assert_str_empty(wake_device_note());
}

Test(devices, with_no_driver_auto_takes_the_cpu_and_cuda_does_not) {
    wake_device_info info;
    int count = 7;
    cuda_stand_in.driver_version = 0;
    OK(query("auto", &info));
    cr_assert_str_eq(info.name, "cpu");
    cr_assert_str_empty(wake_device_note());
    REFUSED(query("cuda", &info), WAKE_ERROR_DEVICE, "no NVIDIA driver");
    REFUSED(wake_gpu_count(&count), WAKE_ERROR_DEVICE, "no NVIDIA driver");
    cr_assert_eq(count, 0);
}

Test(devices, an_old_driver_is_told_from_none) {
    wake_device_info info;
    cuda_stand_in.driver_version = 12040;
    REFUSED(query("cuda", &info), WAKE_ERROR_DEVICE, "supports CUDA 12.4, and this build needs");
}

Test(devices, bad_names_are_refused) {
    wake_device_info info;
    REFUSED(query("cuda:2", &info), WAKE_ERROR_DEVICE, "the last GPU is cuda:1");
    REFUSED(query("cuda:-1", &info), WAKE_ERROR_VALUE, "'cuda:-1'");
    REFUSED(query("cuda:0x", &info), WAKE_ERROR_VALUE, "'cuda:0x'");
    REFUSED(query("gpu", &info), WAKE_ERROR_VALUE, "auto, cpu, cuda or cuda:N");
}

static void assert_auto_takes(const char *name, const char *reason) {
    wake_device_info info;
    OK(query("auto", &info));
    cr_assert_str_eq(info.name, name);
    cr_assert_not_null(strstr(wake_device_note(), reason), "got: %s", wake_device_note());
}

Test(devices, auto_says_why_it_passed_over_a_gpu) {
    cuda_stand_in.gpus[0].lacks_kernels = true;
    assert_auto_takes("cuda:1",
                      "took cuda:1: cuda:0 could not load this build's kernels for sm_90");
    cuda_stand_in.gpus[1].lacks_kernels = true;
    assert_auto_takes("cpu", "took cpu: cuda:0 could not load");
    cuda_stand_in.driver_version = 12040;
    assert_auto_takes("cpu", "supports CUDA 12.4");

    wake_device_info info;
    OK(query("cpu", &info));
    cr_assert_str_empty(wake_device_note());
}

Test(devices, auto_says_nothing_of_gpus_that_the_user_has_hidden) {
    cuda_stand_in.gpu_count = 0;
    assert_auto_takes("cpu", "");
    cr_assert_str_empty(wake_device_note());
}

Test(devices, a_slice_of_a_gpu_has_the_uuid_that_nvml_knows) {
    wake_device_info info;
    cuda_stand_in.gpus[1].sliced = true;
    OK(query("cuda:1", &info));
    cr_assert_str_eq(info.uuid, "MIG-30313233-3435-3637-3839-616263646501");
}

Test(devices, describing_one_pins_no_memory_and_waits_for_no_other_work) {
    wake_device_info info;
    OK(query("cuda", &info));
    cr_assert_eq(cuda_stand_in.allocations, 0);
    cr_assert_eq(cuda_stand_in.device_waits, 0);
}

Test(devices, using_the_second_gpu_makes_no_context_on_the_first) {
    static living_look look;
    wake_scene *scene = make_living_scene(device_named("cuda:1"));
    wake_array grid;
    int gpu = -1;
    look_at(scene, &look);
    OK(wake_flow_share(wake_scene_flow(scene), &grid));
    OK(wake_gpu_locate(grid.data, &gpu));
    cr_assert_eq(gpu, 1);
    OK(wake_gpu_read(gpu, look.velocity, grid.data, sizeof look.velocity));
    wake_scene_destroy(scene);
    wake_memory_release(grid.memory);
    cr_assert_not(cuda_stand_in.gpus[0].has_context);
    cr_assert_eq(stand_in_current_gpu(), -1);
}

Test(devices, two_gpus_take_turns_on_a_thread_that_keeps_its_own) {
    static living_look looks[2];
    stand_in_select(1);
    wake_scene *scenes[2] = {make_living_scene(device_named("cuda:0")),
                             make_living_scene(device_named("cuda:1"))};
    for (int turn = 0; turn < 6; turn++) {
        OK(wake_scene_step(scenes[turn % 2], 1.0 / 60));
        look_at(scenes[turn % 2], &looks[turn % 2]);
        cr_assert_eq(stand_in_current_gpu(), 1);
    }
    assert_same_look(&looks[0], &looks[1]);
    wake_scene_destroy(scenes[0]);
    wake_scene_destroy(scenes[1]);
}

Test(devices, an_error_that_cuda_cannot_recover_from_says_to_restart) {
    wake_scene *scene = make_living_scene(device_named("cuda"));
    wake_device_info info;
    cr_assert_not(wake_gpu_is_lost());
    cuda_stand_in.gpus[0].faults = true;
    OK(wake_scene_step(scene, 1.0 / 60));
    REFUSED(wake_flow_synchronize(wake_scene_flow(scene)), WAKE_ERROR_DEVICE,
            "restart the process");
    cr_assert(wake_gpu_is_lost());
    REFUSED(wake_scene_step(scene, 1.0 / 60), WAKE_ERROR_DEVICE, "restart the process");
    REFUSED(query("cuda:0", &info), WAKE_ERROR_DEVICE, "restart the process");
    wake_scene_destroy(scene);
}
