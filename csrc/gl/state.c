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

// The two alignments come first.
static const GLenum STORES[STORE_COUNT] = {
    GL_UNPACK_ALIGNMENT,  GL_PACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH,  GL_PACK_ROW_LENGTH,
    GL_UNPACK_SKIP_ROWS,  GL_PACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS, GL_PACK_SKIP_PIXELS,
    GL_UNPACK_SWAP_BYTES, GL_PACK_SWAP_BYTES};

gl_state gl_state_take(const GladGLContext *gl) {
    gl_state state = {};
    gl->GetIntegerv(GL_CURRENT_PROGRAM, &state.program);
    gl->GetIntegerv(GL_VERTEX_ARRAY_BINDING, &state.vertex_array);
    gl->GetIntegerv(GL_PIXEL_UNPACK_BUFFER_BINDING, &state.unpack_buffer);
    gl->GetIntegerv(GL_PIXEL_PACK_BUFFER_BINDING, &state.pack_buffer);
    gl->GetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &state.framebuffer);
    gl->GetIntegerv(GL_VIEWPORT, state.viewport);
    gl->GetIntegerv(GL_POLYGON_MODE, state.polygon_mode);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);

    gl->GetIntegerv(GL_ACTIVE_TEXTURE, &state.active_texture);
    for (int unit = UNIT_COUNT - 1; unit >= 0; unit--) {
        gl->ActiveTexture(GL_TEXTURE0 + (GLenum)unit);
        gl->GetIntegerv(GL_TEXTURE_BINDING_2D, &state.textures[unit]);
        gl->GetIntegerv(GL_SAMPLER_BINDING, &state.samplers[unit]);
        gl->BindSampler((GLuint)unit, 0);
    }

    gl->GetIntegerv(GL_DEPTH_FUNC, &state.depth_function);
    gl->DepthFunc(GL_ALWAYS);
    gl->GetBooleanv(GL_DEPTH_WRITEMASK, &state.depth_mask);
    gl->DepthMask(GL_TRUE);

    // These use the indexed calls, since the plain ones would change the other draw buffers too.
    gl->GetBooleani_v(GL_COLOR_WRITEMASK, 0, state.color_mask);
    gl->ColorMaski(0, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    state.blend = gl->IsEnabledi(GL_BLEND, 0);
    gl->Disablei(GL_BLEND, 0);

    for (int i = 0; i < SWITCH_COUNT; i++) {
        state.switches[i] = gl->IsEnabled(SWITCHES[i]);
        gl->Disable(SWITCHES[i]);
    }
    for (int i = 0; i < STORE_COUNT; i++) {
        gl->GetIntegerv(STORES[i], &state.stores[i]);
        gl->PixelStorei(STORES[i], i < 2 ? 4 : 0);
    }
    return state;
}

void gl_state_restore(const GladGLContext *gl, const gl_state *state) {
    for (int i = 0; i < STORE_COUNT; i++)
        gl->PixelStorei(STORES[i], state->stores[i]);
    for (int i = 0; i < SWITCH_COUNT; i++)
        (state->switches[i] ? gl->Enable : gl->Disable)(SWITCHES[i]);
    if (state->blend)
        gl->Enablei(GL_BLEND, 0);
    const GLboolean *mask = state->color_mask;
    gl->ColorMaski(0, mask[0], mask[1], mask[2], mask[3]);
    gl->DepthMask(state->depth_mask);
    gl->DepthFunc((GLenum)state->depth_function);
    for (int unit = 0; unit < UNIT_COUNT; unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + (GLenum)unit);
        gl->BindSampler((GLuint)unit, (GLuint)state->samplers[unit]);
        gl->BindTexture(GL_TEXTURE_2D, (GLuint)state->textures[unit]);
    }
    gl->ActiveTexture((GLenum)state->active_texture);
    gl->PolygonMode(GL_FRONT_AND_BACK, (GLenum)state->polygon_mode[0]);
    gl->Viewport(state->viewport[0], state->viewport[1], state->viewport[2], state->viewport[3]);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, (GLuint)state->unpack_buffer);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, (GLuint)state->pack_buffer);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)state->framebuffer);
    gl->BindVertexArray((GLuint)state->vertex_array);
    gl->UseProgram((GLuint)state->program);
}
