// The kernels of users' shaders.
#include "scene/scene.h"

wake_status wake_scene_load_kernel(wake_scene *scene, const char *path, const char *name,
                                   void **kernel) {
    device *device = scene->sim.device;
    return device->operations->load_kernel(device, path, name, kernel);
}

wake_status wake_view_set_shaders(wake_view *view, const wake_shader_desc *bodies, int count) {
    TRY(check_range("the number of bodies with shaders", count, 0, MAX_WATERS));
    for (int water = 0; water < MAX_WATERS; water++)
        view->shaders[water] = water < count ? bodies[water] : (wake_shader_desc){};
    return WAKE_OK;
}
