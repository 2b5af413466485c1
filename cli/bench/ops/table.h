/* The ops' part of `ferry bench`. */
#ifndef CLI_BENCH_TABLE_H
#define CLI_BENCH_TABLE_H

#include "bench/race.h"

typedef struct op_request {
    char **names; /* none for every case; CASE=SIZE is one more run of a case, in one place */
    int name_count;
    int64_t size;      /* 0 for the usual */
    ferry_place place; /* 0 for both */
} op_request;

/* Whether it names a case, an op, or all of them. A bad size after the name is a misuse. */
cli_result bench_ops_knows(const char *name, bool *known);

cli_result bench_ops(bench *session, const op_request *request);

#endif
