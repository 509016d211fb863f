// Takes the place of the CUDA back end in a build without nvcc.
#include "devices/device.h"

#include <unistd.h>

static wake_status refuse(void) {
    return fail(WAKE_ERROR_DEVICE, "wakelab was built without CUDA; install it again with nvcc on "
                                   "the PATH");
}

wake_status wake_gpu_count(int *count) {
    *count = 0;
    return refuse();
}

wake_status cuda_open(int, void *, device **) {
    return refuse();
}

bool cuda_gpu_is_installed(void) {
    return access("/dev/nvidiactl", F_OK) == 0;
}

bool wake_gpu_is_lost(void) {
    return false;
}

wake_status wake_gpu_locate(const void *, int *gpu) {
    *gpu = -1;
    return refuse();
}

wake_status wake_gpu_wait(int, void *) {
    return refuse();
}

wake_status wake_gpu_read(int, void *, const void *, size_t) {
    return refuse();
}
