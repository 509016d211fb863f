// The order of a pack's body, for both reading and writing. Each kind of part has its own visitor.
#include "pack/contents.h"

enum { MAX_RECORDS = 65536 };

// Visits the length of a list, and when reading makes room for its items.
static void visit_count(cursor *at, pack_contents *contents, void *items_address, int *count,
                        int most, size_t item_bytes) {
    *count = (int)visit_integer(at, *count, 0, most);
    if (at->from)
        cursor_require(at, (size_t)*count <= (at->size - at->offset) / CURSOR_WORD,
                       "a list runs past the end");
    if (at->from && at->status == WAKE_OK)
        at->status = contents_allocate(contents, item_bytes * (size_t)*count, items_address);
}

static void visit_settings(cursor *at, pack_contents *contents, packed_settings *list) {
    visit_count(at, contents, &list->items, &list->count, MAX_RECORDS, sizeof *list->items);
    for (int i = 0; i < list->count && at->status == WAKE_OK; i++) {
        wake_setting *setting = &list->items[i];
        setting->name = visit_name(at, setting->name);
        setting->choice = visit_text(at, setting->choice);
        visit_reals(at, setting->value, 3);
    }
}

static void visit_textures(cursor *at, pack_contents *contents) {
    visit_count(at, contents, &contents->textures.items, &contents->textures.count, MAX_RECORDS,
                sizeof(packed_texture));
    for (int i = 0; i < contents->textures.count && at->status == WAKE_OK; i++) {
        packed_texture *texture = &contents->textures.items[i];
        texture->name = visit_name(at, texture->name);
        visit_texture(at, &texture->desc);
    }
}

static void visit_map(cursor *at, packed_map *map, double texel_bytes) {
    visit_length(at, &map->desc.columns);
    visit_length(at, &map->desc.rows);
    visit_reals(at, map->desc.center, 2);
    visit_reals(at, map->desc.size, 2);
    map->texels = visit_array(at, map->texels, texel_bytes * map->desc.columns * map->desc.rows);
}

static void visit_parts(cursor *at, pack_contents *contents, int kind) {
    const part_row *row = &PARTS[kind];
    packed_parts *parts = &contents->parts[kind];
    if (at->from)
        parts->stride = row->desc_bytes;
    visit_count(at, contents, &parts->items, &parts->count, row->kind->most, parts->stride);
    for (int i = 0; i < parts->count && at->status == WAKE_OK; i++) {
        row->kind->visit(at, packed_part(parts, i));
        if (kind == PART_water)
            visit_settings(at, contents, &contents->water_settings[i]);
    }
}

static void visit_contents(cursor *at, pack_contents *contents) {
    visit_settings(at, contents, &contents->settings);
    visit_real(at, &contents->time);
    visit_textures(at, contents);
    visit_flipbook(at, &contents->flipbook);
    visit_map(at, &contents->current, sizeof(float[2]));
    visit_map(at, &contents->obstacles, sizeof(uint8_t));
    for (int kind = 0; kind < PART_KINDS; kind++)
        if (at->format >= PARTS[kind].first_format)
            visit_parts(at, contents, kind);
}

size_t layout_write(pack_contents *contents, uint8_t *body) {
    cursor at = {.to = body, .format = PACK_FORMAT};
    visit_contents(&at, contents);
    return at.offset;
}

wake_status layout_read(const uint8_t *body, size_t size, int format, pack_contents *contents) {
    cursor at = {.from = body, .size = size, .format = format};
    cursor_require(&at, size % CURSOR_WORD == 0, "its size is not a whole number of words");
    visit_contents(&at, contents);
    cursor_require(&at, at.offset == size, "there is more after the last field");
    return at.status;
}
