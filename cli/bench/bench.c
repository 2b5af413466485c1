/* ferry bench */
#include "bench/ops/table.h"
#include "bench/ops/workload.h"
#include "progress.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    const char *group;
    cli_result (*run)(bench *session);
} benchmarks[] = {
    {"upload", "transfer", bench_upload},  {"download", "transfer", bench_download},
    {"pitched", "pitched", bench_pitched}, {"image", "image", bench_image},
    {"stream", "stream", bench_stream},    {"between", "between", bench_between},
    {"launch", "launch", bench_launch},    {"build", "build", bench_build},
    {"wait", "wait", bench_wait},
};

/* Among the chosen, the ops follow these. */
enum { OPS = FY_LENGTH(benchmarks) };

static cli_result parse_sizes(char *list, bench *session) {
    char *rest = NULL;

    for (char *item = strtok_r(list, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
        int64_t size = 0;
        if (!fy_parse_size(item, &size) || size < 1)
            return cli_misuse("\"%s\" is not a size, as 4096 or 64M", item);
        if (session->size_count == MOST_SIZES)
            return cli_misuse("give at most %d sizes", MOST_SIZES);
        session->sizes[session->size_count++] = size;
    }
    return CLI_OK;
}

/* A row holds several copies of its data, so the largest leaves room for them. */
static cli_result choose_sizes(bench *session) {
    ferry_memory_usage usage = FERRY_INIT(ferry_memory_usage);

    cli_result result = cli_check(ferry_memory_describe(session->queue, &usage));
    int64_t largest = fy_is_host(session->device) ? 256 * FY_MIB : 1024 * FY_MIB;
    largest = fy_min(largest, (int64_t)(usage.device_limit / 8));
    largest = fy_min(largest, (int64_t)session->device->about.max_allocation);
    for (int64_t size = 4; size <= largest; size *= 4)
        session->sizes[session->size_count++] = size;
    return result;
}

static cli_result parse_place(const char *text, ferry_place *place) {
    if (!strcmp(text, "device")) *place = FERRY_PLACE_DEVICE;
    else if (!strcmp(text, "host")) *place = FERRY_PLACE_HOST;
    else return cli_misuse("--place is \"%s\", and must be device or host", text);
    return CLI_OK;
}

static cli_result choose_benchmarks(char **names, int count, bool chosen[]) {
    for (size_t i = 0; i <= OPS; i++)
        chosen[i] = !count;
    for (char **name = names; name < names + count; name++) {
        bool known = false;
        cli_result result = bench_ops_knows(*name, &known);
        if (result) return result;
        if (known) chosen[OPS] = true;
        for (size_t i = 0; i < FY_LENGTH(benchmarks); i++) {
            if (!strcmp(*name, benchmarks[i].name) || !strcmp(*name, benchmarks[i].group))
                known = chosen[i] = true;
        }
        if (!known) return cli_misuse("there is no benchmark \"%s\"", *name);
    }
    return CLI_OK;
}

static cli_result check_options(const bench *session, const bool chosen[], const op_request *ops) {
    bool has_transfers = memchr(chosen, true, OPS);

    if (session->size_count && !has_transfers)
        return cli_misuse("--sizes is for transfers; ops take --size");
    if (ops->size && !chosen[OPS]) return cli_misuse("--size is for ops; transfers take --sizes");
    if (ops->place && !chosen[OPS]) return cli_misuse("--place is only for ops");
    return CLI_OK;
}

static cli_result run_chosen(bench *session, const bool chosen[], const op_request *ops) {
    const ferry_device *device = &session->device->about;
    cJSON *document = cli.json ? cJSON_CreateObject() : NULL;
    cli_result result = CLI_OK;

    if (document) {
        cJSON_AddStringToObject(document, "device", device->name);
        cJSON_AddStringToObject(document, "driver_version", device->driver_version);
        cJSON_AddStringToObject(document, "ferry_version", ferry_version());
        session->results = cJSON_AddArrayToObject(document, "results");
    } else {
        progress_hide();
        printf("%s, driver %s\n", device->name, device->driver_version);
        progress_show();
    }
    for (size_t i = 0; i < FY_LENGTH(benchmarks) && !result; i++) {
        if (!chosen[i]) continue;
        cli_stage(benchmarks[i].name);
        result = benchmarks[i].run(session);
    }
    if (chosen[OPS] && !result) result = bench_ops(session, ops);

    cli_result printed = document ? json_print(document) : CLI_OK;
    return result ? result : printed;
}

static cli_result run(int argc, char **argv) {
    enum { SIZES = CLI_FIRST_OWN_OPTION, SIZE, PLACE };
    static const struct option options[] = {{"sizes", required_argument, NULL, SIZES},
                                            {"size", required_argument, NULL, SIZE},
                                            {"place", required_argument, NULL, PLACE},
                                            CLI_JSON_OPTION,
                                            CLI_LAST_OPTIONS};
    bool chosen[OPS + 1];
    op_request ops = {0};
    bench session = {0};
    cli_result result = CLI_OK;

    for (int option; !result && (option = cli_next_option(argc, argv, ":h", options)) != -1;) {
        if (option == SIZES) result = parse_sizes(optarg, &session);
        if (option == SIZE) result = workload_parse_size("--size", optarg, &ops.size);
        if (option == PLACE) result = parse_place(optarg, &ops.place);
    }
    ops.names = argv + optind;
    ops.name_count = argc - optind;
    if (!result) result = choose_benchmarks(ops.names, ops.name_count, chosen);
    if (!result) result = check_options(&session, chosen, &ops);
    if (!result) result = cli_open(&session.queue);
    if (result) return result;

    session.device = session.queue->context->device;
    session.context = session.queue->context->handle;
    session.raw_queue = session.queue->timeline->handle;
    if (!session.size_count) result = choose_sizes(&session);
    if (!result) result = run_chosen(&session, chosen, &ops);
    ferry_queue_release(session.queue);
    return result;
}

const cli_command cli_bench = {
    "bench",
    "Time transfers beside raw OpenCL, and ops beside a copy.",
    "[NAME...] [OPTION...]\n\n"
    "NAME is upload, download, transfer (both), pitched, image, stream, between, launch, build or\n"
    "wait; or map, fill, reduce, count, select, scan, sort, histogram, transpose, random, digest,\n"
    "gemm, gemv, trsm, cov, fft, haar, wht, video, filter, ops (all of those), or one case, as\n"
    "sum_f32. All by default. CASE=BYTES times a case at a size of its own.\n\n"
    "  --sizes LIST      the sizes to transfer, as 4K,1M,1G\n"
    "  --size BYTES      the size of an op's input; 1G on a GPU and 256M on a CPU by default\n"
    "  --place PLACE     time ops only on device arrays, or only from host to host\n"
    "  --json            print JSON\n",
    run,
};
