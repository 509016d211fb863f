// Meshes, the objects that place them, and the one mesh that they are joined into for drawing.
#include "scene/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PARTS = 65536, MAX_ELEMENTS = 1 << 24, MAX_ALBEDO_WORDS = 1 << 29 };

static wake_status check_columns(const char *name, const float *values, int count, int stride,
                                 int width, double minimum, double maximum) {
    for (ptrdiff_t i = 0; i < count; i++)
        for (int k = 0; k < width; k++)
            TRY(check_range(name, values[i * stride + k], minimum, maximum));
    return WAKE_OK;
}

static wake_status check_mesh(const wake_mesh_desc *desc) {
    const int vertices = desc->vertex_count;
    TRY(check_range("a mesh's vertex count", vertices, 3, MAX_ELEMENTS));
    TRY(check_range("a mesh's triangle count", desc->triangle_count, 1, MAX_ELEMENTS));
    TRY(check_range("grain", desc->grain, 0, 4));
    TRY(check_columns("a mesh's positions", desc->positions, vertices, 3, 3, -1e6, 1e6));
    TRY(check_columns("a mesh's normals", desc->normals, vertices, 3, 3, -1e3, 1e3));
    TRY(check_columns("a mesh's colors", desc->colors, vertices, 4, 3, 0, 1));
    TRY(check_columns("a mesh's glow", desc->colors + 3, vertices, 4, 1, 0, GLOW_RANGE));
    if (desc->albedo.texels && !desc->uvs)
        return fail(WAKE_ERROR_VALUE, "a mesh with an albedo texture needs uvs");
    if (desc->uvs)
        TRY(check_columns("a mesh's uvs", desc->uvs, vertices, 2, 2, -1e6, 1e6));
    for (ptrdiff_t i = 0; i < 3L * desc->triangle_count; i++)
        TRY(check_range("a triangle's vertex", desc->triangles[i], 0, vertices - 1));
    return WAKE_OK;
}

static void pack_vertices(const wake_mesh_desc *desc, mesh *mesh) {
    for (ptrdiff_t i = 0; i < desc->vertex_count; i++) {
        uint32_t color = 0;
        for (int field = 0; field < 4; field++) {
            const float value = desc->colors[4 * i + field] / (field == 3 ? GLOW_RANGE : 1);
            color |= (uint32_t)lrintf(sqrtf(value) * 255) << 8 * field;
        }
        memcpy(mesh->positions[i], desc->positions + 3 * i, sizeof(float[3]));
        memcpy(mesh->normals[i], desc->normals + 3 * i, sizeof(float[3]));
        memcpy(&mesh->normals[i][3], &color, sizeof color);
        if (desc->uvs)
            memcpy(mesh->uvs[i], desc->uvs + 2 * i, sizeof(float[2]));
    }
    for (ptrdiff_t i = 0; i < desc->triangle_count; i++)
        memcpy(mesh->triangles[i], desc->triangles + 3 * i, sizeof(int32_t[3]));
}

// log2 of the texture's tiles in a meter, from the lengths of the mesh's edges in both.
static float albedo_density(const mesh *mesh) {
    double tiles = 1e-20, meters = 1e-20;
    for (int i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++) {
            const int a = mesh->triangles[i][corner], b = mesh->triangles[i][(corner + 1) % 3];
            for (int axis = 0; axis < 3; axis++) {
                tiles += pow(mesh->uvs[a][axis] - mesh->uvs[b][axis], 2);
                meters += pow(mesh->positions[a][axis] - mesh->positions[b][axis], 2);
            }
        }
    return (float)(0.5 * log2(tiles / meters));
}

wake_status wake_scene_add_mesh(wake_scene *scene, const wake_mesh_desc *desc, int *index) {
    TRY(check_range("the number of meshes", (double)scene->meshes.count + 1, 0, MAX_PARTS));
    TRY(check_mesh(desc));
    TRY(list_reserve(&scene->meshes, scene->meshes.count + 1));
    mesh mesh = {.vertex_count = desc->vertex_count,
                 .triangle_count = desc->triangle_count,
                 .look = {.grain = (float)desc->grain, .albedo_start = -1}};
    texture albedo = {0};
    if (desc->albedo.texels)
        TRY(texture_prepare(&desc->albedo, &mesh.albedo, &albedo));
    const size_t records = 3 * (size_t)mesh.vertex_count + (size_t)mesh.triangle_count;
    mesh.positions = calloc(records, sizeof *mesh.positions);
    if (!mesh.positions) {
        mesh_free(&mesh);
        return fail_memory(records * sizeof *mesh.positions);
    }
    mesh.normals = mesh.positions + mesh.vertex_count;
    mesh.uvs = mesh.normals + mesh.vertex_count;
    mesh.triangles = (void *)(mesh.uvs + mesh.vertex_count);
    pack_vertices(desc, &mesh);
    if (mesh.albedo) {
        mesh.look.albedo_log2_size = albedo.log2_size;
        mesh.look.albedo_density = albedo_density(&mesh);
    }
    give_index(index, scene->meshes.count);
    scene->meshes.items[scene->meshes.count++] = mesh;
    return WAKE_OK;
}

void mesh_free(mesh *mesh) {
    free(mesh->positions);
    free(mesh->albedo);
}

wake_object_desc wake_object_defaults(void) {
    return (wake_object_desc){.scale = 1, .mover = -1, .lamp = -1};
}

