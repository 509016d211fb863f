// Scratch memory on a device and on the host. It grows to fit, and is then reused.
#pragma once

#include "devices/device.h"
#include "lists/list.h"

enum { WORKSPACE_BUFFERS = 32 };

// Zero-initialize it, and set `device`. Its owner assigns the buffers' indices.
typedef struct workspace {
    device *device;
    buffer buffers[WORKSPACE_BUFFERS];
    LIST(char) staging;
} workspace;

// Makes room in a buffer on the device. `memory_address` is where its address goes.
wake_status work_reserve(workspace *work, int which, size_t bytes, void *memory_address);

// Reserves staging memory on the host, which is valid until the next call.
wake_status work_staging(workspace *work, size_t bytes, void *memory_address);

// Sends the start of the staging memory to a buffer.
wake_status work_upload(workspace *work, int which, size_t bytes, void *memory_address);

void work_release(workspace *work);
