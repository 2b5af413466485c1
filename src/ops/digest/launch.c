/* The kinds of digest, their knobs and their launch. */
#include "ops/digest/digest.h"

extern const fy_embedded fy_digest_words_cl, fy_digest_each_cl, fy_digest_lanes_cl;
extern const fy_embedded fy_md5_cl, fy_sha1_cl, fy_sha2_cl;

enum { GROUP, RUN, LANES, UNROLL_ALL, MULTIPLIER_ADDS };
enum { GROUPS_PER_GPU_UNIT = 16 };

static const fy_preset presets[] = {
    {"default", {{128, 1, 1, FY_ON, FY_OFF}}},
    {"kind cpu", {{1, 1024, 8, FY_OFF}}},
    {"vendor nvidia", {{[MULTIPLIER_ADDS] = FY_ON}}},
    {NULL, {{0}}},
};

const fy_op_family fy_digest_family = {
    .name = "digest",
    .knobs =
        {
            [GROUP] = {"group", {1, 32, 64, 128, 256}},
            [RUN] = {"run", {1, 2, 4, 8, 16, 64, 256, 1024, 4096}},
            [LANES] = {"lanes", {1, 4, 8, 16}},
            [UNROLL_ALL] = {"unroll_all", {FY_OFF, FY_ON}},
            [MULTIPLIER_ADDS] = {"multiplier_adds", {FY_OFF, FY_ON}},
        },
    .presets = presets,
};

typedef struct algorithm {
    const fy_embedded *file;
    int64_t word_bytes;
    int64_t state_words;
    bool high_byte_first;
} algorithm;

static const algorithm algorithms[] = {
    [FERRY_MD5] = {&fy_md5_cl, 4, 4, false},
    [FERRY_SHA1] = {&fy_sha1_cl, 4, 5, true},
    [FERRY_SHA256] = {&fy_sha2_cl, 4, 8, true},
    [FERRY_SHA512] = {&fy_sha2_cl, 8, 8, true},
};

size_t ferry_digest_size(ferry_digest_kind kind) {
    if ((size_t)kind >= FY_LENGTH(algorithms)) return 0;
    return (size_t)(algorithms[kind].word_bytes * algorithms[kind].state_words);
}

static void define_program(fy_job *job, const algorithm *chosen, const int32_t *knobs) {
    fy_job_define(job, "WORD_BYTES", chosen->word_bytes);
    fy_job_define(job, "STATE_WORDS", chosen->state_words);
    fy_job_define(job, "HIGH_BYTE_FIRST", chosen->high_byte_first);
    fy_job_define(job, "LANES", knobs[LANES]);
    fy_job_define(job, "UNROLL_ALL", knobs[UNROLL_ALL] == FY_ON && chosen->file == &fy_sha2_cl);
    fy_job_define(job, "MULTIPLIER_ADDS", knobs[MULTIPLIER_ADDS] == FY_ON && job->op->device->ptx);
}

/* The arguments that MESSAGE_PARAMETERS declares. */
static void pass_messages(fy_job *job, const fy_operand *bytes, const fy_operand *offsets,
                          int64_t base) {
    fy_operand span = {0};
    bool is_empty = !bytes->extent.count;
    bool has_rows = !offsets && !is_empty;

    if (!is_empty) span = fy_operand_span(bytes);
    fy_job_array(job, is_empty ? NULL : &span);
    fy_job_long(job, span.extent.bytes);
    fy_job_long(job, -bytes->extent.low - base);
    fy_job_array(job, offsets);
    fy_job_long(job, offsets ? fy_type_bytes(offsets->array.type) : 0);
    fy_job_long(job, has_rows ? bytes->array.strides[0] : 0);
    fy_job_long(job, has_rows ? bytes->extent.bytes / bytes->array.shape[0] : 0);
}

ferry_status fy_digest_launch(fy_op *op, ferry_digest_kind kind, const fy_operand *out,
                              const fy_operand *bytes, const fy_operand *offsets, int64_t base) {
    fy_tuning tuning = fy_tuning_for(op->device, &fy_digest_family);

    /* A GPU's compiler splits vectors up again, and takes a minute over that. */
    if (!fy_is_host(op->device)) tuning.values[LANES] = 1;
    const int32_t *knobs = tuning.values;
    const fy_embedded *files[] = {&fy_digest_words_cl, algorithms[kind].file,
                                  knobs[LANES] > 1 ? &fy_digest_lanes_cl : &fy_digest_each_cl,
                                  NULL};
    int64_t count = out->array.shape[0];
    int64_t group = fy_fit_group(op->device, knobs[GROUP]);
    fy_job job;

    /* A few messages may be long ones, so runs are short until every compute unit is full. */
    int64_t groups = fy_max(1, op->device->about.compute_units);
    if (!fy_is_host(op->device)) groups *= GROUPS_PER_GPU_UNIT;
    int64_t run = fy_min(knobs[RUN], fy_divide_up(count, groups * group));

    fy_job_begin(&job, op, files, group);
    define_program(&job, &algorithms[kind], knobs);
    fy_job_array(&job, out);
    fy_job_long(&job, count);
    fy_job_long(&job, run);
    pass_messages(&job, bytes, offsets, base);

    ferry_status status = fy_job_run(&job, "digest", fy_divide_up(count, run * group));
    fy_job_end(&job);
    return status;
}
