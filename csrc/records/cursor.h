// Serializes descriptions. One function visits a description's fields in order, and with it a
// cursor measures, writes or reads them, so the three cannot disagree.
//
// Integers, switches and reals are words of 8 bytes. An array is padded with zeros to a whole word,
// and follows the fields that give its length. Everything is little-endian.
#pragma once

#include "status/status.h"

enum { CURSOR_WORD = 8 };

// After a failure a cursor stops moving, so its status need only be read at the end.
typedef struct cursor {
    const uint8_t *from; // Aligned to a word. null unless it is reading.
    uint8_t *to;         // null unless it is writing.
    size_t offset, size;
    int format; // The pack's format. Visit a field only if this is at least the one that added it.
    wake_status status;
} cursor;

typedef void visitor(cursor *at, void *desc);

// Fails the cursor, with this reason, unless the condition holds.
void cursor_require(cursor *at, bool holds, const char *otherwise);

// Returns where the array is: within the bytes when reading, and null on failure. `bytes` is a
// double, so that no product of lengths can overflow.
const void *visit_array(cursor *at, const void *values, double bytes);

void visit_reals(cursor *at, double *values, size_t count);
void visit_real(cursor *at, double *value);
int64_t visit_integer(cursor *at, int64_t value, int64_t least, int64_t most);
void visit_length(cursor *at, int *value);
void visit_reference(cursor *at, int *index); // The index of another part, or -1.
bool visit_flag(cursor *at, bool value);
const char *visit_text(cursor *at, const char *value); // The text may be null.
const char *visit_name(cursor *at, const char *value); // The name must not be null.

// Makes `desc` a deep copy of itself, whose arrays lie in `*storage` for the caller to free.
wake_status copy_arrays(visitor *visit, int format, void *desc, size_t desc_bytes, void **storage);
