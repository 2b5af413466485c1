/* ferry histogram */
#include "element.h"
#include "numbers.h"
#include "ops/task.h"

#include <math.h>
#include <stdlib.h>

enum { DEFAULT_BINS = 10 };

typedef struct binning {
    int64_t count;
    double low;
    double high;
} binning;

static cli_result take_bins(const char *text, binning *bins) {
    ferry_shape number;

    if (!parse_lengths(text, &number) || number.ndim != 1 || !number.lengths[0])
        return cli_misuse("--bins takes a whole number, 1 or more, not \"%s\"", text);
    bins->count = number.lengths[0];
    return CLI_OK;
}

static cli_result take_range(const char *text, binning *bins) {
    char *comma = NULL;
    char *end = NULL;

    bins->low = strtod(text, &comma);
    if (comma != text && *comma == ',') bins->high = strtod(comma + 1, &end);
    if (!end || end == comma + 1 || *end)
        return cli_misuse("--range takes LOW,HIGH, as -1,2.5, not \"%s\"", text);
    if (!isfinite(bins->low) || !isfinite(bins->high) || bins->low > bins->high)
        return cli_misuse("--range %s must be finite, with the lower end first", text);
    return CLI_OK;
}

static cli_result find_range(ferry_queue *queue, ferry_array in, binning *bins) {
    double room[2];
    ferry_array extreme = ferry_wrap(room, in.type, (ferry_shape){0}, NULL, FERRY_READ_WRITE);

    if (!ferry_array_elements(in)) return CLI_OK;
    if (task_check(ferry_min(queue, extreme, in, NULL))) return CLI_FAILED;
    bins->low = element_value(extreme);
    if (task_check(ferry_max(queue, extreme, in, NULL))) return CLI_FAILED;
    bins->high = element_value(extreme);

    if (isfinite(bins->low) && isfinite(bins->high)) return CLI_OK;
    return cli_fail("the input has NaNs or infinities, so give the bins' ends with --range");
}

static cli_result make_edges(op_task *task, binning bins) {
    if (isinf(bins.high - bins.low)) return cli_fail("the range is too wide to work out its edges");

    cli_result result =
        task_allocate(task, FERRY_F64, FERRY_SHAPE(bins.count + 1), &task->results[1]);
    if (result) return result;

    double *edges = task->results[1].data;
    double step = (bins.high - bins.low) / (double)bins.count;
    for (int64_t i = 0; i < bins.count; i++) {
        double distance = (double)i * step;
        edges[i] = distance + bins.low;
    }
    edges[bins.count] = bins.high;
    return CLI_OK;
}

/* False unless the type has few enough values for a bin each. */
static bool bin_by_value(ferry_type type, binning *bins) {
    if (ferry_type_size(type) > 2 || sum_type(type) == type) return false;

    bins->count = INT64_C(1) << 8 * ferry_type_size(type);
    bins->low = sum_type(type) == FERRY_I64 ? -(double)bins->count / 2 : 0;
    bins->high = bins->low + (double)bins->count;
    return true;
}

static cli_result count_in_range(op_task *task, ferry_array in, binning *bins) {
    if (!task->words.options[OPTION_RANGE] && find_range(task->queue, in, bins)) return CLI_FAILED;
    if (bins->low == bins->high) {
        bins->low -= 0.5;
        bins->high += 0.5;
        if (bins->low == bins->high)
            return cli_fail("the bins have no width at %g; give their ends with --range",
                            bins->low);
    }
    return task_check(
        ferry_histogram_range(task->queue, task->results[0], in, bins->low, bins->high, NULL));
}

static cli_result work(op_task *task) {
    const char *count = task->words.options[OPTION_BINS];
    const char *range = task->words.options[OPTION_RANGE];
    binning bins = {DEFAULT_BINS, 0, 1};
    ferry_array in;

    cli_result result = count ? take_bins(count, &bins) : CLI_OK;
    if (!result && range) result = take_range(range, &bins);
    if (!result) result = task_prepare(task);
    if (!result) result = task_read(task, task->words.operands[0], &in);
    if (result) return result;

    bool by_value = !count && !range && bin_by_value(in.type, &bins);
    result = task_allocate(task, FERRY_I64, FERRY_SHAPE(bins.count), &task->results[0]);
    if (!result) result = task_start(task);
    if (result) return result;

    result = by_value ? task_check(ferry_histogram(task->queue, task->results[0], in, NULL))
                      : count_in_range(task, in, &bins);
    return result || task->output_count < 2 ? result : make_edges(task, bins);
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {FROM_ONE_INPUT(2),
                                 .options = TAKES(OPTION_BINS) | TAKES(OPTION_RANGE)};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_histogram = {
    "histogram",
    "Count an array's elements into bins.",
    "IN -o COUNTS [-o EDGES] [OPTION...]\n\n"
    "Without options, 8- and 16-bit integers get a bin for each value, from the lowest up.\n\n"
    "  -o COUNTS         the counts; - is standard output. A second -o gets the bins' edges\n"
    "  --bins N          the number of even bins; 10 by default\n"
    "  --range LOW,HIGH  what they span; by default from the least element to the greatest\n",
    run,
};
