#include "doctor/checks.h"

#include "bench/ops/stock.h"
#include "doctor/basics.h"
#include "doctor/child.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A GPU's size is past those at which ops go from one work-group to many, and copies to staging. */
#define SIZE_ON_CPU FY_MIB
#define SIZE_ON_GPU (32 * FY_MIB)

/* A device that is stuck would cost the whole time limit for every check. */
enum { MOST_HANGS_IN_A_ROW = 3 };

typedef struct check {
    const char *name;
    const char *what;
    ferry_status (*basic)(ferry_queue *queue, int64_t size);
    const workload *work;
} check;

static const check basics[] = {
    {"transfer", "copies between host, pinned and device memory", check_transfer, NULL},
    {"kernel", "a kernel built from source", check_kernel, NULL},
    {"stream", "that kernel in chunks, with halos", check_stream, NULL},
};

typedef struct agenda {
    check *checks;
    int count;
    int next;
} agenda;

static bool is_first_of_its_op(const suite *family, const workload *work) {
    const workload *first = family->cases;

    while (strcmp(first->benchmark, work->benchmark) != 0)
        first++;
    return first == work;
}

static void add_if_named(fy_text *list, check candidate, char *const *names, int name_count) {
    bool named = !name_count;

    for (int i = 0; i < name_count; i++)
        named |= candidate.work ? workload_is_called(candidate.work, names[i])
                                : !strcmp(candidate.name, names[i]);
    if (named) fy_text_append(list, &candidate, sizeof candidate);
}

/* Free its `checks` afterwards. */
static agenda agenda_for(char *const *names, int name_count) {
    fy_text list = {0};

    for (size_t i = 0; i < FY_LENGTH(basics); i++)
        add_if_named(&list, basics[i], names, name_count);
    for (const suite *const *family = suites; *family; family++) {
        for (const workload *work = (*family)->cases; work->name; work++) {
            if (name_count || is_first_of_its_op(*family, work))
                add_if_named(&list, (check){work->name, work->benchmark, NULL, work}, names,
                             name_count);
        }
    }
    if (list.failed) exit(cli_fail("out of memory"));
    return (agenda){(void *)list.data, (int)(list.size / sizeof(check)), 0};
}

bool checks_include(char *name) {
    agenda picked = agenda_for(&name, 1);

    free(picked.checks);
    return picked.count > 0;
}

static sentence cure_for(const char *name, ferry_status status) {
    if (status == FERRY_ERROR_MEMORY)
        return sentence_of("free some of the device's memory, or raise FERRY_MEMORY_LIMIT");
    return sentence_of(
        "run `ferry cache --clear`, update the driver, and try `ferry doctor %s`. If "
        "it still fails, report it with the output of `ferry doctor --json`",
        name);
}

/* On a CPU, host arrays take the same way as the device's. */
static ferry_status verify_op(ferry_queue *queue, const workload *work, int64_t size) {
    static const ferry_place places[] = {FERRY_PLACE_DEVICE, FERRY_PLACE_HOST};
    int count = fy_is_host(queue->context->device) ? 1 : 2;
    stock store = {.queue = queue};
    ferry_status status = FERRY_OK;

    for (int i = 0; i < count && !status; i++) {
        double seconds = 0;
        trial ready;

        status = trial_prepare(&store, work, size, places[i], &ready);
        if (!status) status = trial_verify(&ready, &seconds);
        status = fy_within(status, i ? "on host arrays" : "on device arrays");
    }
    stock_free(&store);
    return status;
}

static fy_phrase describe(const check *one, int64_t size) {
    if (!one->work) return fy_phrase_of("%s", one->what);
    return fy_phrase_of("%s, on %" PRId64 " elements", one->what,
                        one->work->plan(one->work, size).elements);
}

