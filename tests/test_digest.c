/* ferry_digest() and ferry_digest_rows() against OpenSSL and NIST's test vectors. */
#include "harness.h"

/* The plain functions link statically without the rest of the library. */
#define OPENSSL_API_COMPAT 0x10100000L
#include <openssl/md5.h>
#include <openssl/sha.h>

enum { KINDS = 4 };

static const ferry_type offset_types[] = {FERRY_I64, FERRY_U32, FERRY_I32, FERRY_U64};

#define DIGEST_WITH(context_type, name)                                                            \
    do {                                                                                           \
        context_type context;                                                                      \
        name##_Init(&context);                                                                     \
        name##_Update(&context, message, (size_t)length);                                          \
        name##_Final(digest, &context);                                                            \
    } while (0)

static void model_digest(specimen *out, int64_t row, ferry_digest_kind kind, const void *message,
                         int64_t length) {
    uint8_t *digest = (uint8_t *)out->model + row * out->shape.lengths[1];

    if (kind == FERRY_MD5) DIGEST_WITH(MD5_CTX, MD5);
    else if (kind == FERRY_SHA1) DIGEST_WITH(SHA_CTX, SHA1);
    else if (kind == FERRY_SHA256) DIGEST_WITH(SHA256_CTX, SHA256);
    else DIGEST_WITH(SHA512_CTX, SHA512);
}

static ferry_digest_kind kind_for(int64_t turn) {
    return (ferry_digest_kind)(FERRY_MD5 + turn % KINDS);
}

static specimen *new_digests(ferry_digest_kind kind, int64_t count, site where) {
    return new_output(FERRY_U8, FERRY_SHAPE(count, (int64_t)ferry_digest_size(kind)), where);
}

static specimen *new_offsets(ferry_type type, int64_t count, site where, const int64_t *values) {
    void *elements = trial_memory(count, sizeof(int64_t));

    for (int64_t i = 0; i < count; i++)
        set_bits(type, elements, i, (uint64_t)values[i]);
    if (where.layout == BROADCAST) where.layout = STEPPED;
    return new_input_of(type, FERRY_SHAPE(count), where, elements);
}

/* Message i has `shortest + i * step % spread` bytes. */
typedef struct batch {
    int64_t count, shortest, step, spread;
    int64_t margin; /* bytes before the first message, and after the last */
} batch;

static void check_batch(ferry_digest_kind kind, batch plan, ferry_type offset_type, site bytes_site,
                        site offsets_site, site out_site) {
    begin_trial("kind %d, from %" PRId64 " bytes in steps of %" PRId64, kind, plan.shortest,
                plan.step);
    int64_t *places = trial_memory(plan.count + 1, sizeof *places);
    places[0] = plan.margin;
    for (int64_t i = 0; i < plan.count; i++)
        places[i + 1] = places[i] + plan.shortest + i * plan.step % plan.spread;

    specimen *bytes =
        new_input(plan.margin % 2 ? FERRY_I8 : FERRY_U8,
                  FERRY_SHAPE(places[plan.count] + plan.margin), bytes_site, ANY_BITS);
    specimen *offsets = new_offsets(offset_type, plan.count + 1, offsets_site, places);
    specimen *out = new_digests(kind, plan.count, out_site);

    OK(ferry_digest(q, out->array, kind, bytes->array, offsets->array, NULL));
    for (int64_t i = 0; i < plan.count; i++)
        model_digest(out, i, kind, (char *)bytes->model + places[i], places[i + 1] - places[i]);
    end_trial();
}

static void check_on_device(ferry_digest_kind kind, batch plan) {
    check_batch(kind, plan, FERRY_I64, PLAIN_DEVICE, PLAIN_DEVICE, PLAIN_DEVICE);
}

