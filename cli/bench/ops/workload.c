#include "bench/ops/workload.h"

#include <string.h>
#include <unistd.h>

/* The most that the stock and an op's own copies and scratch come to, in inputs. */
enum { INPUTS_OF_ROOM = 12 };

const suite *const suites[] = {
    &map_suite,    &reduce_suite, &scan_suite, &sort_suite,  &histogram_suite, &transpose_suite,
    &random_suite, &digest_suite, &gemm_suite, &gemv_suite,  &trsm_suite,      &cov_suite,
    &fft_suite,    &haar_suite,   &wht_suite,  &video_suite, &filter_suite,    NULL};

bool workload_is_called(const workload *work, const char *name) {
    return !strcmp(name, "ops") || !strcmp(name, work->benchmark) || !strcmp(name, work->name);
}

cli_result workload_parse_size(const char *subject, const char *text, int64_t *size) {
    if (fy_parse_size(text, size) && *size >= SMALLEST_SIZE && *size <= LARGEST_SIZE) return CLI_OK;
    return cli_misuse("%s is given \"%s\", and takes a size from 64K to 4G", subject, text);
}

cli_result workload_usual_size(ferry_queue *queue, const suite *family, int64_t *size) {
    ferry_memory_usage usage = FERRY_INIT(ferry_memory_usage);
    const fy_device *device = queue->context->device;
    int64_t host_memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);

    cli_result result = cli_check(ferry_memory_describe(queue, &usage));
    int64_t room = (int64_t)(usage.device_limit / INPUTS_OF_ROOM);
    room = fy_min(room, (int64_t)device->about.max_allocation);
    if (host_memory > 0) room = fy_min(room, host_memory / INPUTS_OF_ROOM);

    *size = 1024 * FY_MIB;
    if (fy_is_host(device)) *size /= family && family->slow_on_cpu ? 16 : 4;
    while (*size > room && *size > SMALLEST_SIZE)
        *size /= 2;
    return result;
}

layout workload_plan_row(const workload *work, int64_t size) {
    int64_t count = workload_count(work, size);
    port row = {work->type, FERRY_SHAPE(count), work->content};
    return (layout){.elements = count, .in = {row}, .out = {row}};
}
