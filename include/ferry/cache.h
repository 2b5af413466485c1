/* The disk cache of built programs.
 *
 * It lives in FERRY_CACHE_DIR, else $XDG_CACHE_HOME/ferry, else $HOME/.cache/ferry. An entry is
 * keyed by the source, its included files, the options, the device and the driver. Past
 * FERRY_CACHE_LIMIT (256M by default; 0 turns the cache off) the least recently used entries go.
 * A cache that is missing, damaged or unwritable never fails a build. */
#ifndef FERRY_CACHE_H
#define FERRY_CACHE_H

#include <ferry/status.h>

FERRY_BEGIN_

typedef struct ferry_cache_usage {
    uint64_t struct_size;
    uint64_t entries;
    uint64_t bytes;
    uint64_t limit;
    char folder[4096];
} ferry_cache_usage;

/* Fills in a struct made with FERRY_INIT(ferry_cache_usage), or says why there is no cache. */
ferry_status ferry_cache_describe(ferry_cache_usage *usage);

/* Removes every entry, and no other file. */
ferry_status ferry_cache_clear(void);

FERRY_END_

#endif
