/* ferry run */
#include "numbers.h"
#include "source.h"
#include "value.h"

#include <stdlib.h>
#include <string.h>

enum { KERNEL = SOURCE_NEXT_OPTION, GLOBAL, LOCAL, OFFSET, ROUND_UP };

typedef struct request {
    cli_source source;
    const char *path;
    const char *kernel;
    ferry_shape sizes[3]; /* of --global, --local and --offset */
    bool round_up;
    char **inputs; /* each NAME=VALUE */
    int input_count;
    char **outputs; /* each NAME=FILE */
    int output_count;
} request;

typedef struct job {
    ferry_queue *queue;
    ferry_kernel *kernel;
    const ferry_signature *signature;
    cli_value *values; /* one for each parameter */
    output *files;     /* likewise */
} job;

/* Cuts each NAME=TEXT in two, so that TEXT follows the name's NUL. */
static cli_result split_pairs(char **pairs, int count, const char *form, int *dashes) {
    for (int i = 0; i < count; i++) {
        char *equals = strchr(pairs[i], '=');
        if (!equals || equals == pairs[i] || !equals[1])
            return cli_misuse("\"%s\" is not %s", pairs[i], form);
        *equals = '\0';
        *dashes += !strcmp(equals + 1, "-");
    }
    return *dashes > 1 ? cli_misuse("only one %s can be -", form) : CLI_OK;
}

static const char *text_of(const char *pair) {
    return pair + strlen(pair) + 1;
}

static cli_result parse(int argc, char **argv, request *asked) {
    static const struct option options[] = {
        {"kernel", required_argument, NULL, KERNEL},
        {"global", required_argument, NULL, GLOBAL},
        {"local", required_argument, NULL, LOCAL},
        {"offset", required_argument, NULL, OFFSET},
        {"round-up", no_argument, NULL, ROUND_UP},
        SOURCE_OPTIONS,
        CLI_LAST_OPTIONS,
    };

    for (int option;
         (option = cli_next_option(argc, argv, ":ho:" SOURCE_LETTERS, options)) != -1;) {
        if (option >= GLOBAL && option <= OFFSET) {
            ferry_shape *sizes = &asked->sizes[option - GLOBAL];
            if (!parse_lengths(optarg, sizes) || sizes->ndim > 3)
                return cli_misuse("\"%s\" is not X[,Y[,Z]] in whole numbers", optarg);
        }
        if (option == KERNEL) asked->kernel = optarg;
        if (option == ROUND_UP) asked->round_up = true;
        if (option == 'o') asked->outputs[asked->output_count++] = optarg;
        source_take_option(&asked->source, option, optarg);
    }
    if (optind == argc) return cli_misuse("name a source file");
    if (!asked->sizes[0].ndim) return cli_misuse("give the range with --global X[,Y[,Z]]");

    asked->path = argv[optind];
    asked->inputs = argv + optind + 1;
    asked->input_count = argc - optind - 1;
    cli_result result = split_pairs(asked->inputs, asked->input_count, "NAME=VALUE",
                                    &(int){!strcmp(asked->path, "-")});
    return result ? result
                  : split_pairs(asked->outputs, asked->output_count, "NAME=FILE", &(int){0});
}

