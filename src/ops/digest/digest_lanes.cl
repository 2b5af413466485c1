/* Digests with LANES messages at a time in each work-item, which is the shape for CPUs.
 *
 * A work-item has a run of consecutive messages. Each lane of its vectors works through one, and
 * takes the run's next as soon as that ends, so messages of mixed lengths keep the lanes full. The
 * state and the block lie word by word, with a column for each lane. */

#define IDLE (-1)

typedef union {
    words_t all;
    word_t lanes[LANES];
} column_t;

typedef struct {
    long index; /* of the message, or IDLE */
    long length;
    long at, left;
} lane_t;

/* The 16 bytes at `at`, padded, when `left` of the message remain there. */
INLINE uchar16 read_padded(const messages_t *all, long at, long left) {
    const char16 places = (char16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);

    if (left >= 16) return vload16(0, all->buffer + at);
    if (left < 0) return (uchar16)(0);

    uchar16 marker = as_uchar16(places == (char16)((char)left)) & (uchar16)(0x80);
    if (left == 0) return marker;
    if (at + 16 <= all->high)
        return places < (char16)((char)left) ? vload16(0, all->buffer + at) : marker;

    uchar bytes[16];
    for (int i = 0; i < 16; i++)
        bytes[i] = i < left ? all->buffer[at + i] : 0;
    return vload16(0, bytes) | marker;
}

INLINE void read_block(const messages_t *all, const lane_t *lane, int column, column_t *block) {
    UNROLLED for (int i = 0; i < WORD_BYTES; i++) {
        union {
            uchar16 bytes;
            word_t words[16 / WORD_BYTES];
        } read = {read_padded(all, lane->at + 16 * i, lane->left - 16 * i)};

        UNROLLED for (int k = 0; k < 16 / WORD_BYTES; k++) {
            block[16 / WORD_BYTES * i + k].lanes[column] = reorder_word(read.words[k]);
        }
    }
    if (!is_last_block(lane->left)) return;
    block[14].lanes[column] = length_word(lane->length, 14);
    block[15].lanes[column] = length_word(lane->length, 15);
}

INLINE void compress_columns(column_t *state, const column_t *block) {
    words_t state_words[STATE_WORDS];
    words_t block_words[16];

    UNROLLED for (int i = 0; i < STATE_WORDS; i++) state_words[i] = state[i].all;
    UNROLLED for (int i = 0; i < 16; i++) block_words[i] = block[i].all;
    compress(state_words, block_words);
    UNROLLED for (int i = 0; i < STATE_WORDS; i++) state[i].all = state_words[i];
}

INLINE void begin_message(const messages_t *all, long index, lane_t *lane, int column,
                          column_t *state) {
    lane->index = index;
    lane->left = lane->length = find_message(all, index, &lane->at);
    UNROLLED for (int i = 0; i < STATE_WORDS; i++) state[i].lanes[column] = first_state(i);
}

typedef struct __attribute__((packed)) {
    word_t word;
} unaligned_t;

/* Moves past a block. Returns whether it was the last, and the digest has been stored. */
INLINE bool end_block(global char *out, lane_t *lane, int column, const column_t *state) {
    if (!is_last_block(lane->left)) {
        lane->at += BLOCK_BYTES;
        lane->left -= BLOCK_BYTES;
        return false;
    }
    global unaligned_t *place = (global unaligned_t *)(out + lane->index * DIGEST_BYTES);
    UNROLLED for (int i = 0; i < STATE_WORDS; i++) place[i].word =
        reorder_word(state[i].lanes[column]);
    lane->index = IDLE;
    return true;
}

KERNEL void digest(ARRAY(out), long count, long run, MESSAGE_PARAMETERS) {
    const messages_t all = MESSAGES;
    long next = (GROUP_ID * GROUP + ITEM) * run;
    long stop = min(count, next + run);
    column_t state[STATE_WORDS];
    column_t block[16];
    lane_t lanes[LANES];

    for (int i = 0; i < STATE_WORDS; i++)
        state[i].all = 0;
    for (int i = 0; i < 16; i++)
        block[i].all = 0;
    for (int i = 0; i < LANES; i++)
        lanes[i].index = IDLE;

    for (long unfinished = stop - next; unfinished > 0;) {
#pragma unroll 1
        for (int i = 0; i < LANES; i++) {
            if (lanes[i].index == IDLE && next < stop)
                begin_message(&all, next++, &lanes[i], i, state);
            if (lanes[i].index != IDLE) read_block(&all, &lanes[i], i, block);
        }
        compress_columns(state, block);
#pragma unroll 1
        for (int i = 0; i < LANES; i++) {
            if (lanes[i].index != IDLE)
                unfinished -= end_block(FIRST(char, out), &lanes[i], i, state);
        }
    }
}
