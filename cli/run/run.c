/* ferry run */
#include "job.h"

#include <stdlib.h>

static cli_result launch(const request *asked, job *work) {
    ferry_arg *arguments = cli_allocate(work->count, sizeof *arguments);
    ferry_range range = request_range(asked, asked->global);

    for (size_t i = 0; i < work->count; i++)
        arguments[i] = work->values[i].argument;
    cli_stage("run");
    ferry_status status =
        ferry_launch(work->queues[0], work->kernel, range, arguments, work->count);
    if (!status) status = ferry_finish(work->queues[0]);
    free(arguments);
    return cli_check(status);
}

static bool is_saved_whole(const cli_value *value) {
    return value->output_path && value->role != VALUE_STREAMED;
}

static cli_result execute(const request *asked, job *work) {
    cli_result result = job_match(asked, work);

    if (!result) cli_stage("read");
    for (size_t i = 0; i < work->count && !result; i++)
        result = value_load(&work->values[i], work->queues[0]);

    if (!result) result = asked->stream ? job_stream(asked, work) : launch(asked, work);
    for (size_t i = 0; i < work->count && !result; i++) {
        if (is_saved_whole(&work->values[i]))
            result = value_fetch(&work->values[i], work->queues[0]);
    }

    /* Every output is complete before the first one takes its name. */
    if (!result) cli_stage("write");
    for (size_t i = 0; i < work->count && !result; i++) {
        if (is_saved_whole(&work->values[i]))
            result = save_array(&work->files[i], work->values[i].host);
    }
    for (size_t i = 0; i < work->count && !result; i++)
        result = output_commit(&work->files[i].file);
    cli_stage(NULL);
    return result;
}

static cli_result run_kernel(const request *asked, job *work) {
    work->signature = ferry_kernel_signature(work->kernel);
    work->count = work->signature->parameter_count;
    work->values = cli_allocate(work->count, sizeof *work->values);
    work->files = cli_allocate(work->count, sizeof *work->files);

    cli_result result = execute(asked, work);
    for (size_t i = 0; i < work->count; i++) {
        value_free(&work->values[i]);
        output_discard(&work->files[i].file);
    }
    free(work->values);
    free(work->files);
    return result;
}

static cli_result run(int argc, char **argv) {
    request asked;
    ferry_program *program = NULL;
    job work = {0};

    cli_result result = request_parse(argc, argv, &asked);
    if (!result) result = cli_open(work.queues);
    if (!result) result = source_build(&asked.source, work.queues[0], asked.path, &program);
    if (!result) result = cli_check(ferry_program_kernel(program, asked.kernel, &work.kernel));
    if (!result) result = run_kernel(&asked, &work);

    ferry_kernel_release(work.kernel);
    ferry_program_release(program);
    for (size_t i = 0; i < CLI_MOST_DEVICES; i++)
        ferry_queue_release(work.queues[i]);
    request_free(&asked);
    return result;
}

const cli_command cli_run = {
    "run",
    "Run a kernel on arrays, pictures and tables.",
    "FILE.cl --global X[,Y[,Z]] NAME=VALUE... -o NAME=FILE... [OPTION...]\n"
    "       ferry run FILE.cl --stream [--halo N] NAME=VALUE... -o NAME=FILE... [OPTION...]\n\n"
    "Each parameter takes a VALUE:\n"
    "  2.5               a number; for a vector, one for each lane: 1,0,0,1\n"
    "  x.npy             an array, or the bytes of a struct; - is standard input\n"
    "  x.png, x.csv      a picture; a table, which takes the parameter's type\n"
    "  zeros:512x512     an array of zeros, of the parameter's type\n"
    "  local:256         local memory for that many elements\n\n"
    "With --stream, arrays go through in chunks of rows, along their first axis. Ids and\n"
    "pointers are relative to the chunk, and there are more values:\n"
    "  zeros:-1x512      zeros with as many rows as the stream\n"
    "  whole:table.npy   an array that is not streamed; also whole:zeros:256\n"
    "  chunk:position    the chunk's first row; chunk:length is how many it has\n"
    "  halo:before       the rows that inputs have before the chunk; likewise halo:after\n\n"
    "  -o NAME=FILE      save that array afterwards; - is standard output\n"
    "  --kernel NAME     which kernel, if the file has several\n"
    "  --global X,Y,Z    the range, in OpenCL's order: the width first\n"
    "  --local X,Y,Z     the work-group size\n"
    "  --offset X,Y,Z    the first global id\n"
    "  --round-up        pad the range to a multiple of the work-group size\n"
    "  --stream          run in chunks; --global is then optional, and is for one row;\n"
    "                    give --device several times to share the work\n"
    "  --halo N          give each chunk's inputs N more rows on both sides\n"
    "  --chunk ROWS      the length of a chunk\n" SOURCE_HELP,
    run,
};
