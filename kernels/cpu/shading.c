// The backdrop and the water's variants on the CPU.
#include "cpu/map.h"
#include "cpu/targets.h"
#include "frame/backdrop.h"
#include "frame/built_in_water.h"

SHADING_MAP_KERNELS(MAP_LAUNCHER)

static void launch_loaded(device *cpu, void *kernel, const water_job *job, item_count items) {
    launch_map(cpu, (loop_body *)kernel, job, items);
}

void LANE_TARGET(install_shading)(kernel_table *table) {
    SHADING_MAP_KERNELS(KERNEL_INSTALL)
    table->loaded = launch_loaded;
}
