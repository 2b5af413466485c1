/* The command line of `ferry run`. */
#ifndef CLI_RUN_REQUEST_H
#define CLI_RUN_REQUEST_H

#include "source.h"

typedef struct request {
    cli_source source;
    const char *path;
    const char *kernel;
    ferry_shape global; /* these three have no axes unless they were given */
    ferry_shape local;
    ferry_shape offset;
    bool round_up;

    bool stream;
    bool has_halo;
    int64_t halo;
    int64_t chunk; /* 0 unless it was given */

    char **inputs; /* each NAME=VALUE, cut in two so that it reads as the name */
    int input_count;
    char **outputs; /* each NAME=FILE, likewise */
    int output_count;
} request;

/* Free the request whatever the result. */
cli_result request_parse(int argc, char **argv, request *asked);
void request_free(request *asked);

/* What followed the "=" of an input or output. */
const char *request_text_of(const char *pair);

/* A range of that size, with --local, --offset and --round-up applied. */
ferry_range request_range(const request *asked, ferry_shape global);

#endif
