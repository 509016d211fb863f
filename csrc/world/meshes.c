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

wake_primitive_desc wake_primitive_defaults(void) {
    return (wake_primitive_desc){.albedo_of = -1};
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
    if (desc->albedo.texels)
        TRY(check_texture(&desc->albedo));
    if (desc->uvs)
        TRY(check_columns("a mesh's uvs", desc->uvs, vertices, 2, 2, -1e6, 1e6));
    for (ptrdiff_t i = 0; i < 3L * desc->triangle_count; i++)
        TRY(check_range("a triangle's vertex", desc->triangles[i], 0, vertices - 1));
    return WAKE_OK;
}

static bool is_textured(const wake_primitive_desc *desc) {
    return desc->mesh.albedo.texels || desc->albedo_of >= 0;
}

static wake_status check(const void *given) {
    const wake_primitive_desc *desc = given;
    if (is_textured(desc) && !desc->mesh.uvs)
        return fail(WAKE_ERROR_VALUE, "a mesh with an albedo texture needs uvs");
    if (desc->mesh.albedo.texels && desc->albedo_of >= 0)
        return fail(WAKE_ERROR_VALUE, "a mesh with an albedo of its own cannot share another's");
    for (int axis = 0; axis < 2; axis++)
        TRY(check_range("wrap", desc->wrap[axis], WAKE_WRAP_REPEAT, WAKE_WRAP_MIRROR));
    TRY(check_range("alpha_cutoff", desc->alpha_cutoff, 0, 1));
    return check_mesh(&desc->mesh);
}

static wake_status check_references(const void *given, const part_counts *counts) {
    const wake_primitive_desc *desc = given;
    return check_range("albedo_of", desc->albedo_of, -1, (double)counts->of[PART_primitive] - 1);
}

static void visit_drawing(cursor *at, wake_primitive_desc *desc) {
    visit_reference(at, &desc->albedo_of);
    for (int axis = 0; axis < 2; axis++)
        desc->wrap[axis] = (wake_wrap)visit_integer(at, desc->wrap[axis], 0, WAKE_WRAP_MIRROR);
    desc->nearest = visit_flag(at, desc->nearest);
    visit_real(at, &desc->alpha_cutoff);
    desc->one_sided = visit_flag(at, desc->one_sided);
    desc->unlit = visit_flag(at, desc->unlit);
}

static void visit(cursor *at, void *given) {
    wake_primitive_desc *desc = given;
    wake_mesh_desc *mesh = &desc->mesh;
    if (at->format >= 2)
        visit_drawing(at, desc);
    else
        desc->albedo_of = -1;
    visit_length(at, &mesh->vertex_count);
    visit_length(at, &mesh->triangle_count);
    visit_real(at, &mesh->grain);
    mesh->positions = visit_array(at, mesh->positions, 12.0 * mesh->vertex_count);
    mesh->normals = visit_array(at, mesh->normals, 12.0 * mesh->vertex_count);
    mesh->colors = visit_array(at, mesh->colors, 16.0 * mesh->vertex_count);
    mesh->triangles = visit_array(at, mesh->triangles, 12.0 * mesh->triangle_count);
    const bool own_albedo = visit_flag(at, mesh->albedo.texels != nullptr);
    if (own_albedo || desc->albedo_of >= 0)
        mesh->uvs = visit_array(at, mesh->uvs, 8.0 * mesh->vertex_count);
    else
        mesh->uvs = nullptr;
    if (own_albedo)
        visit_texture(at, &mesh->albedo);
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

// Everything of a look's style but its texture's size.
static int32_t style_of(const wake_primitive_desc *desc) {
    int32_t style = (int32_t)ceil(desc->alpha_cutoff * CUTOFF_STEPS) << STYLE_CUTOFF_SHIFT;
    for (int axis = 0; axis < 2; axis++)
        style |= (desc->wrap[axis] != WAKE_WRAP_REPEAT ? STYLE_CLAMP_U << axis : 0) |
                 (desc->wrap[axis] == WAKE_WRAP_MIRROR ? STYLE_MIRROR_U << axis : 0);
    return style | (desc->nearest ? STYLE_NEAREST : 0) | (desc->unlit ? STYLE_UNLIT : 0);
}

static wake_status derive(void *part) {
    world_primitive *made = part;
    const wake_mesh_desc *mesh = &made->desc.mesh;
    const size_t bytes = sizeof *made->colors * (size_t)mesh->vertex_count;
    made->colors = malloc(bytes);
    if (!made->colors)
        return fail_memory(bytes);
    for (ptrdiff_t i = 0; i < mesh->vertex_count; i++)
        made->colors[i] = pack_color(mesh->colors + 4 * i);
    made->look = (object_look){.grain = (float)mesh->grain,
                               .albedo_start = -1,
                               .style = style_of(&made->desc),
                               .albedo_density = mesh->uvs ? albedo_density(mesh) : 0};
    if (!mesh->albedo.texels)
        return WAKE_OK;
    texture albedo = {};
    TRY(texture_prepare(&mesh->albedo, &made->albedo, &albedo));
    made->look.style |= albedo.log2_size;
    return WAKE_OK;
}

static void release(void *part) {
    const world_primitive *primitive = part;
    free(primitive->colors);
    free(primitive->albedo);
}

const part_kind primitive_part = {"meshes",
                                  65536,
                                  .visit = visit,
                                  .check = check,
                                  .check_references = check_references,
                                  .derive = derive,
                                  .release = release};

void write_positions(const world_primitive *primitive, int32_t fourth_word, int32_t (*records)[4]) {
    const wake_mesh_desc *mesh = &primitive->desc.mesh;
    for (ptrdiff_t i = 0; i < mesh->vertex_count; i++) {
        memcpy(records[i], mesh->positions + 3 * i, sizeof(float[3]));
        records[i][3] = fourth_word;
    }
}

void write_normals(const world_primitive *primitive, int32_t (*records)[4]) {
    const wake_mesh_desc *mesh = &primitive->desc.mesh;
    for (ptrdiff_t i = 0; i < mesh->vertex_count; i++) {
        memcpy(records[i], mesh->normals + 3 * i, sizeof(float[3]));
        records[i][3] = (int32_t)primitive->colors[i];
    }
}
