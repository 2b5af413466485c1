#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

fy_hash fy_hash_of(const void *bytes, size_t size) {
    XXH128_canonical_t canonical;
    fy_hash hash;

    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes, size));
    memcpy(hash.bytes, canonical.digest, sizeof hash.bytes);
    return hash;
}
