#include "bench/ops/content.h"

#include "bench/ops/parts.h"

#include <string.h>

typedef struct order {
    content kind;
    uint32_t *words;
} order;

static uint32_t bits_of(float number) {
    uint32_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static uint32_t uniform(uint64_t bits) {
    return bits_of((float)(int32_t)(bits & 0xFFFFFF) / UNIFORM_STEPS);
}

static uint32_t word_at(content kind, uint64_t at) {
    switch (kind) {
    case CONTENT_UNIFORM: return uniform(scramble(at));
    case CONTENT_OTHER_UNIFORM: return uniform(scramble(at) >> 32);
    case CONTENT_ODD: return bits_of((float)((int)(scramble(at) % 32) * 2 - 31));
    case CONTENT_EQUAL: return 0x5A5A5A5A;
    case CONTENT_POSITIONS: return (uint32_t)at;
    case CONTENT_MESSAGES: return (uint32_t)scramble(at % (DISTINCT_MESSAGES * MESSAGE_BYTES / 4));
    case CONTENT_OFFSETS: return (uint32_t)at * MESSAGE_BYTES;
    default: return (uint32_t)scramble(at);
    }
}

static uint64_t make_part(const void *state, part range) {
    order wanted = *(const order *)state;

    for (int64_t i = range.start; i < range.stop; i++)
        wanted.words[i] = word_at(wanted.kind, (uint64_t)i);
    return 0;
}

void content_make(content kind, void *memory, int64_t words) {
    parts_sum(words, make_part, &(order){kind, memory});
}
