#include "source.h"

#include "formats/input.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SOURCE = 64 << 20 };

cli_source source_create(int argc) {
    cli_source source = {
        .defines = cli_allocate((size_t)argc, sizeof *source.defines),
        .include_paths = cli_allocate((size_t)argc, sizeof *source.include_paths),
    };
    source.options = FERRY_INIT(ferry_build_options, .defines = source.defines,
                                .include_paths = source.include_paths, .name = "<stdin>");
    return source;
}

void source_free(cli_source *source) {
    free(source->defines);
    free(source->include_paths);
}

void source_take_option(cli_source *source, int option, char *value) {
    ferry_build_options *options = &source->options;

    if (option == 'D') {
        char *equals = strchr(value, '=');
        if (equals) *equals = '\0';
        source->defines[options->define_count++] =
            ferry_define_text(value, equals ? equals + 1 : "1");
    }
    if (option == 'I') source->include_paths[options->include_path_count++] = value;
    if (option == SOURCE_FLAGS) options->flags = value;
    if (option == SOURCE_RETRY) options->retry_unoptimized = 1;
}

static bool may_be_source(const input *start) {
    return start->size <= LARGEST_SOURCE && !memchr(start->data, '\0', start->size);
}

static cli_result build_piped(const cli_source *source, ferry_queue *queue,
                              ferry_program **program) {
    input piped;

    cli_result result = input_open("-", may_be_source, &piped);
    if (result) return result;
    if (may_be_source(&piped)) {
        char *text = cli_allocate(piped.size + 1, 1);
        memcpy(text, piped.data, piped.size);
        result = cli_check(ferry_program_build(queue, text, &source->options, program));
        free(text);
    } else {
        result = cli_fail("standard input is not UTF-8 source of at most 64 MiB");
    }
    input_close(&piped);
    return result;
}

cli_result source_build(const cli_source *source, ferry_queue *queue, const char *path,
                        ferry_program **program) {
    cli_stage("build");
    cli_result result =
        strcmp(path, "-") != 0
            ? cli_check(ferry_program_build_file(queue, path, &source->options, program))
            : build_piped(source, queue, program);
    cli_stage(NULL);
    if (result) return result;

    const ferry_program_info *about = ferry_program_describe(*program);
    if (about->unoptimized || strstr(about->log, "warning:")) cli_say("%s", about->log);
    return CLI_OK;
}
