/* Starting and ending a suite, and the conditions that a case may ask for. */
#include "parts.h"

#include <ferry/opencl.h>
#include <spawn.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <unistd.h>

static ferry_queue *other;
static char knobs[1000];
static bool limited;

static effort_level choose_effort(bool real_gpu) {
    static const char *const names[] = {"tiny", "reduced", "usual", "full"};
    const char *named = getenv("FERRY_TEST_EFFORT");

    for (size_t level = 0; named && level < LENGTH(names); level++) {
        if (!strcmp(named, names[level])) return (effort_level)level;
    }
    if (named) {
        print_error("FERRY_TEST_EFFORT is tiny, reduced, usual or full, not \"%s\"\n", named);
        exit(2);
    }
    if (simulated) return TINY;
    if (getenv("FERRY_TEST_FULL")) return FULL;
    if (flags.group_limit) return REDUCED;
    return real_gpu ? FULL : USUAL;
}

/* A real GPU counts some bytes of its own into a kernel's local memory. In the disguise, it is the
 * PTX itself that fails. */
static void refuse_fast_paths(bool real_gpu) {
    char bytes[32];

    snprintf(bytes, sizeof bytes, "%" PRIu64,
             ferry_queue_device(q)->local_memory + (real_gpu ? 2048 : 0));
    driver_set("local_limit", bytes);
    driver_set("extras", "none");
    if (!flags.nvidia) driver_set("refuse", "#define FAST_PATHS 1");
}

static bool has_fast_paths(void) {
    enum { CAPABILITY_MAJOR_NV = 0x4000, VOLTA = 7 };
    __typeof__(clGetDeviceInfo) *ask = driver_function("clGetDeviceInfo");
    cl_uint major = 0;

    if (strstr(ferry_queue_device(q)->extensions, "cl_nv_compiler_options"))
        ask(ferry_cl_device(q), CAPABILITY_MAJOR_NV, sizeof major, &major, NULL);
    return on_cpu() || major >= VOLTA;
}

void start_op_tests(int argc, char **argv) {
    start_tests(argc, argv, true);

    bool real_gpu = !on_cpu() && !flags.discrete;
    simulated = !strcmp(ferry_queue_device(q)->platform, "Oclgrind");
    if (simulated) driver_set("shadow", "mend");
    if (flags.without_fast_paths) refuse_fast_paths(real_gpu);
    effort = choose_effort(real_gpu);
    large = real_gpu && !flags.group_limit && getenv("FERRY_TEST_LARGE");
    describe_failure = describe_trial;

    /* To hand out a binary, PoCL compiles every kernel once more. It has a cache of its own. */
    if (!strcmp(ferry_queue_device(q)->platform, "Portable Computing Language"))
        setenv("FERRY_CACHE_LIMIT", "0", 0);
}

/* With that of the cases which ran in other processes. */
static double cpu_seconds(void) {
    struct tms used;

    times(&used);
    return (double)(used.tms_utime + used.tms_stime + used.tms_cutime + used.tms_cstime) /
           (double)sysconf(_SC_CLK_TCK);
}

int end_op_tests(int failures) {
    print_message("cost: %ld builds, %.1f s of CPU\n", driver_get("sources"), cpu_seconds());
    if (flags.without_fast_paths && has_fast_paths() && !driver_get("refused")) {
        print_error("no build was refused, so no fallback was tested\n");
        failures++;
    }
    ferry_queue_release(other);
    return end_tests(failures);
}

static ferry_queue *open_other_context(void) {
    __typeof__(clCreateContext) *create = driver_function("clCreateContext");
    __typeof__(clReleaseContext) *release = driver_function("clReleaseContext");
    cl_device_id device = ferry_cl_device(q);
    ferry_queue *queue = NULL;
    cl_int error = 0;

    cl_context context = create(NULL, 1, &device, NULL, NULL, &error);
    assert_int_equal(error, 0);
    OK(ferry_cl_adopt_context(context, device, &queue));
    release(context);
    return queue;
}

ferry_queue *other_queue(void) {
    size_t count = 0;

    OK(ferry_device_count(&count));
    if (!other) other = count > 1 ? open_other_device() : open_other_context();
    return other;
}

const char *knobs_in_force(void) {
    return knobs;
}

void set_knobs(const char *format, ...) {
    char text[2 * sizeof knobs];
    va_list arguments;

    va_start(arguments, format);
    int size = vsnprintf(knobs, sizeof knobs, format, arguments);
    va_end(arguments);
    assert_in_range(size, 1, sizeof knobs - 1);
    snprintf(text, sizeof text, "ferry-tuning 1\n[device %s]\n%s%send\n",
             ferry_queue_device(q)->name, knobs, knobs[size - 1] == '\n' ? "" : "\n");
    write_file(tuning_file(), text);
    OK(ferry_tuning_reload());
}

void reset_knobs(void) {
    if (!*knobs) return;
    *knobs = '\0';
    remove(tuning_file());
    OK(ferry_tuning_reload());
}

void limit_memory(const char *limit) {
    const ferry_device *device = ferry_queue_device(q);

    ferry_queue_release(other);
    other = NULL;
    ferry_queue_release(q);
    limited = limit != NULL;
    if (limit) setenv("FERRY_MEMORY_LIMIT", limit, 1);
    else unsetenv("FERRY_MEMORY_LIMIT");
    OK(ferry_queue_create(device, NULL, &q));
    REQUIRE(!memory_usage(q).driver_allocations, "something kept the old context alive");
}

int clean_up_case(void **state) {
    (void)state;
    abandon_trials();
    reset_knobs();
    if (limited) limit_memory(NULL);
    return 0;
}

static void run_again(const char *name, const char *condition, const char *value, bool as_nvidia) {
    char limit[32];
    char *arguments[11] = {"test", "--only", (char *)name, (char *)condition};
    int count = 4;
    pid_t child = 0;
    int ending = 0;

    snprintf(limit, sizeof limit, "%ld", flags.group_limit);
    if (value) arguments[count++] = (char *)value;
    if (flags.discrete) arguments[count++] = "--discrete";
    if (as_nvidia) arguments[count++] = "--nvidia";
    if (as_nvidia) arguments[count++] = "90";
    if (flags.group_limit) arguments[count++] = "--group-limit";
    if (flags.group_limit) arguments[count] = limit;
    fflush(NULL);
    assert_int_equal(posix_spawn(&child, own_path(), NULL, NULL, arguments, environ), 0);
    assert_int_equal(waitpid(child, &ending, 0), child);
    REQUIRE(!ending, "the run with %s failed", condition);
}

bool ran_without_f64(const char *name) {
    if (!ferry_queue_device(q)->has_f64) return false;
    REQUIRE(!flags.without_f64, "the test driver did not hide f64");
    run_again(name, "--without-f64", NULL, false);
    return true;
}

bool ran_with_units(const char *name, int units) {
    char digits[32];

    if (flags.units) return false;
    snprintf(digits, sizeof digits, "%d", units);
    run_again(name, "--units", digits, false);
    return true;
}

bool ran_without_fast_paths(const char *name) {
    if (flags.without_fast_paths) return false;
    if (!flags.group_limit) run_again(name, "--without-fast-paths", NULL, flags.discrete);
    return true;
}
