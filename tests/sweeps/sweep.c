#include "heap.h"
#include "steps.h"

#include "base/text.h"

#include <signal.h>
#include <unistd.h>

enum { SECONDS_TO_HANG = 200, MOST_COMPLAINTS = 5, MOST_POINTS = 20000 };

typedef enum fault_kind { CALL, EVENT, ALLOCATION, SHORTAGE, KINDS } fault_kind;
static const char *const kind_names[] = {"call", "event", "allocation", "shortage from allocation"};

const workflow *current;
const ferry_device *main_device, *other_device;

static char point[200];
static int complaints;
static long faults_before;
static fy_hash right_results[2];
static long live_objects, live_blocks;
static ferry_queue *holder; /* keeps the device open in a warm sweep */
static long totals[KINDS], total_errors;

/* One point in this many is taken: of all sweeps, and further of the long ones. */
static long stride = 1, long_stride = 1;

static void report_hang(int number) {
    (void)number;
    if (write(STDERR_FILENO, point, strlen(point)) > 0 && write(STDERR_FILENO, " hangs\n", 7)) {}
    _exit(1);
}

static void complain(const char *what, const char *detail) {
    if (complaints++ < MOST_COMPLAINTS) print_error("%s: %s: %s\n", point, what, detail);
}

static long faults_so_far(void) {
    return driver_get("faults") + driver_get("doomed") + heap_faults();
}

bool struck(void) {
    return faults_so_far() > faults_before;
}

/* N = 0 fails nothing. */
static void arm(fault_kind kind, long n) {
    faults_before = faults_so_far();
    driver_set("fail", n && kind == CALL ? fy_phrase_of("* %ld -5", n).text : "");
    driver_set("spare_events", fy_phrase_of("%ld", n - 1).text);
    driver_set("fail_events", n && kind == EVENT ? "1" : "0");
    heap_fail(kind >= ALLOCATION ? n : 0, kind == SHORTAGE);
}

static void run_workflow(int data) {
    begin_run(data);
    if (!q && !(current->needs & NO_QUEUE)) STEP(ferry_queue_create(main_device, NULL, &q));
    if (going()) current->run();
    release_step_objects();
    if (q) STEP(ferry_finish(q));
}

static void close_queue(void) {
    ferry_queue_release(q);
    q = NULL;
}

static void judge_results(int data, const char *what) {
    if (record.wrong) complain(what, record.wrong);
    else if (going() && memcmp(&record.results, &right_results[data], sizeof(fy_hash)) != 0)
        complain(what, "other bytes than without the fault");
}

static void judge_error(fault_kind kind) {
    const char *message = record.message;
    bool names_cause = strstr(message, "CL_OUT_OF_RESOURCES");

    /* What fails on one of Ferry's own threads is a failure of queued work. */
    if (kind >= ALLOCATION)
        names_cause =
            (record.status == FERRY_ERROR_MEMORY || record.status == FERRY_ERROR_EXECUTION) &&
            (fy_contains_folded(message, "memory") || strstr(message, "another thread"));
    if (!names_cause || strncmp(message, "ferry_", 6) != 0)
        complain(fy_phrase_of("%s hides the cause", ferry_status_name(record.status)).text,
                 message);
}

/* The failure of work that was queued may be reported once more, by the first wait. */
static void judge_recovery(void) {
    static const int untouched[COUNT];

    arm(CALL, 0);
    memset(output, 0, sizeof output);
    if (q && !going()) ferry_finish(q);
    if (memcmp(output, untouched, sizeof output) != 0)
        complain("late write", "the host's memory changed after the call had returned");

    run_workflow(1);
    if (!going()) complain("no recovery", record.message);
    judge_results(1, "wrong result after recovery");
}

static void judge_leaks(void) {
    if (driver_get("live") != live_objects || heap_live() != live_blocks)
        complain("leak", fy_phrase_of("%ld OpenCL objects and %ld blocks",
                                      driver_get("live") - live_objects, heap_live() - live_blocks)
                             .text);
    live_objects = driver_get("live");
    live_blocks = heap_live();
}

static void prepare(const char *what, long n) {
    snprintf(point, sizeof point, "%s%s, %s %ld", current->name, holder ? ", warm" : "", what, n);
    alarm(SECONDS_TO_HANG);
    if (current->needs & CACHED) OK(ferry_cache_clear());
    if (holder) OK(ferry_memory_trim(holder));
}

