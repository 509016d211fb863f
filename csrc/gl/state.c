#include "gl/state.h"

static const GLenum SWITCHES[SWITCH_COUNT] = {GL_DEPTH_TEST,       GL_STENCIL_TEST,
                                              GL_SCISSOR_TEST,     GL_CULL_FACE,
                                              GL_DITHER,           GL_COLOR_LOGIC_OP,
                                              GL_FRAMEBUFFER_SRGB, GL_RASTERIZER_DISCARD,
                                              GL_POLYGON_SMOOTH,   GL_SAMPLE_ALPHA_TO_COVERAGE,
                                              GL_SAMPLE_COVERAGE,  GL_SAMPLE_MASK,
                                              GL_CLIP_DISTANCE0,   GL_CLIP_DISTANCE1,
                                              GL_CLIP_DISTANCE2,   GL_CLIP_DISTANCE3,
                                              GL_CLIP_DISTANCE4,   GL_CLIP_DISTANCE5,
                                              GL_CLIP_DISTANCE6,   GL_CLIP_DISTANCE7};

static const GLenum UNPACK[UNPACK_COUNT] = {GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH,
                                            GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS,
                                            GL_UNPACK_SWAP_BYTES};

gl_state gl_state_take(const GladGLContext *gl) {
    gl_state state = {0};
    gl->GetIntegerv(GL_CURRENT_PROGRAM, &state.program);
    gl->GetIntegerv(GL_VERTEX_ARRAY_BINDING, &state.vertex_array);
    gl->GetIntegerv(GL_PIXEL_UNPACK_BUFFER_BINDING, &state.unpack_buffer);
    gl->GetIntegerv(GL_VIEWPORT, state.viewport);
    gl->GetIntegerv(GL_POLYGON_MODE, state.polygon_mode);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);

    gl->GetIntegerv(GL_ACTIVE_TEXTURE, &state.active_texture);
    gl->ActiveTexture(GL_TEXTURE0);
    gl->GetIntegerv(GL_TEXTURE_BINDING_2D, &state.texture);
    gl->GetIntegerv(GL_SAMPLER_BINDING, &state.sampler);
    gl->BindSampler(0, 0);

    // By index, because the plain calls would overwrite the other draw buffers' settings.
    gl->GetBooleani_v(GL_COLOR_WRITEMASK, 0, state.color_mask);
    gl->ColorMaski(0, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    state.blend = gl->IsEnabledi(GL_BLEND, 0);
    gl->Disablei(GL_BLEND, 0);

    for (int i = 0; i < SWITCH_COUNT; i++) {
        state.switches[i] = gl->IsEnabled(SWITCHES[i]);
        gl->Disable(SWITCHES[i]);
    }
    for (int i = 0; i < UNPACK_COUNT; i++) {
        gl->GetIntegerv(UNPACK[i], &state.unpack[i]);
        gl->PixelStorei(UNPACK[i], UNPACK[i] == GL_UNPACK_ALIGNMENT ? 4 : 0);
    }
    return state;
}

void gl_state_restore(const GladGLContext *gl, const gl_state *state) {
    for (int i = 0; i < UNPACK_COUNT; i++)
        gl->PixelStorei(UNPACK[i], state->unpack[i]);
    for (int i = 0; i < SWITCH_COUNT; i++)
        if (state->switches[i])
            gl->Enable(SWITCHES[i]);
    if (state->blend)
        gl->Enablei(GL_BLEND, 0);
    const GLboolean *mask = state->color_mask;
    gl->ColorMaski(0, mask[0], mask[1], mask[2], mask[3]);
    gl->BindSampler(0, (GLuint)state->sampler);
    gl->BindTexture(GL_TEXTURE_2D, (GLuint)state->texture);
    gl->ActiveTexture((GLenum)state->active_texture);
    gl->PolygonMode(GL_FRONT_AND_BACK, (GLenum)state->polygon_mode[0]);
    gl->Viewport(state->viewport[0], state->viewport[1], state->viewport[2], state->viewport[3]);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, (GLuint)state->unpack_buffer);
    gl->BindVertexArray((GLuint)state->vertex_array);
    gl->UseProgram((GLuint)state->program);
}
