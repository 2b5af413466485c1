/* What the host's threads do, for the trace and the summary. When neither is asked for, each
 * function here is a test of one flag. device/watch.h has the devices' side. */
#ifndef FY_BASE_TRACE_H
#define FY_BASE_TRACE_H

#include "base/tally.h"

#include <stdatomic.h>

/* It is also set until FERRY_TRACE is read, so that the call that reads it has a start. */
extern atomic_bool fy_trace_flag;

static inline bool fy_tracing(void) {
    return __builtin_expect(atomic_load_explicit(&fy_trace_flag, memory_order_relaxed), 0);
}

/* Acts on FERRY_TRACE. */
ferry_status fy_trace_configure(void);

/* Turns the recording on for good, with a file or without. */
void fy_trace_enable(void);
bool fy_trace_is_enabled(void);

/* Has `collect` called whenever a thread leaves Ferry. */
void fy_trace_on_return(void (*collect)(void));

/* A stretch of a thread's time: a public call, or a step of one. */
typedef struct fy_span {
    int64_t start; /* 0 if it is not recorded */
    const char *name;
    const struct fy_span *outer;
} fy_span;

void fy_span_begin(fy_span *span, const char *name);
void fy_span_end(const fy_span *span);

static inline void fy_span_leave(const fy_span *span) {
    if (span->start) fy_span_end(span);
}

/* Records the rest of the block under a name. */
#define FY_TRACE_AS(name)                                                                          \
    __attribute__((cleanup(fy_span_leave))) fy_span traced = {0};                                  \
    if (fy_tracing()) fy_span_begin(&traced, name)

/* The first line of each public function that can take time. */
#define FY_TRACE_CALL() FY_TRACE_AS(__func__)

/* The name of the thread's innermost span, or "". */
const char *fy_span_name(void);

/* What the commands that a thread queues are for: one launch, or one transfer. */
typedef struct fy_subject {
    bool active; /* false within another subject, which then speaks for it */
    ferry_activity activity;
    fy_name name;
    uint64_t bytes;
    uint64_t items;
    const char *route;
    fy_row row; /* 0 until the route is known */
    int64_t start;
} fy_subject;

/* Takes the fields from `activity` to `items` as they are set. */
void fy_subject_begin(fy_subject *subject);
void fy_subject_end(fy_subject *subject);

static inline void fy_subject_leave(fy_subject *subject) {
    if (subject->active) fy_subject_end(subject);
}

/* Declares a subject, which ends with the block if it is begun. */
#define FY_SUBJECT(variable) __attribute__((cleanup(fy_subject_leave))) fy_subject variable = {0}

/* The thread's subject, once that has a route; else NULL. */
const fy_subject *fy_current_subject(void);

void fy_subject_route(const char *route);

/* Counts the thread's subject under a route, unless it has one: a route may use others. */
static inline void fy_trace_route(const char *route) {
    if (fy_tracing()) fy_subject_route(route);
}

/* "kernel", "upload", "download" or "copy". */
const char *fy_activity_name(ferry_activity activity);

/* Notes that the thread has copied bytes since `start`. Copies that follow each other closely are
 * drawn as one. */
void fy_trace_copied(int64_t start, int64_t bytes);

/* For a helper thread that has done its share: gives the thread's line its name, and ends its run
 * of copies. */
void fy_trace_helper_begin(void);
void fy_trace_helper_end(void);

#endif
