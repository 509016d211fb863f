// The raster stage on CUDA. One kernel cuts each triangle's box into strips and queues them. In the
// next, a thread walks down one column of a strip. The depth test is an atomicMax on the pixel's
// key, so order does not matter.
#include "cuda/launch.cuh"
#include "frame/raster.h"

enum {
    STRIP_WIDTH = 8, // Most triangles are narrower than a warp.
    STRIP_HEIGHT = 16,
    THREADS = 128,
    MOST_STRIPS_ALONE = 16, // A triangle with more has them queued by its whole block.
    BLOCKS_PER_MULTIPROCESSOR = 20,
    CLEAR_THREADS = 256,
};

// A mesh has at most 2^24 triangles, and a picture 2^13 pixels a side.
struct alignas(8) strip {
    uint32_t triangle : 25, mesh : 3, last_row : 4;
    uint32_t left : 14, top : 14, last_column : 4;
};

// The first pair of the scratch memory counts the strips, and the rest are the queue.
static __device__ unsigned long long *strip_count(const raster_jobs &jobs) {
    return reinterpret_cast<unsigned long long *>(jobs.scratch);
}

static __device__ strip *queue(const raster_jobs &jobs) {
    return reinterpret_cast<strip *>(jobs.scratch) + 1;
}

static __device__ unsigned capacity(const raster_jobs &jobs) {
    return (unsigned)jobs.scratch_pairs - 1;
}

// Part of a column of pixels.
struct pixel_run {
    int x, top, bottom;
};

static __device__ __forceinline__ void fill(const raster_job &job, int index, pixel_run run,
                                            raster_point a, raster_point b, raster_point c,
                                            const alpha_mask *mask) {
    raster_triangle triangle;
    if (!raster_setup(a, b, c, raster_has_flag(&job, index, TRIANGLE_ONE_SIDED), run.x, run.top,
                      &triangle))
        return;
    lane_int edges[3] = {{triangle.edge[0]}, {triangle.edge[1]}, {triangle.edge[2]}};
    auto *keys = reinterpret_cast<unsigned long long *>(job.keys);
    auto pixel = (unsigned)pixel_index(&job.camera, run.x, run.top);
#pragma unroll 1
    for (int y = run.top; y <= run.bottom; y++, pixel += job.camera.pitch) {
        if (lane_any(raster_covers(edges))) {
            const lane_float depth_key = raster_depth_key(&triangle, {run.x}, {y});
            const unsigned bits = lane_bits(depth_key).value;
            if (!mask || lane_any(passes_alpha_test(&job, mask, {run.x}, {y}, depth_key)))
                atomicMax(keys + pixel, (unsigned long long)bits << 32 | (unsigned)index);
        }
        for (int e = 0; e < 3; e++)
            edges[e] += triangle.edge_dy[e];
    }
}

// This is separate from `draw`, so that ordinary triangles keep their corners in registers.
RARE_KERNEL void draw_clipped_or_masked(const raster_job &job, int index, pixel_run run) {
    raster_point polygon[MAX_CLIPPED_CORNERS];
    const int corners = raster_polygon(&job, index, polygon);
    const bool masked = raster_has_flag(&job, index, TRIANGLE_MASKED);
    const alpha_mask mask = masked ? load_mask(&job, index) : alpha_mask{};
    for (int i = 2; i < corners; i++)
        fill(job, index, run, polygon[0], polygon[i - 1], polygon[i], masked ? &mask : nullptr);
}

static __device__ __forceinline__ void draw(const raster_jobs &jobs, strip strip, int column) {
    const raster_job &job = jobs.meshes[strip.mesh];
    const pixel_run run = {(int)strip.left + column, (int)strip.top,
                           (int)strip.top + (int)strip.last_row};
    raster_point corners[3];
    if (raster_corners(&job, (int)strip.triangle, corners) &&
        !raster_has_flag(&job, (int)strip.triangle, TRIANGLE_MASKED))
        fill(job, (int)strip.triangle, run, corners[0], corners[1], corners[2], nullptr);
    else
        draw_clipped_or_masked(job, (int)strip.triangle, run);
}

// Draws a strip at once when the queue is full, which is slow but drops nothing.
RARE_KERNEL void draw_unqueued(const raster_jobs &jobs, strip strip) {
    for (int column = 0; column <= (int)strip.last_column; column++)
        draw(jobs, strip, column);
}

// A triangle's box, as rows of strips.
struct strip_grid {
    pixel_box box;
    int triangle, columns, count;
    unsigned first; // The index of its first strip within its block.
};

