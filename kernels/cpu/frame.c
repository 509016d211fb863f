// The stages of a frame, except for raster and shading, on the CPU.
#include "cpu/map.h"
#include "cpu/targets.h"
#include "frame/backdrop.h"
#include "frame/built_in_water.h"
#include "frame/crests.h"
#include "frame/depth.h"
#include "frame/objects.h"
#include "frame/queries.h"
#include "frame/resolve.h"
#include "frame/surface.h"
#include "frame/wake_slopes.h"

FRAME_MAP_KERNELS(MAP_LAUNCHER)
FRAME_ROW_KERNELS(ROW_LAUNCHER)

void LANE_TARGET(install_frame)(kernel_table *table) {
    FRAME_MAP_KERNELS(KERNEL_INSTALL)
    FRAME_ROW_KERNELS(KERNEL_INSTALL)
}
