/* Each way is warmed up and checked once. Then the ways take turns, for several rounds, so that a
 * drift in the machine's speed touches them all alike. The figure is the median of a way's runs. */
#include "bench/race.h"

#include "progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { USUAL_ROUNDS = 5, MOST_RUNS = 1000, COLUMN = 15 };
#define TURN_SECONDS 0.004

typedef struct tally {
    double seconds[MOST_RUNS];
    double processor[MOST_RUNS];
    int runs;
} tally;

/* On a CPU device the kernel's own threads are not the host's cost, so only the caller counts. */
static double processor_seconds(const bench *session) {
    struct timespec now;
    clock_gettime(fy_is_host(session->device) ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID,
                  &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int rounds_of(const race *job) {
    return job->rounds ? job->rounds : USUAL_ROUNDS;
}

static bool take_turn(const bench *session, const race *job, const way *runner, tally *record) {
    double calls = job->calls ? job->calls : 1;
    double end = cli_seconds() + TURN_SECONDS;
    bool load = job->shown == SHOW_LOAD;

    for (int i = 0; i < MOST_RUNS / rounds_of(job) && (!i || cli_seconds() < end); i++) {
        double busy = load ? processor_seconds(session) : 0;
        double start = cli_seconds();
        if (!runner->run(job->state)) return false;
        record->seconds[record->runs] = (cli_seconds() - start) / calls;
        record->processor[record->runs++] = load ? processor_seconds(session) - busy : 0;
    }
    return true;
}

static cli_result failure(const race *job, int index) {
    return cli_fail("%s, %s: %s", job->benchmark, job->ways[index].name, ferry_last_error());
}

static cli_result measure(const bench *session, const race *job, tally *records) {
    for (int i = 0; i < job->way_count; i++) {
        if (job->ways[i].absent) continue;
        if (!job->spoil(job->state, i) || !job->ways[i].run(job->state)) return failure(job, i);
        if (!job->check(job->state, i))
            return cli_fail("%s, %s: the result is wrong", job->benchmark, job->ways[i].name);
    }
    for (int round = 0; round < rounds_of(job); round++) {
        for (int i = 0; i < job->way_count; i++) {
            if (!job->ways[i].absent && !take_turn(session, job, &job->ways[i], &records[i]))
                return failure(job, i);
        }
    }
    return CLI_OK;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double race_median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

static fy_phrase cell(const race *job, tally *record) {
    if (!record->runs) return fy_phrase_of("-");

    double seconds = race_median(record->seconds, record->runs);
    if (job->shown == SHOW_RATE)
        return fy_phrase_of("%.1f GB/s", (double)job->bytes / seconds / 1e9);
    if (job->shown == SHOW_LOAD)
        return fy_phrase_of("%.1f%% CPU",
                            100 * race_median(record->processor, record->runs) / seconds);
    return seconds < 1e-3 ? fy_phrase_of("%.1f us", seconds * 1e6)
                          : fy_phrase_of("%.1f ms", seconds * 1e3);
}

static void print_row(const race *job, const char *row, tally *records) {
    static const char *heading;

    progress_hide();
    if (heading != job->benchmark) {
        heading = job->benchmark;
        printf("\n%-10s", heading);
        for (int i = 0; i < job->way_count; i++)
            printf("%*s", COLUMN, job->ways[i].name);
        putchar('\n');
    }
    printf("%-10s", row);
    for (int i = 0; i < job->way_count; i++)
        printf("%*s", COLUMN, cell(job, &records[i]).text);
    putchar('\n');
    progress_show();
}

static void add_row(cJSON *results, const race *job, const char *row, tally *records) {
    for (int i = 0; i < job->way_count; i++) {
        tally *record = &records[i];
        if (!record->runs) continue;

        cJSON *object = json_append_object(results);
        cJSON_AddStringToObject(object, "benchmark", job->benchmark);
        cJSON_AddStringToObject(object, "case", row);
        cJSON_AddStringToObject(object, "way", job->ways[i].name);
        json_add_count(object, "bytes", (uint64_t)job->bytes);
        json_add_count(object, "runs", (uint64_t)record->runs);
        cJSON_AddNumberToObject(object, "seconds", race_median(record->seconds, record->runs));
        if (job->shown == SHOW_LOAD)
            cJSON_AddNumberToObject(object, "cpu_seconds",
                                    race_median(record->processor, record->runs));
    }
}

cli_result race_run(bench *session, const race *job) {
    tally *records = cli_allocate((size_t)job->way_count, sizeof *records);
    fy_phrase row = job->row ? fy_phrase_of("%s", job->row) : fy_bytes((uint64_t)job->bytes);

    cli_result result = measure(session, job, records);
    if (!result && session->results) add_row(session->results, job, row.text, records);
    else if (!result) print_row(job, row.text, records);
    free(records);
    return result;
}

int64_t race_largest(const bench *session) {
    int64_t largest = 1;

    for (int i = 0; i < session->size_count; i++)
        largest = fy_max(largest, session->sizes[i]);
    return fy_min(largest, 1024 * FY_MIB);
}

void race_randomize(void *memory, size_t size, uint64_t seed) {
    for (size_t at = 0; at < size; at += sizeof seed) {
        seed = seed * UINT64_C(6364136223846793005) + 1;
        uint64_t word = seed ^ seed >> 29;
        if (size - at >= sizeof word) memcpy((char *)memory + at, &word, sizeof word);
        else memcpy((char *)memory + at, &word, size - at);
    }
}

bool race_raw_kernel(const bench *session, const char *source, const char *name,
                     cl_kernel *kernel) {
    cl_int error = CL_SUCCESS;

    cl_program program = fy_cl.CreateProgramWithSource(session->context, 1, &source, NULL, &error);
    if (error) return !fy_check(error, "clCreateProgramWithSource");
    bool built = RAW(BuildProgram, program, 1, &session->device->id, "", NULL, NULL);
    if (built) *kernel = fy_cl.CreateKernel(program, name, &error);
    fy_cl.ReleaseProgram(program);
    return built && !fy_check(error, "clCreateKernel");
}
