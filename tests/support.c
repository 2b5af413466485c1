#include "support.h"

#include <dlfcn.h>
#include <ftw.h>
#include <limits.h>
#include <unistd.h>

ferry_queue *q;
void (*describe_failure)(void);
struct test_flags flags;

static char folder[] = "/tmp/ferry-test-XXXXXX";
static void *driver;
static bool skipped_midway; /* and so left objects behind */
static ferry_kernel *slow_kernel;
static uint64_t random_state;

void expect_status(ferry_status got, ferry_status wanted, const char *const *parts,
                   const char *file, int line) {
    const char *message = got ? ferry_last_error() : "";

    while (*parts && strstr(message, *parts))
        parts++;
    if (got == wanted && !*parts) return;
    print_error("wanted %s \"%s\", got %s: %s\n", ferry_status_name(wanted), *parts ? *parts : "",
                ferry_status_name(got), message);
    if (describe_failure) describe_failure();
    _fail(file, line);
    abort();
}

const char *own_path(void) {
    static char path[PATH_MAX];

    if (!*path && readlink("/proc/self/exe", path, sizeof path - 1) < 0) abort();
    return path;
}

const char *built_path(const char *relative) {
    static char path[2 * PATH_MAX];
    const char *program = own_path();

    snprintf(path, sizeof path, "%.*s/../%s", (int)(strrchr(program, '/') - program), program,
             relative);
    return path;
}

const char *tuning_file(void) {
    static char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/tuning", folder);
    return path;
}

static void read_flags(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        bool has_value = i + 1 < argc;

        if (!strcmp(argv[i], "--discrete")) {
            flags.discrete = true;
        } else if (!strcmp(argv[i], "--without-f64")) {
            flags.without_f64 = true;
        } else if (!strcmp(argv[i], "--without-fast-paths")) {
            flags.without_fast_paths = true;
        } else if (!strcmp(argv[i], "--units") && has_value) {
            flags.units = strtol(argv[++i], NULL, 10);
        } else if (!strcmp(argv[i], "--nvidia") && has_value) {
            flags.nvidia = strtol(argv[++i], NULL, 10);
            flags.discrete = true;
        } else if (!strcmp(argv[i], "--group-limit") && has_value) {
            flags.group_limit = strtol(argv[++i], NULL, 10);
        } else if (!strcmp(argv[i], "--only") && has_value) {
            cmocka_set_test_filter(argv[++i]);
        } else {
            print_error(
                "usage: %s [--discrete] [--nvidia N] [--without-f64] [--without-fast-paths] "
                "[--units N] [--group-limit N] [--only PATTERN]\n",
                argv[0]);
            exit(2);
        }
    }
}

/* PoCL would take PTX at the build, and stop the process at the launch. */
static void disguise_as_nvidia(void) {
    char digits[32];

    driver_set("vendor", "0x10de");
    driver_set("extensions", "cl_khr_fp64 cl_nv_compiler_options cl_nv_device_attribute_query");
    driver_set("local_memory", "49152");
    driver_set("extras", "none");
    snprintf(digits, sizeof digits, "%ld", flags.nvidia / 10);
    driver_set("sm_major", digits);
    snprintf(digits, sizeof digits, "%ld", flags.nvidia % 10);
    driver_set("sm_minor", digits);
}

static void load_driver(void) {
    char digits[32];

    setenv("FERRY_OPENCL_LIBRARY", built_path("lib/libtest_driver.so"), 1);
    driver = dlopen(built_path("lib/libtest_driver.so"), RTLD_NOW | RTLD_LOCAL);
    snprintf(digits, sizeof digits, "%ld", flags.group_limit);
    if (flags.group_limit) driver_set("group_limit", digits);
    if (flags.without_f64) driver_set("f64", "none");
    snprintf(digits, sizeof digits, "%ld", flags.units);
    if (flags.units) driver_set("units", digits);
    if (flags.nvidia) disguise_as_nvidia();
    if (flags.discrete) {
        driver_set("kind", "gpu");
        setenv("FERRY_THREADS", "4", 0);
    }
}

