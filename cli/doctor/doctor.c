/* ferry doctor */
#include "doctor/checks.h"
#include "doctor/child.h"
#include "doctor/topics.h"
#include "numbers.h"

#define USUAL_PATIENCE 60.0

typedef struct topic {
    const char *name;
    const char *heading;
    void (*examine)(void);
    bool starts_children;
} topic;

static const topic topics[] = {
    {"system", "System", examine_system, false},
    {"environment", "Environment", examine_environment, false},
    {"loader", "Loader", examine_loader, true},
    {"drivers", "Drivers", examine_drivers, true},
    {"devices", "Devices", examine_devices, true},
    {"hardware", "Hardware", examine_hardware, false},
    {"permissions", "Permissions", examine_permissions, false},
    {"cache", "Cache", examine_cache, false},
    {"tuning", "Tuning", examine_tuning, false},
};

static void examine_in_child(const void *state) {
    ((const topic *)state)->examine();
}

/* Even a file can hang its reader: a device's, or one on a server that is gone. */
static void examine(const topic *part) {
    child_fate fate;

    report_topic(part->name, part->heading);
    if (part->starts_children) part->examine();
    else if (!child_run((child_task){.run = examine_in_child, .state = part}, &fate))
        report(VERDICT_FAILED, part->name, sentence_of("looking at it %s", fate.story.text).text,
               "look for a stuck device or file system in the output of dmesg, and for a pipe in "
               "the place of a file");
}

static cli_result run(int argc, char **argv) {
    enum { NO_CHECKS = CLI_FIRST_OWN_OPTION, TIMEOUT };
    static const struct option options[] = {{"no-checks", no_argument, NULL, NO_CHECKS},
                                            {"timeout", required_argument, NULL, TIMEOUT},
                                            CLI_JSON_OPTION,
                                            CLI_LAST_OPTIONS};
    double patience = USUAL_PATIENCE;
    bool checks = true;

    for (int option = 0; (option = cli_next_option(argc, argv, ":h", options)) != -1;) {
        if (option == NO_CHECKS) checks = false;
        else if (!parse_real(optarg, &patience) || !(patience > 0))
            return cli_misuse("--timeout is given \"%s\", and takes seconds above 0", optarg);
    }
    for (int i = optind; i < argc; i++) {
        if (!checks) return cli_misuse("\"%s\" was not expected with --no-checks", argv[i]);
        if (!checks_include(argv[i])) return cli_misuse("there is no check \"%s\"", argv[i]);
    }

    child_set_patience(patience);
    for (size_t i = 0; i < FY_LENGTH(topics); i++)
        examine(&topics[i]);
    if (checks) checks_run(argv + optind, argc - optind);
    return report_finish();
}

const cli_command cli_doctor = {
    "doctor",
    "Look for faults in the OpenCL setup, and check a device's results.",
    "[CHECK...] [OPTION...]\n\n"
    "CHECK is transfer, kernel, stream, or an op or a case as `ferry bench` names them; ops is\n"
    "every case. The default is those three, and one case of each op.\n\n"
    "  --no-checks       look at the setup, and run nothing on the device\n"
    "  --timeout N       seconds that a driver or a check may take to answer; 60 by default\n"
    "  --json            print JSON, for a bug report\n",
    run,
};
