// Shallow water on the CPU.
#include "cpu/map.h"
#include "cpu/targets.h"
#include "frame/shallows_surface.h"
#include "shallows/clock.h"
#include "shallows/reservoir.h"
#include "shallows/step.h"

SHALLOWS_MAP_KERNELS(MAP_LAUNCHER)
SHALLOWS_TILE_KERNELS(TILE_LAUNCHER)
SHALLOWS_BLOCK_KERNELS(BLOCK_LAUNCHER)

void LANE_TARGET(install_shallows)(kernel_table *table) {
    SHALLOWS_MAP_KERNELS(KERNEL_INSTALL)
    SHALLOWS_TILE_KERNELS(KERNEL_INSTALL)
    SHALLOWS_BLOCK_KERNELS(KERNEL_INSTALL)
}
