// The raster stage on the CPU. One thread owns a tile, and finds its triangles through the boxes
// of chunks of them. Lanes cover a block of pixels four wide, which suits small triangles.
#include "frame/raster.h"
#include "cpu/targets.h"
#include "devices/device.h"
#include "devices/threads.h"

enum {
    TILE = RASTER_SPAN,
    CHUNK = 128, // Triangles.
    CHUNKS_PER_TASK = 16,
    BLOCK_WIDTH = 4,
    BLOCK_HEIGHT = LANE_COUNT / BLOCK_WIDTH,
    NO_BOX = 0x7fff7fff, // A first corner that is past every tile.
};

// Boxes, with x in the low half of a word and y in the high half.
typedef struct box_list {
    int32_t *first, *last;
} box_list;

typedef struct mesh_boxes {
    const raster_job *job;
    box_list triangles, chunks;
    int chunk_count;
} mesh_boxes;

typedef struct tile {
    lane_float depth_key[TILE / BLOCK_HEIGHT][TILE / BLOCK_WIDTH];
    lane_int triangle[TILE / BLOCK_HEIGHT][TILE / BLOCK_WIDTH];
    pixel_box box;
} tile;

static void bound_chunk(const raster_job *job, box_list triangles, box_list chunks, int chunk) {
    lane_int low[2] = {lane_integer(0x7fff), lane_integer(0x7fff)}, high[2] = {{0}, {0}};
    const int end = int_min((chunk + 1) * CHUNK, job->mesh.triangle_count);
    for (int first = chunk * CHUNK; first < end; first += LANE_COUNT) {
        lane_box box = raster_boxes(job, first);
        for (unsigned bits = lane_mask_bits(box.needs_clipping); bits; bits &= bits - 1) {
            const lane_mask here = lane_int_equal(lane_sequence(0), lowest_bit(bits));
            const pixel_box clipped = raster_clipped_box(job, first + lowest_bit(bits));
            if (clipped.left > clipped.right || clipped.top > clipped.bottom)
                continue;
            box.drawn |= here;
            box.left = lane_int_select(here, clipped.left, box.left);
            box.top = lane_int_select(here, clipped.top, box.top);
            box.right = lane_int_select(here, clipped.right, box.right);
            box.bottom = lane_int_select(here, clipped.bottom, box.bottom);
        }
        const lane_int left = lane_int_select(box.drawn, box.left, 0x7fff);
        const lane_int top = lane_int_select(box.drawn, box.top, 0x7fff);
        const lane_int right = lane_int_select(box.drawn, box.right, 0);
        const lane_int bottom = lane_int_select(box.drawn, box.bottom, 0);
        lane_store(triangles.first + first, lane_from_bits(left | top << 16));
        lane_store(triangles.last + first, lane_from_bits(right | bottom << 16));
        low[0] = lane_int_min(low[0], left);
        low[1] = lane_int_min(low[1], top);
        high[0] = lane_int_max(high[0], right);
        high[1] = lane_int_max(high[1], bottom);
    }
    chunks.first[chunk] = chunks.last[chunk] = 0;
    for (int axis = 0; axis < 2; axis++) {
        chunks.first[chunk] |= (int)-lane_max_across(-lane_to_float(low[axis])) << 16 * axis;
        chunks.last[chunk] |= (int)lane_max_across(lane_to_float(high[axis])) << 16 * axis;
    }
}

// A bit for each of the boxes from `index` that meets `area`.
KERNEL unsigned boxes_meeting(box_list boxes, int index, pixel_box area) {
    const lane_int first = lane_bits(lane_load(boxes.first + index));
    const lane_int last = lane_bits(lane_load(boxes.last + index));
    const lane_int gaps = (area.right - (first & 0xffff)) | (area.bottom - (first >> 16)) |
                          ((last & 0xffff) - area.left) | ((last >> 16) - area.top);
    return lane_mask_bits(lane_int_less(-1, gaps));
}

// `box` is in the tile's own pixels. `mask` is null for an opaque triangle.
KERNEL void fill(const raster_job *job, tile *tile, const raster_triangle *triangle, int index,
                 pixel_box box, const alpha_mask *mask) {
    const int first_column = box.left / BLOCK_WIDTH, first_row = box.top / BLOCK_HEIGHT;
    const lane_int first_x = (lane_sequence(0) & 3) + (tile->box.left + first_column * BLOCK_WIDTH);
    lane_int y = (lane_sequence(0) >> 2) + (tile->box.top + first_row * BLOCK_HEIGHT);
    lane_int row_edges[3];
    for (int e = 0; e < 3; e++)
        row_edges[e] = raster_edge(triangle, e, first_x, y);

    for (int row = first_row; row <= box.bottom / BLOCK_HEIGHT; row++, y += BLOCK_HEIGHT) {
        lane_int x = first_x, edges[3] = {row_edges[0], row_edges[1], row_edges[2]};
        for (int column = first_column; column <= box.right / BLOCK_WIDTH;
             column++, x += BLOCK_WIDTH) {
            lane_float *nearest = &tile->depth_key[row][column];
            const lane_float depth_key = raster_depth_key(triangle, x, y);
            // Triangles come in order, so a tie goes to the later one, as it does on the GPU.
            lane_mask wins = raster_covers(edges) & ~lane_less(depth_key, *nearest);
            if (mask && lane_any(wins))
                wins &= passes_alpha_test(job, mask, x, y, lane_select(wins, depth_key, 1.0f));
            *nearest = lane_select(wins, depth_key, *nearest);
            tile->triangle[row][column] = lane_int_select(wins, index, tile->triangle[row][column]);
            for (int e = 0; e < 3; e++)
                edges[e] += triangle->edge_dx[e] * BLOCK_WIDTH;
        }
        for (int e = 0; e < 3; e++)
            row_edges[e] += triangle->edge_dy[e] * BLOCK_HEIGHT;
    }
}

