/* Times several ways of doing one job side by side, and reports them as one row. */
#ifndef CLI_BENCH_RACE_H
#define CLI_BENCH_RACE_H

#include "internal.h"
#include "json.h"

enum { MOST_SIZES = 256 };

typedef struct bench {
    ferry_queue *queue;
    const fy_device *device;
    cl_context context; /* Ferry's own, so that raw calls meet the same conditions */
    cl_command_queue raw_queue;
    int64_t sizes[MOST_SIZES];
    int size_count;
    cJSON *results; /* NULL: print a table */
} bench;

typedef struct way {
    const char *name;
    /* Does the job and waits for it. False on a failure, whose message is ferry_last_error(). */
    bool (*run)(void *state);
    bool absent; /* it does not apply to this row */
} way;

typedef enum figure { SHOW_TIME, SHOW_RATE, SHOW_LOAD } figure;

typedef struct race {
    const char *benchmark;
    const char *row; /* NULL: it is named by its bytes */
    int64_t bytes;
    int calls;  /* a run makes this many, and times are for one; 0 for 1 */
    int rounds; /* 0 for the usual 5; more, up to 1000, where a small difference is to be told */
    figure shown;
    const way *ways;
    int way_count;
    void *state;
    /* Around each way's first run: `spoil` ruins the result of the way before, and `check` says
     * whether this one's is right. Both get the way's index. */
    bool (*spoil)(void *state, int index);
    bool (*check)(void *state, int index);
} race;

cli_result race_run(bench *session, const race *job);

/* Sorts the values too. */
double race_median(double *values, int count);

/* The size for a benchmark of one row: the largest that was asked for, up to 1 GiB. */
int64_t race_largest(const bench *session);

/* Fills memory with bytes that no driver can compress or skip. */
void race_randomize(void *memory, size_t size, uint64_t seed);

/* A raw kernel, built from source with no help from Ferry. */
bool race_raw_kernel(const bench *session, const char *source, const char *name, cl_kernel *kernel);

#define RAW(name, ...) (FY_CALL(name, __VA_ARGS__) == FERRY_OK)

cli_result bench_upload(bench *session);
cli_result bench_download(bench *session);
cli_result bench_pitched(bench *session);
cli_result bench_image(bench *session);
cli_result bench_stream(bench *session);
cli_result bench_between(bench *session);
cli_result bench_launch(bench *session);
cli_result bench_build(bench *session);
cli_result bench_wait(bench *session);

#endif
