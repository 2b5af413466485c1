/* ferry sort */
#include "ops/task.h"

static cli_result check_words(const op_words *words) {
    bool has_values = words->options[OPTION_VALUES];

    if (has_values && words->options[OPTION_INDICES])
        return cli_misuse("give --values or --indices, not both");
    if (has_values && words->output_count != 2)
        return cli_misuse("--values needs two outputs: -o KEYS -o VALUES");
    if (!has_values && words->output_count != 1)
        return cli_misuse("a second output needs --values");
    return CLI_OK;
}

static cli_result sort_keys(op_task *task, ferry_array keys, const ferry_sort_options *options) {
    cli_result result = task_start(task);
    return result ? result : task_check(ferry_sort(task->queue, task->results[0], keys, options));
}

static cli_result sort_pairs(op_task *task, ferry_array keys, const ferry_sort_options *options) {
    ferry_array *out = task->results;
    ferry_array values;

    cli_result result = task_read(task, task->words.options[OPTION_VALUES], &values);
    if (!result) result = task_allocate(task, values.type, ferry_array_shape(keys), &out[1]);
    if (!result) result = task_start(task);
    if (result) return result;
    return task_check(ferry_sort_pairs(task->queue, out[0], out[1], keys, values, options));
}

static cli_result sort_indices(op_task *task, ferry_array keys, const ferry_sort_options *options) {
    ferry_array sorted = task->results[0];
    ferry_array *indices = &task->results[0];

    cli_result result = task_allocate(task, FERRY_I64, ferry_array_shape(keys), indices);
    if (!result) result = task_start(task);
    if (result) return result;

    int64_t length = keys.ndim ? keys.shape[keys.ndim - 1] : 1;
    int64_t *end = (int64_t *)indices->data + ferry_array_elements(keys);
    for (int64_t *row = indices->data; row < end; row += length) {
        for (int64_t i = 0; i < length; i++)
            row[i] = i;
    }
    return task_check(ferry_sort_pairs(task->queue, sorted, *indices, keys, *indices, options));
}

static cli_result work(op_task *task) {
    const op_words *words = &task->words;
    ferry_sort_options options =
        FERRY_INIT(ferry_sort_options, .descending = words->options[OPTION_DESCENDING] != NULL);
    ferry_array keys;

    cli_result result = check_words(words);
    if (!result) result = task_prepare(task);
    if (!result) result = task_read(task, words->operands[0], &keys);
    if (!result) result = task_allocate(task, keys.type, ferry_array_shape(keys), task->results);
    if (result) return result;

    if (words->options[OPTION_VALUES]) return sort_pairs(task, keys, &options);
    if (words->options[OPTION_INDICES]) return sort_indices(task, keys, &options);
    return sort_keys(task, keys, &options);
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {FROM_ONE_INPUT(2), .options = TAKES(OPTION_DESCENDING) |
                                                               TAKES(OPTION_VALUES) |
                                                               TAKES(OPTION_INDICES)};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_sort = {
    "sort",
    "Sort along the last axis, keeping equal keys in order.",
    "IN -o OUT [OPTION...]\n"
    "       ferry sort KEYS --values FILE -o SORTED_KEYS -o SORTED_VALUES [OPTION...]\n\n"
    "Keys are 32- or 64-bit integers or reals.\n\n"
    "  -o OUT            the sorted keys; - is standard output\n"
    "  --descending      put the largest first\n"
    "  --values FILE     an array that moves with the keys, into a second output\n"
    "  --indices         save where each sorted key was, as NumPy's argsort, not the keys\n",
    run,
};
