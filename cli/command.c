#include "command.h"

#include "formats/options.h"
#include "progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

cli_common cli;

static void print_help(const struct option *options) {
    printf("%s\n\nusage: ferry %s %s", cli.command->summary, cli.command->name, cli.command->usage);
    for (; options->name; options++)
        fputs(file_option_help(options->val), stdout);
    puts("  --device DEVICE   an index, gpu, cpu, part of a name, a PCI address, or rank\n"
         "  --time            print how long each stage, kernel and transfer took");
}

static void add_device(const char *selector) {
    if (cli.device_count == CLI_MOST_DEVICES)
        exit(cli_misuse("--device can be given at most %d times", CLI_MOST_DEVICES));
    cli.devices[cli.device_count++] = selector;
}

/* getopt_long takes any unique prefix, which a later option could make ambiguous, or take over. */
static void refuse_abbreviation(char **argv, const char *name) {
    const char *word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
    size_t length = strcspn(word, "=");

    if (length != strlen("--") + strlen(name))
        exit(cli_misuse("there is no option %.*s; did you mean --%s?", (int)length, word, name));
}

int cli_next_option(int argc, char **argv, const char *letters, const struct option *options) {
    opterr = 0;
    for (;;) {
        int index = -1;
        int option = getopt_long(argc, argv, letters, options, &index);
        if (index >= 0) refuse_abbreviation(argv, options[index].name);
        if (option == -1 && cli.device_count > 1 && !cli.shares_work)
            exit(cli_misuse(
                "give --device once; only `ferry run --stream` and filters use several"));
        switch (option) {
        case CLI_DEVICE: add_device(optarg); break;
        case CLI_TIME: cli.time = true; break;
        case CLI_JSON: cli.json = true; break;
        case 'h': print_help(options); exit(CLI_OK);
        case ':': exit(cli_misuse("%s needs a value", argv[optind - 1]));
        case '?':
            if (optopt && optopt < CLI_DEVICE) exit(cli_misuse("there is no option -%c", optopt));
            exit(cli_misuse("there is no option %s", argv[optind - 1]));
        default: return option;
        }
    }
}

void cli_say(const char *format, ...) {
    va_list arguments;

    progress_hide();
    fputs("ferry: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    progress_show();
}

void cli_point_to_help(void) {
    if (cli.command) cli_say("see `ferry %s --help`", cli.command->name);
    else cli_say("see `ferry --help`");
}

void *cli_allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) exit(cli_fail("out of memory for %zu items of %zu bytes", count, size));
    return memory;
}

double cli_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void cli_stage(const char *name) {
    static const char *current;
    static double start;

    if (current && cli.time) cli_say("%-8s %10.3f ms", current, (cli_seconds() - start) * 1e3);
    progress_update(name, -1);
    current = name;
    start = cli_seconds();
}

cli_result cli_open(ferry_queue **queues) {
    cli_result result = CLI_OK;

    cli_stage("open");

    /* Counting would add to the times that these two measure. */
    cli.summarizes = cli.time && cli.command != &cli_bench && cli.command != &cli_tune;
    if (cli.summarizes) result = cli_check(ferry_summary_start());
    for (size_t i = 0; (i == 0 || i < cli.device_count) && !result; i++) {
        result = cli_check(ferry_open(cli.devices[i], &queues[i]));
        if (!result && cli.time) cli_say("device   %s", ferry_queue_device(queues[i])->name);
    }
    return result;
}
