// Turns CUDA errors into the library's messages.
#include "cuda/device.cuh"

#include <atomic>
#include <cstdio>

static std::atomic<bool> lost;

// After these, the runtime's reference says, "the process must be terminated and relaunched".
static bool is_sticky(cudaError_t error) {
    switch (error) {
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorMpsClientTerminated:
    case cudaErrorExternalDevice:
        return true;
    default: // cudaErrorContained and cudaErrorTensorMemoryLeak, which older toolkits do not name.
        return (int)error == 226 || (int)error == 721;
    }
}

static void explain(cudaError_t error, const char *what, char message[DEVICE_MESSAGE]) {
    if (is_sticky(error))
        lost = true;
    snprintf(message, DEVICE_MESSAGE, "could not %s: %s%s", what, cudaGetErrorString(error),
             is_sticky(error) ? "; CUDA cannot recover from this, so restart the process" : "");
}

bool cuda_check(device *gpu, cudaError_t error, const char *what) {
    if (error != cudaSuccess && gpu->fault[0] == '\0')
        explain(error, what, gpu->fault);
    return error == cudaSuccess;
}

wake_status cuda_status(int ordinal, cudaError_t error, const char *what) {
    if (error == cudaSuccess)
        return WAKE_OK;
    char message[DEVICE_MESSAGE];
    explain(error, what, message);
    return fail(WAKE_ERROR_DEVICE, "cuda:%d %s", ordinal, message);
}

bool wake_gpu_is_lost(void) {
    return lost;
}
