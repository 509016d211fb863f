// A GL texture that is filled from a device's memory, or read into it, through a pixel buffer.
#pragma once

#include "devices/device.h"

#include <glad/gl.h>

typedef struct gl_format {
    GLint internal, wrap;
    GLenum layout, type;
    size_t texel_bytes;
} gl_format;

// Zero-initialize it, except for `inbound`.
typedef struct gl_stream {
    bool inbound; // From GL to the device.
    GLuint texture, buffer;
    int width, height;
    device *device;   // The device that it was set up for, which it keeps open.
    void *registered; // The CUDA registration, or null if data goes through the host.
    char reason[DEVICE_MESSAGE];
} gl_stream;

// Gives the texture its size, and leaves it bound. `pitch` is the texels in a row on the device.
wake_status gl_stream_prepare(const GladGLContext *gl, gl_stream *stream, const gl_format *format,
                              device *device, int width, int height, int pitch);

// Prepares the texture, and fills it from the device's memory.
wake_status gl_stream_fill(const GladGLContext *gl, gl_stream *stream, const gl_format *format,
                           device *device, const void *texels, int width, int height, int pitch);

// Reads a prepared texture whose pitch is its width.
wake_status gl_stream_drain(const GladGLContext *gl, gl_stream *stream, const gl_format *format,
                            device *device, void *texels);

void gl_stream_release(const GladGLContext *gl, gl_stream *stream);
