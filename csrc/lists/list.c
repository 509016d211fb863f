#include "lists/list.h"

#include <stdlib.h>
#include <string.h>

wake_status list_grow(void *items_address, size_t *capacity, size_t total, size_t item_size) {
    if (total <= *capacity)
        return WAKE_OK;
    total = total > 2 * *capacity ? total : 2 * *capacity;
    void *items = nullptr;
    memcpy(&items, items_address, sizeof items);
    void *grown = realloc(items, total * item_size);
    if (!grown)
        return fail_memory(total * item_size);
    memcpy(items_address, &grown, sizeof grown);
    *capacity = total;
    return WAKE_OK;
}
