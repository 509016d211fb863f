// A GL texture that is filled from a device's memory, through a pixel buffer.
#pragma once

#include "devices/device.h"

#include <glad/gl.h>

typedef struct gl_format {
    GLint internal, wrap;
    GLenum layout, type;
    size_t texel_bytes;
} gl_format;

// Zero-initialize it.
typedef struct gl_stream {
    GLuint texture, buffer;
    int width, height;
    device *device;   // The one that it was set up for, which it keeps open.
    void *registered; // NULL where it uploads.
    char reason[DEVICE_MESSAGE];
} gl_stream;

// Leaves the texture bound. `pitch` is the texels in a row of `texels`.
wake_status gl_stream_fill(const GladGLContext *gl, gl_stream *stream, const gl_format *format,
                           device *device, const void *texels, int width, int height, int pitch);

void gl_stream_release(const GladGLContext *gl, gl_stream *stream);
