// A growable array on the host. Zero-initialize it, and free `items`.
#pragma once

#include "status/status.h"

#define LIST(type)              \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

// Makes room for `total` items. On failure the list is as it was.
#define list_reserve(list, total) \
    list_grow(&(list)->items, &(list)->capacity, total, sizeof *(list)->items)

wake_status list_grow(void *items_address, size_t *capacity, size_t total, size_t item_size);