void start_tests(int argc, char **argv, bool steered) {
    char cache[PATH_MAX];

    read_flags(argc, argv);
    if (!mkdtemp(folder) || chdir(folder)) abort();
    snprintf(cache, sizeof cache, "%s/cache", folder);
    setenv("FERRY_CACHE_DIR", cache, 1);
    setenv("FERRY_TUNING_FILE", tuning_file(), 1);
    setenv("POCL_DEVICES", "pthread pthread", 0);
    if (steered || flags.discrete || flags.without_f64 || flags.group_limit) load_driver();
    if (ferry_open(NULL, &q)) {
        print_error("%s\n", ferry_last_error());
        exit(1);
    }

    const ferry_device *device = ferry_queue_device(q);
    print_message("device: %s%s\n", device->name, flags.discrete ? " (--discrete)" : "");
    print_message("platform: %s\n", device->platform);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

int end_tests(int failures) {
    ferry_kernel_release(slow_kernel);
    ferry_queue_release(q);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    if (driver && !failures && !skipped_midway && driver_get("live")) {
        print_error("%ld OpenCL objects were never released\n", driver_get("live"));
        return 1;
    }
    return failures != 0;
}

void driver_set(const char *key, const char *value) {
    ((void (*)(const char *, const char *))dlsym(driver, "test_driver_set"))(key, value);
}

long driver_get(const char *key) {
    return ((long (*)(const char *))dlsym(driver, "test_driver_get"))(key);
}

void *driver_function(const char *name) {
    return dlsym(driver, name);
}

bool on_cpu(void) {
    return ferry_queue_device(q)->kind == FERRY_DEVICE_CPU;
}

ferry_queue *open_sibling(void) {
    ferry_queue *queue = NULL;
    OK(ferry_queue_create(ferry_queue_device(q), NULL, &queue));
    return queue;
}

ferry_queue *open_other_device(void) {
    ferry_queue *queue = NULL;
    size_t count = 0;

    OK(ferry_device_count(&count));
    skipped_midway |= count < 2;
    if (count < 2) skip();
    OK(ferry_open(ferry_queue_device(q)->index ? "0" : "1", &queue));
    return queue;
}

ferry_kernel *compile(const char *source) {
    ferry_kernel *kernel = NULL;
    OK(ferry_compile(q, source, NULL, NULL, &kernel));
    return kernel;
}

ferry_array allocate(ferry_queue *queue, ferry_place place, ferry_type type, ferry_shape shape) {
    ferry_array array;
    OK(ferry_alloc(queue, type, shape, &FERRY_INIT(ferry_alloc_options, .place = place), &array));
    return array;
}

ferry_memory_usage memory_usage(ferry_queue *queue) {
    ferry_memory_usage usage = FERRY_INIT(ferry_memory_usage);
    OK(ferry_memory_describe(queue, &usage));
    return usage;
}

void set_slowly(ferry_queue *queue, ferry_array array, int value) {
    /* The walk never reaches 0, which the compiler cannot know. */
    static const char source[] =
        "kernel void slow(global int *x, long count, int value, uint walk) {"
        "    for (int i = 0; i < 20000000; i++) {"
        "        walk ^= walk << 13; walk ^= walk >> 17; walk ^= walk << 5;"
        "    }"
        "    for (long i = 0; i < count; i++) x[i] = walk ? value : 0;"
        "}";
    if (!slow_kernel) slow_kernel = compile(source);
    OK(ferry_run(queue, slow_kernel, FERRY_RANGE(1), array, ferry_array_elements(array), value, 1));
}

void expect_all(ferry_queue *queue, ferry_array array, int value) {
    int64_t count = ferry_array_elements(array);
    int *host = calloc((size_t)count + 1, sizeof *host);

    OK(ferry_copy(queue, FERRY_OUT(host, count), array));
    for (int64_t i = 0; i < count; i++)
        assert_int_equal(host[i], value);
    free(host);
}

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

bool takes_bulk_turn(int64_t turn, int one_in) {
#ifdef __SANITIZE_THREAD__
    return (turn + flags.discrete) % one_in == 0;
#else
    (void)turn, (void)one_in;
    return true;
#endif
}

void seed_random(uint64_t seed) {
    random_state = seed;
}

static uint32_t random_word(void) {
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(random_state >> 32);
}

int64_t random_below(int64_t bound) {
    return (int64_t)(random_word() % (uint64_t)bound);
}

void random_bytes(void *memory, size_t size) {
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = random_word();
        memcpy((char *)memory + at, &word, size - at < 4 ? size - at : 4);
    }
}
