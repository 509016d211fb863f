// Meshes.
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

static wake_status check_columns(const char *name, const float *values, int count, int stride,
                                 int width, double minimum, double maximum) {
    for (ptrdiff_t i = 0; i < count; i++)
        for (int k = 0; k < width; k++)
            TRY(check_range(name, values[i * stride + k], minimum, maximum));
    return WAKE_OK;
}

static wake_status check(const void *given) {
    const wake_mesh_desc *desc = given;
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
    if (desc->albedo.texels)
        TRY(check_texture(&desc->albedo));
    if (desc->uvs)
        TRY(check_columns("a mesh's uvs", desc->uvs, vertices, 2, 2, -1e6, 1e6));
    for (ptrdiff_t i = 0; i < 3L * desc->triangle_count; i++)
        TRY(check_range("a triangle's vertex", desc->triangles[i], 0, vertices - 1));
    return WAKE_OK;
}

static void visit(cursor *at, void *desc) {
    wake_mesh_desc *mesh = desc;
    visit_length(at, &mesh->vertex_count);
    visit_length(at, &mesh->triangle_count);
    visit_real(at, &mesh->grain);
    mesh->positions = visit_array(at, mesh->positions, 12.0 * mesh->vertex_count);
    mesh->normals = visit_array(at, mesh->normals, 12.0 * mesh->vertex_count);
    mesh->colors = visit_array(at, mesh->colors, 16.0 * mesh->vertex_count);
    mesh->triangles = visit_array(at, mesh->triangles, 12.0 * mesh->triangle_count);
    if (visit_flag(at, mesh->albedo.texels != NULL)) {
        mesh->uvs = visit_array(at, mesh->uvs, 8.0 * mesh->vertex_count);
        visit_texture(at, &mesh->albedo);
    }
}

// Packs a color and its glow. Square roots give the darks more of the 8 bits, as sRGB does.
static uint32_t pack_color(const float color[4]) {
    uint32_t bits = 0;
    for (int field = 0; field < 4; field++) {
        const float value = color[field] / (field == 3 ? GLOW_RANGE : 1);
        bits |= (uint32_t)lrintf(sqrtf(value) * 255) << 8 * field;
    }
    return bits;
}

// log2 of the texture's tiles in a meter, from the mesh's edge lengths in UV and in object space.
static float albedo_density(const wake_mesh_desc *mesh) {
    double tiles = 1e-20, meters = 1e-20;
    for (ptrdiff_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++) {
            const ptrdiff_t a = mesh->triangles[3 * i + corner],
                            b = mesh->triangles[3 * i + (corner + 1) % 3];
            for (int axis = 0; axis < 2; axis++)
                tiles += pow(mesh->uvs[2 * a + axis] - mesh->uvs[2 * b + axis], 2);
            for (int axis = 0; axis < 3; axis++)
                meters += pow(mesh->positions[3 * a + axis] - mesh->positions[3 * b + axis], 2);
        }
    return (float)(0.5 * log2(tiles / meters));
}

static wake_status derive(void *part) {
    world_mesh *mesh = part;
    const wake_mesh_desc *desc = &mesh->desc;
    const size_t bytes = sizeof *mesh->colors * (size_t)desc->vertex_count;
    mesh->colors = malloc(bytes);
    if (!mesh->colors)
        return fail_memory(bytes);
    for (ptrdiff_t i = 0; i < desc->vertex_count; i++)
        mesh->colors[i] = pack_color(desc->colors + 4 * i);
    mesh->look = (object_look){.grain = (float)desc->grain, .albedo_start = -1};
    if (!desc->albedo.texels)
        return WAKE_OK;
    texture albedo = {0};
    TRY(texture_prepare(&desc->albedo, &mesh->albedo, &albedo));
    mesh->look.albedo_log2_size = albedo.log2_size;
    mesh->look.albedo_density = albedo_density(desc);
    return WAKE_OK;
}

static void release(void *part) {
    const world_mesh *mesh = part;
    free(mesh->colors);
    free(mesh->albedo);
}

const part_kind mesh_part = {
    "meshes", 65536, .visit = visit, .check = check, .derive = derive, .release = release};

void write_positions(const world_mesh *mesh, int32_t fourth_word, int32_t (*records)[4]) {
    for (ptrdiff_t i = 0; i < mesh->desc.vertex_count; i++) {
        memcpy(records[i], mesh->desc.positions + 3 * i, sizeof(float[3]));
        records[i][3] = fourth_word;
    }
}

void write_normals(const world_mesh *mesh, int32_t (*records)[4]) {
    for (ptrdiff_t i = 0; i < mesh->desc.vertex_count; i++) {
        memcpy(records[i], mesh->desc.normals + 3 * i, sizeof(float[3]));
        records[i][3] = (int32_t)mesh->colors[i];
    }
}
