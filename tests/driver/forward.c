/* An OpenCL library for tests. It forwards to the real one, counts calls and objects, and can fail
 * any call. Name it in FERRY_OPENCL_LIBRARY; driver.h says how to steer it. */
#include "driver.h"

#include "base/thread.h"
#include "state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STATUS_INDEX(name, parameters, arguments) INDEX_##name,
#define OBJECT_INDEX(result, name, parameters, arguments) INDEX_##name,
#define STATUS_NAME(name, parameters, arguments) "cl" #name,
#define OBJECT_NAME(result, name, parameters, arguments) "cl" #name,

enum { FY_STATUS_FUNCTIONS(STATUS_INDEX) FY_OBJECT_FUNCTIONS(OBJECT_INDEX) FUNCTIONS };
static const char *const names[] = {FY_STATUS_FUNCTIONS(STATUS_NAME)
                                        FY_OBJECT_FUNCTIONS(OBJECT_NAME)};

static fy_mutex lock = FY_MUTEX_INIT;
static fy_table forward;
static long calls[FUNCTIONS];
static long live;
static long faults;
static struct {
    char name[64];
    long countdown; /* 0: every call */
    int code;
} fault;

void test_driver_set(const char *key, const char *value) {
    if (strcmp(key, "fail") != 0) {
        disguise_set(key, value);
        return;
    }
    fy_lock(&lock);
    memset(&fault, 0, sizeof fault);
    size_t size = strcspn(value, " ");
    char *rest = NULL;
    snprintf(fault.name, sizeof fault.name, "%.*s", (int)size, value);
    fault.countdown = strtol(value + size, &rest, 10);
    fault.code = (int)strtol(rest, NULL, 10);
    fy_unlock(&lock);
}

long test_driver_get(const char *key) {
    long value = disguise_get(key);

    fy_lock(&lock);
    if (!strcmp(key, "live")) value = live;
    if (!strcmp(key, "faults")) value = faults;
    if (!strcmp(key, "refused")) value = refusals_so_far();
    for (int i = 0; i < FUNCTIONS; i++) {
        if (!strcmp(key, names[i])) value = calls[i];
    }
    fy_unlock(&lock);
    return value;
}

static void start(void) {
    const char *given = getenv("TEST_DRIVER");
    char *settings = strdup(given ? given : "");
    char *rest = NULL;

    for (char *key = strtok_r(settings, ";", &rest); key; key = strtok_r(NULL, ";", &rest)) {
        char *value = strchr(key, '=');
        *value = '\0';
        test_driver_set(key, value + 1);
    }
    free(settings);
    disguise_start(&forward);
    limits_start(&forward);
    refusals_start(&forward);
    shadow_start(&forward);
    clock_start(&forward);
    memo_start(&forward);
}

/* How often an event is polled depends on timing, so only the first question about each counts. */
static bool is_repeated_poll(int index, cl_event subject) {
    enum { MOST_POLLED = 64 };
    static cl_event polled[MOST_POLLED];
    static unsigned next;
    int i = 0;

    if (index != INDEX_GetEventInfo && index != INDEX_ReleaseEvent) return false;
    while (i < MOST_POLLED && polled[i] != subject)
        i++;
    if (index == INDEX_ReleaseEvent && i < MOST_POLLED) polled[i] = NULL;
    if (index == INDEX_GetEventInfo && i == MOST_POLLED) polled[next++ % MOST_POLLED] = subject;
    return index == INDEX_GetEventInfo && i < MOST_POLLED;
}

/* The error that this call is to fail with, or 0. */
static cl_int enter(int index, cl_event subject) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    cl_int error = 0;

    pthread_once(&once, start);
    fy_lock(&lock);
    calls[index]++;
    bool any = !is_repeated_poll(index, subject) && !strcmp(fault.name, "*");
    if (fault.code && (any || !strcmp(fault.name, names[index]))) {
        if (fault.countdown <= 1) error = fault.code;
        if (fault.countdown == 1) fault.code = 0;
        if (fault.countdown) fault.countdown--;
    }
    faults += error != 0;
    fy_unlock(&lock);
    return error;
}

static void count_objects(long change) {
    fy_lock(&lock);
    live += change;
    fy_unlock(&lock);
}

/* Stands in for the parameter of that name in the functions that have none. */
static const int event = 0;
#define MAKES_EVENT _Generic(event, cl_event * : event != 0, default : false)
#define SUBJECT _Generic(event, cl_event : event, default : NULL)

/* A release that "fails" still happens, since a caller can do nothing about it. */
#define STATUS_WRAPPER(name, parameters, arguments)                                                \
    cl_int CL_API_CALL cl##name parameters {                                                       \
        bool releases = !strncmp(#name, "Release", 7);                                             \
        cl_int injected = enter(INDEX_##name, SUBJECT);                                            \
        if (injected && !releases) return injected;                                                \
        cl_int outcome = forward.name arguments;                                                   \
        if (!outcome) count_objects(releases ? -1 : MAKES_EVENT || !strncmp(#name, "Retain", 6));  \
        return injected ? injected : outcome;                                                      \
    }

#define OBJECT_WRAPPER(result, name, parameters, arguments)                                        \
    result CL_API_CALL cl##name parameters {                                                       \
        *error = enter(INDEX_##name, NULL);                                                        \
        if (*error) return NULL;                                                                   \
        result made = forward.name arguments;                                                      \
        if (!*error) count_objects(!strncmp(#name, "Create", 6) || MAKES_EVENT);                   \
        return made;                                                                               \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
FY_STATUS_FUNCTIONS(STATUS_WRAPPER)
FY_OBJECT_FUNCTIONS(OBJECT_WRAPPER)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
