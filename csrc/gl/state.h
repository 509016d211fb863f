// The caller's GL state: everything that a transfer or a draw of ours depends on.
#pragma once

#include <glad/gl.h>

enum { SWITCH_COUNT = 20, UNPACK_COUNT = 5 };

typedef struct gl_state {
    GLint program, vertex_array, active_texture, texture, sampler, unpack_buffer;
    GLint viewport[4], polygon_mode[2], unpack[UNPACK_COUNT];
    GLboolean color_mask[4], blend, switches[SWITCH_COUNT];
} gl_state;

// Saves the state, and resets what would get in the way. Texture unit 0 is left active.
gl_state gl_state_take(const GladGLContext *gl);
void gl_state_restore(const GladGLContext *gl, const gl_state *state);