static void check_rows(ferry_digest_kind kind, ferry_type type, ferry_shape shape, site rows_site,
                       site out_site) {
    int64_t length = shape.lengths[1] * (int64_t)ferry_type_size(type);

    begin_trial("rows, kind %d", kind);
    specimen *rows = new_input(type, shape, rows_site, ANY_BITS);
    specimen *out = new_digests(kind, shape.lengths[0], out_site);
    OK(ferry_digest_rows(q, out->array, kind, rows->array, NULL));
    for (int64_t i = 0; i < shape.lengths[0]; i++)
        model_digest(out, i, kind, (char *)rows->model + i * length, length);
    end_trial();
}

CASE(every_length_is_right_at_every_alignment) {
    for (int turn = 0; turn < KINDS; turn++) {
        for (int margin = 0; margin < by_effort(1, 16, 16, 16); margin++)
            check_on_device(kind_for(turn),
                            (batch){by_effort(131, 400, 400, 400), 0, 1, 400, margin});
        check_on_device(kind_for(turn),
                        (batch){3, by_effort(500, 100000, 100000, 3000000), 77, 99, 0});
    }
}

CASE(a_message_may_touch_both_ends_of_the_array) {
    for (int length = 0; length < 140; length += effort == TINY ? 13 : 1) {
        for (int turn = 0; turn < KINDS; turn++)
            check_batch(kind_for(turn), (batch){1, length, 0, 1, 0}, FERRY_U32,
                        SITE(ON_DEVICE, (length / 4 + turn) % 2 ? OFFSET : CONTIGUOUS), PLAIN_HOST,
                        PLAIN_HOST);
    }
}

CASE(every_count_is_right) {
    size_list sizes = sizes_up_to(by_effort(33, 5000, 20000, 1100000));

    for (int turn = 0; turn < sizes.count; turn++)
        check_on_device(kind_for(turn),
                        (batch){sizes.at[turn], turn % 3 ? 0 : 32, turn % 3, 70, 0});
    check_on_device(FERRY_SHA256, (batch){5, 0, 0, 1, 0});
}

CASE(every_mix_of_places_is_right) {
    for (int turn = 0; turn < PLACES * PLACES * PLACES; turn += effort == TINY ? 38 : 1) {
        site bytes = SITE(turn % PLACES, input_site(turn).layout);
        site offsets = SITE(turn / PLACES % PLACES, input_site(turn / 2).layout);
        site out = SITE(turn / PLACES / PLACES, output_site(turn).layout);

        check_batch(kind_for(turn), (batch){11, 0, 29, 150, turn % 7}, offset_types[turn / 3 % 4],
                    bytes, offsets, out);
    }
}

CASE(rows_are_right_in_every_place) {
    const ferry_type types[] = {FERRY_U8, FERRY_F32, FERRY_I16, FERRY_C128};
    const int64_t widths[] = {32, 0, 1, 7, 14, 55, 64};

    for (int turn = 0; turn < by_effort(9, SITES, 2 * SITES, 8 * SITES); turn++)
        check_rows(kind_for(turn), types[turn / 3 % 4], FERRY_SHAPE(turn % 11, widths[turn % 7]),
                   input_site(turn), output_site(turn));
}

static void read_hex(const char *text, uint8_t *bytes, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
}

static void check_vectors(const char *folder, const char *name, ferry_digest_kind kind, int count) {
    int64_t size = (int64_t)ferry_digest_size(kind);
    char line[4096];
    int done = 0;

    begin_trial("%s", name);
    int64_t *places = trial_memory(count + 1, sizeof *places);
    uint8_t *bytes = trial_memory(count, (size_t)count);
    specimen *out = new_digests(kind, count, PLAIN_HOST);

    (void)snprintf(line, sizeof line, "%s/sha/%s", folder, name);
    FILE *file = fopen(line, "r");
    REQUIRE(file, "%s cannot be read", line);
    while (done < count && fgets(line, sizeof line, file)) {
        if (!strncmp(line, "Len = ", 6))
            places[done + 1] = places[done] + strtol(line + 6, NULL, 10) / 8;
        if (!strncmp(line, "Msg = ", 6))
            read_hex(line + 6, bytes + places[done], places[done + 1] - places[done]);
        if (!strncmp(line, "MD = ", 5))
            read_hex(line + 5, (uint8_t *)out->model + size * done++, size);
    }
    (void)fclose(file);
    REQUIRE(done == count, "it has %d vectors", done);
    OK(ferry_digest(q, out->array, kind, FERRY_IN(bytes, places[count]),
                    FERRY_IN(places, count + 1), NULL));
    end_trial();
}

