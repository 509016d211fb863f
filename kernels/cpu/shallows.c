// Shallow water on the CPU.
#include "cpu/map.h"
#include "cpu/targets.h"
#include "shallows/clock.h"
#include "shallows/step.h"

SHALLOWS_TILE_KERNELS(TILE_LAUNCHER)
SHALLOWS_BLOCK_KERNELS(BLOCK_LAUNCHER)

void LANE_TARGET(install_shallows)(kernel_table *table) {
    SHALLOWS_TILE_KERNELS(KERNEL_INSTALL)
    SHALLOWS_BLOCK_KERNELS(KERNEL_INSTALL)
}
