#include "checks.h"
#include "controls.h"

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
}

Test(devices, with_no_driver_auto_takes_the_cpu_and_cuda_does_not) {
    wake_device_info info;
    int count = 7;
    cuda_stand_in.driver_version = 0;
    OK(query("auto", &info));
    cr_assert_str_eq(info.name, "cpu");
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
    REFUSED(query("cuda:1", &info), WAKE_ERROR_DEVICE, "the last GPU is cuda:0");
    REFUSED(query("cuda:-1", &info), WAKE_ERROR_VALUE, "'cuda:-1'");
    REFUSED(query("cuda:0x", &info), WAKE_ERROR_VALUE, "'cuda:0x'");
    REFUSED(query("gpu", &info), WAKE_ERROR_VALUE, "auto, cpu, cuda or cuda:N");
}
