// What surrounds a pack's body: a signature, the format's version and the size, and a checksum.
#pragma once

#include "status/status.h"

enum { PACK_HEADER_BYTES = 24, PACK_ENVELOPE_BYTES = PACK_HEADER_BYTES + 8 };

// Fills in both ends of a pack whose body is in place.
void envelope_seal(uint8_t *pack, size_t size, int format);

// Checks the header of a pack of this size, and reads nothing beyond it.
wake_status envelope_check_header(const uint8_t *header, size_t size);

// Call these two only after envelope_check_header has passed.
int envelope_format(const uint8_t *header);
wake_status envelope_check_sum(const uint8_t *pack, size_t size);
