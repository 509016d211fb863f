#include "view/targets.h"

#include "view/frame.h"

#include <stdlib.h>
#include <string.h>

void release_targets(view_targets *targets) {
    sampler_release(targets->work.device, &targets->volume);
    sampler_release(targets->work.device, &targets->glints);
    work_release(&targets->work);
    free(targets->patches.items);
}

wake_status read_frame(view_targets *targets, const drawn_frame *frame, void *to) {
    const size_t element = frame->is_image ? 1 : sizeof(float);
    const size_t stored = 4 * element, wanted = (size_t)frame->components * element;
    const size_t width = (size_t)frame->width, row_bytes = stored * (size_t)frame->pitch;
    char *pixels = to, *padded = to;
    if (row_bytes != wanted * width)
        TRY(work_staging(&targets->work, row_bytes * (size_t)frame->height, &padded));
    targets->work.device->operations->download(targets->work.device, padded, frame->buffer->memory,
                                               row_bytes * (size_t)frame->height);
    if (padded == pixels)
        return WAKE_OK;
    for (int y = 0; y < frame->height; y++, padded += row_bytes)
        for (size_t x = 0; x < width; x++)
            for (size_t word = 0; word < wanted; word += 4, pixels += 4)
                memcpy(pixels, padded + x * stored + word, 4);
    return WAKE_OK;
}

wake_status share_frame(view_targets *targets, const drawn_frame *frame, wake_array *pixels) {
    *pixels = (wake_array){.data = frame->buffer->memory,
                           .bytes = frame->is_image,
                           .dimensions = 3,
                           .shape = {frame->height, frame->width, frame->components},
                           .strides = {4L * frame->pitch, 4, 1}};
    return buffer_share(targets->work.device, frame->buffer, pixels);
}

// The water's depth is merged in only when it is asked for, so other frames do not pay for it.
wake_status finish_color_and_depth(view_targets *targets) {
    lit_frame *lit = &targets->lit;
    if (!lit->records.buffer)
        return fail(WAKE_ERROR_VALUE, "there is no color and depth: render the image or the "
                                      "linear channel first");
    if (!lit->merged)
        targets->work.device->run.merge_depth(targets->work.device, &lit->merge,
                                              pixel_items(&lit->merge.camera));
    lit->merged = true;
    return WAKE_OK;
}