// This is a loop of its own, so that opaque triangles pay nothing for masks.
RARE_KERNEL void fill_masked(const raster_job *job, tile *tile, const raster_triangle *triangle,
                             int index, pixel_box box) {
    const alpha_mask mask = load_mask(job, index);
    fill(job, tile, triangle, index, box, &mask);
}

static void draw(const raster_job *job, box_list triangles, int index, tile *tile) {
    const int32_t first = triangles.first[index], last = triangles.last[index];
    const pixel_box box = {int_max((first & 0xffff) - tile->box.left, 0),
                           int_max((first >> 16) - tile->box.top, 0),
                           int_min((last & 0xffff) - tile->box.left, TILE - 1),
                           int_min((last >> 16) - tile->box.top, TILE - 1)};
    raster_point polygon[MAX_CLIPPED_CORNERS];
    const int corners =
        raster_corners(job, index, polygon) ? 3 : raster_polygon(job, index, polygon);
    for (int i = 2; i < corners; i++) {
        raster_triangle triangle;
        if (!raster_setup(polygon[0], polygon[i - 1], polygon[i],
                          raster_has_flag(job, index, TRIANGLE_ONE_SIDED), tile->box.left,
                          tile->box.top, &triangle))
            continue;
        if (raster_has_flag(job, index, TRIANGLE_MASKED))
            fill_masked(job, tile, &triangle, index, box);
        else
            fill(job, tile, &triangle, index, box, nullptr);
    }
}

// Writes whole lanes, so the padding at the end of each row holds valid keys too.
static void write_keys(const raster_job *job, const tile *tile) {
    const int width = int_min(TILE, job->camera.pitch - tile->box.left);
    int32_t blocks[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++)
        blocks[i] = i * BLOCK_HEIGHT;
    for (int y = 0; y < TILE && tile->box.top + y < job->camera.height; y++) {
        uint64_t *keys = job->keys + pixel_index(&job->camera, tile->box.left, tile->box.top + y);
        const float *depth_key = (const float *)tile->depth_key[y / BLOCK_HEIGHT];
        const float *triangle = (const float *)tile->triangle[y / BLOCK_HEIGHT];
        for (int x = 0; x < width; x += LANE_COUNT) {
            const int start = x * BLOCK_HEIGHT + y % BLOCK_HEIGHT * BLOCK_WIDTH;
            lane_store2(keys + x, lane_load_groups(triangle + start, blocks),
                        lane_load_groups(depth_key + start, blocks));
        }
    }
}

static int tiles_across(int pixels) {
    return (pixels + TILE - 1) / TILE;
}

static void draw_tile(const void *context, int index) {
    const mesh_boxes *boxes = context;
    const raster_job *job = boxes->job;
    const box_list triangles = boxes->triangles, chunks = boxes->chunks;
    const int columns = tiles_across(job->camera.width), count = job->mesh.triangle_count;
    const int left = index % columns * TILE, top = index / columns * TILE;
    tile tile = {.box = {left, top, left + TILE - 1, top + TILE - 1}};
    for (int chunk = 0; chunk * CHUNK < count; chunk += LANE_COUNT)
        for (unsigned met = boxes_meeting(chunks, chunk, tile.box); met; met &= met - 1) {
            const int start = (chunk + lowest_bit(met)) * CHUNK;
            for (int first = start; first < int_min(start + CHUNK, count); first += LANE_COUNT)
                for (unsigned bits = boxes_meeting(triangles, first, tile.box); bits;
                     bits &= bits - 1)
                    draw(job, triangles, first + lowest_bit(bits), &tile);
        }
    write_keys(job, &tile);
}

static void bound_chunks(const void *context, int task) {
    const mesh_boxes *boxes = context;
    const int end = int_min((task + 1) * CHUNKS_PER_TASK, boxes->chunk_count);
    for (int chunk = task * CHUNKS_PER_TASK; chunk < end; chunk++)
        bound_chunk(boxes->job, boxes->triangles, boxes->chunks, chunk);
}

static void draw_mesh(device *cpu, const raster_job *job, int32_t *scratch) {
    const int padded = round_up(job->mesh.triangle_count, CHUNK), chunk_count = padded / CHUNK;
    const int padded_chunks = round_up(chunk_count, LANE_COUNT);
    const box_list triangles = {scratch, scratch + padded};
    const box_list chunks = {triangles.last + padded, triangles.last + padded + padded_chunks};
    for (int chunk = chunk_count; chunk < padded_chunks; chunk++) {
        chunks.first[chunk] = NO_BOX;
        chunks.last[chunk] = 0;
    }
    const mesh_boxes boxes = {job, triangles, chunks, chunk_count};
    parallel_for(cpu->threads, (chunk_count + CHUNKS_PER_TASK - 1) / CHUNKS_PER_TASK, bound_chunks,
                 &boxes);
    parallel_for(cpu->threads, tiles_across(job->camera.width) * tiles_across(job->camera.height),
                 draw_tile, &boxes);
}

static void launch_rasterize(device *cpu, const raster_jobs *jobs) {
    for (int i = 0; i < jobs->count; i++)
        draw_mesh(cpu, &jobs->meshes[i], jobs->scratch);
}

void LANE_TARGET(install_raster)(kernel_table *table) {
    table->rasterize = launch_rasterize;
}
