// Converts between view depth and the values in the caller's depth buffer.
#include "gl/gl.h"
#include "view/camera.h"

wake_status depth_curve_of(const wake_gl_depth *depth, depth_curve *curve) {
    const double *projection = depth->projection;
    projection_kind kind = PROJECTION_perspective;
    TRY(classify_projection(projection, &kind));
    const bool linear = kind == PROJECTION_orthographic;
    const double offset = linear ? projection[14] : -projection[10];
    const double scale = linear ? -projection[10] : projection[14];
    if (projection[2] != 0 || projection[6] != 0 || scale == 0 || !isfinite(offset) ||
        !isfinite(scale))
        return fail(WAKE_ERROR_VALUE,
                    "the projection's third row must be 0 0 a b, and must vary with depth: "
                    "an oblique near plane cannot be used");
    *curve = depth->zero_to_one ? (depth_curve){offset, scale, linear}
                                : (depth_curve){(1 + offset) / 2, scale / 2, linear};
    return WAKE_OK;
}

void gl_set_curve(const wake_gl *self, GLuint program, const depth_curve *curve) {
    const bool rises_with_depth = curve->linear == (curve->scale > 0);
    self->functions.Uniform4f(self->functions.GetUniformLocation(program, "curve"),
                              (float)curve->offset, (float)curve->scale, curve->linear,
                              rises_with_depth);
}
