// Filtering as the programming guide's "Texture Fetching" gives it: texel centers lie at halves,
// and each weight is a fixed-point number with 8 bits of fraction.
#include "state.h"

#include <algorithm>
#include <vector>

struct stand_in_level {
    cudaMipmappedArray_t array;
    int size[3];
    char *texels;
};

struct stand_in_array {
    int gpu, dimensions;
    size_t texel_bytes, bytes;
    bool writable;
    std::vector<stand_in_level> levels;
};

namespace {

struct surface_object {
    cudaArray_t level;
};

struct texture_object {
    cudaMipmappedArray_t array;
    cudaTextureDesc desc;
};

template <typename Object> Object *object_of(unsigned long long handle) {
    return reinterpret_cast<Object *>(handle); // NOLINT(performance-no-int-to-ptr)
}

size_t texel_count(const stand_in_level &level) {
    return static_cast<size_t>(level.size[0]) * level.size[1] * level.size[2];
}

char *texel_at(const stand_in_level &level, const int *at) {
    const size_t index =
        (static_cast<size_t>(at[2]) * level.size[1] + at[1]) * level.size[0] + at[0];
    return level.texels + index * level.array->texel_bytes;
}

// A coordinate as a whole number and a weight for the next.
struct fixed_point {
    int whole;
    float weight;

    explicit fixed_point(float value) {
        const int steps = static_cast<int>(std::floor(value * 256 + 0.5f));
        whole = steps >> 8;
        weight = static_cast<float>(steps & 255) / 256;
    }
};

void add_level(const texture_object &texture, int index, const float *at, float weight,
               float sum[4]) {
    const stand_in_level &level = texture.array->levels[index];
    const int dimensions = texture.array->dimensions;
    int texels[3][2] = {};
    float weights[3][2] = {};
    for (int axis = 0; axis < dimensions; axis++) {
        const int size = level.size[axis];
        const bool normalized = texture.desc.normalizedCoords != 0;
        const bool wraps = normalized && texture.desc.addressMode[axis] == cudaAddressModeWrap;
        float x = wraps ? at[axis] - std::floor(at[axis]) : at[axis];
        x = std::fmin(std::fmax(normalized ? x * static_cast<float>(size) : x, 0.0f),
                      static_cast<float>(size));
        const fixed_point place(x - 0.5f);
        for (int side = 0; side < 2; side++) {
            const int texel = place.whole + side;
            texels[axis][side] = wraps ? (texel + size) % size : std::clamp(texel, 0, size - 1);
            weights[axis][side] = side ? place.weight : 1 - place.weight;
        }
    }
    for (int corner = 0; corner < 1 << dimensions; corner++) {
        int texel[3] = {};
        float share = weight;
        for (int axis = 0; axis < dimensions; axis++) {
            texel[axis] = texels[axis][corner >> axis & 1];
            share *= weights[axis][corner >> axis & 1];
        }
        uint64_t word = 0;
        memcpy(&word, texel_at(level, texel), texture.array->texel_bytes);
        const size_t bits = 2 * texture.array->texel_bytes, most = (size_t{1} << bits) - 1;
        for (size_t field = 0; field < 4; field++)
            sum[field] +=
                share * static_cast<float>(word >> field * bits & most) / static_cast<float>(most);
    }
}

} // namespace

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *array,
                                     const cudaChannelFormatDesc *format, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
    if (extent.width == 0 || extent.height == 0 || levels == 0 ||
        std::max({extent.width, extent.height, extent.depth}) >> (levels - 1) == 0)
        return cudaErrorInvalidValue;
    auto *made = new stand_in_array{current_gpu(),
                                    extent.depth > 0 ? 3 : 2,
                                    static_cast<size_t>(format->x) / 2,
                                    0,
                                    (flags & cudaArraySurfaceLoadStore) != 0,
                                    {}};
    for (unsigned i = 0; i < levels; i++) {
        auto halved = [i](size_t size) { return std::max(static_cast<int>(size >> i), 1); };
        made->levels.push_back(
            {made, {halved(extent.width), halved(extent.height), halved(extent.depth)}, nullptr});
        made->bytes += texel_count(made->levels.back()) * made->texel_bytes;
    }
    char *texels = static_cast<char *>(take_memory(made->bytes));
    if (!texels) {
        delete made;
        return cudaErrorMemoryAllocation;
    }
    for (stand_in_level &level : made->levels) {
        level.texels = texels;
        texels += texel_count(level) * made->texel_bytes;
    }
    *array = made;
    return cudaSuccess;
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *level, cudaMipmappedArray_t array,
                                       unsigned index) {
    if (index >= array->levels.size())
        return cudaErrorInvalidValue;
    *level = &array->levels[index];
    return cudaSuccess;
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
    return_memory(array->levels[0].texels, array->bytes);
    delete array;
    return cudaSuccess;
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                    const cudaResourceDesc *resource) {
    if (resource->resType != cudaResourceTypeArray || !resource->res.array.array->array->writable)
        return cudaErrorInvalidValue;
    *surface = reinterpret_cast<uintptr_t>(new surface_object{resource->res.array.array});
    return cudaSuccess;
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
    delete object_of<surface_object>(surface);
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *desc, const void *) {
    if (resource->resType != cudaResourceTypeMipmappedArray ||
        desc->readMode != cudaReadModeNormalizedFloat || desc->filterMode != cudaFilterModeLinear ||
        desc->mipmapFilterMode != cudaFilterModeLinear || !desc->disableTrilinearOptimization)
        misuse("only true trilinear filtering of normalized integers is modeled");
    *texture = reinterpret_cast<uintptr_t>(new texture_object{resource->res.mipmap.mipmap, *desc});
    return cudaSuccess;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    delete object_of<texture_object>(texture);
    return cudaSuccess;
}

void stand_in_write(cudaSurfaceObject_t surface, const void *texel, size_t bytes, int x_bytes,
                    int y, int z) {
    const stand_in_level &level = *object_of<surface_object>(surface)->level;
    const int at[] = {x_bytes / static_cast<int>(bytes), y, z};
    for (int axis = 0; axis < 3; axis++)
        if (at[axis] < 0 || at[axis] >= level.size[axis])
            misuse("a write is outside its surface");
    if (bytes != level.array->texel_bytes || x_bytes % bytes != 0)
        misuse("a write to a surface is not of one whole texel");
    memcpy(texel_at(level, at), texel, bytes);
}

float4 stand_in_fetch(cudaTextureObject_t handle, int dimensions, const float *at, float level) {
    const texture_object &texture = *object_of<texture_object>(handle);
    if (texture.array->gpu != running_gpu || texture.array->dimensions != dimensions)
        misuse("a fetch is from a texture of another GPU, or of another shape");
    const float last = std::fmin(texture.desc.maxMipmapLevelClamp,
                                 static_cast<float>(texture.array->levels.size() - 1));
    const fixed_point between(std::fmin(std::fmax(level, 0.0f), last));
    float sum[4] = {};
    add_level(texture, between.whole, at, 1 - between.weight, sum);
    if (between.weight > 0)
        add_level(texture, between.whole + 1, at, between.weight, sum);
    return {sum[0], sum[1], sum[2], sum[3]};
}
