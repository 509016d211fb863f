#include "pack/envelope.h"

#include "world/world.h"

#include <string.h>

enum { VERSION_AT = 8, SIZE_AT = 16 };
static const char SIGNATURE[8] = {'W', 'A', 'K', 'E', 'P', 'A', 'C', 'K'};

// The CRC-32 of zlib and PNG. It only detects accidental damage, so load.c checks every value too.
static uint32_t checksum(const uint8_t *bytes, size_t size) {
    uint32_t table[256], sum = UINT32_MAX;
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * 0xedb88320U;
    }
    for (size_t i = 0; i < size; i++)
        sum = sum >> 8 ^ table[(sum ^ bytes[i]) & 255];
    return ~sum;
}

static unsigned long long word_at(const uint8_t *at) {
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

static void put_word(uint8_t *at, uint64_t word) {
    memcpy(at, &word, sizeof word);
}

void envelope_seal(uint8_t *pack, size_t size, int format) {
    memcpy(pack, SIGNATURE, sizeof SIGNATURE);
    put_word(pack + VERSION_AT, (uint64_t)format);
    put_word(pack + SIZE_AT, size);
    put_word(pack + size - 8, checksum(pack, size - 8));
}

wake_status envelope_check_header(const uint8_t *header, size_t size) {
    if (size < sizeof SIGNATURE || memcmp(header, SIGNATURE, sizeof SIGNATURE) != 0)
        return fail(WAKE_ERROR_VALUE, "this is not a pack: `wakelab export --pack` writes one");
    if (size < PACK_ENVELOPE_BYTES)
        return fail(WAKE_ERROR_VALUE, "the pack is cut short: it has only %zu bytes", size);
    const unsigned long long version = word_at(header + VERSION_AT);
    const unsigned long long whole = word_at(header + SIZE_AT);
    if (version < 1 || version > PACK_FORMAT)
        return fail(WAKE_ERROR_VALUE,
                    "the pack has format %llu, and wakelab %s reads formats 1 to %d", version,
                    wake_version(), PACK_FORMAT);
    if (size != whole)
        return fail(WAKE_ERROR_VALUE, "the pack is %s: it has %zu bytes, and should have %llu",
                    size < whole ? "cut short" : "too long", size, whole);
    return WAKE_OK;
}

wake_status envelope_check_sum(const uint8_t *pack, size_t size) {
    if (word_at(pack + size - 8) != checksum(pack, size - 8))
        return fail(WAKE_ERROR_VALUE, "the pack has been altered: its checksum is wrong");
    return WAKE_OK;
}

int envelope_format(const uint8_t *header) {
    return (int)word_at(header + VERSION_AT);
}
