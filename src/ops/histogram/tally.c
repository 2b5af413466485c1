#include "ops/histogram/tally.h"

#include "ops/core/job.h"
#include "ops/tuning/tuning.h"

extern const fy_embedded fy_histogram_cl, fy_histogram_bins_cl, fy_histogram_table_cl,
    fy_histogram_cache_cl, fy_histogram_private_cl;

enum { GROUP, GROUPS_PER_UNIT, LOADS, COLUMNS, MOST_SLICES };

static const fy_preset presets[] = {
    {"default", {{256, 4, 4, 32, 8}}},
    {"kind cpu", {{[GROUPS_PER_UNIT] = 2}}},
    {"vendor nvidia", {{[GROUP] = 1024, [GROUPS_PER_UNIT] = 2}}},
    {NULL, {{0}}},
};

const fy_op_family fy_histogram_family = {
    "histogram",
    {
        [GROUP] = {"group", {64, 128, 256, 512, 1024}},
        [GROUPS_PER_UNIT] = {"groups_per_unit", {1, 2, 3, 4, 6, 8, 16}},
        [LOADS] = {"loads", {1, 2, 4, 8}},
        [COLUMNS] = {"columns", {1, 4, 8, 16, 32, 64}},
        [MOST_SLICES] = {"most_slices", {1, 2, 4, 8, 16}},
    },
    presets,
};

enum {
    SMALL_ROOM = 8192, /* words of local memory that leave space for several groups */
    PRIVATE_GAP = 16,  /* as in histogram_private.cl */
    MOST_PRIVATE_WORDS = 1 << 20,
    MOST_SHARE = INT32_MAX /* elements for one group, well short of what would wrap a tally */
};

typedef struct plan {
    const fy_embedded *tally;
    int64_t group;
    int64_t loads;
    int64_t room;   /* in words */
    int64_t shares; /* of the elements */
    int64_t slices; /* of the bins */
    int64_t rows;
    int64_t columns;
} plan;

static int64_t power_of_two_within(int64_t most) {
    int64_t power = 1;
    while (2 * power <= most)
        power *= 2;
    return power;
}

/* Cuts down the shares until each is worth `least` elements, but keeps tallies from wrapping. */
static int64_t fit_shares(int64_t wanted, int64_t count, int64_t least) {
    return fy_max(fy_max(1, fy_min(wanted, count / least)), fy_divide_up(count, MOST_SHARE));
}

static bool plan_private(const fy_op *op, int64_t bins, const fy_operand *in, plan *how) {
    int64_t count = in->extent.count;
    int64_t size = fy_type_bytes(in->array.type);
    int64_t columns = size == 1 ? 8 : fy_min(bins <= SMALL_ROOM ? 4 : 2, 16 / size);
    int64_t words = (bins + PRIVATE_GAP) * columns;
    int64_t room = 0;

    if (words > MOST_PRIVATE_WORDS || fy_op_room(op, &room)) return false;
    int64_t most = room / 2 / (4 * words);
    int64_t shares = fit_shares(fy_min(how->shares, most), count, fy_max(2 * words, 32768));
    if (shares > most) return false;
    *how = (plan){&fy_histogram_private_cl, 1, 1, 1, shares, 1, bins, columns};
    return true;
}

static bool plan_table(const fy_op *op, const fy_tuning *tuning, int64_t bins, const fy_operand *in,
                       plan *how) {
    int64_t most = power_of_two_within(fy_local_room(op->device) / 4);
    int64_t room = fy_min(most, bins <= SMALL_ROOM ? SMALL_ROOM : 4 * SMALL_ROOM);
    bool bytes = fy_type_bytes(in->array.type) == 1;

    if (bytes) room = fy_min(most, 256 * tuning->values[COLUMNS]);
    int64_t slices = fy_divide_up(bins, room);
    if (slices > (bytes ? 1 : tuning->values[MOST_SLICES])) return false;

    how->tally = &fy_histogram_table_cl;
    how->room = room;
    how->slices = slices;
    how->rows = fy_divide_up(bins, slices);
    how->columns = fy_min(tuning->values[COLUMNS], power_of_two_within(room / how->rows));

    /* A large table leaves no space for a second group on its compute unit. */
    if (room == 4 * SMALL_ROOM) how->shares = op->device->about.compute_units;
    int64_t least = fy_max(how->rows * how->columns, 16 * how->group);
    how->shares = fit_shares(how->shares / slices, in->extent.count, least);
    return true;
}

