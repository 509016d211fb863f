#include "view/camera.h"

#include <string.h>

typedef struct camera_axes {
    double right[3], down[3], forward[3];
} camera_axes;

// How far a matrix may be from its ideal, since callers often work in floats.
static constexpr double TOLERANCE = 1e-4;

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(const double a[3], const double b[3], double product[3]) {
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static camera_axes level_axes(const double position[3], const double target[3]) {
    double forward[3];
    for (int axis = 0; axis < 3; axis++)
        forward[axis] = target[axis] - position[axis];
    const double flat = hypot(forward[0], forward[1]), length = hypot(flat, forward[2]);
    // Looking straight down or up, +x is to the right.
    const double ahead[2] = {flat > 0 ? forward[0] / flat : 0, flat > 0 ? forward[1] / flat : 1};
    const double level = flat / length, rise = forward[2] / length;
    return (camera_axes){.right = {ahead[1], -ahead[0], 0},
                         .down = {ahead[0] * rise, ahead[1] * rise, -level},
                         .forward = {ahead[0] * level, ahead[1] * level, rise}};
}

static camera_axes camera_axes_of(const settings *values) {
    const camera_axes level = level_axes(values->camera_position, values->camera_target);
    const double kept = cos(radians(values->camera_roll));
    const double turned = sin(radians(values->camera_roll));
    camera_axes axes = level;
    for (int axis = 0; axis < 3; axis++) {
        axes.right[axis] = kept * level.right[axis] + turned * level.down[axis];
        axes.down[axis] = kept * level.down[axis] - turned * level.right[axis];
    }
    return axes;
}

static bool is_orthographic(const settings *values) {
    return values->camera_projection == PROJECTION_orthographic;
}

// Half the picture's height: in meters, or in perspective for each meter of depth.
static double half_height(const settings *values) {
    return is_orthographic(values) ? values->orthographic_height / 2
                                   : tan(radians(values->field_of_view) / 2);
}

camera make_camera(const settings *values) {
    const camera_axes axes = camera_axes_of(values);
    const int width = (int)values->image_size[0], height = (int)values->image_size[1];
    const double focal = 0.5 * height / half_height(values);
    // As the picture moves right and up, the camera's axis moves left and down in it.
    const double shift[2] = {-values->lens_shift[0] * width, values->lens_shift[1] * height};
    camera made = {.focal = (float)focal,
                   .inverse_focal = 1 / (float)focal,
                   .last_pixel = {0.5f * (float)(width - 1), 0.5f * (float)(height - 1)},
                   .shift = {(float)shift[0], (float)shift[1]},
                   .orthographic = is_orthographic(values),
                   .width = width,
                   .height = height,
                   .pitch = round_up(width, WIDEST_LANES)};
    for (int axis = 0; axis < 3; axis++) {
        made.right[axis] = (float)axes.right[axis];
        made.down[axis] = (float)axes.down[axis];
        made.forward[axis] = (float)axes.forward[axis];
        made.center_ray[axis] =
            (float)(axes.forward[axis] -
                    (shift[0] * axes.right[axis] + shift[1] * axes.down[axis]) / focal);
    }
    return made;
}

// An orthographic or a zoomed picture gets the detail that a perspective of 45 degrees would give
// water that looked as large.
viewpoint viewpoint_of(const settings *values) {
    const double *eye = values->camera_position;
    const double half_side =
        half_height(values) * fmax(1, 0.5 * values->image_size[0] / values->image_size[1]);
    const double zoom =
        is_orthographic(values) ? 1 : fmax(tan(radians(22.5)) / half_height(values), 1);
    return (viewpoint){.origin = {eye[0], eye[1], eye[2]},
                       .mesh_detail = values->mesh_detail * zoom,
                       .zoom = zoom,
                       .even_distance =
                           is_orthographic(values) ? half_side / tan(radians(22.5)) : 0};
}

static void write_projection(const settings *values, double near_depth, double far_depth,
                             double projection[16]) {
    projection[5] = 1 / half_height(values);
    projection[0] = projection[5] * values->image_size[1] / values->image_size[0];
    if (is_orthographic(values)) {
        projection[10] = -2 / (far_depth - near_depth);
        projection[12] = -2 * values->lens_shift[0];
        projection[13] = -2 * values->lens_shift[1];
        projection[14] = -(far_depth + near_depth) / (far_depth - near_depth);
        projection[15] = 1;
    } else {
        const double ratio = near_depth / far_depth;
        projection[8] = 2 * values->lens_shift[0];
        projection[9] = 2 * values->lens_shift[1];
        projection[10] = (ratio + 1) / (ratio - 1);
        projection[11] = -1;
        projection[14] = 2 * near_depth / (ratio - 1);
    }
}

wake_status camera_to_matrices(const settings *values, double near_depth, double far_depth,
                               wake_camera *matrices) {
    TRY(check_range("near_depth", near_depth, 1e-9, WORLD_LIMIT));
    if (!(far_depth > near_depth))
        return fail(WAKE_ERROR_VALUE, "far_depth must be more than near_depth, not %g", far_depth);
    if (is_orthographic(values) && isinf(far_depth))
        far_depth = near_depth + ORTHOGRAPHIC_FAR;
    const camera_axes axes = camera_axes_of(values);
    const double *rows[3] = {axes.right, axes.down, axes.forward};
    *matrices = (wake_camera){.view[15] = 1};
    for (int row = 0; row < 3; row++) {
        const double sign = row == 0 ? 1 : -1;
        for (int column = 0; column < 3; column++)
            matrices->view[4 * column + row] = sign * rows[row][column];
        matrices->view[12 + row] = -sign * dot(rows[row], values->camera_position);
    }
    write_projection(values, near_depth, far_depth, matrices->projection);
    return WAKE_OK;
}

static bool is_near(double value, double wanted) {
    return fabs(value - wanted) <= TOLERANCE;
}

// Gives the view's x and z axes in the world, and the eye.
static wake_status read_view(const double view[16], double right[3], double back[3],
                             double eye[3]) {
    if (!is_near(view[3], 0) || !is_near(view[7], 0) || !is_near(view[11], 0) ||
        !is_near(view[15], 1))
        return fail(WAKE_ERROR_VALUE, "the view's last row must be 0 0 0 1: is it transposed?");
    double rows[3][3], cofactors[3][3];
    for (int i = 0; i < 9; i++)
        rows[i % 3][i / 3] = view[4 * (i / 3) + i % 3];
    for (int i = 0; i < 3; i++) {
        if (!is_near(dot(rows[i], rows[i]), 1) || !is_near(dot(rows[i], rows[(i + 1) % 3]), 0))
            return fail(WAKE_ERROR_VALUE, "the view must only turn and move, not scale or shear");
        cross(rows[(i + 1) % 3], rows[(i + 2) % 3], cofactors[i]);
    }
    const double determinant = dot(rows[0], cofactors[0]);
    if (determinant < 0)
        return fail(WAKE_ERROR_VALUE, "the view must not mirror: the world is right-handed");
    // This uses the exact inverse. Far from the origin, the small error of using the transpose
    // instead would move the eye.
    for (int axis = 0; axis < 3; axis++)
        eye[axis] = -(cofactors[0][axis] * view[12] + cofactors[1][axis] * view[13] +
                      cofactors[2][axis] * view[14]) /
                    determinant;
    memcpy(right, rows[0], sizeof rows[0]);
    memcpy(back, rows[2], sizeof rows[2]);
    return WAKE_OK;
}

wake_status classify_projection(const double projection[16], projection_kind *kind) {
    const bool orthographic = is_near(projection[11], 0) && is_near(projection[15], 1);
    const bool perspective = is_near(projection[11], -1) && is_near(projection[15], 0);
    if (!is_near(projection[3], 0) || !is_near(projection[7], 0) || !(orthographic || perspective))
        return fail(WAKE_ERROR_VALUE,
                    "the projection's last row must be 0 0 -1 0 for a perspective "
                    "that looks down -z, or 0 0 0 1: is it transposed?");
    *kind = orthographic ? PROJECTION_orthographic : PROJECTION_perspective;
    return WAKE_OK;
}

static wake_status check_projection(const double projection[16], projection_kind kind,
                                    const double size[2]) {
    if (!(projection[0] > 0 && projection[5] > 0))
        return fail(WAKE_ERROR_VALUE, "the projection must keep +x to the right and +y up");
    // A perspective is shifted in its third column, and an orthographic projection in its fourth.
    const int unused = kind == PROJECTION_orthographic ? 8 : 12,
              zeros[] = {1, 4, unused, unused + 1};
    for (size_t i = 0; i < sizeof zeros / sizeof *zeros; i++)
        if (!is_near(projection[zeros[i]] / projection[5], 0))
            return fail(WAKE_ERROR_VALUE,
                        "the projection may be off center, but must have no skew");
    const double aspect = projection[5] / projection[0];
    if (!(fabs(aspect * size[1] - size[0]) <= fmax(aspect, 1)))
        return fail(WAKE_ERROR_VALUE,
                    "the projection is %.4g times as wide as high, and image_size is %g x %g",
                    aspect, size[0], size[1]);
    return WAKE_OK;
}

wake_status camera_from_matrices(const settings *values, const wake_camera *matrices,
                                 wake_setting given[CAMERA_SETTINGS]) {
    const double *projection = matrices->projection;
    double right[3], back[3], sight[3], eye[3], target[3];
    projection_kind kind = PROJECTION_perspective;
    TRY(read_view(matrices->view, right, back, eye));
    TRY(classify_projection(projection, &kind));
    TRY(check_projection(projection, kind, values->image_size));

    // The target stays as far away as it was.
    for (int axis = 0; axis < 3; axis++)
        sight[axis] = values->camera_target[axis] - values->camera_position[axis];
    const double distance = fmin(fmax(sqrt(dot(sight, sight) / dot(back, back)), 1), 1e4);
    for (int axis = 0; axis < 3; axis++)
        target[axis] = eye[axis] - distance * back[axis];
    // For a camera that looks straight down, rounding decides which way the level axes point. The
    // roll is measured from those same axes, so the picture is right either way.
    const camera_axes level = level_axes(eye, target);
    const double roll = atan2(dot(right, level.down), dot(right, level.right)) / radians(1);
    given[0] = (wake_setting){.name = "camera_position", .value = {eye[0], eye[1], eye[2]}};
    given[1] = (wake_setting){.name = "camera_target", .value = {target[0], target[1], target[2]}};
    given[2] = (wake_setting){.name = "camera_roll", .value = {roll}};
    given[3] = (wake_setting){.name = "camera_projection", .value = {kind}};
    if (kind == PROJECTION_orthographic) {
        given[4] = (wake_setting){.name = "orthographic_height", .value = {2 / projection[5]}};
        given[5] = (wake_setting){.name = "lens_shift",
                                  .value = {projection[12] / -2, projection[13] / -2}};
    } else {
        given[4] = (wake_setting){.name = "field_of_view",
                                  .value = {2 * atan(1 / projection[5]) / radians(1)}};
        given[5] =
            (wake_setting){.name = "lens_shift", .value = {projection[8] / 2, projection[9] / 2}};
    }
    return WAKE_OK;
}