wake_status wake_scene_add_object(wake_scene *scene, const wake_object_desc *desc, int *index) {
    TRY(check_range("the number of objects", (double)scene->objects.count + 1, 0, MAX_PARTS));
    TRY(check_range("mesh", desc->mesh, 0, (double)scene->meshes.count - 1));
    TRY(check_range("mover", desc->mover, -1, (double)scene->movers.count - 1));
    TRY(check_range("lamp", desc->lamp, -1, (double)scene->lamps.count - 1));
    TRY(check_ranges("position", desc->position, 3, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(check_range("heading", desc->heading, -1e6, 1e6));
    TRY(check_range("scale", desc->scale, 1e-6, 1e6));
    TRY(check_range("float_length", desc->float_length, 0, 1e4));
    TRY(list_reserve(&scene->objects, scene->objects.count + 1));
    give_index(index, scene->objects.count);
    scene->objects.items[scene->objects.count++] = *desc;
    scene->joined.stale = true;
    return WAKE_OK;
}

static wake_status join_albedos(wake_scene *scene) {
    size_t words = 0;
    for (size_t i = 0; i < scene->meshes.count; i++)
        if (scene->meshes.items[i].albedo) {
            object_look *look = &scene->meshes.items[i].look;
            look->albedo_start = (int32_t)(words / 2);
            words += texture_words(look->albedo_log2_size);
            TRY(check_range("the words of all meshes' textures", (double)words, 0,
                            MAX_ALBEDO_WORDS));
        }
    TRY(buffer_reserve(scene->device, &scene->joined.albedo, sizeof(uint32_t) * words));
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const mesh *mesh = &scene->meshes.items[i];
        if (mesh->albedo)
            scene->device->operations->upload(
                scene->device, (uint64_t *)scene->joined.albedo.memory + mesh->look.albedo_start,
                mesh->albedo, sizeof(uint32_t) * texture_words(mesh->look.albedo_log2_size));
    }
    return WAKE_OK;
}

static wake_status choose_objects(wake_scene *scene) {
    joined_objects *joined = &scene->joined;
    double vertices = 0, triangles = 0;
    TRY(list_reserve(&joined->objects, scene->objects.count));
    joined->objects.count = 0;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const wake_object_desc *object = &scene->objects.items[i];
        if (object->lamp >= lit_lamps(scene))
            continue;
        joined->objects.items[joined->objects.count++] = (int)i;
        vertices += scene->meshes.items[object->mesh].vertex_count;
        triangles += scene->meshes.items[object->mesh].triangle_count;
    }
    TRY(check_range("the vertices of all objects", vertices, 0, MAX_ELEMENTS));
    TRY(check_range("the triangles of all objects", triangles, 0, MAX_ELEMENTS));
    joined->vertex_count = (int)vertices;
    joined->triangle_count = (int)triangles;
    return WAKE_OK;
}

typedef enum joined_array { POSITIONS, NORMALS, UVS, TRIANGLES, LOOKS, ARRAY_COUNT } joined_array;

// Fills `records` with one of the joined arrays, and returns how many there are.
static size_t join_array(const wake_scene *scene, joined_array array, int32_t (*records)[4]) {
    size_t count = 0;
    for (int32_t slot = 0, first_vertex = 0; slot < (int32_t)scene->joined.objects.count; slot++) {
        const wake_object_desc *object = &scene->objects.items[scene->joined.objects.items[slot]];
        const mesh *mesh = &scene->meshes.items[object->mesh];
        object_look look = mesh->look;
        look.albedo_density -= (float)log2(object->scale);
        const void *from[] = {mesh->positions, mesh->normals, mesh->uvs, mesh->triangles, &look};
        const size_t length = (size_t)(array == LOOKS       ? 1
                                       : array == TRIANGLES ? mesh->triangle_count
                                                            : mesh->vertex_count);
        memcpy(records[count], from[array], sizeof *records * length);
        for (size_t i = count; i < count + length && (array == POSITIONS || array == TRIANGLES);
             i++) {
            records[i][3] = slot;
            for (int corner = 0; corner < 3 && array == TRIANGLES; corner++)
                records[i][corner] += first_vertex;
        }
        count += length;
        first_vertex += mesh->vertex_count;
    }
    return count;
}

wake_status join_objects(wake_scene *scene) {
    joined_objects *joined = &scene->joined;
    TRY(choose_objects(scene));
    TRY(join_albedos(scene));
    const size_t most = (size_t)int_max(joined->vertex_count, joined->triangle_count) + 1;
    int32_t(*records)[4] = malloc(sizeof *records * most);
    if (!records)
        return fail_memory(sizeof *records * most);
    buffer *buffers[] = {&joined->positions, &joined->normals, &joined->uvs, &joined->triangles,
                         &joined->looks};
    wake_status status = WAKE_OK;
    for (joined_array array = 0; array < ARRAY_COUNT && status == WAKE_OK; array++)
        status = buffer_fill(scene->device, buffers[array], records,
                             sizeof *records * join_array(scene, array, records));
    free(records);
    joined->stale = status != WAKE_OK;
    return status;
}

void release_joined_objects(wake_scene *scene) {
    joined_objects *joined = &scene->joined;
    buffer *buffers[] = {&joined->positions, &joined->normals, &joined->uvs,
                         &joined->triangles, &joined->looks,   &joined->albedo};
    for (size_t i = 0; i < sizeof buffers / sizeof(buffer *); i++)
        buffer_release(scene->device, buffers[i]);
    free(joined->objects.items);
}
