#include "gl/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void let_device_go(gl_stream *stream) {
    if (!stream->device)
        return;
    if (stream->registered)
        stream->device->operations->gl_unregister(stream->device, stream->registered);
    device_close(stream->device);
    stream->registered = nullptr;
    stream->device = nullptr;
}

// Allocates the texture and its buffer. That invalidates a CUDA registration, so it registers anew.
static wake_status set_up(const GladGLContext *gl, gl_stream *stream, const gl_format *format,
                          device *device, int width, int height, size_t bytes) {
    GLint largest = 0;
    gl->GetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    TRY(check_range("for this OpenGL, a texture's side", int_max(width, height), 1, largest));
    let_device_go(stream);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    gl->TexImage2D(GL_TEXTURE_2D, 0, format->internal, width, height, 0, format->layout,
                   format->type, nullptr);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, format->wrap);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, format->wrap);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, stream->buffer);
    gl->BufferData(GL_PIXEL_UNPACK_BUFFER, (GLsizeiptr)bytes, nullptr,
                   stream->inbound ? GL_STREAM_READ : GL_STREAM_DRAW);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);

    stream->width = width;
    stream->height = height;
    stream->device = device_retain(device);
    const char *wanted = getenv("WAKELAB_INTEROP");
    if (wanted && strcmp(wanted, "0") == 0)
        snprintf(stream->reason, sizeof stream->reason, "WAKELAB_INTEROP is 0");
    else
        stream->registered = device->operations->gl_register(device, stream->buffer,
                                                             stream->inbound, stream->reason);
    return WAKE_OK;
}

wake_status gl_stream_prepare(const GladGLContext *gl, gl_stream *stream, const gl_format *format,
                              device *device, int width, int height, int pitch) {
    if (!stream->texture) {
        gl->GenTextures(1, &stream->texture);
        gl->GenBuffers(1, &stream->buffer);
    }
    gl->BindTexture(GL_TEXTURE_2D, stream->texture);
    if (stream->device && stream->device->info.gpu == device->info.gpu && stream->width == width &&
        stream->height == height)
        return WAKE_OK;
    return set_up(gl, stream, format, device, width, height,
                  format->texel_bytes * (size_t)pitch * (size_t)height);
}

static wake_status map(const GladGLContext *gl, GLenum target, size_t bytes, GLbitfield access,
                       void **mapped) {
    *mapped = gl->MapBufferRange(target, 0, (GLsizeiptr)bytes, access);
    if (!*mapped)
        return fail(WAKE_ERROR_MEMORY, "OpenGL could not map a buffer of %zu bytes", bytes);
    return WAKE_OK;
}

wake_status gl_stream_fill(const GladGLContext *gl, gl_stream *stream, const gl_format *format,
                           device *device, const void *texels, int width, int height, int pitch) {
    const size_t bytes = format->texel_bytes * (size_t)pitch * (size_t)height;
    TRY(gl_stream_prepare(gl, stream, format, device, width, height, pitch));
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, stream->buffer);
    if (stream->registered) {
        device->operations->gl_write(device, stream->registered, texels, bytes);
    } else {
        void *mapped = nullptr;
        TRY(map(gl, GL_PIXEL_UNPACK_BUFFER, bytes, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT,
                &mapped));
        device->operations->download(device, mapped, texels, bytes);
        gl->UnmapBuffer(GL_PIXEL_UNPACK_BUFFER);
    }
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, pitch);
    gl->TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, format->layout, format->type, nullptr);
    return device_status(device);
}

wake_status gl_stream_drain(const GladGLContext *gl, gl_stream *stream, const gl_format *format,
                            device *device, void *texels) {
    const size_t bytes = format->texel_bytes * (size_t)stream->width * (size_t)stream->height;
    gl->BindTexture(GL_TEXTURE_2D, stream->texture);
    gl->BindBuffer(GL_PIXEL_PACK_BUFFER, stream->buffer);
    gl->GetTexImage(GL_TEXTURE_2D, 0, format->layout, format->type, nullptr);
    if (stream->registered) {
        device->operations->gl_read(device, texels, stream->registered, bytes);
    } else {
        void *mapped = nullptr;
        TRY(map(gl, GL_PIXEL_PACK_BUFFER, bytes, GL_MAP_READ_BIT, &mapped));
        device->operations->upload(device, texels, mapped, bytes);
        gl->UnmapBuffer(GL_PIXEL_PACK_BUFFER);
    }
    return device_status(device);
}

void gl_stream_release(const GladGLContext *gl, gl_stream *stream) {
    let_device_go(stream);
    gl->DeleteTextures(1, &stream->texture);
    gl->DeleteBuffers(1, &stream->buffer);
}
