// The backdrop and the water's variants on the CPU.
#include "cpu/map.h"
#include "cpu/targets.h"
#include "frame/backdrop.h"
#include "frame/water.h"

SHADING_MAP_KERNELS(MAP_LAUNCHER)

void LANE_TARGET(install_shading)(kernel_table *table) {
    SHADING_MAP_KERNELS(KERNEL_INSTALL)
}
