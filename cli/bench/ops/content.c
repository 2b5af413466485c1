#include "bench/ops/content.h"

#include "bench/ops/parts.h"

#include <math.h>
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

static float signed_f32(uint64_t bits) {
    return (float)(int32_t)(bits & 0xFFFFFF) * 2 / UNIFORM_STEPS - 1;
}

/* That number cut short, or zero where it would be subnormal. */
static uint32_t signed_f16(uint64_t bits) {
    uint32_t wide = bits_of(signed_f32(bits)), size = wide & 0x7FFFFFFF;

    if (size < bits_of(0x1p-14f)) return 0;
    return (wide >> 16 & 0x8000) | (size - bits_of(0x1p-15f)) >> 13;
}

static uint32_t word_of_signed_f64(uint64_t at) {
    double number = (double)(int64_t)scramble(at / 2) * 0x1p-63;
    uint32_t words[2];

    memcpy(words, &number, sizeof words);
    return words[at % 2];
}

static uint32_t word_at(content kind, uint64_t at) {
    switch (kind) {
    case CONTENT_TEN_BITS: return (uint32_t)scramble(at) & 0x03FF03FF;
    case CONTENT_UNIFORM: return uniform(scramble(at));
    case CONTENT_OTHER_UNIFORM: return uniform(scramble(at) >> 32);
    case CONTENT_ODD: return bits_of((float)((int)(scramble(at) % 32) * 2 - 31));
    case CONTENT_SIGNED_F16: return signed_f16(scramble(at)) | signed_f16(scramble(at) >> 32) << 16;
    case CONTENT_SIGNED_F32: return bits_of(signed_f32(scramble(at)));
    case CONTENT_SIGNED_F64: return word_of_signed_f64(at);
    case CONTENT_DOMINANT: return bits_of(signed_f32(scramble(at) >> 32));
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

/* The rest of a triangle has a 2-norm of about the side's square root. */
static void raise_diagonal(float *square, int64_t side) {
    for (int64_t i = 0; i < side; i++)
        square[i * side + i] += 3 * sqrtf((float)side);
}

void content_make(content kind, void *memory, int64_t words) {
    parts_sum(words, make_part, &(order){kind, memory});
    if (kind == CONTENT_DOMINANT) raise_diagonal(memory, (int64_t)sqrt((double)words));
}
