// From a pack to a scene. It is made by the public calls, so a pack can do nothing that a caller
// could not.
#include "pack/contents.h"
#include "pack/envelope.h"
#include "scene/scene.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

wake_load_desc wake_load_defaults(void) {
    return (wake_load_desc){
        .device = wake_device_defaults(), .memory_limit = 4e9, .work_limit = 3e10};
}

static wake_status add_parts(const pack_contents *contents, wake_scene *scene) {
    for (int kind = 0; kind < PART_KINDS; kind++)
        for (int i = 0; i < contents->parts[kind].count; i++)
            TRY(scene_add(scene, kind, packed_part(&contents->parts[kind], i), nullptr));
    for (int i = 0; i < contents->parts[PART_water].count; i++)
        TRY(wake_scene_set(scene, i, contents->water_settings[i].items,
                           contents->water_settings[i].count));
    return WAKE_OK;
}

static wake_status fill_scene(const pack_contents *contents, wake_scene *scene) {
    const packed_map *current = &contents->current, *obstacles = &contents->obstacles;
    for (int i = 0; i < contents->textures.count; i++) {
        const packed_texture *texture = &contents->textures.items[i];
        TRY(wake_scene_set_texture(scene, texture->name, &texture->desc));
    }
    TRY(wake_scene_set_flipbook(scene, &contents->flipbook));
    if (current->desc.columns > 0)
        TRY(wake_flow_set_current(wake_scene_flow(scene), &current->desc, current->texels));
    if (obstacles->desc.columns > 0)
        TRY(wake_flow_set_obstacles(wake_scene_flow(scene), &obstacles->desc, obstacles->texels));
    TRY(add_parts(contents, scene));
    TRY(wake_scene_set_time(scene, contents->time));
    return wake_scene_settle(scene);
}

// A pack names every parameter that existed when it was written, so one that it lacks must be
// newer, and takes the value that older files imply. The pack's settings come next, and the
// caller's last, because a later setting wins.
static wake_status join_settings(pack_contents *contents, const wake_load_desc *desc,
                                 packed_settings *joined) {
    const int oldest = 1, packed = contents->settings.count;
    int implied = 0;
    while (wake_implied_setting(oldest, implied))
        implied++;
    TRY(check_range("setting_count", desc->setting_count, 0, INT32_MAX - packed - implied));
    TRY(contents_make_records(contents, joined, implied + packed + desc->setting_count));
    wake_setting *next = joined->items;
    for (int i = 0; i < implied; i++)
        *next++ = *wake_implied_setting(oldest, i);
    for (int i = 0; i < packed; i++)
        *next++ = contents->settings.items[i];
    for (int i = 0; i < desc->setting_count; i++)
        *next++ = desc->settings[i];
    return WAKE_OK;
}

// `pack` must be aligned, and its header must have been checked.
static wake_status make_scene(const uint8_t *pack, size_t size, const wake_load_desc *desc,
                              pack_contents *contents, wake_scene **scene) {
    packed_settings settings = {};
    TRY(envelope_check_sum(pack, size));
    TRY(layout_read(pack + PACK_HEADER_BYTES, size - PACK_ENVELOPE_BYTES, envelope_format(pack),
                    contents));
    TRY(join_settings(contents, desc, &settings));
    TRY(check_budget(contents, size, settings, desc));
    wake_scene *made = nullptr;
    TRY(wake_scene_create(&desc->device, settings.items, settings.count, &made));
    const wake_status status = fill_scene(contents, made);
    if (status == WAKE_OK)
        *scene = made;
    else
        wake_scene_destroy(made);
    return status;
}

// Checks a pack's header and size, and gives aligned memory to hold it.
static wake_status reserve_pack(const uint8_t *header, size_t size, const wake_load_desc *desc,
                                pack_contents *contents, uint8_t **pack) {
    TRY(check_range("memory_limit", desc->memory_limit, 0, INFINITY));
    TRY(check_range("work_limit", desc->work_limit, 0, INFINITY));
    TRY(envelope_check_header(header, size));
    if ((double)size > desc->memory_limit)
        return fail(WAKE_ERROR_VALUE, "the pack has %zu bytes, and memory_limit is %.3g", size,
                    desc->memory_limit);
    return contents_allocate(contents, size, pack);
}

wake_status wake_scene_load_memory(const void *pack, size_t size, const wake_load_desc *desc,
                                   wake_scene **scene) {
    pack_contents contents = {};
    uint8_t *aligned = nullptr;
    wake_status status = reserve_pack(pack, size, desc, &contents, &aligned);
    if (status == WAKE_OK)
        status = make_scene(memcpy(aligned, pack, size), size, desc, &contents, scene);
    contents_free(&contents);
    return status;
}

static wake_status fail_file(void) {
    return fail(WAKE_ERROR_FILE, "%s", strerror(errno));
}

static wake_status read_start(int file, uint8_t *to, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t part = pread(file, to + done, size - done, (off_t)done);
        if (part < 0)
            return fail_file();
        if (part == 0)
            return fail(WAKE_ERROR_FILE, "it was cut short while it was being read");
        done += (size_t)part;
    }
    return WAKE_OK;
}

static wake_status load_file(int file, const wake_load_desc *desc, pack_contents *contents,
                             wake_scene **scene) {
    struct stat facts;
    if (fstat(file, &facts) != 0)
        return fail_file();
    if (!S_ISREG(facts.st_mode))
        return fail(WAKE_ERROR_FILE, "it is not a regular file");
    const size_t size = (size_t)facts.st_size;
    uint8_t header[PACK_HEADER_BYTES], *pack = nullptr;
    TRY(read_start(file, header, size < sizeof header ? size : sizeof header));
    TRY(reserve_pack(header, size, desc, contents, &pack));
    TRY(read_start(file, pack, size));
    return make_scene(pack, size, desc, contents, scene);
}

wake_status wake_scene_load(const char *path, const wake_load_desc *desc, wake_scene **scene) {
    pack_contents contents = {};
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // Opening a FIFO could block.
    const wake_status status = file < 0 ? fail_file() : load_file(file, desc, &contents, scene);
    if (file >= 0)
        close(file);
    contents_free(&contents);
    if (status == WAKE_OK)
        return WAKE_OK;
    char cause[300];
    snprintf(cause, sizeof cause, "%s", wake_last_error());
    return fail(status, "%.200s: %s", path, cause);
}
