// Creating and destroying a wake_gl, and drawing its one quad.
#include "gl/gl.h"

#include <stdlib.h>

static const char *const VERTEX_SHADER =
    "#version 330 core\n"
    "uniform vec2 part;\n"
    "out vec2 uv;\n"
    "void main() {\n"
    "    uv = vec2(part[gl_VertexID & 1], gl_VertexID >> 1);\n"
    "    gl_Position = vec4(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0);\n"
    "}\n";

static void attach(const GladGLContext *gl, GLuint program, GLenum kind, const char *source) {
    const GLuint shader = gl->CreateShader(kind);
    gl->ShaderSource(shader, 1, &source, nullptr);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader);
}

static wake_status link_program(const GladGLContext *gl, const char *fragment_shader,
                                GLuint *program) {
    GLint linked = GL_FALSE;
    *program = gl->CreateProgram();
    attach(gl, *program, GL_VERTEX_SHADER, VERTEX_SHADER);
    attach(gl, *program, GL_FRAGMENT_SHADER, fragment_shader);
    gl->LinkProgram(*program);
    gl->GetProgramiv(*program, GL_LINK_STATUS, &linked);
    if (linked)
        return WAKE_OK;
    char log[256] = "";
    gl->GetProgramInfoLog(*program, sizeof log, nullptr, log);
    return fail(WAKE_ERROR_DEVICE, "OpenGL could not link a GLSL 3.30 program: %s", log);
}

static wake_status start(wake_gl *self) {
    const GladGLContext *gl = &self->functions;
    self->backdrop.inbound = true;
    gl->GenVertexArrays(1, &self->vertex_array);
    gl->GenFramebuffers(1, &self->framebuffer);
    gl->GenSamplers(1, &self->nearest_sampler);
    gl->SamplerParameteri(self->nearest_sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->SamplerParameteri(self->nearest_sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->SamplerParameteri(self->nearest_sampler, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->SamplerParameteri(self->nearest_sampler, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    TRY(link_program(gl, PRESENT_SHADER, &self->present_program));
    return link_program(gl, BACKDROP_SHADER, &self->backdrop_program);
}

wake_status wake_gl_create(wake_gl_loader loader, wake_gl **gl) {
    GladGLContext functions = {};
    const int version = gladLoadGLContext(&functions, loader);
    if (version == 0)
        return fail(WAKE_ERROR_DEVICE, "no OpenGL context is current on this thread");
    if (!functions.VERSION_3_3)
        return fail(WAKE_ERROR_DEVICE, "OpenGL 3.3 is needed, and the current context is %d.%d",
                    GLAD_VERSION_MAJOR(version), GLAD_VERSION_MINOR(version));
    wake_gl *created = calloc(1, sizeof *created);
    if (!created)
        return fail_memory(sizeof *created);
    created->functions = functions;
    const wake_status status = start(created);
    if (status == WAKE_OK)
        *gl = created;
    else
        wake_gl_destroy(created);
    return status;
}

void wake_gl_destroy(wake_gl *self) {
    if (!self)
        return;
    const GladGLContext *gl = &self->functions;
    gl_stream_release(gl, &self->image);
    gl_stream_release(gl, &self->color_and_depth);
    gl_stream_release(gl, &self->backdrop);
    gl_stream_release(gl, &self->flow);
    gl->DeleteSamplers(1, &self->nearest_sampler);
    gl->DeleteFramebuffers(1, &self->framebuffer);
    gl->DeleteVertexArrays(1, &self->vertex_array);
    gl->DeleteProgram(self->backdrop_program);
    gl->DeleteProgram(self->present_program);
    free(self);
}

void gl_use(const wake_gl *self, GLuint program) {
    const GladGLContext *gl = &self->functions;
    gl->UseProgram(program);
    gl->Uniform1i(gl->GetUniformLocation(program, "colors"), 0);
    gl->Uniform1i(gl->GetUniformLocation(program, "depths"), 1);
}

void gl_cover(const wake_gl *self, GLuint program, double from, double to) {
    const GladGLContext *gl = &self->functions;
    gl->Uniform2f(gl->GetUniformLocation(program, "part"), (float)from, (float)to);
    gl->BindVertexArray(self->vertex_array);
    gl->DrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

bool wake_gl_uses_interop(const wake_gl *self, const char **reason) {
    *reason = self->last ? self->last->reason : "nothing has been presented or exported yet";
    return self->last && self->last->registered;
}
