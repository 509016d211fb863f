// The kernels of riders (things that the flow carries), on the CPU.
#include "cpu/map.h"
#include "cpu/targets.h"
#include "riders/motion.h"
#include "riders/poses.h"

RIDER_MAP_KERNELS(MAP_LAUNCHER)

void LANE_TARGET(install_riders)(kernel_table *table) {
    RIDER_MAP_KERNELS(KERNEL_INSTALL)
}
