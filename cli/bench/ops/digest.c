/* Digests of short messages. The messages repeat, so one known answer checks every digest.
 * `variant` is the kind. */
#include "bench/ops/workload.h"

#include <string.h>

/* What fold() gives for the distinct messages' digests, as Python's hashlib computes them. */
static const uint64_t known[] = {
    [FERRY_MD5] = UINT64_C(0x648DE8004BEF2550),
    [FERRY_SHA1] = UINT64_C(0x63554D9F5F5BC401),
    [FERRY_SHA256] = UINT64_C(0xFBECC938AF9302ED),
    [FERRY_SHA512] = UINT64_C(0x4893E7B73E16707D),
};

static uint64_t fold(const uint8_t *bytes, int64_t count) {
    uint64_t folded = 0;

    for (int64_t i = 0; i < count; i++)
        folded = scramble(folded ^ bytes[i]);
    return folded;
}

/* As many messages as the longest digests that fit the size. */
static layout plan(const workload *work, int64_t size) {
    int64_t count = size / (int64_t)ferry_digest_size(FERRY_SHA512);
    size_t length = ferry_digest_size((ferry_digest_kind)work->variant);

    return (layout){.elements = count,
                    .in = {{FERRY_U8, FERRY_SHAPE(count * MESSAGE_BYTES), CONTENT_MESSAGES},
                           {FERRY_U32, FERRY_SHAPE(count + 1), CONTENT_OFFSETS}},
                    .out = {{.type = FERRY_U8, .shape = FERRY_SHAPE(count, length)}}};
}

static ferry_status run(const call *job) {
    return ferry_digest(job->queue, job->out[0], (ferry_digest_kind)job->work->variant, job->in[0],
                        job->in[1], NULL);
}

static uint64_t count_unrepeated(const void *state, part range) {
    const ferry_array *digests = state;
    int64_t length = digests->shape[1];
    const uint8_t *first = (const uint8_t *)digests->data + range.start * length;

    return memcmp(first, first + DISTINCT_MESSAGES * length,
                  (size_t)((range.stop - range.start) * length)) != 0;
}

static bool check(const call *job) {
    const ferry_array *digests = &job->out[0];

    return fold(digests->data, DISTINCT_MESSAGES * digests->shape[1]) ==
               known[job->work->variant] &&
           !parts_sum(job->elements - DISTINCT_MESSAGES, count_unrepeated, digests);
}

static const workload cases[] = {
    {"digest", "md5", plan, run, check, .variant = FERRY_MD5, .scored = true},
    {"digest", "sha1", plan, run, check, .variant = FERRY_SHA1},
    {"digest", "sha256", plan, run, check, .variant = FERRY_SHA256, .scored = true},
    {"digest", "sha512", plan, run, check, .variant = FERRY_SHA512, .scored = true},
    {0},
};

const suite digest_suite = {"digest", cases, true};
