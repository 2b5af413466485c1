/* Large runs of host memory: allocating them, and copying them fast. */
#ifndef FY_BASE_PAGES_H
#define FY_BASE_PAGES_H

#include <stddef.h>

/* Page-aligned memory, in huge pages where the system has them. NULL if there is none. */
void *fy_pages_allocate(size_t size);
void fy_pages_free(void *pages);

/* Asks for huge pages under memory that has yet to be touched. */
void fy_pages_enlarge(void *memory, size_t size);

/* memcpy for data that this processor will not read soon. It writes past the caches, which saves
 * reading each destination line first. The data is visible to devices when it returns. */
void fy_stream_copy(void *destination, const void *source, size_t size);

#endif
