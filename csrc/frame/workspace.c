#include "scene/scene.h"

#include <stdlib.h>
#include <string.h>

wake_status work_reserve(wake_scene *scene, int which, size_t bytes, void *memory_address) {
    buffer *buffer = &scene->work.buffers[which];
    TRY(buffer_reserve(scene->device, buffer, bytes + sizeof(float[WIDEST_LANES][4])));
    memcpy(memory_address, &buffer->memory, sizeof buffer->memory);
    return WAKE_OK;
}

wake_status work_staging(wake_scene *scene, size_t bytes, void *memory_address) {
    TRY(list_reserve(&scene->work.staging, bytes + 1));
    memcpy(memory_address, &scene->work.staging.items, sizeof scene->work.staging.items);
    return WAKE_OK;
}

wake_status work_upload(wake_scene *scene, int which, size_t bytes, void *memory_address) {
    buffer *buffer = &scene->work.buffers[which];
    TRY(buffer_fill(scene->device, buffer, scene->work.staging.items, bytes));
    memcpy(memory_address, &buffer->memory, sizeof buffer->memory);
    return WAKE_OK;
}

void release_workspace(device *device, workspace *work) {
    for (int i = 0; i < WORK_COUNT; i++)
        buffer_release(device, &work->buffers[i]);
    sampler_release(device, &work->waves);
    sampler_release(device, &work->volume);
    sampler_release(device, &work->glints);
    free(work->patches.items);
    free(work->staging.items);
}