static cli_result find_value(const job *work, const char *name, cli_value **value) {
    for (size_t i = 0; i < work->signature->parameter_count; i++) {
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
        value->text = text_of(asked->inputs[i]);
    }
    for (value = work->values; value < work->values + work->signature->parameter_count; value++) {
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

    value->output_path = text_of(pair);
    output *file = &work->files[value - work->values];
    result = npy_check_name(value->output_path);
    if (!result) result = output_prepare(value->output_path, file);
    for (size_t i = 0; i < work->signature->parameter_count && !result; i++) {
        if (&work->files[i] != file && output_collides(&work->files[i], file))
            result = cli_misuse("two outputs go to %s", value->output_path);
    }
    return result;
}

static cli_result launch(const request *asked, job *work) {
    size_t count = work->signature->parameter_count;
    ferry_arg *arguments = cli_allocate(count, sizeof *arguments);

    ferry_range range = ferry_range_of(asked->sizes[0]);
    if (asked->sizes[1].ndim) range = ferry_range_local(range, ferry_range_of(asked->sizes[1]));
    if (asked->sizes[2].ndim) range = ferry_range_offset(range, ferry_range_of(asked->sizes[2]));
    if (asked->round_up) range = ferry_range_round_up(range);
    for (size_t i = 0; i < count; i++)
        arguments[i] = work->values[i].argument;

    ferry_status status = ferry_launch(work->queue, work->kernel, range, arguments, count);
    if (!status) status = ferry_finish(work->queue);
    free(arguments);
    return cli_check(status);
}

static cli_result execute(const request *asked, job *work) {
    size_t count = work->signature->parameter_count;

    for (size_t i = 0; i < count; i++)
        work->values[i].parameter = work->signature->parameters[i];
    cli_result result = match_inputs(asked, work);
    for (int i = 0; i < asked->output_count && !result; i++)
        result = match_output(work, asked->outputs[i]);

    if (!result) cli_stage("read");
    for (size_t i = 0; i < count && !result; i++)
        result = value_load(&work->values[i], work->queue);

    if (!result) cli_stage("run");
    if (!result) result = launch(asked, work);
    for (size_t i = 0; i < count && !result; i++) {
        if (work->values[i].output_path) result = value_fetch(&work->values[i], work->queue);
    }

    /* Every output is complete before the first one takes its name. */
    if (!result) cli_stage("write");
    for (size_t i = 0; i < count && !result; i++) {
        if (work->values[i].output_path) result = npy_write(&work->files[i], work->values[i].host);
    }
    for (size_t i = 0; i < count && !result; i++)
        result = output_commit(&work->files[i]);
    cli_stage(NULL);
    return result;
}

static cli_result run_kernel(const request *asked, job *work) {
    work->signature = ferry_kernel_signature(work->kernel);
    size_t count = work->signature->parameter_count;
    work->values = cli_allocate(count, sizeof *work->values);
    work->files = cli_allocate(count, sizeof *work->files);

    cli_result result = execute(asked, work);
    for (size_t i = 0; i < count; i++) {
        value_free(&work->values[i]);
        output_discard(&work->files[i]);
    }
    free(work->values);
    free(work->files);
    return result;
}

static cli_result run(int argc, char **argv) {
    request asked = {
        .source = source_create(argc),
        .outputs = cli_allocate((size_t)argc, sizeof *asked.outputs),
    };
    ferry_program *program = NULL;
    job work = {0};

    cli_result result = parse(argc, argv, &asked);
    if (!result) result = cli_open(&work.queue);
    if (!result) result = source_build(&asked.source, work.queue, asked.path, &program);
    if (!result) result = cli_check(ferry_program_kernel(program, asked.kernel, &work.kernel));
    if (!result) result = run_kernel(&asked, &work);

    ferry_kernel_release(work.kernel);
    ferry_program_release(program);
    ferry_queue_release(work.queue);
    free(asked.outputs);
    source_free(&asked.source);
    return result;
}

const cli_command cli_run = {
    "run",
    "Run a kernel on .npy files.",
    "FILE.cl --global X[,Y[,Z]] NAME=VALUE... -o NAME=FILE... [OPTION...]\n\n"
    "Each parameter takes a VALUE:\n"
    "  2.5               a number; for a vector, one for each lane: 1,0,0,1\n"
    "  x.npy             an array, or the bytes of a struct; - is standard input\n"
    "  zeros:512x512     an array of zeros, of the parameter's type\n"
    "  local:256         local memory for that many elements\n\n"
    "  -o NAME=FILE      save that array afterwards; - is standard output\n"
    "  --kernel NAME     which kernel, if the file has several\n"
    "  --global X,Y,Z    the range, in OpenCL's order: the width first\n"
    "  --local X,Y,Z     the work-group size\n"
    "  --offset X,Y,Z    the first global id\n"
    "  --round-up        pad the range to a multiple of the work-group size\n" SOURCE_HELP,
    run,
};
