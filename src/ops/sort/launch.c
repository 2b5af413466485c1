#include "ops/sort/launch.h"

#include "ops/core/check.h"
#include "ops/core/job.h"

extern const fy_embedded fy_sort_keys_cl, fy_sort_count_cl, fy_sort_starts_cl, fy_sort_rank_cl,
    fy_sort_chain_cl, fy_sort_tiles_cl, fy_sort_merge_cl, fy_sort_rows_cl, fy_sort_buckets_cl,
    fy_sort_runs_cl;

typedef struct sorting {
    fy_op *op;
    const fy_sort_plan *plan;
    bool values_aligned;
    fy_sort_pairs spare;
    fy_operand counts;
    fy_operand chain;
    fy_operand maps;
} sorting;

/* See sort_keys.cl. */
static int64_t flip_of(const fy_sort_plan *plan) {
    uint64_t sign = UINT64_C(1) << (8 * fy_type_bytes(plan->key_type) - 1);
    uint64_t flip = fy_type_family(plan->key_type) == FY_SIGNED ? sign : 0;
    return (int64_t)(plan->descending ? ~flip : flip);
}

static void begin_job(const sorting *sort, fy_job *job, const fy_embedded *const *files,
                      int64_t group, int64_t value_bytes) {
    const fy_sort_plan *plan = sort->plan;

    fy_job_begin(job, sort->op, files, group);
    fy_job_type(job, "key", fy_bits_type(fy_type_bytes(plan->key_type)));
    fy_job_type(job, "place", plan->place_type);
    fy_job_define(job, "KEY_BYTES", fy_type_bytes(plan->key_type));
    fy_job_define(job, "REAL", fy_is_real(plan->key_type));
    fy_job_define(job, "VALUE_BYTES", value_bytes);
    fy_job_define(job, "VALUES_ALIGNED", sort->values_aligned || !value_bytes);
}

/* For a CPU's rows whose keys crowd together. See sort_buckets.cl. */
static int64_t byte_passes(const fy_sort_plan *plan) {
    return fy_type_bytes(plan->key_type) == 4 ? 4 : 0;
}

static void begin_runs(const sorting *sort, fy_job *job) {
    static const fy_embedded *const files[] = {&fy_sort_keys_cl, &fy_sort_rows_cl,
                                               &fy_sort_buckets_cl, &fy_sort_runs_cl, NULL};

    begin_job(sort, job, files, 1, sort->plan->value_bytes);
    fy_job_define(job, "MAP_BYTES", FY_SORT_MAP_BYTES);
    fy_job_define(job, "BYTE_PASSES", byte_passes(sort->plan));
    fy_job_define(job, "LINE", sort->plan->line);
}

static void begin_tiles(const sorting *sort, fy_job *job) {
    static const fy_embedded *const spanned[] = {&fy_sort_keys_cl, &fy_warp_cl,       &fy_group_cl,
                                                 &fy_sort_rank_cl, &fy_sort_tiles_cl, NULL};
    static const fy_embedded *const chained[] = {
        &fy_sort_keys_cl,  &fy_warp_cl,       &fy_group_cl, &fy_sort_rank_cl,
        &fy_sort_chain_cl, &fy_sort_tiles_cl, NULL};
    const fy_sort_plan *plan = sort->plan;
    bool is_chained = plan->method == FY_SORT_CHAINED;

    begin_job(sort, job, is_chained ? chained : spanned, plan->group, plan->value_bytes);
    fy_job_define(job, "KEYS", plan->keys);
    fy_job_define(job, "VOTES", plan->votes);
    fy_job_define(job, "CHAINED", is_chained);
    fy_job_define(job, "WINDOW", plan->window);
    fy_job_define(job, "AHEAD", plan->ahead);
    fy_job_define(job, "WIDE", plan->place_type == FERRY_U64);
}

static void add_pairs(const sorting *sort, fy_job *job, const fy_sort_pairs *pairs) {
    fy_job_array(job, pairs ? &pairs->keys : NULL);
    fy_job_array(job, pairs && sort->plan->value_bytes ? &pairs->values : NULL);
}

static void add_pass(const fy_sort_plan *plan, fy_job *job, int64_t pass) {
    fy_job_long(job, plan->length);
    fy_job_long(job, plan->span);
    fy_job_long(job, plan->spans);
    fy_job_long(job, flip_of(plan));
    fy_job_long(job, pass);
}

