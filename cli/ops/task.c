#include "ops/task.h"

#include "host.h"

#include <stdlib.h>
#include <string.h>

cli_result task_prepare(op_task *task) {
    for (int i = 0; i < task->words.output_count; i++) {
        const char *path = task->words.outputs[i];

        if (!*path) return cli_misuse("-o needs a file's name");
        cli_result result = save_prepare(path, &task->outputs[task->output_count++]);
        if (result) return result;
        for (int before = 0; before < i; before++) {
            if (output_collides(&task->outputs[before].file, &task->outputs[i].file))
                return cli_misuse("two outputs go to %s", task->outputs[i].file.name);
        }
    }
    return CLI_OK;
}

cli_result task_read(op_task *task, const char *path, ferry_array *array) {
    bool is_pipe = !strcmp(path, "-");

    if (is_pipe && task->has_read_pipe) return cli_misuse("only one input can be -");
    task->has_read_pipe |= is_pipe;
    if (!task->input_count) cli_stage("read");

    cli_result result = load_path(path, task->table_type, &task->inputs[task->input_count++]);
    *array = task_last_input(task)->array;
    return result;
}

const loaded *task_last_input(const op_task *task) {
    return &task->inputs[task->input_count - 1];
}

cli_result task_allocate(op_task *task, ferry_type type, ferry_shape shape, ferry_array *array) {
    return host_allocate("the result", type, shape, &task->blocks[task->block_count++], array);
}

cli_result task_check(ferry_status status) {
    if (!status) return CLI_OK;

    const char *message = ferry_last_error();
    const char *end = message + strspn(message, "abcdefghijklmnopqrstuvwxyz_");
    bool is_named = !strncmp(message, "ferry_", 6) && !strncmp(end, ": ", 2);
    return cli_fail("%s", is_named ? end + 2 : message);
}

cli_result task_start(op_task *task) {
    ferry_queue *queues[CLI_MOST_DEVICES] = {0};

    cli_result result = cli_open(queues);
    task->queue = queues[0];
    memcpy(task->other_queues, queues + 1, sizeof task->other_queues);
    if (result) return result;

    if (ferry_tuning_reload()) cli_say("warning: %s", ferry_last_error());
    cli_stage("run");
    return CLI_OK;
}

/* Every output is complete before the first one takes its name. */
static cli_result save(op_task *task) {
    cli_result result = CLI_OK;

    if (task->output_count) cli_stage("write");
    for (int i = 0; i < task->output_count && !result; i++) {
        for (int j = 0; j < task->input_count; j++)
            task->outputs[i].has_deep_source |= task->inputs[j].array.type == FERRY_U16;
        result = save_array(&task->outputs[i], task->results[i]);
    }
    for (int i = 0; i < task->output_count && !result; i++)
        result = output_commit(&task->outputs[i].file);
    return result;
}

cli_result task_main(int argc, char **argv, const op_form *form, cli_result (*work)(op_task *)) {
    op_task task = {0};

    cli_result result = words_parse(argc, argv, form, &task.words);
    if (!result) result = work(&task);
    if (!result) result = save(&task);
    cli_stage(NULL);

    ferry_queue_release(task.queue);
    for (size_t i = 1; i < cli.device_count; i++)
        ferry_queue_release(task.other_queues[i - 1]);
    for (int i = 0; i < task.output_count; i++)
        output_discard(&task.outputs[i].file);
    for (int i = 0; i < task.input_count; i++)
        load_free(&task.inputs[i]);
    for (int i = 0; i < task.block_count; i++)
        free(task.blocks[i]);
    return result;
}
