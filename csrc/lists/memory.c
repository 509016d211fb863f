#include "lists/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

void *host_allocate(size_t bytes) {
    const size_t huge_page = (size_t)2 << 20;
    void *memory = nullptr;
    if (posix_memalign(&memory, bytes < huge_page ? 64 : huge_page, bytes) != 0)
        return nullptr;
#ifdef MADV_HUGEPAGE
    // Small pages cost a fault each when first written, and a TLB miss for each row that a kernel
    // walks.
    if (bytes >= huge_page)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}
