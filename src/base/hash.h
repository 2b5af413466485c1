/* The hash behind checksums and cache keys: XXH3, 128 bits, in its canonical byte order. */
#ifndef FY_BASE_HASH_H
#define FY_BASE_HASH_H

#include <stddef.h>

typedef struct fy_hash {
    unsigned char bytes[16];
} fy_hash;

fy_hash fy_hash_of(const void *bytes, size_t size);

#endif
