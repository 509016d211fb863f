// The water stage's variants on the CPU.
#include "frame/water.h"
#include "cpu/map.h"
#include "cpu/targets.h"

WATER_MAP_KERNELS(MAP_LAUNCHER)

void LANE_TARGET(install_water)(kernel_table *table) {
    WATER_MAP_KERNELS(KERNEL_INSTALL)
}
