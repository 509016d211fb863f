// A scene's contents, worked back from the forms that it keeps for drawing, so that a scene needs
// no second copy of them. What was rounded on the way in comes back as a value that rounds the
// same.
#include "pack/contents.h"
#include "scene/scene.h"

#include <string.h>

// Copies from the device into memory of the contents'.
static wake_status fetch(wake_scene *scene, pack_contents *contents, const void *from, size_t bytes,
                         void *memory_address) {
    void *memory = NULL;
    TRY(contents_allocate(contents, bytes, &memory));
    scene->device->operations->download(scene->device, memory, from, bytes);
    memcpy(memory_address, &memory, sizeof memory);
    return device_status(scene->device);
}

// Choices go by their words, so that their order can change too.
static wake_status name_choice(pack_contents *contents, const char *word, wake_setting *setting) {
    for (; setting->value[0] > 0; setting->value[0]--)
        word += strcspn(word, " ") + 1;
    const size_t length = strcspn(word, " ");
    char *choice = NULL;
    TRY(contents_allocate(contents, length + 1, &choice));
    setting->choice = memcpy(choice, word, length);
    return WAKE_OK;
}

// All of the scene's, or a body's own.
static wake_status recall_settings(const wake_scene *scene, int water, pack_contents *contents,
                                   packed_settings *packed) {
    TRY(contents_allocate(contents, sizeof(wake_setting[PARAMETER_COUNT]), &packed->items));
    for (int i = 0; i < PARAMETER_COUNT; i++) {
        if (water >= 0 && !scene->waters[water].own[i])
            continue;
        const wake_parameter *row = wake_parameter_at(i);
        wake_setting *setting = &packed->items[packed->count++];
        setting->name = row->name;
        TRY(wake_scene_get(scene, water, row->name, setting->value));
        if (row->type == WAKE_CHOICE)
            TRY(name_choice(contents, row->choices, setting));
    }
    return WAKE_OK;
}

static wake_status recall_image(pack_contents *contents, const uint32_t *records, int log2_size,
                                wake_texture_desc *image) {
    uint32_t *texels = NULL;
    TRY(contents_allocate(contents, sizeof *texels << 2 * log2_size, &texels));
    texture_unpack(records, log2_size, texels, 1);
    *image = (wake_texture_desc){(const uint8_t *)texels, 1 << log2_size};
    return WAKE_OK;
}

static wake_status recall_textures(wake_scene *scene, pack_contents *contents) {
    TRY(contents_make_records(contents, &contents->textures, TEXTURE_COUNT));
    for (int slot = 0; slot < TEXTURE_COUNT; slot++) {
        const texture *view = &scene->textures[slot].view;
        uint32_t *records = NULL;
        TRY(fetch(scene, contents, view->records, sizeof *records * texture_words(view->log2_size),
                  &records));
        contents->textures.items[slot].name = TEXTURE_NAMES[slot];
        TRY(recall_image(contents, records, view->log2_size, &contents->textures.items[slot].desc));
    }
    return WAKE_OK;
}

static wake_status recall_flipbook(wake_scene *scene, pack_contents *contents) {
    const flipbook *book = &scene->flipbook;
    const size_t frame_words = (size_t)2 << 2 * book->log2_size;
    uint32_t *texels = NULL, *records = NULL;
    TRY(contents_allocate(contents, sizeof *texels * frame_words * (size_t)book->desc.frames,
                          &texels));
    TRY(contents_allocate(contents, sizeof *records * book->frame_words, &records));
    contents->flipbook = book->desc;
    contents->flipbook.texels = (const uint16_t *)texels;
    for (int frame = 0; frame < book->desc.frames; frame++, texels += frame_words) {
        scene->device->operations->download(scene->device, records, flipbook_frame(book, frame),
                                            sizeof *records * book->frame_words);
        texture_unpack(records, book->log2_size, texels, 2);
        texture_unpack(records + book->frame_words / 2, book->log2_size, texels + 1, 2);
    }
    return device_status(scene->device);
}

static wake_status recall_current(wake_scene *scene, pack_contents *contents) {
    const stored_map *map = &scene->flow->current;
    if (!map->texels.memory)
        return WAKE_OK;
    contents->current.desc = map->desc;
    return fetch(scene, contents, map->texels.memory,
                 sizeof(float[2]) * (size_t)map->desc.columns * (size_t)map->desc.rows,
                 &contents->current.texels);
}

// From the flow's table of sums.
static wake_status recall_obstacles(wake_scene *scene, pack_contents *contents) {
    const stored_map *map = &scene->flow->obstacles;
    if (!map->texels.memory)
        return WAKE_OK;
    const size_t columns = (size_t)map->desc.columns, rows = (size_t)map->desc.rows;
    const int32_t *sums = NULL;
    uint8_t *solid = NULL;
    TRY(fetch(scene, contents, map->texels.memory, sizeof *sums * (columns + 1) * (rows + 1),
              &sums));
    TRY(contents_allocate(contents, columns * rows, &solid));
    contents->obstacles = (packed_map){map->desc, solid};
    for (size_t row = 0; row < rows; row++) {
        const int32_t *below = sums + row * (columns + 1), *above = below + columns + 1;
        for (size_t x = 0; x < columns; x++)
            *solid++ = (uint8_t)((above[x + 1] - above[x]) - (below[x + 1] - below[x]));
    }
    return WAKE_OK;
}

