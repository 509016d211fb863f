// Converts the camera between its parameters, the kernels' form, and a renderer's matrices.
#pragma once

#include "simulation/simulation.h"

enum { CAMERA_SETTINGS = 6 };

camera make_camera(const settings *values);
viewpoint viewpoint_of(const settings *values);

// As wake_scene_camera.
wake_status camera_to_matrices(const settings *values, double near_depth, double far_depth,
                               wake_camera *matrices);

// The settings that turn the camera of `values` into that of the matrices.
wake_status camera_from_matrices(const settings *values, const wake_camera *matrices,
                                 wake_setting given[CAMERA_SETTINGS]);

// Refuses a projection whose w is neither the view depth nor 1.
wake_status classify_projection(const double projection[16], projection_kind *kind);
