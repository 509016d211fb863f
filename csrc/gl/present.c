// The last frame, drawn into the caller's framebuffer.
#include "gl/gl.h"
#include "scene/scene.h"

// This is a draw, because a blit cannot stretch into a multisampled framebuffer. Depth is not
// filtered, since that would blend the two sides of an edge. While the depth test is off, nothing
// is written to the depth buffer.
const char PRESENT_SHADER[] =
    "#version 330 core\n"
    "uniform sampler2D colors, depths;\n"
    "uniform vec4 curve;\n"
    "in vec2 uv;\n"
    "layout(location = 0) out vec4 color;\n"
    "void main() {\n"
    "    color = vec4(texture(colors, uv).rgb, 1.0);\n"
    "    float depth = texture(depths, uv).a;\n"
    "    float rise = curve.z > 0.0 ? curve.y * depth : curve.y / max(depth, 1e-9);\n"
    "    gl_FragDepth = depth >= 1e6 ? curve.w : clamp(curve.x + rise, 0.0, 1.0);\n"
    "}\n";

static const gl_format IMAGE_FORMAT = {GL_RGBA8, GL_CLAMP_TO_EDGE, GL_RGBA, GL_UNSIGNED_BYTE, 4};

static wake_status check_area(const wake_gl_area *area) {
    TRY(check_range("the area's width and height", int_min(area->width, area->height), 0,
                    INT32_MAX));
    TRY(check_range("from", area->from, 0, 1));
    return check_range("to", area->to, area->from, 1);
}

static wake_status send(wake_gl *self, const view_targets *targets, const drawn_frame *drawn) {
    gl_stream *stream = drawn->is_image ? &self->image : &self->color_and_depth;
    self->last = stream;
    return gl_stream_fill(&self->functions, stream,
                          drawn->is_image ? &IMAGE_FORMAT : &RECORD_FORMAT, targets->work.device,
                          drawn->buffer->memory, drawn->width, drawn->height, drawn->pitch);
}

// `curve` is null to leave the depth buffer alone.
static wake_status draw(wake_gl *self, const view_targets *targets, const wake_gl_area *area,
                        const depth_curve *curve, bool linear) {
    const GladGLContext *gl = &self->functions;
    gl_use(self, self->present_program);
    if (curve) {
        gl->ActiveTexture(GL_TEXTURE1);
        TRY(send(self, targets, &targets->lit.records));
        gl->BindSampler(1, self->nearest_sampler);
        gl->ActiveTexture(GL_TEXTURE0);
        gl_set_curve(self, self->present_program, curve);
        gl->Enable(GL_DEPTH_TEST);
    }
    if (linear) {
        gl->BindTexture(GL_TEXTURE_2D, self->color_and_depth.texture);
        gl->Enable(GL_FRAMEBUFFER_SRGB);
    } else {
        TRY(send(self, targets, &targets->drawn));
    }
    gl->Viewport(area->x, area->y, area->width, area->height);
    gl_cover(self, self->present_program, area->from, area->to);
    return WAKE_OK;
}

static wake_status present(wake_gl *self, const view_targets *targets, const wake_gl_area *area,
                           const depth_curve *curve, bool linear) {
    if (!linear && (!targets->drawn.buffer || !targets->drawn.is_image))
        return fail(WAKE_ERROR_VALUE, "there is no image to present: render one first");
    TRY(check_area(area));
    const gl_state state = gl_state_take(&self->functions);
    const wake_status status = draw(self, targets, area, curve, linear);
    gl_state_restore(&self->functions, &state);
    return status;
}

wake_status wake_gl_present_view(wake_gl *self, wake_view *view, const wake_gl_area *area) {
    return present(self, &view->targets, area, nullptr, false);
}

wake_status wake_gl_composite_view(wake_gl *self, wake_view *view, const wake_gl_area *area,
                                   const wake_gl_depth *depth, bool linear) {
    depth_curve curve;
    TRY(depth_curve_of(depth, &curve));
    TRY(finish_color_and_depth(&view->targets));
    return present(self, &view->targets, area, &curve, linear);
}

wake_status wake_gl_present(wake_gl *self, wake_scene *scene, const wake_gl_area *area) {
    return wake_gl_present_view(self, &scene->view, area);
}

wake_status wake_gl_composite(wake_gl *self, wake_scene *scene, const wake_gl_area *area,
                              const wake_gl_depth *depth, bool linear) {
    return wake_gl_composite_view(self, &scene->view, area, depth, linear);
}
