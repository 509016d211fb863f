// The caller's textures as a frame's backdrop.
//
// CUDA cannot register a depth texture, so a draw first turns both into the records of a frame.
// That draw also converts any format and size, and clamps bad values, so the host need not wait
// for a check of them.
#include "gl/gl.h"
#include "scene/scene.h"

// It writes the top row first, and repeats the last column into the padding.
const char BACKDROP_SHADER[] =
    "#version 330 core\n"
    "uniform sampler2D colors, depths;\n"
    "uniform vec4 curve;\n"
    "uniform vec2 size;\n"
    "layout(location = 0) out vec4 record;\n"
    "void main() {\n"
    "    vec2 at = vec2(min(gl_FragCoord.x, size.x - 0.5), size.y - gl_FragCoord.y) / size;\n"
    "    vec3 color = textureLod(colors, at, 0.0).rgb;\n"
    "    float stored = textureLod(depths, at, 0.0).r;\n"
    "    float depth = curve.z > 0.0 ? max((stored - curve.x) / curve.y, 1e-9)\n"
    "                                : curve.y / (stored - curve.x);\n"
    "    bool solid = (curve.w > 0.0 ? stored < 1.0 : stored > 0.0) && depth > 0.0;\n"
    "    record = vec4(mix(vec3(0.0), min(color, 1e9), greaterThan(color, vec3(0.0))),\n"
    "                  solid ? min(depth, 1e6) : 1e6);\n"
    "}\n";

typedef struct textures_source {
    wake_gl *self;
    const wake_gl_backdrop *backdrop;
    depth_curve curve;
} textures_source;

// Binds a texture to the active unit and checks it. One that is not a GL_TEXTURE_2D, such as a
// multisampled texture, fails to bind.
static wake_status check_gl_texture(const GladGLContext *gl, const char *name, GLuint texture,
                                    bool may_be_depth) {
    GLint bound = 0, width = 0, depth_bits = 0;
    if (gl->IsTexture(texture)) {
        gl->BindTexture(GL_TEXTURE_2D, texture);
        gl->GetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
        gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
        gl->GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_DEPTH_SIZE, &depth_bits);
        if ((GLuint)bound != texture)
            gl->GetError();
    }
    if ((GLuint)bound != texture || width == 0)
        return fail(WAKE_ERROR_VALUE, "%s must name a GL_TEXTURE_2D with an image, and %u does not",
                    name, texture);
    if (depth_bits > 0 && !may_be_depth)
        return fail(WAKE_ERROR_VALUE, "%s is a depth texture", name);
    return WAKE_OK;
}

static wake_status fill_records(void *context, device *device, const camera *camera,
                                float *records) {
    const textures_source *source = context;
    wake_gl *self = source->self;
    const GladGLContext *gl = &self->functions;
    const GLuint program = self->backdrop_program;
    self->last = &self->backdrop;
    TRY(gl_stream_prepare(gl, &self->backdrop, &RECORD_FORMAT, device, camera->pitch,
                          camera->height, camera->pitch));
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, self->framebuffer);
    gl->FramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                             self->backdrop.texture, 0);

    // Our sampler overrides the textures' own mip filters and depth comparison.
    const GLuint textures[] = {source->backdrop->color_texture, source->backdrop->depth_texture};
    for (GLuint unit = 0; unit < 2; unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        gl->BindTexture(GL_TEXTURE_2D, textures[unit]);
        gl->BindSampler(unit, self->nearest_sampler);
    }
    gl_use(self, program);
    gl_set_curve(self, program, &source->curve);
    gl->Uniform2f(gl->GetUniformLocation(program, "size"), (float)camera->width,
                  (float)camera->height);
    gl->Viewport(0, 0, camera->pitch, camera->height);
    gl_cover(self, program, 0, 1);
    return gl_stream_drain(gl, &self->backdrop, &RECORD_FORMAT, device, records);
}

static wake_status render(textures_source *source, wake_view *view, const wake_render_desc *desc) {
    const GladGLContext *gl = &source->self->functions;
    TRY(check_gl_texture(gl, "color_texture", source->backdrop->color_texture, false));
    TRY(check_gl_texture(gl, "depth_texture", source->backdrop->depth_texture, true));
    TRY(view_draw(view, desc, &(backdrop_source){fill_records, source}));
    return device_status(view->targets.work.device);
}

wake_status wake_gl_render_view(wake_gl *self, wake_view *view, const wake_gl_backdrop *backdrop,
                                const wake_render_desc *desc) {
    textures_source source = {.self = self, .backdrop = backdrop};
    TRY(depth_curve_of(&backdrop->depth, &source.curve));
    const gl_state state = gl_state_take(&self->functions);
    const wake_status status = render(&source, view, desc);
    gl_state_restore(&self->functions, &state);
    return status;
}

wake_status wake_gl_render(wake_gl *self, wake_scene *scene, const wake_gl_backdrop *backdrop,
                           const wake_render_desc *desc) {
    return wake_gl_render_view(self, &scene->view, backdrop, desc);
}