static ferry_status run_once(fy_job *job, const char *kernel, int64_t groups) {
    ferry_status status = fy_job_run(job, kernel, groups);
    fy_job_end(job);
    return status;
}

static ferry_status sort_rows(const sorting *sort, const fy_sort_pairs *to,
                              const fy_sort_pairs *from) {
    const fy_sort_plan *plan = sort->plan;
    fy_job job;

    begin_runs(sort, &job);
    add_pairs(sort, &job, to);
    add_pairs(sort, &job, from);
    add_pairs(sort, &job, plan->batch ? &sort->spare : NULL);
    fy_job_long(&job, plan->rows);
    fy_job_long(&job, fy_divide_up(plan->rows, plan->groups));
    fy_job_long(&job, plan->length);
    fy_job_long(&job, flip_of(plan));
    return run_once(&job, "sort_rows", plan->groups);
}

static ferry_status merge_rows(const sorting *sort, const fy_sort_pairs *to,
                               const fy_sort_pairs *from) {
    static const fy_embedded *const files[] = {&fy_sort_keys_cl, &fy_sort_merge_cl, NULL};
    const fy_sort_plan *plan = sort->plan;
    fy_job job;

    begin_job(sort, &job, files, plan->group, plan->value_bytes);
    fy_job_define(&job, "KEYS", plan->keys);
    add_pairs(sort, &job, to);
    add_pairs(sort, &job, from);
    fy_job_long(&job, plan->rows);
    fy_job_long(&job, plan->length);
    fy_job_long(&job, flip_of(plan));
    return run_once(&job, "merge_rows", plan->groups);
}

static ferry_status count_digits(const sorting *sort, const fy_operand *keys, int64_t rows,
                                 int64_t pass) {
    static const fy_embedded *const files[] = {&fy_sort_keys_cl, &fy_sort_count_cl, NULL};
    const fy_sort_plan *plan = sort->plan;
    fy_job job;

    begin_job(sort, &job, files, plan->count_group, 0);
    fy_job_define(&job, "COUNTED", plan->counted);
    fy_job_define(&job, "COPIES", plan->copies);
    fy_job_array(&job, &sort->counts);
    fy_job_array(&job, keys);
    add_pass(plan, &job, pass);
    fy_job_array(&job, plan->method == FY_SORT_CHAINED ? &sort->chain : NULL);
    fy_job_long(&job, fy_sort_chain_length(plan, rows) * fy_type_bytes(plan->place_type) / 16);
    return run_once(&job, "count_spans", rows * plan->spans);
}

static ferry_status find_starts(const sorting *sort, int64_t rows) {
    static const fy_embedded *const files[] = {&fy_sort_starts_cl, NULL};
    const fy_sort_plan *plan = sort->plan;
    int64_t group = plan->group == 1 ? 1 : fy_fit_group(sort->op->device, FY_SORT_DIGITS);
    fy_job job;

    fy_job_begin(&job, sort->op, files, group);
    fy_job_type(&job, "place", plan->place_type);
    fy_job_array(&job, &sort->counts);
    fy_job_long(&job, plan->spans);
    return run_once(&job, "find_starts", rows * plan->counted);
}

static ferry_status scatter(const sorting *sort, const fy_sort_pairs *to, const fy_sort_pairs *from,
                            int64_t rows, int64_t pass) {
    const fy_sort_plan *plan = sort->plan;
    fy_job job;

    begin_tiles(sort, &job);
    add_pairs(sort, &job, to);
    add_pairs(sort, &job, from);
    fy_job_array(&job, &sort->counts);
    add_pass(plan, &job, pass);
    if (plan->method == FY_SORT_SPANNED) return run_once(&job, "scatter_tiles", rows * plan->spans);

    fy_job_array(&job, &sort->chain);
    return run_once(&job, "scatter_tiles", rows * plan->tiles);
}

/* The number of passes is even, so the last one ends in `to`, and the first does not touch it. */
static ferry_status run_passes(const sorting *sort, const fy_sort_pairs *to,
                               const fy_sort_pairs *from, int64_t rows) {
    const fy_sort_plan *plan = sort->plan;
    ferry_status status = FERRY_OK;

    for (int64_t pass = 0; pass < fy_type_bytes(plan->key_type) && !status; pass++) {
        const fy_sort_pairs *target = pass % 2 ? to : &sort->spare;
        if (pass % plan->counted == 0) {
            status = count_digits(sort, &from->keys, rows, pass);
            if (!status) status = find_starts(sort, rows);
        }
        if (!status) status = scatter(sort, target, from, rows, pass);
        from = target;
    }
    return status;
}

