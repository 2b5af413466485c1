/* Streams of records of any length. */
#include "tape.h"

static ferry_kernel *hash;

typedef struct text {
    uint8_t *bytes;
    int64_t *offsets;
    uint32_t *wanted;
    uint32_t *got;
    int64_t size;
} text;

/* Lines that end in a newline. One of them is `longest` bytes long. */
static text make_lines(int64_t count, int64_t usual, int64_t longest) {
    text made = {malloc((size_t)(count * usual + longest + 1)), calloc((size_t)count + 1, 8),
                 calloc((size_t)count + 1, 4), calloc((size_t)count + 1, 4), 0};

    for (int64_t i = 0; i < count; i++) {
        int64_t length = i == count / 2 ? longest : 1 + random_below(usual);
        for (int64_t j = 1; j <= length; j++) {
            uint8_t byte = j == length ? '\n' : (uint8_t)('a' + random_below(26));
            made.wanted[i] = made.wanted[i] * 33 + byte;
            made.bytes[made.size++] = byte;
        }
        made.offsets[i + 1] = made.size;
    }
    return made;
}

static void free_lines(text *lines) {
    free(lines->bytes);
    free(lines->offsets);
    free(lines->wanted);
    free(lines->got);
}

static ferry_status measure_line(void *state, const void *bytes, size_t size, bool last,
                                 size_t *length) {
    const char *end = memchr(bytes, '\n', size);

    (void)state;
    *length = end ? (size_t)(end + 1 - (const char *)bytes) : last ? size : 0;
    return FERRY_OK;
}

static ferry_status measure_counted(void *state, const void *bytes, size_t size, bool last,
                                    size_t *length) {
    (void)state, (void)size, (void)last;
    *length = *(const uint8_t *)bytes;
    return *length == '!' ? FERRY_ERROR_FILE : FERRY_OK;
}

static void hash_lines(ferry_stream_options *options, int64_t count, int64_t usual,
                       int64_t longest) {
    text lines = make_lines(count, usual, longest);
    tape from = {.memory = lines.bytes, .size = (size_t)lines.size};
    tape to = {.memory = lines.got, .size = (size_t)count * 4};

    options->range = ferry_range_local(FERRY_RANGE(1), FERRY_RANGE(1));
    OK(ferry_stream(
        q, hash, options,
        FERRY_RECORDS(FERRY_IN(lines.bytes, lines.size), FERRY_IN(lines.offsets, count + 1)),
        FERRY_RECORD_OFFSETS, FERRY_OUT(lines.got, count)));
    assert_true(!memcmp(lines.got, lines.wanted, to.size));

    memset(lines.got, 0, to.size);
    OK(ferry_stream(q, hash, options,
                    FERRY_SOURCE(TAPE_SOURCE(&from, .type = FERRY_U8, .measure = measure_line,
                                             .longest_record = (uint64_t)longest)),
                    FERRY_RECORD_OFFSETS, FERRY_SINK(TAPE_SINK(&to, .type = FERRY_U32))));
    assert_int_equal(to.at, to.size);
    assert_true(!memcmp(lines.got, lines.wanted, to.size));
    free_lines(&lines);
}

CASE(random_lines_match_the_host) {
    ferry_queue *other = open_other_device();

    seed_random(1);
    for (int trial = 0; trial < 60; trial++)
        hash_lines(OPTIONS(.chunk_length = random_below(9), .other_queues = &other,
                           .other_queue_count = trial % 2),
                   trial < 4 ? trial / 2 : random_below(100), 20, 300);
    hash_lines(OPTIONS(.chunk_length = 0), 300000, 100, 100);
    hash_lines(OPTIONS(.other_queues = &other, .other_queue_count = 1), 20000, 1000, 5 * MIB);
    ferry_queue_release(other);
}

static ferry_status launch_chunk(void *kernel, const ferry_chunk *chunk) {
    assert_int_equal(chunk->arrays[1].shape[0], chunk->length + 1);
    return ferry_launch(chunk->queue, kernel, FERRY_RANGE(chunk->length), chunk->arguments,
                        chunk->count);
}

