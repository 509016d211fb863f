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

wake_status cuda_open(int ordinal, void *stream, device **opened) {
    (void)ordinal;
    (void)stream;
    (void)opened;
    return refuse();
}

bool cuda_gpu_is_installed(void) {
    return access("/dev/nvidiactl", F_OK) == 0;
}

bool wake_gpu_is_lost(void) {
    return false;
}

wake_status wake_gpu_locate(const void *data, int *gpu) {
    (void)data;
    *gpu = -1;
    return refuse();
}

wake_status wake_gpu_wait(int gpu, void *stream) {
    (void)gpu, (void)stream;
    return refuse();
}

wake_status wake_gpu_read(int gpu, void *to, const void *from, size_t bytes) {
    (void)gpu, (void)to, (void)from, (void)bytes;
    return refuse();
}
