/* ferry map */
#include "ops/named.h"

#include <stdlib.h>
#include <string.h>

static const char *after_comment(const char *at) {
    if (!strncmp(at, "//", 2)) return at + strcspn(at, "\n");
    const char *end = strncmp(at, "/*", 2) != 0 ? NULL : strstr(at + 2, "*/");
    return end ? end + 2 : at;
}

/* The size of a valid text up to the end of its last assignment to a name; 0 if there is none. */
static size_t size_through(const char *text, const char *name) {
    const char *end = text;
    bool follows_name = false;
    bool assigns = false;

    for (const char *at = text; *at;) {
        const char *next = after_comment(at);
        size_t size = name_size(at);

        if (size) {
            follows_name = size == strlen(name) && !strncmp(at, name, size);
            next = at + size;
        } else if (next == at) {
            if (*at == ';') assigns = false;
            if (*at == '=' && at[1] != '=' && follows_name) assigns = true;
            if (*at > ' ') follows_name = false;
            next++;
        }
        at = next;
        if (assigns) end = at;
    }
    return (size_t)(end - text);
}

/* Leaves only the file of each NAME=FILE among the outputs. */
static void split_outputs(op_words *words, const char **names) {
    for (int i = 0; i < words->output_count; i++) {
        char *pair = words->outputs[i];
        size_t size = name_size(pair);

        if (!size || pair[size] != '=') continue;
        pair[size] = '\0';
        names[i] = pair;
        words->outputs[i] = pair + size + 1;
    }
}

/* The text whose value an output gets, and room for that. */
static cli_result plan_output(op_task *task, int index, const char *name, const named_values *named,
                              ferry_shape shape, char **text) {
    const char *whole = task->words.operands[0];
    size_t size = name ? size_through(whole, name) : strlen(whole);
    ferry_type type = task->words.type;

    if (!size)
        return cli_misuse("the expression assigns nothing to `%s`; write `%s = ...`, or give -o "
                          "only a file",
                          name, name);
    *text = memcpy(cli_allocate(size + 1, 1), whole, size);
    if (!type && task_check(ferry_expression_describe(*text, named->inputs, &type, NULL)))
        return CLI_FAILED;
    return task_allocate(task, type, shape, &task->results[index]);
}

static cli_result find_shape(const op_words *words, const named_values *named, ferry_shape *shape) {
    if (task_check(ferry_expression_describe(words->operands[0], named->inputs, NULL, shape)))
        return CLI_FAILED;
    if (words->options[OPTION_SHAPE]) *shape = words->shape;
    else if (!named->has_array) return cli_misuse("no input is an array, so give --shape");
    return CLI_OK;
}

static cli_result work(op_task *task) {
    const char *names[MOST_OUTPUTS] = {0};
    char *texts[MOST_OUTPUTS] = {0};
    int count = task->words.output_count;
    named_values named;
    ferry_shape shape;

    split_outputs(&task->words, names);
    cli_result result = task_prepare(task);
    if (!result) result = named_read(task, 1, &named);
    if (!result) result = find_shape(&task->words, &named, &shape);
    for (int i = 0; i < count && !result; i++)
        result = plan_output(task, i, names[i], &named, shape, &texts[i]);

    if (!result) result = task_start(task);
    for (int i = 0; i < count && !result; i++)
        result = task_check(ferry_map(task->queue, task->results[i], texts[i], named.inputs, NULL));
    for (int i = 0; i < count; i++)
        free(texts[i]);
    return result;
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {.operands = "an expression",
                                 .least_operands = 1,
                                 .most_operands = ANY_NUMBER,
                                 .least_outputs = 1,
                                 .most_outputs = MOST_OUTPUTS,
                                 .options = TAKES(OPTION_TYPE) | TAKES(OPTION_SHAPE),
                                 .takes_minus = true};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_map = {
    "map",
    "Compute an expression over arrays and numbers.",
    "EXPRESSION NAME=VALUE... -o [NAME=]FILE... [OPTION...]\n\n"
    "  ferry map 'z = a*x + y' a=2 x=x.npy y=y.npy -o z=z.npy\n\n"
    "A VALUE is a number or a file, and arrays are broadcast as in NumPy. The expression\n"
    "has OpenCL C's operators and functions, and `i` is the element's position.\n\n"
    "  -o FILE           save the expression's value; - is standard output\n"
    "  -o NAME=FILE      save what it assigns to that name\n"
    "  --type TYPE       the outputs' type, as f32 or u8; by default the expression's own\n"
    "  --shape SHAPE     the outputs' shape, as 512x512; by default that of the arrays\n",
    run,
};
