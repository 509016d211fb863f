// libFuzzer's entry points for the pack loader. scripts/fuzz builds and runs it.
#include "pack/envelope.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static bool looks_like_a_name(const uint8_t *word) {
    return islower(word[0]) && (islower(word[1]) || word[1] == '_');
}

// Random bytes seldom make a plausible count or real, so most mutations put an extreme one in the
// place of a word of the same kind.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    static const int64_t integers[] = {-1, 0, 1, 2, 3, 4, 16, 4096, 65536, 1 << 22, INT32_MAX};
    static const double reals[] = {0,   1e-300, 1e-6, 1e-3, 0.01, 0.5, 1,   -1,   2,        4,  16,
                                   100, -100,   600,  1e3,  1e4,  1e6, 1e9, -1e9, INFINITY, NAN};
    if (size < 8 || rand_r(&seed) % 4 == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    uint8_t *word = data + (size_t)rand_r(&seed) % (size / 8) * 8;
    if (looks_like_a_name(word))
        return size;
    int64_t old = 0;
    memcpy(&old, word, sizeof old);
    const size_t pick = (size_t)rand_r(&seed);
    if (old == 0 ? rand_r(&seed) % 4 == 0 : old >= -1 && old <= INT32_MAX)
        memcpy(word, &integers[pick % (sizeof integers / sizeof *integers)], 8);
    else
        memcpy(word, &reals[pick % (sizeof reals / sizeof *reals)], 8);
    return size;
}

static void load(const uint8_t *pack, size_t size, bool draws) {
    // A frame's cost is the caller's to choose, so here it is as small as can be.
    const wake_setting small[] = {{.name = "image_size", .value = {16, 8}},
                                  {.name = "mesh_detail", .value = {2.5}},
                                  {.name = "volume_resolution", .value = {4}}};
    const wake_load_desc desc = {.device = {.name = "cpu", .threads = 1},
                                 .settings = small,
                                 .setting_count = sizeof small / sizeof *small,
                                 .memory_limit = 1e8,
                                 .work_limit = 1e7};
    wake_scene *scene = nullptr;
    if (wake_scene_load_memory(pack, size, &desc, &scene) != WAKE_OK) {
        if (scene || !*wake_last_error() || strchr(wake_last_error(), '\n'))
            abort();
        return;
    }
    size_t packed = 0;
    if (wake_scene_pack(scene, nullptr, 0, &packed) != WAKE_OK)
        abort();
    if (draws)
        wake_scene_render(scene, &(wake_render_desc){}, nullptr);
    wake_scene_destroy(scene);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < PACK_ENVELOPE_BYTES) {
        load(data, size, false);
        return 0;
    }
    // A new envelope gets the mutated body past the checksum. A frame takes far longer than a
    // load, so the checksum also picks one in four to draw.
    uint8_t *sealed = malloc(size);
    if (!sealed)
        abort();
    envelope_seal(memcpy(sealed, data, size), size, envelope_format(data));
    load(sealed, size, sealed[size - 8] % 4 == 0);
    free(sealed);
    return 0;
}
