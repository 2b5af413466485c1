#include "base/pages.h"

#include <stdint.h>
#include <string.h>

enum { LINE = 64, PAGE = 4096 };

#ifdef __SSE2__

#include <emmintrin.h>

/* The hardware prefetcher stops at the end of each page. Fetching the next four pages side by side
 * keeps more loads in flight. The copy itself runs straight through: on AMD's processors, copying
 * the four pages side by side as well is up to five times slower. */
enum { STREAMS = 4, GROUP = STREAMS * PAGE };

static inline void stream_line(char *to, const char *from) {
    for (int i = 0; i < LINE; i += 16)
        _mm_stream_si128((void *)(to + i), _mm_loadu_si128((const void *)(from + i)));
}

/* There must be another group after this one. */
static void stream_group(char *to, const char *from) {
    for (size_t step = 0; step < PAGE; step += LINE) {
        for (size_t i = 0; i < STREAMS; i++)
            _mm_prefetch(from + GROUP + i * PAGE + step, _MM_HINT_T1);
        for (size_t at = step * STREAMS; at < (step + LINE) * STREAMS; at += LINE)
            stream_line(to + at, from + at);
    }
}

void fy_stream_copy(void *destination, const void *source, size_t size) {
    char *to = destination;
    const char *from = source;
    if (size < PAGE) {
        memcpy(to, from, size);
        return;
    }

    size_t done = -(uintptr_t)to % LINE;
    memcpy(to, from, done);
    for (; size - done >= (size_t)2 * GROUP; done += GROUP)
        stream_group(to + done, from + done);
    for (; size - done >= LINE; done += LINE)
        stream_line(to + done, from + done);
    memcpy(to + done, from + done, size - done);
    _mm_sfence();
}

#else

void fy_stream_copy(void *destination, const void *source, size_t size) {
    memcpy(destination, source, size);
}

#endif