static plan plan_for(const fy_op *op, int64_t bins, const fy_operand *in) {
    const fy_device *device = op->device;
    fy_tuning tuning = fy_tuning_for(device, &fy_histogram_family);
    plan how = {.group = fy_is_host(device) ? 1 : fy_fit_group(device, tuning.values[GROUP]),
                .loads = tuning.values[LOADS],
                .shares = (int64_t)device->about.compute_units * tuning.values[GROUPS_PER_UNIT]};

    /* Clearing and reading a large table would cost more than counting a few elements. */
    bool sparse = bins > SMALL_ROOM && in->extent.count < bins / 4;
    if (!sparse && (fy_is_host(device) ? plan_private(op, bins, in, &how)
                                       : plan_table(op, &tuning, bins, in, &how)))
        return how;

    int64_t room = fy_min(SMALL_ROOM, power_of_two_within(fy_local_room(device) / 4));
    int64_t shares = fit_shares(how.shares, in->extent.count, SMALL_ROOM);
    return (plan){&fy_histogram_cache_cl, how.group, 1, room, shares, 1, bins, 1};
}

/* `files` is borrowed until the job ends. */
static void begin_job(fy_job *job, fy_op *op, const fy_embedded *files[4], const plan *how,
                      ferry_type type) {
    files[0] = &fy_histogram_bins_cl;
    files[1] = how->tally;
    files[2] = &fy_histogram_cl;
    files[3] = NULL;
    fy_job_begin(job, op, files, how->group);
    fy_job_type(job, "element", fy_bits_type(fy_type_bytes(type)));
    fy_job_define(job, "SIZE", fy_type_bytes(type));
    fy_job_define(job, "GUESS_FROM_VALUE", fy_guesses_from_value(op->device, type));
    fy_job_define(job, "LOADS", how->loads);
    fy_job_define(job, "ROOM", how->room);
}

ferry_status fy_tally(fy_op *op, const fy_bins *bins, const fy_operand *in) {
    plan how = plan_for(op, bins->rule.bins, in);
    bool needs_scratch = how.tally == &fy_histogram_private_cl;
    const fy_embedded *files[4];
    fy_operand scratch;
    fy_job job;

    if (needs_scratch) {
        ferry_shape shape = FERRY_SHAPE(how.shares, how.columns, how.rows + PRIVATE_GAP);
        ferry_status status = fy_op_scratch(op, FERRY_U32, shape, &scratch);
        if (status) return status;
    }
    begin_job(&job, op, files, &how, in->array.type);
    fy_job_array(&job, &bins->counts);
    fy_job_array(&job, in);
    fy_job_array(&job, bins->starts);
    fy_job_array(&job, needs_scratch ? &scratch : NULL);
    fy_job_bytes(&job, &bins->rule, sizeof bins->rule);
    fy_job_long(&job, in->extent.count);
    fy_job_long(&job, how.shares);
    fy_job_long(&job, how.slices);
    fy_job_long(&job, how.rows);
    fy_job_long(&job, how.columns);
    ferry_status status = fy_job_run(&job, "count_elements", how.shares * how.slices);
    fy_job_end(&job);
    return status;
}

ferry_status fy_fold_values(fy_op *op, const fy_bins *bins, const fy_operand *values,
                            const fy_operand *in) {
    /* The same plan as for counting, so that both kernels come from one program. */
    plan how = plan_for(op, values->extent.count, in);
    const fy_embedded *files[4];
    fy_job job;

    begin_job(&job, op, files, &how, in->array.type);
    fy_job_array(&job, &bins->counts);
    fy_job_array(&job, values);
    fy_job_array(&job, bins->starts);
    fy_job_bytes(&job, &bins->rule, sizeof bins->rule);
    ferry_status status =
        fy_job_run(&job, "fold_values", fy_divide_up(values->extent.count, how.group));
    fy_job_end(&job);
    return status;
}
