// The raster stage on CUDA. A thread draws a small triangle alone, and queues a large one to be
// drawn a tile at a time by warps. Keys meet through atomicMax, so order does not matter.
#include "cuda/launch.cuh"
#include "frame/raster.h"

enum {
    WARP = 32,
    TILE = WARP,
    SMALL_AREA = 128, // Pixels in the box of a triangle that one thread draws.
    WARPS_PER_BLOCK = 4,
    BLOCKS_PER_MULTIPROCESSOR = 8,
};

// The scratch memory: the first entry counts those that were asked for, and the rest are the queue.
struct queued_tile {
    int32_t triangle;
    int16_t column, row;
};

static __device__ unsigned long long *asked_for(const raster_job &job) {
    return reinterpret_cast<unsigned long long *>(job.scratch);
}

static __device__ queued_tile *queue(const raster_job &job) {
    return reinterpret_cast<queued_tile *>(job.scratch) + 1;
}

static __device__ void fill(const raster_job &job, int index, pixel_box box, raster_point a,
                            raster_point b, raster_point c) {
    raster_triangle triangle;
    if (!raster_setup(a, b, c, box.left, box.top, &triangle))
        return;
    auto *keys = reinterpret_cast<unsigned long long *>(job.keys);
    for (lane_int y = {box.top}; y.value <= box.bottom; y += 1)
        for (lane_int x = {box.left}; x.value <= box.right; x += 1) {
            const lane_int edges[3] = {raster_edge(&triangle, 0, x, y),
                                       raster_edge(&triangle, 1, x, y),
                                       raster_edge(&triangle, 2, x, y)};
            if (!lane_any(raster_covers(edges)))
                continue;
            const unsigned long long nearness = lane_bits(raster_nearness(&triangle, x, y)).value;
            atomicMax(keys + pixel_index(&job.camera, x.value, y.value),
                      nearness << 32 | (unsigned)index);
        }
}

// Apart from `draw`, so that whole triangles keep their corners in registers.
RARE_KERNEL void draw_clipped(const raster_job &job, int index, pixel_box box) {
    raster_point polygon[MAX_CLIPPED_CORNERS];
    const int corners = raster_polygon(&job, index, polygon);
    for (int i = 2; i < corners; i++)
        fill(job, index, box, polygon[0], polygon[i - 1], polygon[i]);
}

// Draws the part of a triangle in a box of at most RASTER_SPAN pixels a side.
static __device__ void draw(const raster_job &job, int index, pixel_box box) {
    raster_point corners[3];
    if (raster_corners(&job, index, corners))
        fill(job, index, box, corners[0], corners[1], corners[2]);
    else
        draw_clipped(job, index, box);
}

static __device__ pixel_box tile_box(const camera &camera, queued_tile tile) {
    return {tile.column * TILE, tile.row * TILE,
            int_min((tile.column + 1) * TILE, camera.width) - 1,
            int_min((tile.row + 1) * TILE, camera.height) - 1};
}

static __global__ void __launch_bounds__(WARP *WARPS_PER_BLOCK)
    raster_triangles_kernel(const __grid_constant__ raster_job job) {
    const int index = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (index >= job.mesh.triangle_count)
        return;
    const lane_box found = raster_boxes(&job, index);
    if (!lane_any(found.drawn | found.needs_clipping))
        return;
    pixel_box box = {found.left.value, found.top.value, found.right.value, found.bottom.value};
    if (lane_any(found.needs_clipping))
        box = raster_clipped_box(&job, index);
    const int width = box.right - box.left + 1, height = box.bottom - box.top + 1;
    if (width <= 0 || height <= 0)
        return;
    if (width * height <= SMALL_AREA && int_max(width, height) <= RASTER_SPAN) {
        draw(job, index, box);
        return;
    }

    const int left = box.left / TILE, right = box.right / TILE;
    const int top = box.top / TILE, bottom = box.bottom / TILE;
    const unsigned long long tiles = (unsigned long long)(right - left + 1) * (bottom - top + 1);
    unsigned long long slot = atomicAdd(asked_for(job), tiles);
    for (int row = top; row <= bottom; row++)
        for (int column = left; column <= right; column++, slot++) {
            const queued_tile tile = {index, (int16_t)column, (int16_t)row};
            if (slot < (unsigned)job.scratch_pairs - 1)
                queue(job)[slot] = tile;
            else // A full queue slows down, and drops nothing.
                draw(job, index, tile_box(job.camera, tile));
        }
}

static __global__ void __launch_bounds__(WARP *WARPS_PER_BLOCK)
    raster_tiles_kernel(const __grid_constant__ raster_job job) {
    const unsigned long long asked = *asked_for(job);
    const unsigned capacity = (unsigned)job.scratch_pairs - 1;
    const unsigned count = asked < capacity ? (unsigned)asked : capacity;
    for (unsigned slot = blockIdx.x * blockDim.y + threadIdx.y; slot < count;
         slot += gridDim.x * blockDim.y) {
        const queued_tile tile = queue(job)[slot];
        pixel_box column = tile_box(job.camera, tile);
        column.left += (int)threadIdx.x;
        column.right = int_min(column.right, column.left);
        draw(job, tile.triangle, column);
    }
}

static void launch_rasterize(device *gpu, const raster_job *job) {
    const size_t pixels = (size_t)job->camera.pitch * (size_t)job->camera.height;
    gpu->operations->clear(gpu, job->keys, pixels * sizeof(uint64_t));
    gpu->operations->clear(gpu, job->scratch, sizeof(queued_tile));
    const unsigned threads = WARP * WARPS_PER_BLOCK;
    launch(gpu, raster_triangles_kernel, dim3(blocks_for(job->mesh.triangle_count, threads)),
           dim3(threads), *job);
    launch(gpu, raster_tiles_kernel,
           dim3(as_cuda(gpu)->multiprocessors * BLOCKS_PER_MULTIPROCESSOR),
           dim3(WARP, WARPS_PER_BLOCK), *job);
}

void install_raster_cuda(kernel_table *table) {
    table->rasterize = launch_rasterize;
}
