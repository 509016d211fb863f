// The files of this folder are compiled once for each instruction set. Each adds its kernels to a
// device's table.
#pragma once

#include "catalog.h"

#define CPU_TARGET(target)                                     \
    void install_flow_##target(kernel_table *table);           \
    static inline void install_##target(kernel_table *table) { \
        install_flow_##target(table);                          \
    }

CPU_TARGET(baseline)
#if defined(__x86_64__)
CPU_TARGET(avx2)
CPU_TARGET(avx512)
#endif
