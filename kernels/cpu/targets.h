// The files of this folder are compiled once for each instruction set. Each adds its kernels to a
// device's table.
#pragma once

#include "catalog.h"

DECLARE_BACK_END(baseline)
#if defined(__x86_64__)
DECLARE_BACK_END(avx2)
DECLARE_BACK_END(avx512)
#endif
