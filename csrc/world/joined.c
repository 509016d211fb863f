// The one mesh that objects and riders are joined into for drawing.
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ALBEDO_WORDS = 1 << 29 };

static size_t albedo_words(const world_primitive *primitive) {
    return primitive->albedo ? texture_words(primitive->look.style & STYLE_LOG2_SIZE) : 0;
}

// Puts each texture on the device once, and points every look that shares it there.
static wake_status join_albedos(world *world) {
    world_primitive *primitives = world->parts.meshes.items;
    size_t words = 0;
    for (size_t i = 0; i < world->parts.meshes.count; i++) {
        object_look *look = &primitives[i].look;
        if (primitives[i].albedo)
            look->albedo_start = (int32_t)(words / 2);
        if (primitives[i].desc.albedo_of >= 0) {
            const object_look *shared = &primitives[primitives[i].desc.albedo_of].look;
            look->albedo_start = shared->albedo_start;
            look->style |= shared->style & STYLE_LOG2_SIZE;
        }
        words += albedo_words(&primitives[i]);
        TRY(check_range("the words of all meshes' textures", (double)words, 0, MAX_ALBEDO_WORDS));
    }
    TRY(buffer_reserve(world->device, &world->joined.albedo, sizeof(uint32_t) * words));
    for (size_t i = 0; i < world->parts.meshes.count; i++)
        if (primitives[i].albedo)
            world->device->operations->upload(
                world->device,
                (uint64_t *)world->joined.albedo.memory + primitives[i].look.albedo_start,
                primitives[i].albedo, sizeof(uint32_t) * albedo_words(&primitives[i]));
    return WAKE_OK;
}

static wake_status choose_objects(world *world) {
    joined_mesh *joined = &world->joined;
    const world_parts *parts = &world->parts;
    int vertices = 0, triangles = 0;
    TRY(list_reserve(&joined->objects, parts->objects.count));
    joined->objects.count = 0;
    for (size_t i = 0; i < parts->objects.count; i++) {
        const wake_object_desc *object = &parts->objects.items[i].desc;
        if (object->lamp >= joined->lit_lamps)
            continue;
        joined->objects.items[joined->objects.count++] = (int)i;
        vertices += mesh_at(parts, object->mesh)->vertex_count;
        triangles += mesh_at(parts, object->mesh)->triangle_count;
    }
    joined->object_vertices = vertices;
    vertices = round_up(vertices, WIDEST_LANES);
    for (size_t i = 0; i < parts->riders.count; i++) {
        world_riders *group = &parts->riders.items[i];
        const wake_mesh_desc *mesh = mesh_at(parts, group->desc.mesh);
        group->first_vertex = vertices;
        vertices += mesh->vertex_count * riders_pitch(&group->desc);
        triangles += mesh->triangle_count * group->desc.count;
    }
    joined->vertex_count = vertices;
    joined->triangle_count = triangles;
    return WAKE_OK;
}

typedef enum joined_array { POSITIONS, NORMALS, UVS, TRIANGLES, LOOKS, ARRAY_COUNT } joined_array;

// The copies of a mesh that one object, or one group of riders, draws. Vertex v of copy i is
// first_vertex + v * pitch + i.
typedef struct instances {
    const world_primitive *primitive;
    double scale;
    int32_t slot; // Its index in the array of object_looks.
    int first_vertex, count, pitch;
} instances;

static int32_t triangle_flags(const world_primitive *primitive) {
    const bool masked = primitive->desc.alpha_cutoff > 0 && primitive->look.albedo_start >= 0;
    return (masked ? TRIANGLE_MASKED : 0) | (primitive->desc.one_sided ? TRIANGLE_ONE_SIDED : 0);
}

