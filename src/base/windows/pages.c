#include "base/pages.h"

#include <malloc.h>

enum { PAGE = 4096 };

/* Windows' large pages take a privilege, and cannot be put under memory that is already allocated.
 */
void fy_pages_enlarge(void *memory, size_t size) {
    (void)memory, (void)size;
}

void *fy_pages_allocate(size_t size) {
    return _aligned_malloc(size, PAGE);
}

void fy_pages_free(void *pages) {
    _aligned_free(pages);
}