static __device__ strip_grid cut_into_strips(const raster_job &job, int index) {
    strip_grid grid = {};
    if (index >= job.mesh.triangle_count)
        return grid;
    const lane_box found = raster_boxes(&job, index);
    if (!lane_any(found.drawn | found.needs_clipping))
        return grid;
    grid.triangle = index;
    grid.box = {found.left.value, found.top.value, found.right.value, found.bottom.value};
    if (lane_any(found.needs_clipping))
        grid.box = raster_clipped_box(&job, index);
    const int width = grid.box.right - grid.box.left + 1;
    const int height = grid.box.bottom - grid.box.top + 1;
    if (width > 0 && height > 0) {
        grid.columns = round_up(width, STRIP_WIDTH) / STRIP_WIDTH;
        grid.count = grid.columns * (round_up(height, STRIP_HEIGHT) / STRIP_HEIGHT);
    }
    return grid;
}

// Queues every `stride`-th strip of a grid.
static __device__ void queue_strips(const raster_jobs &jobs, const strip_grid &grid,
                                    unsigned long long block_start, int first, int stride) {
    for (int i = first; i < grid.count; i += stride) {
        const int left = grid.box.left + i % grid.columns * STRIP_WIDTH;
        const int top = grid.box.top + i / grid.columns * STRIP_HEIGHT;
        const strip made = {(uint32_t)grid.triangle,
                            blockIdx.y,
                            (uint32_t)int_min(grid.box.bottom - top, STRIP_HEIGHT - 1),
                            (uint32_t)left,
                            (uint32_t)top,
                            (uint32_t)int_min(grid.box.right - left, STRIP_WIDTH - 1)};
        const unsigned long long slot = block_start + grid.first + (unsigned)i;
        if (slot < capacity(jobs))
            queue(jobs)[slot] = made;
        else
            draw_unqueued(jobs, made);
    }
}

static __global__ void raster_clear_kernel(const __grid_constant__ raster_jobs jobs) {
    const raster_job &job = jobs.meshes[blockIdx.y];
    const unsigned pair = blockIdx.x * CLEAR_THREADS + threadIdx.x;
    if (2 * pair < (unsigned)(job.camera.pitch * job.camera.height))
        reinterpret_cast<float4 *>(job.keys)[pair] = {};
    if (pair == 0 && blockIdx.y == 0)
        *strip_count(jobs) = 0;
}

// Each block reserves its space in the queue with one atomic addition.
static __global__ void raster_queue_kernel(const __grid_constant__ raster_jobs jobs) {
    __shared__ strip_grid large[THREADS];
    __shared__ unsigned large_count, block_strips;
    __shared__ unsigned long long block_start;
    const raster_job &job = jobs.meshes[blockIdx.y];
    const int first = (int)blockIdx.x * THREADS, rank = (int)threadIdx.x;
    if (first >= job.mesh.triangle_count)
        return;
    if (rank == 0)
        large_count = block_strips = 0;
    strip_grid grid = cut_into_strips(job, first + rank);
    if (!__syncthreads_or(grid.count))
        return;
    if (grid.count > 0)
        grid.first = atomicAdd(&block_strips, (unsigned)grid.count);
    if (grid.count > MOST_STRIPS_ALONE)
        large[atomicAdd(&large_count, 1U)] = grid;
    __syncthreads();
    if (rank == 0)
        block_start = atomicAdd(strip_count(jobs), (unsigned long long)block_strips);
    __syncthreads();
    if (grid.count <= MOST_STRIPS_ALONE)
        queue_strips(jobs, grid, block_start, 0, 1);
    for (unsigned i = 0; i < large_count; i++)
        queue_strips(jobs, large[i], block_start, rank, THREADS);
}

static __global__ void raster_strips_kernel(const __grid_constant__ raster_jobs jobs) {
    const unsigned long long asked = *strip_count(jobs);
    const unsigned count = asked < capacity(jobs) ? (unsigned)asked : capacity(jobs);
    for (unsigned slot = blockIdx.x * blockDim.y + threadIdx.y; slot < count;
         slot += gridDim.x * blockDim.y) {
        const strip strip = queue(jobs)[slot];
        if (threadIdx.x <= strip.last_column)
            draw(jobs, strip, (int)threadIdx.x);
    }
}

static void launch_rasterize(device *gpu, const raster_jobs *jobs) {
    if (jobs->count == 0)
        return;
    const camera &camera = jobs->meshes[0].camera;
    int triangles = 0;
    for (int i = 0; i < jobs->count; i++)
        triangles = int_max(triangles, jobs->meshes[i].mesh.triangle_count);
    launch(gpu, raster_clear_kernel,
           dim3(blocks_for(camera.pitch * camera.height / 2, CLEAR_THREADS), jobs->count),
           dim3(CLEAR_THREADS), *jobs);
    launch(gpu, raster_queue_kernel, dim3(blocks_for(triangles, THREADS), jobs->count),
           dim3(THREADS), *jobs);
    launch(gpu, raster_strips_kernel,
           dim3(as_cuda(gpu)->multiprocessors * BLOCKS_PER_MULTIPROCESSOR),
           dim3(STRIP_WIDTH, THREADS / STRIP_WIDTH), *jobs);
}

void install_raster_cuda(kernel_table *table) {
    table->rasterize = launch_rasterize;
}
