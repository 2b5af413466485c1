#include "ops/named.h"

#include "numbers.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

size_t name_size(const char *text) {
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '_')
        size++;
    return size;
}

/* Whether a number is written as an integer decides an expression's type, so 0 must stay one. */
static bool read_number(const char *text, ferry_arg *number) {
    const char *rest = parse_number(text, FERRY_F64, number);
    if (!rest || *rest) return false;

    if (!text[strspn(text, "+-0xX")]) *number = ferry_arg_int(0);
    return true;
}

/* Whether `~` comes before the name, with only brackets and space between them. */
static bool is_inverted(const char *expression, const char *name, size_t size) {
    for (const char *at = strchr(expression, '~'); at; at = strchr(at, '~')) {
        at += 1 + strspn(at + 1, "( \t\r\n");
        if (name_size(at) == size && !strncmp(at, name, size)) return true;
    }
    return false;
}

/* A bool file is read as u8, so NumPy's `~mask` would hold everywhere. */
static cli_result check_inversion(const op_task *task, const char *name, size_t size) {
    if (!task_last_input(task)->is_bool || !is_inverted(task->words.operands[0], name, size))
        return CLI_OK;
    return cli_fail("`%.*s` is bool, and `~` of that is -1 or -2, so always true; use `!`",
                    (int)size, name);
}

cli_result named_read_array(op_task *task, const char *name, const char *path, ferry_array *array) {
    cli_result result = task_read(task, path, array);
    return result ? result : check_inversion(task, name, name_size(name));
}

static cli_result take_pair(op_task *task, const char *pair, named_values *named) {
    size_t size = name_size(pair);
    size_t index = named->inputs.count++;

    if (!size || pair[size] != '=' || !pair[size + 1])
        return cli_misuse("\"%s\" is not NAME=VALUE; is the expression in quotes?", pair);
    if (size > LONGEST_NAME)
        return cli_misuse("the name in \"%s\" has over %d characters", pair, LONGEST_NAME);

    char *end = named->names + strlen(named->names);
    if (index) *end++ = ',';
    memcpy(end, pair, size);

    const char *text = pair + size + 1;
    if (read_number(text, &named->values[index])) return CLI_OK;
    if (!text[strspn(text, "0123456789+-.,eE_ ")] && strcmp(text, "-") != 0 && access(text, F_OK))
        return cli_misuse("%s: that is no file, and no number such as 2, -0.5 or 1e-3", pair);

    named->has_array = true;
    named->values[index] = ferry_arg_array(&named->arrays[index]);
    return named_read_array(task, pair, text, &named->arrays[index]);
}

cli_result named_read(op_task *task, int first, named_values *named) {
    int count = task->words.operand_count - first;
    cli_result result = CLI_OK;

    *named = (named_values){.inputs = {named->names, named->values, 0}};
    if (count > FERRY_MAX_INPUTS)
        return cli_misuse("there are %d values, and the limit is %d", count, FERRY_MAX_INPUTS);
    for (int i = 0; i < count && !result; i++)
        result = take_pair(task, task->words.operands[first + i], named);
    return result;
}