CASE(nist_vectors_come_out) {
    const char *folder = getenv("FERRY_TEST_DATA");

    if (!folder || !*folder) {
        print_message("FERRY_TEST_DATA is not set, so NIST's vectors are skipped\n");
        skip();
    }
    check_vectors(folder, "SHA1ShortMsg.rsp", FERRY_SHA1, 65);
    check_vectors(folder, "SHA256ShortMsg.rsp", FERRY_SHA256, 65);
    check_vectors(folder, "SHA512ShortMsg.rsp", FERRY_SHA512, 129);
}

CASE(extreme_knobs_give_the_same_digests) {
    const char *const knobs[] = {
        ("digest.group = 1\ndigest.run = 4096\ndigest.lanes = 1\ndigest.unroll_all = off\n"
         "digest.multiplier_adds = off"),
        "digest.group = 256\ndigest.run = 1\ndigest.lanes = 16\ndigest.multiplier_adds = on",
        "digest.group = 32\ndigest.run = 8\ndigest.lanes = 4\ndigest.unroll_all = on",
    };

    for (int turn = 0; turn < KINDS * (int)LENGTH(knobs); turn++) {
        if (!sampled(turn, effort == TINY ? 7 : 3)) continue;
        set_knobs("%s", knobs[turn / KINDS]);
        check_on_device(kind_for(turn), (batch){by_effort(40, 9001, 9001, 900001), 0, 7, 150, 1});
    }
}

CASE(host_data_may_be_larger_than_the_memory_limit) {
    if (effort == TINY) skip();
    limit_memory("2M");
    for (int turn = 0; turn < 2; turn++) {
        site where = SITE(ON_HOST, turn ? REVERSED : CONTIGUOUS);

        check_batch(FERRY_SHA256, (batch){300000, 0, 1, 20, 3}, FERRY_I64, where, where, where);
        check_batch(FERRY_MD5, (batch){9, 0, 300001, 1500000, 0}, FERRY_U32, where, PLAIN_DEVICE,
                    where);
        check_batch(FERRY_SHA1, (batch){3000, 1000, 1, 9, 0}, FERRY_I32, where, where,
                    PLAIN_DEVICE);
        check_rows(FERRY_SHA256, FERRY_U8, FERRY_SHAPE(100000, 33), where, where);
    }
}

CASE(a_message_that_cannot_fit_says_what_it_needs) {
    if (effort == TINY) skip();
    limit_memory("2M");

    begin_trial("too long");
    const int64_t places[] = {0, 5, 5 + 3 * MIB};
    specimen *bytes = new_input(FERRY_U8, FERRY_SHAPE(places[2]), SITE(ON_HOST, STEPPED), ANY_BITS);
    ferry_array out = new_digests(FERRY_MD5, 2, PLAIN_HOST)->array;
    for (site_place place = ON_HOST; place <= ON_DEVICE; place++) {
        ferry_array offsets = new_offsets(FERRY_I64, 3, SITE(place, CONTIGUOUS), places)->array;
        FAILS(ferry_digest(q, out, FERRY_MD5, bytes->array, offsets, NULL), FERRY_ERROR_MEMORY,
              "message 1", "needs 3", "MiB");
    }
    end_trial();
}

static void check_refusal(ferry_type type, site where, int64_t count, int64_t index, int64_t value,
                          const char *cause) {
    char named[64];

    begin_trial("%s", cause);
    int64_t *places = trial_memory(count + 1, sizeof *places);
    for (int64_t i = 0; i <= count; i++)
        places[i] = i == index ? value : i + 10;
    ferry_array bytes = new_input(FERRY_U8, FERRY_SHAPE(count + 10), PLAIN_DEVICE, ANY_BITS)->array;
    ferry_array offsets = new_offsets(type, count + 1, where, places)->array;
    ferry_array out = new_digests(FERRY_MD5, count, PLAIN_DEVICE)->array;

    (void)snprintf(named, sizeof named, "`offsets`[%" PRId64 "]", index);
    INVALID(ferry_digest(q, out, FERRY_MD5, bytes, offsets, NULL), named, cause);
    end_trial();
}