static ferry_status run_check(ferry_queue *queue, const check *one, int64_t size) {
    ferry_type type = one->work ? one->work->type : FERRY_U32;

    if ((type == FERRY_F64 || type == FERRY_C128) && !ferry_queue_device(queue)->has_f64) {
        report(VERDICT_NOTE, one->name, "not run, as the device has no f64", NULL);
        return FERRY_OK;
    }
    ferry_status status = one->work ? verify_op(queue, one->work, size) : one->basic(queue, size);
    if (!status) report(VERDICT_OK, one->name, describe(one, size).text, NULL);
    else report(VERDICT_FAILED, one->name, ferry_last_error(), cure_for(one->name, status).text);
    return status;
}

/* After a kernel's fault, a driver may refuse all further work in the process. */
static bool still_works(ferry_queue *queue) {
    uint32_t word = 0;
    ferry_array array = {0};

    ferry_status status = ferry_alloc(queue, FERRY_U32, FERRY_SHAPE(1), NULL, &array);
    if (!status) status = ferry_copy(queue, FERRY_OUT(&word, 1), array);
    if (!status) status = ferry_finish(queue);
    ferry_free(&array);
    return !status;
}

static ferry_status open_device(ferry_queue **queue, int64_t *size) {
    ferry_status status = ferry_open(cli.devices[0], queue);
    if (status) return status;
    if (workload_usual_size(*queue, NULL, size)) return FERRY_ERROR_INVALID;
    *size = fy_min(*size, fy_is_host((*queue)->context->device) ? SIZE_ON_CPU : SIZE_ON_GPU);
    return FERRY_OK;
}

/* Each check is one step, and then one finding. */
static void run_in_child(const void *state) {
    const agenda *todo = state;
    ferry_queue *queue = NULL;
    int64_t size = 0;

    bool works = !open_device(&queue, &size);
    if (!works)
        report(
            VERDICT_FAILED, "open", ferry_last_error(),
            "mend the problems above; and see if another program holds the device or its memory");
    for (int i = todo->next; i < todo->count && works; i++) {
        report_put(LIST_STEPS, cJSON_CreateString(todo->checks[i].name));
        works = !run_check(queue, &todo->checks[i], size) || still_works(queue);
    }
    ferry_queue_release(queue);
}

/* Goes through as many checks as one child gets to. False if it began none. */
static bool advance(agenda *todo, int *hangs) {
    int steps = report_count(LIST_STEPS), findings = report_count(LIST_FINDINGS);
    child_fate fate;

    bool ended_well = child_run((child_task){run_in_child, todo, true}, &fate);
    steps = report_count(LIST_STEPS) - steps;
    findings = report_count(LIST_FINDINGS) - findings;
    todo->next += steps;
    *hangs = fate.hung ? (findings ? 1 : *hangs + 1) : 0;
    if (ended_well) return steps > 0;

    const char *last = todo->checks[steps ? todo->next - 1 : todo->next].name;
    const char *subject = steps > findings ? last : findings ? "close" : "open";
    sentence cure = cure_for(last, FERRY_ERROR_DRIVER);
    if (fate.hung) cure = sentence_of("on a slow device, raise --timeout. Else %s", cure.text);
    report(VERDICT_FAILED, subject, sentence_of("it %s", fate.story.text).text, cure.text);
    return steps > 0;
}

static const char *selected_device(void) {
    for (const cJSON *each = report_items(LIST_DEVICES)->child; each; each = each->next) {
        if (cJSON_IsTrue(cJSON_GetObjectItem(each, "selected"))) return report_field(each, "name");
    }
    return NULL;
}

void checks_run(char **names, int name_count) {
    agenda todo = agenda_for(names, name_count);
    bool goes_on = selected_device();
    int hangs = 0;

    report_topic("checks", "Checks on the selected device");
    while (goes_on && todo.next < todo.count)
        goes_on = advance(&todo, &hangs) && hangs < MOST_HANGS_IN_A_ROW;

    /* What stopped them has been reported as a failure. */
    if (todo.next < todo.count)
        report(VERDICT_NOTE, "checks",
               sentence_of("%d of %d were not run, for want of a device that works",
                           todo.count - todo.next, todo.count)
                   .text,
               NULL);
    free(todo.checks);
}
