#include "records/cursor.h"

#include "lists/memory.h"

#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "arrays are used where they lie");

void cursor_require(cursor *at, bool holds, const char *otherwise) {
    if (!holds && at->status == WAKE_OK)
        at->status = fail(WAKE_ERROR_VALUE, "the pack is damaged at byte %zu of its body: %s",
                          at->offset, otherwise);
}

const void *visit_array(cursor *at, const void *values, double bytes) {
    if (at->from)
        cursor_require(at, bytes <= (double)(at->size - at->offset), "a field runs past the end");
    if (at->status != WAKE_OK)
        return nullptr;
    const size_t length = (size_t)bytes,
                 padded = (length + CURSOR_WORD - 1) / CURSOR_WORD * CURSOR_WORD;
    if (at->from)
        values = at->from + at->offset;
    if (at->to && values) {
        memcpy(at->to + at->offset, values, length);
        memset(at->to + at->offset + length, 0, padded - length);
    }
    at->offset += padded;
    return values;
}

static void words(cursor *at, void *values, size_t count) {
    const void *found = visit_array(at, values, (double)(CURSOR_WORD * count));
    if (at->from && found)
        memcpy(values, found, CURSOR_WORD * count);
}

void visit_reals(cursor *at, double *values, size_t count) {
    words(at, values, count);
}

void visit_real(cursor *at, double *value) {
    words(at, value, 1);
}

int64_t visit_integer(cursor *at, int64_t value, int64_t least, int64_t most) {
    words(at, &value, 1);
    cursor_require(at, value >= least && value <= most, "an integer is out of range");
    return at->status == WAKE_OK ? value : 0;
}

void visit_length(cursor *at, int *value) {
    *value = (int)visit_integer(at, *value, 0, INT32_MAX);
}

void visit_reference(cursor *at, int *index) {
    *index = (int)visit_integer(at, *index, -1, INT32_MAX);
}

bool visit_flag(cursor *at, bool value) {
    return visit_integer(at, value, 0, 1);
}

// The number of bytes comes first, and counts the closing zero. It is 0 for null.
const char *visit_text(cursor *at, const char *value) {
    int bytes = value ? (int)strlen(value) + 1 : 0;
    visit_length(at, &bytes);
    value = visit_array(at, value, bytes);
    if (bytes == 0 || !value)
        return nullptr;
    cursor_require(at, value[bytes - 1] == '\0', "a name has no end");
    for (int i = 0; i < bytes - 1; i++) // Error messages will quote it.
        cursor_require(at, value[i] >= ' ' && value[i] <= '~', "a name is not plain text");
    return value;
}

const char *visit_name(cursor *at, const char *value) {
    value = visit_text(at, value);
    cursor_require(at, value != nullptr, "a name is missing");
    return value;
}

wake_status copy_arrays(visitor *visit, int format, void *desc, size_t desc_bytes, void **storage) {
    cursor measuring = {.format = format};
    visit(&measuring, desc);
    TRY(measuring.status);
    uint8_t *bytes = *storage = host_allocate(measuring.offset);
    if (!bytes)
        return fail_memory(measuring.offset);
    visit(&(cursor){.to = bytes, .format = format}, desc);
    memset(desc, 0, desc_bytes);
    visit(&(cursor){.from = bytes, .size = measuring.offset, .format = format}, desc);
    return WAKE_OK;
}
