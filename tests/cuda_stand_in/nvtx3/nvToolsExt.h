// No profiler listens to the stand-in.
#pragma once

inline int nvtxRangePushA(const char *) {
    return 0;
}
inline int nvtxRangePop() {
    return 0;
}