static ferry_status run_stage(const sorting *sort, const char *kernel, int64_t groups_in_row,
                              const fy_sort_pairs *to, const fy_sort_pairs *from, int64_t pass) {
    fy_job job;

    begin_runs(sort, &job);
    add_pairs(sort, &job, to);
    add_pairs(sort, &job, from);
    fy_job_array(&job, &sort->counts);
    fy_job_array(&job, &sort->maps);
    add_pass(sort->plan, &job, pass);
    return run_once(&job, kernel, sort->plan->rows * groups_in_row);
}

static ferry_status fill_buckets(const sorting *sort, const fy_sort_pairs *to,
                                 const fy_sort_pairs *from, int64_t pass) {
    const fy_sort_plan *plan = sort->plan;

    ferry_status status = run_stage(sort, "count_runs", plan->spans, to, from, pass);
    if (!status) status = find_starts(sort, plan->rows);
    if (!status) status = run_stage(sort, "scatter_runs", plan->spans, to, from, pass);
    return status;
}

static ferry_status sort_runs(const sorting *sort, const fy_sort_pairs *to,
                              const fy_sort_pairs *from) {
    const fy_sort_pairs *spare = &sort->spare;

    ferry_status status = run_stage(sort, "choose_buckets", 1, spare, from, 0);
    if (!status) status = fill_buckets(sort, spare, from, 0);
    if (!status) status = run_stage(sort, "finish_buckets", FY_SORT_DIGITS, to, spare, 0);
    for (int64_t pass = 1; pass < byte_passes(sort->plan) && !status; pass++)
        status = fill_buckets(sort, pass % 2 ? to : spare, pass % 2 ? spare : to, pass);
    return status;
}

/* Kernels are given only where an array starts, so its shape can stay. */
static void skip_batch(const fy_sort_plan *plan, fy_sort_pairs *pairs) {
    int64_t count = plan->batch * plan->length;

    pairs->keys.array.offset += count * fy_type_bytes(plan->key_type);
    pairs->values.array.offset += count * plan->value_bytes;
}

static ferry_status take(fy_op *op, ferry_type type, int64_t count, fy_operand *operand) {
    return count ? fy_op_scratch(op, type, FERRY_SHAPE(count), operand) : FERRY_OK;
}

static ferry_status take_scratch(sorting *sort) {
    const fy_sort_plan *plan = sort->plan;
    int64_t count = plan->batch * plan->length;
    int64_t counts = fy_sort_counts_length(plan, plan->batch);
    int64_t links = fy_sort_chain_length(plan, plan->batch);
    int64_t maps = fy_sort_maps_bytes(plan, plan->batch);

    ferry_status status = take(sort->op, plan->key_type, count, &sort->spare.keys);
    if (!status) status = take(sort->op, FERRY_U8, count * plan->value_bytes, &sort->spare.values);
    if (!status) status = take(sort->op, plan->place_type, counts, &sort->counts);
    if (!status) status = take(sort->op, plan->place_type, links, &sort->chain);
    if (!status) status = take(sort->op, FERRY_U8, maps, &sort->maps);
    return status;
}

ferry_status fy_sort_launch(fy_op *op, const fy_sort_plan *plan, fy_sort_pairs to,
                            fy_sort_pairs from) {
    sorting sort = {.op = op, .plan = plan};
    sort.values_aligned = plan->value_bytes && fy_is_aligned(&to.values, plan->value_bytes) &&
                          fy_is_aligned(&from.values, plan->value_bytes);

    ferry_status status = take_scratch(&sort);
    if (status) return status;
    if (plan->method == FY_SORT_ROWS) return sort_rows(&sort, &to, &from);
    if (plan->method == FY_SORT_RUNS) return sort_runs(&sort, &to, &from);
    if (plan->method == FY_SORT_MERGED) return merge_rows(&sort, &to, &from);

    for (int64_t row = 0; row < plan->rows && !status; row += plan->batch) {
        status = run_passes(&sort, &to, &from, fy_min(plan->batch, plan->rows - row));
        skip_batch(plan, &to);
        skip_batch(plan, &from);
    }
    return status;
}
