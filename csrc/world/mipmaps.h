// The layout of a texture's mip levels in records, which frame/jobs.h describes.
#pragma once

#include "frame/jobs.h"
#include "wakelab.h"

// Gives the records of a texture that has been checked, on the host, for the caller to free.
wake_status texture_prepare(const wake_texture_desc *desc, uint32_t **records, texture *view);

// Writes the records of one frame of a flipbook. `scratch` has a float for each of its texels.
void flipbook_prepare(const uint16_t *texels, int log2_size, float *scratch, uint32_t *records);
