#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const cli_command *const commands[] = {
    &cli_devices, &cli_inspect, &cli_run,   &cli_map,       &cli_reduce,    &cli_count,
    &cli_select,  &cli_scan,    &cli_sort,  &cli_transpose, &cli_histogram, &cli_random,
    &cli_digest,  &cli_gemm,    &cli_gemv,  &cli_trsm,      &cli_fft,       &cli_haar,
    &cli_wht,     &cli_cov,     &cli_blur,  &cli_sobel,     &cli_convolve,  &cli_noise,
    &cli_video,   &cli_convert, &cli_cache, &cli_bench,     &cli_tune,      &cli_doctor,
    NULL};

static void print_overview(FILE *to) {
    fputs("Ferry runs kernels on any OpenCL device.\n\nusage: ferry COMMAND [OPTION...]\n\n", to);
    for (const cli_command *const *each = commands; *each; each++)
        fprintf(to, "  %-9s %s\n", (*each)->name, (*each)->summary);
    fputs("\n`ferry COMMAND --help` says more, and `ferry --version` gives the version.\n", to);
}

/* The command's name may follow the common options. */
static int find_name(int argc, char **argv) {
    int at = 1;
    while (at < argc && (!strncmp(argv[at], "--device", 8) || !strcmp(argv[at], "--time")))
        at += strcmp(argv[at], "--device") != 0 ? 1 : 2;
    return at;
}

static cli_result dispatch(int argc, char **argv) {
    int at = find_name(argc, argv);
    if (at >= argc) {
        print_overview(stderr);
        return CLI_MISUSED;
    }

    char *name = argv[at];
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_overview(stdout);
        return CLI_OK;
    }
    if (!strcmp(name, "--version")) {
        printf("ferry %s\n", ferry_version());
        return CLI_OK;
    }
    for (const cli_command *const *each = commands; *each; each++) {
        if (!strcmp(name, (*each)->name)) cli.command = *each;
    }
    if (!cli.command) return cli_misuse("there is no command \"%s\"", name);

    memmove(argv + 2, argv + 1, (size_t)(at - 1) * sizeof *argv);
    argv[1] = name;
    return cli.command->run(argc - 1, argv + 1);
}

/* The next file to be opened would take a closed descriptor's number, and with it the bytes meant
 * for standard output. A folder holds the place, and can be neither read nor written. */
static void reserve_standard_descriptors(void) {
    int descriptor = 0;

    do
        descriptor = open("/", O_RDONLY);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0) close(descriptor);
}

int main(int argc, char **argv) {
    reserve_standard_descriptors();

    /* A file size limit then shows as a failed write, which is cleaned up. */
    signal(SIGXFSZ, SIG_IGN);

    cli_result result = dispatch(argc, argv);
    cli_stage(NULL);
    if (cli.summarizes && !result) result = cli_check(ferry_summary_print());
    if ((fflush(stdout) || ferror(stdout)) && !result)
        result = cli_fail("cannot write to standard output: %s", strerror(errno));
    return (int)result;
}
