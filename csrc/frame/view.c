// The camera, the sun and texture coordinates, from doubles in the world to floats near the eye.
#include "frame/frame.h"
#include "scene/camera.h"

#include <math.h>

static camera make_camera(const settings *values) {
    const camera_axes axes = camera_axes_of(values);
    const int width = (int)values->image_size[0], height = (int)values->image_size[1];
    camera made = {.focal = (float)(0.5 * height / tan(radians(values->field_of_view) / 2)),
                   .width = width,
                   .height = height,
                   .pitch = round_up(width, WIDEST_LANES)};
    for (int axis = 0; axis < 3; axis++) {
        made.right[axis] = (float)axes.right[axis];
        made.down[axis] = (float)axes.down[axis];
        made.forward[axis] = (float)axes.forward[axis];
    }
    return made;
}

frame_constants make_view(const settings *values) {
    const double azimuth = radians(values->sun_azimuth), elevation = radians(values->sun_elevation);
    frame_constants view = {.camera = make_camera(values),
                            .lights.sun = {(float)(cos(azimuth) * cos(elevation)),
                                           (float)(sin(azimuth) * cos(elevation)),
                                           (float)sin(elevation)}};
    settings_narrow(&view.settings, values);
    return view;
}

size_t padded_pixels(const camera *camera) {
    return (size_t)camera->pitch * (size_t)camera->height;
}

item_count pixel_items(const camera *camera) {
    return (item_count){camera->width, camera->height, 1};
}

mapping make_mapping(const wake_scene *scene, double tile, double angle, double pan_u,
                     double pan_v) {
    return mapping_around(scene->values.camera_position, tile, angle,
                          (double[]){pan_u * scene->time, pan_v * scene->time});
}
