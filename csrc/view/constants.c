// The sun and texture coordinates, from doubles in the world to floats near the eye.
#include "view/frame.h"

frame_constants make_constants(const settings *values) {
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

mapping make_mapping(const frame *frame, double tile, double angle, double pan_u, double pan_v) {
    return mapping_around(frame->values.camera_position, tile, angle,
                          (double[]){pan_u * frame->sim->time, pan_v * frame->sim->time});
}
