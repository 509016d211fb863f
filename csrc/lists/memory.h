// Large arrays on the host.
#pragma once

#include <stddef.h>

// As malloc, but aligned to 64 bytes, and on huge pages if it is large enough.
void *host_allocate(size_t bytes);
