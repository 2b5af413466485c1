#include "base/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };

void fy_pages_enlarge(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)memory % PAGE;
    if (size >= HUGE_PAGE)
        madvise((char *)memory + skipped, (size - skipped) / PAGE * PAGE, MADV_HUGEPAGE);
#else
    (void)memory, (void)size;
#endif
}

void *fy_pages_allocate(size_t size) {
    void *pages = NULL;
    if (posix_memalign(&pages, size >= HUGE_PAGE ? HUGE_PAGE : PAGE, size)) return NULL;
    fy_pages_enlarge(pages, size);
    return pages;
}

void fy_pages_free(void *pages) {
    free(pages);
}
