/* One run of an op's command: its files, its memory and its queue, which are all released at the
 * end. A command prepares its outputs, reads its inputs, starts, and then calls the library. */
#ifndef CLI_OPS_TASK_H
#define CLI_OPS_TASK_H

#include "formats/load.h"
#include "formats/save.h"
#include "ops/words.h"

typedef struct op_task {
    op_words words;
    ferry_queue *queue;
    ferry_queue *other_queues[CLI_MOST_DEVICES - 1]; /* for each further --device */
    ferry_array results[MOST_OUTPUTS];               /* what is saved to each output, in C order */
    ferry_type table_type;                           /* what tables are read as; 0 for their own */

    destination outputs[MOST_OUTPUTS];
    int output_count;
    loaded inputs[FERRY_MAX_INPUTS + 1];
    int input_count;
    bool has_read_pipe;
    void *blocks[MOST_OUTPUTS + 1];
    int block_count;
} op_task;

/* Parses the command line, does the work, and saves the results if it succeeds. */
cli_result task_main(int argc, char **argv, const op_form *form, cli_result (*work)(op_task *));

/* Checks that each of `words.outputs` can be written. */
cli_result task_prepare(op_task *task);

cli_result task_read(op_task *task, const char *path, ferry_array *array);

/* What the latest task_read() came from. */
const loaded *task_last_input(const op_task *task);

/* A host array in C order. */
cli_result task_allocate(op_task *task, ferry_type type, ferry_shape shape, ferry_array *array);

/* As cli_check(), less the name of the library's function, which the user did not call. */
cli_result task_check(ferry_status status);

/* Opens the queues and loads the tuning. */
cli_result task_start(op_task *task);

#endif
