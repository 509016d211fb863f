// What the library keeps in the caller's OpenGL context.
#pragma once

#include "gl/state.h"
#include "gl/stream.h"

struct wake_gl {
    GladGLContext functions;
    GLuint present_program, backdrop_program, vertex_array, framebuffer, nearest_sampler;
    gl_stream image, color_and_depth, backdrop, flow;
    const gl_stream *last;
};

// Linear color and view depth.
static const gl_format RECORD_FORMAT = {GL_RGBA32F, GL_CLAMP_TO_EDGE, GL_RGBA, GL_FLOAT,
                                        sizeof(float[4])};

// gl.c

// Makes a program current, with its samplers `colors` and `depths` on units 0 and 1.
void gl_use(const wake_gl *self, GLuint program);

// Draws a quad over part of the viewport's width. The program's `uv` is 0 at the top left.
void gl_cover(const wake_gl *self, GLuint program, double from, double to);

// depth.c

// A depth buffer holds offset + scale / view depth, or if it is linear offset + scale * view depth.
typedef struct depth_curve {
    double offset, scale;
    bool linear;
} depth_curve;

wake_status depth_curve_of(const wake_gl_depth *depth, depth_curve *curve);

// Sets the current program's `curve` to the offset, the scale, whether it is linear, and what the
// buffer holds at the far plane.
void gl_set_curve(const wake_gl *self, GLuint program, const depth_curve *curve);

// present.c and backdrop.c. Their 1e6 is SKY_DEPTH.
extern const char PRESENT_SHADER[], BACKDROP_SHADER[];