CASE(bad_offsets_are_named_and_nothing_is_written) {
    for (int turn = 0; turn < (effort == TINY ? 4 : PLACES * 4); turn++) {
        site where = SITE(turn % PLACES, input_site(turn).layout);
        ferry_type type = offset_types[turn % 4];

        check_refusal(type, where, 90, 0, -1, is_signed(type) ? "-1, and must not be" : "only 100");
        check_refusal(type, where, 90, 90, 101, "is 101, and `bytes` has only 100");
        check_refusal(type, where, 90, 41, 49,
                      "is 49, and must not be less than the one before it, 50");
        check_refusal(type, where, 0, 0, 11, "only 10");
    }
    for (int64_t index = (1 << 18) - 1; effort != TINY && index <= 1 << 18; index++) {
        check_refusal(FERRY_U32, PLAIN_DEVICE, 300000, index, 0, "less than");
        check_refusal(FERRY_I64, PLAIN_HOST, 300000, index, 0, "less than");
    }
}

CASE(bad_input_is_refused) {
    const ferry_digest_options reserved = {sizeof reserved, 1};

    begin_trial("bad input");
    ferry_array bytes = new_input(FERRY_U8, FERRY_SHAPE(8), PLAIN_HOST, ANY_BITS)->array;
    ferry_array offsets = new_offsets(FERRY_I32, 3, PLAIN_HOST, (int64_t[]){0, 4, 8})->array;
    ferry_array out = new_digests(FERRY_MD5, 2, PLAIN_HOST)->array;
    ferry_array none = ferry_view_slice(offsets, 0, 0, 0);

    assert_int_equal(ferry_digest_size(0) + ferry_digest_size(5), 0);
    INVALID(ferry_digest(q, out, 5, bytes, offsets, NULL), "ferry_digest", "`kind` is 5");
    INVALID(ferry_digest(q, out, FERRY_MD5, bytes, offsets, &reserved), "reserved");
    INVALID(ferry_digest(q, out, FERRY_SHA1, bytes, offsets, NULL), "`out`", "20");
    INVALID(ferry_digest(q, ferry_view_as(out, FERRY_I8), FERRY_MD5, bytes, offsets, NULL), "`out`",
            "u8");
    INVALID(ferry_digest(q, out, FERRY_MD5, offsets, offsets, NULL), "`bytes`", "u8 or i8");
    INVALID(ferry_digest(q, out, FERRY_MD5, bytes, bytes, NULL), "`offsets`", "32- or 64-bit");
    INVALID(ferry_digest(q, out, FERRY_MD5, bytes, none, NULL), "`offsets`", "one more");
    INVALID(ferry_digest(q, out, FERRY_MD5, ferry_view_index(out, 0, 1), offsets, NULL), "`out`",
            "`bytes`");
    INVALID(ferry_digest_rows(q, out, FERRY_MD5, bytes, NULL), "`rows`", "two axes");
    INVALID(ferry_digest_rows(q, out, FERRY_MD5, out, NULL), "`out`", "`rows`");
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_length_is_right_at_every_alignment),
        TEST(a_message_may_touch_both_ends_of_the_array),
        TEST(every_count_is_right),
        TEST(every_mix_of_places_is_right),
        TEST(rows_are_right_in_every_place),
        TEST(nist_vectors_come_out),
        TEST(extreme_knobs_give_the_same_digests),
        TEST(host_data_may_be_larger_than_the_memory_limit),
        TEST(a_message_that_cannot_fit_says_what_it_needs),
        TEST(bad_offsets_are_named_and_nothing_is_written),
        TEST(bad_input_is_refused),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
