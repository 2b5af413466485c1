#include "request.h"

#include "formats/options.h"
#include "numbers.h"

#include <stdlib.h>
#include <string.h>

enum { KERNEL = SOURCE_NEXT_OPTION, GLOBAL, LOCAL, OFFSET, ROUND_UP, STREAM, HALO, CHUNK };

/* Cuts each NAME=TEXT in two, so that TEXT follows the name's NUL. */
static cli_result split_pairs(char **pairs, int count, const char *form, int *dashes) {
    for (int i = 0; i < count; i++) {
        char *equals = strchr(pairs[i], '=');
        if (!equals || equals == pairs[i] || !equals[1])
            return cli_misuse("\"%s\" is not %s", pairs[i], form);
        *equals = '\0';
        *dashes += !strcmp(equals + 1, "-") || !strcmp(equals + 1, "whole:-");
    }
    return *dashes > 1 ? cli_misuse("only one %s can be -", form) : CLI_OK;
}

const char *request_text_of(const char *pair) {
    return pair + strlen(pair) + 1;
}

static cli_result take_sizes(const char *text, ferry_shape *sizes) {
    if (parse_lengths(text, sizes) && sizes->ndim <= 3) return CLI_OK;
    return cli_misuse("\"%s\" is not X[,Y[,Z]] in whole numbers", text);
}

static cli_result take_rows(const char *name, const char *text, int least, int64_t *rows) {
    ferry_shape number;

    if (!parse_lengths(text, &number) || number.ndim != 1 || number.lengths[0] < least)
        return cli_misuse("%s takes a number of rows, %d or more, not \"%s\"", name, least, text);
    *rows = number.lengths[0];
    return CLI_OK;
}

static cli_result take_option(request *asked, int option, char *text) {
    if (file_has_option(option)) return file_take_option(option, text);

    switch (option) {
    case GLOBAL: return take_sizes(text, &asked->global);
    case LOCAL: return take_sizes(text, &asked->local);
    case OFFSET: return take_sizes(text, &asked->offset);
    case CHUNK: return take_rows("--chunk", text, 1, &asked->chunk);
    case HALO: asked->has_halo = true; return take_rows("--halo", text, 0, &asked->halo);
    case STREAM: asked->stream = cli.shares_work = true; break;
    case KERNEL: asked->kernel = text; break;
    case ROUND_UP: asked->round_up = true; break;
    case 'o': asked->outputs[asked->output_count++] = text; break;
    default: source_take_option(&asked->source, option, text);
    }
    return CLI_OK;
}

static cli_result check_options(const request *asked) {
    if (asked->stream && asked->offset.ndim)
        return cli_misuse("--offset does not go with --stream, where ids start at zero in each "
                          "chunk; give a parameter the value chunk:position");
    if (asked->stream) return CLI_OK;
    if (asked->has_halo) return cli_misuse("--halo needs --stream");
    if (asked->chunk) return cli_misuse("--chunk needs --stream");
    return asked->global.ndim ? CLI_OK : cli_misuse("give the range with --global X[,Y[,Z]]");
}

cli_result request_parse(int argc, char **argv, request *asked) {
    static const struct option options[] = {
        {"kernel", required_argument, NULL, KERNEL},
        {"global", required_argument, NULL, GLOBAL},
        {"local", required_argument, NULL, LOCAL},
        {"offset", required_argument, NULL, OFFSET},
        {"round-up", no_argument, NULL, ROUND_UP},
        {"stream", no_argument, NULL, STREAM},
        {"halo", required_argument, NULL, HALO},
        {"chunk", required_argument, NULL, CHUNK},
        SOURCE_OPTIONS,
        FILE_INPUT_OPTIONS,
        FILE_OUTPUT_OPTIONS,
        CLI_LAST_OPTIONS,
    };

    *asked = (request){
        .source = source_create(argc),
        .outputs = cli_allocate((size_t)argc, sizeof *asked->outputs),
    };
    for (int option;
         (option = cli_next_option(argc, argv, ":ho:" SOURCE_LETTERS, options)) != -1;) {
        cli_result result = take_option(asked, option, optarg);
        if (result) return result;
    }
    if (optind == argc) return cli_misuse("name a source file");

    asked->path = argv[optind];
    asked->inputs = argv + optind + 1;
    asked->input_count = argc - optind - 1;
    cli_result result = check_options(asked);
    if (!result)
        result = split_pairs(asked->inputs, asked->input_count, "NAME=VALUE",
                             &(int){!strcmp(asked->path, "-")});
    return result ? result
                  : split_pairs(asked->outputs, asked->output_count, "NAME=FILE", &(int){0});
}

ferry_range request_range(const request *asked, ferry_shape global) {
    ferry_range range = ferry_range_of(global);

    if (asked->local.ndim) range = ferry_range_local(range, ferry_range_of(asked->local));
    if (asked->offset.ndim) range = ferry_range_offset(range, ferry_range_of(asked->offset));
    return asked->round_up ? ferry_range_round_up(range) : range;
}

void request_free(request *asked) {
    free(asked->outputs);
    source_free(&asked->source);
}
