/* Philox4x32-10 and Box and Muller's pairs, in plain host code, to check against. */
#ifndef CLI_BENCH_PHILOX_H
#define CLI_BENCH_PHILOX_H

#include <math.h>
#include <stdint.h>

enum { PHILOX_SEED = 20111112, BLOCK_WORDS = 4 };

typedef struct block {
    uint32_t words[BLOCK_WORDS];
} block;

static inline block philox(int64_t position, uint64_t stream) {
    uint32_t a = (uint32_t)position, b = 0, c = (uint32_t)stream, d = (uint32_t)(stream >> 32);

    for (uint32_t round = 0; round < 10; round++) {
        uint64_t first = a * UINT64_C(0xD2511F53), second = c * UINT64_C(0xCD9E8D57);
        a = (uint32_t)(second >> 32) ^ b ^ (PHILOX_SEED + round * 0x9E3779B9u);
        b = (uint32_t)second;
        c = (uint32_t)(first >> 32) ^ d ^ round * 0xBB67AE85u;
        d = (uint32_t)first;
    }
    return (block){{a, b, c, d}};
}

static inline void normal_pair(const uint32_t words[2], double pair[2]) {
    double radius = sqrt(-2 * log((words[0] + 0.5) * 0x1p-32));
    float angle = (float)(2 * M_PI * words[1] * 0x1p-32);

    pair[0] = radius * cosf(angle);
    pair[1] = radius * sinf(angle);
}

#endif
