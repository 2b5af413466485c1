/* The ops' part of `ferry bench`. */
#ifndef CLI_BENCH_TABLE_H
#define CLI_BENCH_TABLE_H

#include "bench/race.h"

typedef struct op_request {
    char **names; /* none for every case */
    int name_count;
    int64_t size;      /* 0 for the usual */
    ferry_place place; /* 0 for both */
} op_request;

/* Whether it names a case, an op, or all of them. */
bool bench_ops_knows(const char *name);

cli_result bench_ops(bench *session, const op_request *request);

#endif
