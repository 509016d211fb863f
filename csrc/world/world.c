// Adding and removing parts of any kind.
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

#define PART_ROW(name, list, first_format) \
    {#name, &name##_part, sizeof(wake_##name##_desc), sizeof(world_##name), first_format},
const part_row PARTS[PART_KINDS] = {PART_TABLE(PART_ROW)};

wake_status world_start(world *world, device *device) {
    world->device = device;
    world->revision = 1;
    return set_flat_textures(device, world->textures, &world->flipbook);
}

void world_release(world *world) {
    release_parts(&world->parts);
    release_joined_mesh(world);
    buffer_release(world->device, &world->bed_map.floats);
    release_textures(world->device, world->textures, &world->flipbook);
}

static void *part_at(const world_parts *parts, int kind, size_t index) {
    return parts->lists[kind].items + index * PARTS[kind].part_bytes;
}

part_counts count_parts(const world_parts *parts) {
    part_counts counts;
    for (int kind = 0; kind < PART_KINDS; kind++)
        counts.of[kind] = parts->lists[kind].count;
    return counts;
}

// Adds what a part draws to `totals`.
static void count_elements(const world_parts *parts, int kind, const void *desc,
                           element_totals *totals) {
    if (!PARTS[kind].kind->copies)
        return;
    int mesh = 0;
    const double copies = PARTS[kind].kind->copies(desc, &mesh);
    totals->vertices += copies * mesh_at(parts, mesh)->vertex_count;
    totals->triangles += copies * mesh_at(parts, mesh)->triangle_count;
}

static wake_status check_part(const world_parts *parts, int index, const void *desc,
                              element_totals *totals) {
    const part_kind *kind = PARTS[index].kind;
    const part_counts counts = count_parts(parts);
    if (counts.of[index] >= (size_t)kind->most)
        return fail(WAKE_ERROR_VALUE, "the number of %s must be from 0 to %d, not %d", kind->plural,
                    kind->most, kind->most + 1);
    TRY(kind->check(desc));
    if (kind->check_references)
        TRY(kind->check_references(desc, &counts));
    count_elements(parts, index, desc, totals);
    TRY(check_range("the vertices of all objects and riders", totals->vertices, 0, MAX_ELEMENTS));
    return check_range("the triangles of all objects and riders", totals->triangles, 0,
                       MAX_ELEMENTS);
}

static void remove_last(world_parts *parts, int kind) {
    const size_t last = --parts->lists[kind].count;
    if (PARTS[kind].kind->release)
        PARTS[kind].kind->release(part_at(parts, kind, last));
    free(parts->storage[kind].items[last]);
}

wake_status world_add(world *world, int kind, const void *desc) {
    world_parts *parts = &world->parts;
    const part_row *row = &PARTS[kind];
    const size_t count = parts->lists[kind].count;
    element_totals totals = parts->most;
    TRY(check_part(parts, kind, desc, &totals));
    TRY(list_grow(&parts->lists[kind].items, &parts->lists[kind].capacity, count + 1,
                  row->part_bytes));
    TRY(list_reserve(&parts->storage[kind], count + 1));
    void *part = memset(part_at(parts, kind, count), 0, row->part_bytes);
    memcpy(part, desc, row->desc_bytes);
    TRY(copy_arrays(row->kind->visit, PACK_FORMAT, part, row->desc_bytes,
                    &parts->storage[kind].items[count]));
    parts->lists[kind].count++;
    const wake_status status = row->kind->derive ? row->kind->derive(part) : WAKE_OK;
    if (status != WAKE_OK) {
        remove_last(parts, kind);
        return status;
    }
    parts->most = totals;
    world->revision++;
    return WAKE_OK;
}

wake_status check_removal(const world_parts *parts, const part_counts *counts) {
    for (int kind = 0; kind < PART_KINDS; kind++) {
        const part_row *row = &PARTS[kind];
        for (size_t i = 0; i < counts->of[kind] && row->kind->check_references; i++)
            if (row->kind->check_references(part_at(parts, kind, i), counts) != WAKE_OK)
                return fail(WAKE_ERROR_VALUE, "%s %zu needs a part that would be removed",
                            row->name, i);
    }
    return WAKE_OK;
}

void truncate_parts(world_parts *parts, const part_counts *counts) {
    parts->most = (element_totals){};
    for (int kind = 0; kind < PART_KINDS; kind++) {
        while (parts->lists[kind].count > counts->of[kind])
            remove_last(parts, kind);
        for (size_t i = 0; i < parts->lists[kind].count; i++)
            count_elements(parts, kind, part_at(parts, kind, i), &parts->most);
    }
}

void release_parts(world_parts *parts) {
    truncate_parts(parts, &(part_counts){});
    for (int kind = 0; kind < PART_KINDS; kind++) {
        free(parts->lists[kind].items);
        free(parts->storage[kind].items);
    }
    *parts = (world_parts){};
}
