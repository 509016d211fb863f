// The spectral sea on the CPU.
#include "cpu/map.h"
#include "cpu/targets.h"
#include "sea/textures.h"
#include "sea/transforms.h"

SEA_MAP_KERNELS(MAP_LAUNCHER)
SEA_ROW_KERNELS(ROW_LAUNCHER)
SEA_STRIP_KERNELS(STRIP_LAUNCHER)

void LANE_TARGET(install_sea)(kernel_table *table) {
    SEA_MAP_KERNELS(KERNEL_INSTALL)
    SEA_ROW_KERNELS(KERNEL_INSTALL)
    SEA_STRIP_KERNELS(KERNEL_INSTALL)
}