CASE(records_may_be_empty_and_of_any_type) {
    ferry_kernel *sum = compile(
        "kernel void sum(global const float *x, global const ulong *offsets, global float *y) {"
        "    size_t i = get_global_id(0);"
        "    for (ulong j = offsets[i]; j < offsets[i + 1]; j++) y[i] += x[j];"
        "}");
    const float x[] = {99, 1, 2, 4, 8, 99};
    const uint32_t offsets[] = {1, 1, 1, 4, 5, 5};
    float y[] = {10, 20, 30, 40, 50};

    OK(ferry_for_chunks(q, launch_chunk, sum, OPTIONS(.chunk_length = 2),
                        FERRY_RECORDS(FERRY_IN(x, 6), FERRY_IN(offsets, 6)), FERRY_RECORD_OFFSETS,
                        FERRY_INOUT(y, 5)));
    assert_memory_equal(y, ((float[]){10, 20, 37, 48, 50}), sizeof y);
    ferry_kernel_release(sum);
}

static ferry_status hash_text(const char *string,
                              ferry_status (*measure)(void *, const void *, size_t, bool, size_t *),
                              uint32_t *out, int count) {
    tape from = {.memory = (void *)string, .size = strlen(string)};
    return ferry_stream(
        q, hash, NULL,
        FERRY_SOURCE(TAPE_SOURCE(&from, .type = FERRY_U8, .measure = measure, .longest_record = 4)),
        FERRY_RECORD_OFFSETS, FERRY_OUT(out, count));
}

CASE(a_source_of_records_ends_cleanly_or_says_where) {
    uint32_t out[3] = {0};

    OK(hash_text("a\nb", measure_line, out, 2));
    assert_int_equal(out[1], 'b');
    OK(hash_text("\2a\1", measure_counted, out, 2));
    assert_int_equal(out[0], 2 * 33 + 'a');
    FAILS(hash_text("\2b!", measure_counted, out, 2), FERRY_ERROR_FILE, "record 1", "`measure`");
    assert_int_equal(out[0], 2 * 33 + 'b');
    INVALID(hash_text("\2a\4bc", measure_counted, out, 2), "inside record 1", "3 bytes");
    INVALID(hash_text("a\nbcde\n", measure_line, out, 2), "record 1 is longer than 4",
            "`longest_record`");
    INVALID(hash_text("a\nb\n", measure_line, out, 3), "argument 1", "after 2 rows");
    INVALID(hash_text("a\nb\n", measure_line, out, 1), "argument 3", "after 1 rows");
}

CASE(bad_records_are_refused_before_anything_is_written) {
    const uint8_t bytes[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    ferry_array data = FERRY_IN(bytes, 8);
    ferry_array good = FERRY_IN(((int[]){0, 2, 8}), 3);
    const ferry_stream_options *ones = OPTIONS(.chunk_length = 1);
    uint32_t out[2] = {0};

#define TRY(options, offsets)                                                                      \
    ferry_stream(q, hash, options, FERRY_RECORDS(data, offsets), FERRY_RECORD_OFFSETS,             \
                 FERRY_OUT(out, 2))
    INVALID(TRY(ones, FERRY_IN(((int[]){0, 5, 4}), 3)), "offset 2 is 4");
    INVALID(TRY(ones, FERRY_IN(((int[]){0, 5, 9}), 3)), "offset 2 is 9", "length, 8");
    INVALID(TRY(ones, FERRY_IN(((int[]){-1, 5, 8}), 3)), "offset 0 is -1");
    INVALID(TRY(ones, FERRY_IN(((short[]){0, 5, 8}), 3)), "i16[3]");
    INVALID(TRY(ones, ferry_view_slice(good, 0, 0, 2)), "2 rows");
    INVALID(TRY(OPTIONS(.halo_after = 1), good), "halo");
    INVALID(ferry_stream(q, hash, NULL, FERRY_RECORDS(data, good), FERRY_NULL, FERRY_OUT(out, 2)),
            "go together");
    assert_int_equal(out[0], 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(random_lines_match_the_host),
        TEST(records_may_be_empty_and_of_any_type),
        TEST(a_source_of_records_ends_cleanly_or_says_where),
        TEST(bad_records_are_refused_before_anything_is_written),
    };
    start_tests(argc, argv, false);
    hash = compile(
        "kernel void hash(global const uchar *text, global const uint *offsets, global uint *out) {"
        "    size_t i = get_global_id(0);"
        "    uint sum = 0;"
        "    for (uint j = offsets[i]; j < offsets[i + 1]; j++) sum = sum * 33 + text[j];"
        "    out[i] = sum;"
        "}");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ferry_kernel_release(hash);
    return end_tests(failures);
}
