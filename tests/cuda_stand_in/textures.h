// The stand-in's CUDA arrays, surfaces and texture units.
#pragma once

using cudaArray_t = struct stand_in_level *;
using cudaMipmappedArray_t = struct stand_in_array *;
using cudaTextureObject_t = unsigned long long;
using cudaSurfaceObject_t = unsigned long long;

enum cudaChannelFormatKind { cudaChannelFormatKindUnsigned = 1 };
enum cudaResourceType { cudaResourceTypeArray, cudaResourceTypeMipmappedArray };
enum cudaTextureAddressMode { cudaAddressModeWrap, cudaAddressModeClamp };
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum { cudaArraySurfaceLoadStore = 2 };

struct cudaChannelFormatDesc {
    int x, y, z, w;
    cudaChannelFormatKind f;
};
struct cudaExtent {
    size_t width, height, depth;
};
struct cudaResourceDesc {
    cudaResourceType resType;
    union {
        struct {
            cudaArray_t array;
        } array;
        struct {
            cudaMipmappedArray_t mipmap;
        } mipmap;
    } res;
};
struct cudaTextureDesc {
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode, mipmapFilterMode;
    cudaTextureReadMode readMode;
    int normalizedCoords, disableTrilinearOptimization;
    float maxMipmapLevelClamp;
};

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *array,
                                     const cudaChannelFormatDesc *format, cudaExtent extent,
                                     unsigned levels, unsigned flags);
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *level, cudaMipmappedArray_t array,
                                       unsigned index);
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface, const cudaResourceDesc *resource);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface);
cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *desc, const void *view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture);

void stand_in_write(cudaSurfaceObject_t surface, const void *texel, size_t bytes, int x_bytes,
                    int y, int z);
FOR_LIBRARIES float4 stand_in_fetch(cudaTextureObject_t texture, int dimensions, const float *at,
                                    float level);

template <typename T> void surf2Dwrite(T texel, cudaSurfaceObject_t surface, int x_bytes, int y) {
    stand_in_write(surface, &texel, sizeof texel, x_bytes, y, 0);
}
template <typename T>
void surf3Dwrite(T texel, cudaSurfaceObject_t surface, int x_bytes, int y, int z) {
    stand_in_write(surface, &texel, sizeof texel, x_bytes, y, z);
}
template <typename T> T tex2DLod(cudaTextureObject_t texture, float x, float y, float level) {
    const float at[] = {x, y};
    return stand_in_fetch(texture, 2, at, level);
}
template <typename T>
T tex3DLod(cudaTextureObject_t texture, float x, float y, float z, float level) {
    const float at[] = {x, y, z};
    return stand_in_fetch(texture, 3, at, level);
}
