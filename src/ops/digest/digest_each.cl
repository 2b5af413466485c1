/* Digests with one message at a time in each work-item, which is the shape for GPUs.
 *
 * A block is held as parts of four bytes, which are only ever indexed by constants, so they stay in
 * registers. It is read 16 bytes at a time where it is aligned, and otherwise as aligned words that
 * are shifted into place. Either may take in a neighbour's bytes, and padding replaces them. Only
 * where that would pass an end of the array is a block read byte by byte. */

#define PARTS (BLOCK_BYTES / 4)

/* The four bytes that start `skip` bytes into `low`, in the digest's order. */
INLINE uint splice(uint low, uint high, int skip) {
#if PTX
    uint result;
    uint picks = (HIGH_BYTE_FIRST ? 0x0123 : 0x3210) + 0x1111 * skip;
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(picks));
    return result;
#else
    return reorder((uint)(((ulong)high << 32 | low) >> 8 * skip));
#endif
}

INLINE void read_aligned(global const uint4 *place, int size, uint *parts) {
    UNROLLED for (int i = 0; i < PARTS; i += 4) {
        uint4 four = 0;
        if (4 * i < size) four = place[i / 4];
        parts[i] = reorder(four.x);
        parts[i + 1] = reorder(four.y);
        parts[i + 2] = reorder(four.z);
        parts[i + 3] = reorder(four.w);
    }
}

INLINE void read_shifted(global const uint *place, int skip, int size, uint *parts) {
    uint low = place[0];

    UNROLLED for (int i = 0; i < PARTS; i++) {
        uint high = 0;
        if (4 * (i + 1) < skip + size) high = place[i + 1];
        parts[i] = splice(low, high, skip);
        low = high;
    }
}

/* The parts move down to let each new one in at the end, so the loop needs no index into them. */
INLINE void read_bytes(global const uchar *place, int size, uint *parts) {
    UNROLLED for (int i = 0; i < PARTS; i++) parts[i] = 0;
#pragma unroll 1
    for (int at = 0; at < BLOCK_BYTES; at += 4) {
        uint part = 0;
        UNROLLED for (int i = 0; i < 4; i++) {
            if (at + i < size) part |= (uint)place[at + i] << 8 * i;
        }
        UNROLLED for (int i = 0; i < PARTS - 1; i++) parts[i] = parts[i + 1];
        parts[PARTS - 1] = reorder(part);
    }
}

/* What follows the first `size` bytes is unspecified. */
INLINE void read_parts(const messages_t *all, long at, int size, uint *parts) {
    int skip = (int)at & 3;

    if (size <= 0 || (at % 16 == 0 && at + ((size + 15) & ~15) <= all->high))
        read_aligned((global const uint4 *)(all->buffer + at), size, parts);
    else if (at - skip >= all->low && at - skip + ((skip + size + 3) & ~3) <= all->high)
        read_shifted((global const uint *)(all->buffer + at - skip), skip, size, parts);
    else read_bytes(all->buffer + at, size, parts);
}

/* Puts the marker after `size` bytes, and zeros after that. At -1 the marker is already behind. */
INLINE void pad_parts(int size, uint *parts) {
    int bits = 8 * (size & 3);
    uint kept = HIGH_BYTE_FIRST ? ~(0xffffffffu >> bits) : ~(0xffffffffu << bits);
    uint marker = HIGH_BYTE_FIRST ? 0x80000000u >> bits : 0x80u << bits;

    UNROLLED for (int i = 0; i < PARTS; i++) {
        if (size < 4 * i + 4) parts[i] = size < 4 * i ? 0 : (parts[i] & kept) | marker;
    }
}

INLINE void digest_message(const messages_t *all, long index, word_t *state) {
    long at;
    long length = find_message(all, index, &at);

    UNROLLED for (int i = 0; i < STATE_WORDS; i++) state[i] = first_state(i);
    for (long left = length;; left -= BLOCK_BYTES, at += BLOCK_BYTES) {
        int size = left < 0 ? -1 : left < BLOCK_BYTES ? (int)left : BLOCK_BYTES;
        uint parts[PARTS];
        word_t block[16];

        read_parts(all, at, size, parts);
        if (size < BLOCK_BYTES) pad_parts(size, parts);
        UNROLLED for (int i = 0; i < 16; i++) {
#if WORD_BYTES == 4
            block[i] = parts[i];
#else
            block[i] = (ulong)parts[2 * i] << 32 | parts[2 * i + 1];
#endif
            if (i >= 14 && is_last_block(size)) block[i] = length_word(length, i);
        }
        compress(state, block);
        if (is_last_block(size)) return;
    }
}

INLINE uint digest_part(const word_t *state, int i) {
#if WORD_BYTES == 4
    return reorder(state[i]);
#else
    return reorder((uint)(state[i / 2] >> (i % 2 ? 0 : 32)));
#endif
}

INLINE void store_digest(global char *buffer, long at, const word_t *state) {
    if (DIGEST_BYTES % 16 == 0 && at % 16 == 0) {
        uint parts[DIGEST_BYTES / 4];
        UNROLLED for (int i = 0; i < DIGEST_BYTES / 4; i++) parts[i] = digest_part(state, i);
        UNROLLED for (int i = 0; i < DIGEST_BYTES / 16; i++) {
            ((global uint4 *)(buffer + at))[i] = vload4(i, parts);
        }
        return;
    }
    UNROLLED for (int i = 0; i < DIGEST_BYTES / 4; i++) {
        if (at % 4 == 0) ((global uint *)(buffer + at))[i] = digest_part(state, i);
        else vstore4(as_char4(digest_part(state, i)), i, buffer + at);
    }
}

KERNEL void digest(ARRAY(out), long count, long run, MESSAGE_PARAMETERS) {
    const messages_t all = MESSAGES;
    long first = GROUP_ID * run * GROUP;
    long stop = min(count, first + run * GROUP);

    for (long index = first + ITEM; index < stop; index += GROUP) {
        word_t state[STATE_WORDS];
        digest_message(&all, index, state);
        store_digest(out_buffer, out_offset + index * DIGEST_BYTES, state);
    }
}