/* False if the workflow has no such point. */
static bool fail_at(fault_kind kind, long n, long *errors) {
    prepare(kind_names[kind], n);
    arm(kind, n);
    run_workflow(0);

    bool reached = struck();
    *errors += !going();
    if (!going()) judge_error(kind);
    judge_results(0, "wrong result");
    if (reached) judge_recovery();
    close_queue();
    reached |= struck();
    arm(CALL, 0);
    if (!holder) judge_leaks();
    return reached;
}

/* The first run also makes what lasts as long as the process. */
static void learn_results(void) {
    for (int data = 0; data < 2; data++) {
        prepare("run", data);
        arm(CALL, 0);
        run_workflow(data);
        close_queue();
        if (!going() || record.wrong)
            fail_msg("%s: %s", point, going() ? record.wrong : record.message);
        right_results[data] = record.results;
    }
    live_objects = 0;
    live_blocks = heap_live();
    judge_leaks();
}

static void fail_at_each(long step) {
    static long turn;
    long points[KINDS] = {0};
    long errors = 0;

    for (fault_kind kind = CALL; kind < KINDS; kind++) {
        for (long n = 1 + turn++ % step; fail_at(kind, n, &errors); n += step)
            assert_true(++points[kind] < MOST_POINTS);
        totals[kind] += points[kind];
    }
    total_errors += errors;
    print_message("%s%s: %ld calls, %ld events, %ld allocations, %ld shortages; %ld gave errors\n",
                  current->name, holder ? ", warm" : "", points[CALL], points[EVENT],
                  points[ALLOCATION], points[SHORTAGE], errors);
    assert_true(errors > 0 || step > 1);
}

static void fail_at_each_warm(void) {
    OK(ferry_queue_create(main_device, NULL, &holder));
    run_workflow(1);
    close_queue();
    fail_at_each(current->needs & LONG ? stride * long_stride : stride);
    ferry_queue_release(holder);
    holder = NULL;
    snprintf(point, sizeof point, "%s, warm", current->name);
    judge_leaks();
}

static bool is_left_out(unsigned needs) {
    unsigned elsewhere = main_device->kind == FERRY_DEVICE_CPU ? GPU_SUFFICES : CPU_SUFFICES;

    return ((needs & TWO_DEVICES) && !other_device) ||
           ((needs & IMAGES) && !main_device->has_images) ||
           ((needs & elsewhere) && long_stride > 1);
}

void sweep(const workflow *work) {
    if (is_left_out(work->needs)) skip();
    current = work;
    complaints = 0;
    setenv("FERRY_CACHE_LIMIT", work->needs & CACHED ? "256M" : "0", 1);
    setenv("FERRY_MEMORY_LIMIT", work->needs & LIMITED ? "1M" : "", 1);
    if (work->needs & CRAMPED) setenv("FERRY_MEMORY_LIMIT", "160K", 1);

    learn_results();
    if (!(work->needs & ONLY_WARM))
        fail_at_each(work->needs & ALSO_WARM ? stride * long_stride : stride);
    if (work->needs & (ALSO_WARM | ONLY_WARM)) fail_at_each_warm();
    alarm(0);
    assert_int_equal(complaints, 0);
}

/* A GPU takes milliseconds to make a queue or a buffer. */
static void choose_strides(void) {
    const char *effort = getenv("FERRY_TEST_EFFORT");
    bool on_real_gpu = main_device->kind != FERRY_DEVICE_CPU && !flags.discrete;

    if (getenv("FERRY_TEST_FULL")) return;
    if (on_real_gpu) stride = 3;
    if (on_real_gpu || (effort && !strcmp(effort, "reduced"))) long_stride = 6;
    if (stride * long_stride > 1)
        print_message("a sample: 1 point in %ld, and 1 in %ld of the long sweeps\n", stride,
                      stride * long_stride);
}

void start_sweeps(void) {
    size_t count = 0;

    OK(ferry_device_count(&count));
    main_device = ferry_queue_device(q);
    if (count > 1) OK(ferry_device_at(!main_device->index, &other_device));
    close_queue();
    driver_set("memo", "on");
    setenv("FERRY_THREADS", "3", 1);
    signal(SIGALRM, report_hang);
    choose_strides();
}

void print_sweep_totals(void) {
    print_message("failure points: %ld, of which %ld calls, %ld events, %ld allocations and %ld "
                  "shortages; %ld gave errors\n",
                  totals[CALL] + totals[EVENT] + totals[ALLOCATION] + totals[SHORTAGE],
                  totals[CALL], totals[EVENT], totals[ALLOCATION], totals[SHORTAGE], total_errors);
}