// The first `width` words of each of a mesh's records.
static wake_status narrow(pack_contents *contents, const void *records, int count, size_t width,
                          void *memory_address) {
    uint32_t *words = NULL;
    TRY(contents_allocate(contents, sizeof *words * width * (size_t)count, &words));
    for (size_t i = 0; i < (size_t)count; i++)
        memcpy(words + width * i, (const uint32_t *)records + 4 * i, sizeof *words * width);
    memcpy(memory_address, &words, sizeof words);
    return WAKE_OK;
}

static wake_status recall_mesh(const mesh *mesh, pack_contents *contents, wake_mesh_desc *desc) {
    const int vertices = mesh->vertex_count;
    float *colors = NULL;
    TRY(contents_allocate(contents, sizeof(float[4]) * (size_t)vertices, &colors));
    mesh_unpack_colors(mesh, colors);
    *desc = (wake_mesh_desc){.colors = colors,
                             .vertex_count = vertices,
                             .triangle_count = mesh->triangle_count,
                             .grain = mesh->look.grain};
    TRY(narrow(contents, mesh->positions, vertices, 3, &desc->positions));
    TRY(narrow(contents, mesh->normals, vertices, 3, &desc->normals));
    TRY(narrow(contents, mesh->triangles, mesh->triangle_count, 3, &desc->triangles));
    if (!mesh->albedo)
        return WAKE_OK;
    TRY(narrow(contents, mesh->uvs, vertices, 2, &desc->uvs));
    return recall_image(contents, mesh->albedo, mesh->look.albedo_log2_size, &desc->albedo);
}

// A group keeps its homes as floats from an origin: its mover, or its first home rounded.
static wake_status recall_riders(wake_scene *scene, const rider_group *group,
                                 pack_contents *contents, wake_riders_desc *desc) {
    const rider_planes planes = planes_of(group);
    const size_t count = (size_t)group->desc.count, pitch = (size_t)planes.pitch;
    const bool sprays = group->desc.kind == WAKE_RIDER_SPRAY;
    const float *offsets = NULL;
    double *homes = NULL;
    TRY(fetch(scene, contents, planes.first + RIDER_HOME * pitch, sizeof(float[3]) * pitch,
              &offsets));
    TRY(contents_allocate(contents, sizeof(double[3]) * count, &homes));
    for (size_t axis = 0; axis < 3; axis++) {
        const double origin = sprays ? 0 : group->origin[axis];
        for (size_t i = 0; i < count; i++)
            homes[3 * i + axis] = origin + offsets[axis * pitch + i];
        // An offset that became exactly a half must still round to the same origin.
        if (!sprays && rint(homes[axis]) != origin)
            homes[axis] = nextafter(homes[axis], origin);
    }
    *desc = group->desc;
    desc->homes = homes;
    return WAKE_OK;
}

static wake_status recall_parts(wake_scene *scene, pack_contents *contents) {
    const wake_part_counts counts = wake_scene_parts(scene);
    TRY(contents_make_records(contents, &contents->waters, counts.waters));
    for (int i = 0; i < counts.waters; i++) {
        packed_water *water = &contents->waters.items[i];
        water->desc = scene->waters[i].desc;
        water->desc.gradient = scene->waters[i].stops[0];
        TRY(recall_settings(scene, i, contents, &water->own));
    }
    TRY(contents_make_records(contents, &contents->meshes, counts.meshes));
    for (int i = 0; i < counts.meshes; i++)
        TRY(recall_mesh(&scene->meshes.items[i], contents, &contents->meshes.items[i]));
    TRY(contents_make_records(contents, &contents->movers, counts.movers));
    for (int i = 0; i < counts.movers; i++) {
        contents->movers.items[i] = scene->movers.items[i].desc;
        contents->movers.items[i].points = scene->movers.items[i].path.points[0];
    }
    TRY(contents_make_records(contents, &contents->riders, counts.riders));
    for (int i = 0; i < counts.riders; i++)
        TRY(recall_riders(scene, &scene->riders.items[i], contents, &contents->riders.items[i]));
    contents->lamps.items = scene->lamps.items;
    contents->lamps.count = counts.lamps;
    contents->objects.items = scene->objects.items;
    contents->objects.count = counts.objects;
    return WAKE_OK;
}

wake_status recall_scene(wake_scene *scene, pack_contents *contents) {
    contents->time = scene->time;
    TRY(recall_settings(scene, -1, contents, &contents->settings));
    TRY(recall_textures(scene, contents));
    TRY(recall_flipbook(scene, contents));
    TRY(recall_current(scene, contents));
    TRY(recall_obstacles(scene, contents));
    return recall_parts(scene, contents);
}
