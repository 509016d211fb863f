#include "devices/workspace.h"

#include <stdlib.h>
#include <string.h>

wake_status work_reserve(workspace *work, int which, size_t bytes, void *memory_address) {
    buffer *buffer = &work->buffers[which];
    TRY(buffer_reserve(work->device, buffer, bytes + sizeof(float[WIDEST_LANES][4])));
    memcpy(memory_address, &buffer->memory, sizeof buffer->memory);
    return WAKE_OK;
}

wake_status work_staging(workspace *work, size_t bytes, void *memory_address) {
    TRY(list_reserve(&work->staging, bytes + 1));
    memcpy(memory_address, &work->staging.items, sizeof work->staging.items);
    return WAKE_OK;
}

wake_status work_upload(workspace *work, int which, size_t bytes, void *memory_address) {
    buffer *buffer = &work->buffers[which];
    TRY(buffer_fill(work->device, buffer, work->staging.items, bytes));
    memcpy(memory_address, &buffer->memory, sizeof buffer->memory);
    return WAKE_OK;
}

void work_release(workspace *work) {
    for (int i = 0; i < WORKSPACE_BUFFERS; i++)
        buffer_release(work->device, &work->buffers[i]);
    free(work->staging.items);
}
