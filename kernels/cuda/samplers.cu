// Copies of textures in CUDA arrays, which the texture units filter.
#include "cuda/launch.cuh"
#include "frame/texture.h"

#include <cstdlib>

enum { MAX_LEVELS = 13 };

struct sampler_storage {
    cudaMipmappedArray_t array;
    cudaSurfaceObject_t levels[MAX_LEVELS]; // For writing each mip level, the largest first.
};

struct fill_sampler_job {
    sampler_shape shape;
    sampler_source source;
    cudaSurfaceObject_t levels[MAX_LEVELS];
};

// A volume stacks its two planes along z, and has no mip levels.
static cudaExtent extent_of(const sampler_shape &shape) {
    return {(size_t)shape.size[0], (size_t)shape.size[1],
            shape.format == SAMPLER_VOLUME ? 2 * (size_t)shape.size[2] : 0};
}

static int level_count(const sampler_shape &shape) {
    return shape.format == SAMPLER_VOLUME ? 1 : lowest_bit((unsigned)shape.size[0]) + 1;
}

static cudaTextureDesc filtering_of(const sampler_shape &shape) {
    cudaTextureDesc desc = {};
    for (cudaTextureAddressMode &mode : desc.addressMode)
        mode = shape.format == SAMPLER_VOLUME ? cudaAddressModeClamp : cudaAddressModeWrap;
    desc.normalizedCoords = shape.format != SAMPLER_VOLUME;
    desc.readMode = cudaReadModeNormalizedFloat;
    desc.filterMode = desc.mipmapFilterMode = cudaFilterModeLinear;
    desc.maxMipmapLevelClamp = (float)(level_count(shape) - 1);
    desc.disableTrilinearOptimization = 1; // pixel_size already snaps to whole mip levels.
    return desc;
}

static cudaError_t make_objects(sampler *sampler, sampler_storage *storage) {
    const int bits = sampler->shape.format == SAMPLER_BYTES ? 8 : 16;
    const cudaChannelFormatDesc format = {bits, bits, bits, bits, cudaChannelFormatKindUnsigned};
    const int levels = level_count(sampler->shape);
    cudaError_t error =
        cudaMallocMipmappedArray(&storage->array, &format, extent_of(sampler->shape),
                                 (unsigned)levels, cudaArraySurfaceLoadStore);
    for (int level = 0; level < levels && error == cudaSuccess; level++) {
        cudaResourceDesc one = {};
        one.resType = cudaResourceTypeArray;
        error = cudaGetMipmappedArrayLevel(&one.res.array.array, storage->array, (unsigned)level);
        if (error == cudaSuccess)
            error = cudaCreateSurfaceObject(&storage->levels[level], &one);
    }
    if (error != cudaSuccess)
        return error;
    cudaResourceDesc all = {};
    all.resType = cudaResourceTypeMipmappedArray;
    all.res.mipmap.mipmap = storage->array;
    const cudaTextureDesc filtering = filtering_of(sampler->shape);
    return cudaCreateTextureObject(&sampler->handle, &all, &filtering, nullptr);
}

bool cuda_make_sampler(device *gpu, sampler *sampler) {
    current_device guard(gpu);
    auto *storage = static_cast<sampler_storage *>(calloc(1, sizeof(sampler_storage)));
    if (!storage)
        return false;
    sampler->storage = storage;
    const cudaError_t error = make_objects(sampler, storage);
    if (error != cudaErrorMemoryAllocation)
        cuda_check(gpu, error, "make a texture");
    return error == cudaSuccess;
}

void cuda_release_sampler(device *gpu, sampler *sampler) {
    current_device guard(gpu);
    auto *storage = static_cast<sampler_storage *>(sampler->storage);
    cuda_check(gpu, cudaDeviceSynchronize(), "finish its work");
    if (sampler->handle)
        cudaDestroyTextureObject(sampler->handle);
    for (cudaSurfaceObject_t level : storage->levels)
        if (level)
            cudaDestroySurfaceObject(level);
    if (storage->array)
        cudaFreeMipmappedArray(storage->array);
    free(storage);
}

// The rows of all mip levels are numbered in sequence, the smallest level first, so the level of
// size 2^n starts at row 2^n - 1.
KERNEL void fill_levels(const fill_sampler_job *job, int x, int row, int) {
    const int log2_size = 31 - __clz(row + 1), y = row + 1 - (1 << log2_size);
    if (x >= 1 << log2_size)
        return;
    const int word = 2 * lane_int_first(record_of(lane_integer(log2_size), {x}, {y}));
    const cudaSurfaceObject_t level =
        job->levels[lowest_bit((unsigned)job->shape.size[0]) - log2_size];
    const uint32_t *const *planes = job->source.planes;
    if (job->shape.format == SAMPLER_BYTES)
        surf2Dwrite(planes[0][word], level, x * (int)sizeof(uint32_t), y);
    else
        surf2Dwrite(uint2{planes[0][word], planes[1][word]}, level, x * (int)sizeof(uint2), y);
}

KERNEL void fill_cells(const fill_sampler_job *job, int x, int y, int layer) {
    const int *size = job->shape.size;
    const int plane = layer / size[2], row = layer % size[2] * size[1] + y;
    const lane_float word = lane_load(job->source.planes[plane] + (row * job->source.pitch + x));
    unsigned fields[3];
    for (int i = 0; i < 3; i++)
        fields[i] = (unsigned)lane_int_first(pack_field(texel_field(word, 10, i), 16, 0));
    surf3Dwrite(uint2{fields[0] | fields[1] << 16, fields[2]}, job->levels[0],
                x * (int)sizeof(uint2), y, layer);
}

MAP_LAUNCHER(fill_levels, fill_sampler_job)
MAP_LAUNCHER(fill_cells, fill_sampler_job)

void cuda_fill_sampler(device *gpu, const sampler *sampler, sampler_source source) {
    fill_sampler_job job = {sampler->shape, source, {}};
    memcpy(job.levels, static_cast<sampler_storage *>(sampler->storage)->levels, sizeof job.levels);
    const int *size = job.shape.size;
    if (job.shape.format == SAMPLER_VOLUME)
        launch_fill_cells(gpu, &job, {size[0], size[1], 2 * size[2]});
    else
        launch_fill_levels(gpu, &job, {size[0], 2 * size[0] - 1, 1});
}
