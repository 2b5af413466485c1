/* Matches the command line's names to the kernel's parameters. */
#include "job.h"

#include <string.h>

static cli_result check_passable(const ferry_parameter *parameter) {
    if (parameter->kind != FERRY_PARAMETER_IMAGE && parameter->kind != FERRY_PARAMETER_SAMPLER)
        return CLI_OK;
    return cli_fail("`ferry run` cannot pass images or samplers, and the kernel takes `%s`; use a "
                    "global pointer, or call the kernel through the library",
                    parameter->declaration);
}

static cli_result find_value(const job *work, const char *name, cli_value **value) {
    for (size_t i = 0; i < work->count; i++) {
        *value = &work->values[i];
        if (!strcmp((*value)->parameter->name, name)) return CLI_OK;
    }
    return cli_misuse("there is no parameter `%s` in %s", name, work->signature->declaration);
}

static cli_result match_inputs(const request *asked, job *work) {
    cli_value *value = NULL;

    for (int i = 0; i < asked->input_count; i++) {
        cli_result result = find_value(work, asked->inputs[i], &value);
        if (result) return result;
        if (value->text) return cli_misuse("`%s` is given twice", asked->inputs[i]);
        value->text = request_text_of(asked->inputs[i]);
    }
    for (value = work->values; value < work->values + work->count; value++) {
        const ferry_parameter *parameter = value->parameter;
        if (value->text) continue;
        return cli_misuse("`%s` has no value; give it %s=%s", parameter->declaration,
                          parameter->name,
                          parameter->kind == FERRY_PARAMETER_VALUE   ? "NUMBER"
                          : parameter->kind == FERRY_PARAMETER_LOCAL ? "local:COUNT"
                                                                     : "FILE or zeros:SHAPE");
    }
    return CLI_OK;
}

/* An output that cannot be written shows now, before the work. */
static cli_result match_output(job *work, const char *pair) {
    cli_value *value = NULL;

    cli_result result = find_value(work, pair, &value);
    if (result) return result;
    if (value->output_path) return cli_misuse("`%s` has two outputs", pair);
    if (value->parameter->kind != FERRY_PARAMETER_GLOBAL || value->parameter->is_const)
        return cli_misuse("the kernel cannot write `%s`, so it is no output",
                          value->parameter->declaration);

    value->output_path = request_text_of(pair);
    destination *to = &work->files[value - work->values];
    result = save_prepare(value->output_path, to);
    for (size_t i = 0; i < work->count && !result; i++) {
        if (&work->files[i] != to && output_collides(&work->files[i].file, &to->file))
            result = cli_misuse("two outputs go to %s", value->output_path);
    }
    return result;
}

cli_result job_match(const request *asked, job *work) {
    cli_result result = CLI_OK;

    for (size_t i = 0; i < work->count && !result; i++) {
        work->values[i].parameter = work->signature->parameters[i];
        result = check_passable(work->values[i].parameter);
    }
    if (!result) result = match_inputs(asked, work);
    for (int i = 0; i < asked->output_count && !result; i++)
        result = match_output(work, asked->outputs[i]);
    for (size_t i = 0; i < work->count && !result; i++)
        result = value_classify(&work->values[i], asked->stream);
    return result;
}
