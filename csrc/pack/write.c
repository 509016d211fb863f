// From a scene to a pack.
#include "pack/contents.h"
#include "pack/envelope.h"
#include "scene/scene.h"

#include <string.h>

// A choice is written as its word, so that a later version may put the choices in another order.
static wake_status name_choice(pack_contents *contents, const char *word, wake_setting *setting) {
    for (; setting->value[0] > 0; setting->value[0]--)
        word += strcspn(word, " ") + 1;
    const size_t length = strcspn(word, " ");
    char *choice = nullptr;
    TRY(contents_allocate(contents, length + 1, &choice));
    setting->choice = memcpy(choice, word, length);
    return WAKE_OK;
}

// `given` says which parameters to take, and is null for all.
static wake_status list_settings(const settings *values, const bool *given, pack_contents *contents,
                                 packed_settings *packed) {
    TRY(contents_allocate(contents, sizeof(wake_setting[PARAMETER_COUNT]), &packed->items));
    for (int i = 0; i < PARAMETER_COUNT; i++) {
        if (given && !given[i])
            continue;
        const wake_parameter *row = wake_parameter_at(i);
        wake_setting *setting = &packed->items[packed->count++];
        setting->name = row->name;
        TRY(settings_get(values, SCENE_PARAMETERS, row->name, setting->value));
        if (row->type == WAKE_CHOICE)
            TRY(name_choice(contents, row->choices, setting));
    }
    return WAKE_OK;
}

// The contents point into the scene.
static wake_status list_contents(const wake_scene *scene, pack_contents *contents) {
    const world *world = &scene->world;
    const wake_flow *flow = scene->sim.flow;
    const settings values = scene_settings(scene);
    TRY(list_settings(&values, nullptr, contents, &contents->settings));
    contents->time = scene->sim.time;
    TRY(contents_make_records(contents, &contents->textures, TEXTURE_COUNT));
    for (int slot = 0; slot < TEXTURE_COUNT; slot++)
        contents->textures.items[slot] =
            (packed_texture){TEXTURE_NAMES[slot], world->textures[slot].desc};
    contents->flipbook = world->flipbook.desc;
    contents->current = (packed_map){flow->current.desc, flow->current.given.items};
    contents->obstacles = (packed_map){flow->obstacles.desc, flow->obstacles.given.items};
    for (int kind = 0; kind < PART_KINDS; kind++)
        contents->parts[kind] =
            (packed_parts){world->parts.lists[kind].items, (int)world->parts.lists[kind].count,
                           PARTS[kind].part_bytes};
    for (size_t i = 0; i < world->parts.waters.count; i++) {
        const overrides *own = &world->parts.waters.items[i].own;
        TRY(list_settings(&own->values, own->given, contents, &contents->water_settings[i]));
    }
    return WAKE_OK;
}

static wake_status write_contents(pack_contents *contents, uint8_t *pack, size_t capacity,
                                  size_t *size) {
    *size = PACK_ENVELOPE_BYTES + layout_write(contents, nullptr);
    if (!pack)
        return WAKE_OK;
    if (capacity < *size)
        return fail(WAKE_ERROR_VALUE, "the pack needs a capacity of %zu bytes, not %zu", *size,
                    capacity);
    layout_write(contents, pack + PACK_HEADER_BYTES);
    envelope_seal(pack, *size, PACK_FORMAT);
    return WAKE_OK;
}

wake_status wake_scene_pack(wake_scene *scene, void *pack, size_t capacity, size_t *size) {
    for (int water = 0; water < MAX_WATERS; water++)
        if (scene->view.shaders[water].shade)
            return fail(WAKE_ERROR_VALUE,
                        "a pack holds no code, so it cannot hold your own shader: "
                        "set a built-in material and lighting first");
    pack_contents contents = {};
    wake_status status = list_contents(scene, &contents);
    if (status == WAKE_OK)
        status = write_contents(&contents, pack, capacity, size);
    contents_free(&contents);
    return status;
}
