/* ferry tune */
#include "progress.h"
#include "tune/bout.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_SECONDS = 60 };

typedef struct request {
    char **names;
    int name_count;
    double seconds;
    int64_t size;
    bool dry_run, verbose;
} request;

static atomic_bool interrupted;

static void note_interrupt(int number) {
    (void)number;
    interrupted = true;
}

/* A second one ends the command at once. */
static void catch_interrupt(void) {
    struct sigaction action = {.sa_handler = note_interrupt,
                               .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
}

static const suite *suite_named(const char *name) {
    const suite *const *each = suites;

    while (*each && strcmp((*each)->family, name) != 0)
        each++;
    return *each;
}

static cli_result check_family(const char *name) {
    fy_phrase list = {""};

    for (const fy_op_family *const *each = fy_op_families; *each; each++) {
        if (!strcmp((*each)->name, name)) return CLI_OK;
        list = fy_phrase_of("%s%s%s", list.text, *list.text ? ", " : "", (*each)->name);
    }
    if (suite_named(name)) return cli_misuse("%s has no knobs of its own; tune gemm", name);
    return cli_misuse("there is no family \"%s\"; there are %s", name, list.text);
}

static cli_result parse_seconds(const char *text, double *seconds) {
    char *end = NULL;

    *seconds = strtod(text, &end);
    if (end != text && !*end && *seconds >= 0 && isfinite(*seconds)) return CLI_OK;
    return cli_misuse("--seconds is \"%s\", and must be a number of zero or more", text);
}

static cli_result parse(int argc, char **argv, request *wanted) {
    enum { SECONDS = CLI_FIRST_OWN_OPTION, SIZE, DRY_RUN, VERBOSE };
    static const struct option options[] = {{"seconds", required_argument, NULL, SECONDS},
                                            {"size", required_argument, NULL, SIZE},
                                            {"dry-run", no_argument, NULL, DRY_RUN},
                                            {"verbose", no_argument, NULL, VERBOSE},
                                            CLI_JSON_OPTION,
                                            CLI_LAST_OPTIONS};
    cli_result result = CLI_OK;

    for (int option; !result && (option = cli_next_option(argc, argv, ":h", options)) != -1;) {
        if (option == SECONDS) result = parse_seconds(optarg, &wanted->seconds);
        if (option == SIZE) result = workload_parse_size("--size", optarg, &wanted->size);
        if (option == DRY_RUN) wanted->dry_run = true;
        if (option == VERBOSE) wanted->verbose = true;
    }
    wanted->names = argv + optind;
    wanted->name_count = argc - optind;
    for (int i = 0; i < wanted->name_count && !result; i++)
        result = check_family(wanted->names[i]);
    return result;
}

static bool is_chosen(const request *wanted, const char *family) {
    for (int i = 0; i < wanted->name_count; i++) {
        if (!strcmp(wanted->names[i], family)) return true;
    }
    return !wanted->name_count;
}

/* The file is replaced, and missing folders are made, so the nearest that exists decides. */
static const char *obstacle_to_saving(const char *path) {
    struct stat about;
    char room[PATH_MAX];

    if (!stat(path, &about) && !S_ISREG(about.st_mode)) return "it is not a regular file";
    if (!realpath(path, room)) {
        if (errno != ENOENT) return strerror(errno);
        snprintf(room, sizeof room, "%s", path);
    }
    for (char *folder = dirname(room); access(folder, W_OK); folder = dirname(folder)) {
        if (errno != ENOENT || !strcmp(folder, ".")) return strerror(errno);
    }
    return NULL;
}

/* What would stop the saving is better said before the search. */
static cli_result check_file(const request *wanted, const char *path) {
    if (ferry_tuning_reload()) {
        cli_say("%s", ferry_last_error());
        if (!wanted->dry_run)
            return cli_fail("it is left as it is; mend or remove it, or add --dry-run");
    }
    if (wanted->dry_run) return CLI_OK;
    if (!path)
        return cli_fail("there is no place for a tuning file; set FERRY_TUNING_FILE or HOME");

    const char *obstacle = obstacle_to_saving(path);
    if (!obstacle) return CLI_OK;
    return cli_fail("cannot write %s: %s; set FERRY_TUNING_FILE, or add --dry-run", path, obstacle);
}

static cli_result tune_family(const request *wanted, bout *round) {
    const fy_device *device = round->store->queue->context->device;
    finding found;

    cli_stage(round->family->name);
    if (!round->size && workload_usual_size(round->store->queue, round->suite, &round->size))
        return CLI_FAILED;
    if (!bout_run(round, &found))
        return cli_fail("%s: %s", round->family->name,
                        interrupted ? "interrupted; the families before it are done"
                                    : ferry_last_error());

    bool saving = found.best.verdict == VERDICT_FASTER && !wanted->dry_run;
    cli_result result =
        saving ? cli_check(fy_tuning_save(device, round->family, &found.best.tuning)) : CLI_OK;
    report_finding(round, &found, saving && !result);
    return result;
}

static cli_result tune_chosen(const request *wanted, ferry_queue *queue, cJSON *reports) {
    stock store = {.queue = queue};
    cli_result result = CLI_OK;

    for (const fy_op_family *const *family = fy_op_families; *family && !result; family++) {
        bout round = {.store = &store,
                      .suite = suite_named((*family)->name),
                      .family = *family,
                      .size = wanted->size,
                      .seconds = wanted->seconds,
                      .interrupted = &interrupted,
                      .verbose = wanted->verbose};
        if (!round.suite || !is_chosen(wanted, (*family)->name)) continue;

        round.report = reports ? cJSON_CreateObject() : NULL;
        result = tune_family(wanted, &round);
        if (cJSON_HasObjectItem(round.report, "verdict"))
            cJSON_AddItemToArray(reports, round.report);
        else cJSON_Delete(round.report);
    }
    stock_free(&store);
    return result;
}

static cli_result tune_device(const request *wanted, ferry_queue *queue, const char *path) {
    const ferry_device *device = ferry_queue_device(queue);

    if (!cli.json) {
        progress_hide();
        printf("%s, driver %s\n", device->name, device->driver_version);
        if (!wanted->dry_run) printf("gains are saved in %s\n", path);
        progress_show();
        return tune_chosen(wanted, queue, NULL);
    }
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "device", device->name);
    cJSON_AddStringToObject(document, "driver_version", device->driver_version);
    cJSON_AddStringToObject(document, "ferry_version", ferry_version());
    if (path) cJSON_AddStringToObject(document, "file", path);

    cli_result result = tune_chosen(wanted, queue, cJSON_AddArrayToObject(document, "families"));
    cli_result printed = json_print(document);
    return result ? result : printed;
}

static cli_result run(int argc, char **argv) {
    request wanted = {.seconds = USUAL_SECONDS};
    ferry_queue *queue = NULL;
    char *path = NULL;

    cli_result result = parse(argc, argv, &wanted);
    if (!result) result = cli_check(fy_tuning_path(&path));
    if (!result) result = check_file(&wanted, path);
    if (!result) result = cli_open(&queue);
    if (!result) {
        catch_interrupt();
        result = tune_device(&wanted, queue, path);
    }
    ferry_queue_release(queue);
    free(path);
    return result;
}

const cli_command cli_tune = {
    "tune",
    "Search for the fastest settings of the ops' kernels, and save them.",
    "[FAMILY...] [OPTION...]\n\n"
    "FAMILY is map, reduce, scan, sort, histogram, transpose, random, digest, gemm, gemv, trsm,\n"
    "fft, haar, wht, video or filter; all by default.\n\n"
    "  --seconds N       about how long to search each family; 60 by default\n"
    "  --size BYTES      the size of an input; 1G on a GPU and 256M on a CPU by default\n"
    "  --dry-run         save nothing\n"
    "  --verbose         show the knobs' choices, and every candidate's times\n"
    "  --json            print JSON\n",
    run,
};
