// Copies of textures for a GPU's texture units.
#include "devices/device.h"

#include <string.h>

wake_status sampler_reserve(device *device, sampler *current, sampler_shape shape) {
    if (!device->info.texture_units || memcmp(&shape, &current->shape, sizeof shape) == 0)
        return WAKE_OK;
    sampler made = {.shape = shape};
    if (!device->operations->make_sampler(device, &made)) {
        sampler_release(device, &made);
        TRY(device_status(device));
        return fail(WAKE_ERROR_MEMORY, "out of memory on %s: could not make a texture of %d x %d",
                    device->info.name, shape.size[0], shape.size[1]);
    }
    sampler_release(device, current);
    *current = made;
    return WAKE_OK;
}

void sampler_fill(device *device, const sampler *sampler, sampler_source source) {
    if (sampler->storage)
        device->operations->fill_sampler(device, sampler, source);
}

void sampler_release(device *device, sampler *sampler) {
    if (sampler->storage) {
        device->operations->submit(device);
        device->operations->release_sampler(device, sampler);
    }
    memset(sampler, 0, sizeof *sampler);
}
