/* What the commands share: options, messages and timing. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <ferry/ferry.h>
#include <getopt.h>

typedef enum cli_result { CLI_OK = 0, CLI_FAILED = 1, CLI_MISUSED = 2 } cli_result;

typedef struct cli_command {
    const char *name;
    const char *summary;
    const char *usage; /* what follows "ferry NAME", then a line for each option */
    cli_result (*run)(int argc, char **argv);
} cli_command;

extern const cli_command cli_devices, cli_inspect, cli_run, cli_cache, cli_bench, cli_tune,
    cli_doctor;
extern const cli_command cli_map, cli_reduce, cli_count, cli_select, cli_scan, cli_sort,
    cli_transpose, cli_histogram, cli_random, cli_digest, cli_gemm, cli_gemv, cli_trsm, cli_cov,
    cli_haar, cli_wht;
extern const cli_command cli_fft, cli_video, cli_blur, cli_sobel, cli_convolve, cli_noise,
    cli_convert;

enum { CLI_MOST_DEVICES = 64 };

/* The options of every command. */
typedef struct cli_common {
    const cli_command *command;
    const char *devices[CLI_MOST_DEVICES]; /* the first is NULL for the default device */
    size_t device_count;
    bool shares_work; /* a command sets this among its options, to allow several devices */
    bool time;
    bool summarizes; /* --time has started the library's summary */
    bool json;
} cli_common;

extern cli_common cli;

enum {
    CLI_DEVICE = 256,
    CLI_TIME,
    CLI_JSON,
    CLI_DELIMITER, /* these five are in formats/options.h */
    CLI_DECIMAL,
    CLI_SKIP_ROWS,
    CLI_FORMAT,
    CLI_QUALITY,
    CLI_FIRST_OWN_OPTION
};

/* clang-format off */
#define CLI_JSON_OPTION {"json", no_argument, NULL, CLI_JSON}
#define CLI_LAST_OPTIONS                               \
    {"device", required_argument, NULL, CLI_DEVICE},   \
    {"time", no_argument, NULL, CLI_TIME},             \
    {"help", no_argument, NULL, 'h'},                  \
    {NULL, 0, NULL, 0}
/* clang-format on */

/* getopt_long for a command's own options: it handles the common ones itself, and exits for --help
 * and for wrong usage. `letters` starts with ":h". */
int cli_next_option(int argc, char **argv, const char *letters, const struct option *options);

void cli_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void cli_point_to_help(void);

#define cli_fail(...) (cli_say(__VA_ARGS__), (cli_result)CLI_FAILED)
#define cli_misuse(...) (cli_say(__VA_ARGS__), cli_point_to_help(), (cli_result)CLI_MISUSED)

/* Prints the library's message for a failure. */
static inline cli_result cli_check(ferry_status status) {
    return status ? cli_fail("%s", ferry_last_error()) : CLI_OK;
}

/* Zeroed memory. The command exits if there is none. */
void *cli_allocate(size_t count, size_t size);

double cli_seconds(void);

/* Ends the stage before, whose time --time prints, and shows this one's name beside the progress
 * bar. NULL starts none. */
void cli_stage(const char *name);

/* Opens a queue for each --device, or one on the default device, as a stage of its own. */
cli_result cli_open(ferry_queue **queues);

#endif