// Appends the instances' records to one of the joined arrays, which has `used` records so far, and
// returns the new count.
static size_t join_instances(instances drawn, joined_array array, int32_t (*records)[4],
                             size_t used) {
    const wake_mesh_desc *mesh = &drawn.primitive->desc.mesh;
    const size_t end =
        (size_t)drawn.first_vertex + (size_t)mesh->vertex_count * (size_t)drawn.pitch;
    object_look look = drawn.primitive->look;
    switch (array) {
    case POSITIONS:
        write_positions(drawn.primitive, drawn.slot, records + used);
        return end;
    case NORMALS:
        write_normals(drawn.primitive, records + used);
        return end;
    case UVS:
        memset(records[used], 0, sizeof *records * (end - used));
        for (ptrdiff_t i = 0; mesh->uvs && i < (ptrdiff_t)mesh->vertex_count * drawn.pitch; i++)
            memcpy(records[drawn.first_vertex + i], mesh->uvs + 2 * (i / drawn.pitch),
                   sizeof(float[2]));
        return end;
    case TRIANGLES:
        for (int copy = 0; copy < drawn.count; copy++)
            for (ptrdiff_t i = 0; i < mesh->triangle_count; i++, used++) {
                for (int corner = 0; corner < 3; corner++)
                    records[used][corner] =
                        drawn.first_vertex + mesh->triangles[3 * i + corner] * drawn.pitch + copy;
                records[used][3] = drawn.slot | triangle_flags(drawn.primitive);
            }
        return used;
    default:
        look.albedo_density -= (float)log2(drawn.scale);
        memcpy(records[used], &look, sizeof look);
        return used + 1;
    }
}

// Fills `records` with one of the joined arrays, and returns how many there are.
static size_t join_array(const world *world, joined_array array, int32_t (*records)[4]) {
    const world_parts *parts = &world->parts;
    size_t used = 0;
    int32_t slot = 0;
    for (int first_vertex = 0; slot < (int32_t)world->joined.objects.count; slot++) {
        const wake_object_desc *object =
            &parts->objects.items[world->joined.objects.items[slot]].desc;
        const world_primitive *primitive = &parts->meshes.items[object->mesh];
        used = join_instances((instances){primitive, object->scale, slot, first_vertex, 1, 1},
                              array, records, used);
        first_vertex += primitive->desc.mesh.vertex_count;
    }
    // The riders' kernel reads positions and normals from a single copy of their mesh instead.
    for (size_t i = 0; i < parts->riders.count && array >= UVS; i++, slot++) {
        const world_riders *group = &parts->riders.items[i];
        const instances drawn = {&parts->meshes.items[group->desc.mesh],
                                 group->desc.scale,
                                 slot,
                                 group->first_vertex,
                                 group->desc.count,
                                 riders_pitch(&group->desc)};
        used = join_instances(drawn, array, records, used);
    }
    return used;
}

wake_status world_join(world *world, int lit_lamps) {
    joined_mesh *joined = &world->joined;
    if (joined->revision == world->revision && joined->lit_lamps == lit_lamps)
        return WAKE_OK;
    joined->revision = 0;
    joined->lit_lamps = lit_lamps;
    TRY(choose_objects(world));
    TRY(join_albedos(world));
    const size_t most = (size_t)int_max(joined->vertex_count, joined->triangle_count) + 1;
    int32_t (*records)[4] = malloc(sizeof *records * most);
    if (!records)
        return fail_memory(sizeof *records * most);
    buffer *buffers[] = {&joined->positions, &joined->normals, &joined->uvs, &joined->triangles,
                         &joined->looks};
    wake_status status = WAKE_OK;
    for (joined_array array = 0; array < ARRAY_COUNT && status == WAKE_OK; array++)
        status = buffer_fill(world->device, buffers[array], records,
                             sizeof *records * join_array(world, array, records));
    free(records);
    if (status == WAKE_OK)
        joined->revision = world->revision;
    return status;
}

void release_joined_mesh(world *world) {
    joined_mesh *joined = &world->joined;
    buffer *buffers[] = {&joined->positions, &joined->normals, &joined->uvs,
                         &joined->triangles, &joined->looks,   &joined->albedo};
    for (size_t i = 0; i < sizeof buffers / sizeof(buffer *); i++)
        buffer_release(world->device, buffers[i]);
    free(joined->objects.items);
}
