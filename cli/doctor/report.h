/* What `ferry doctor` has found so far. A child process sees what was there when it started, and
 * what it adds goes to its parent. */
#ifndef CLI_DOCTOR_REPORT_H
#define CLI_DOCTOR_REPORT_H

#include "internal.h"
#include "json.h"

#include <stdio.h>

typedef enum verdict {
    VERDICT_OK,
    VERDICT_NOTE,    /* worth knowing, and nothing is amiss for Ferry */
    VERDICT_WARNING, /* something is broken, and Ferry can do without it */
    VERDICT_FAILED,  /* programs will fail, or get wrong results */
    VERDICTS
} verdict;

typedef enum report_list {
    LIST_FINDINGS,
    LIST_DEVICES, /* as `ferry devices` gives them */
    LIST_LOADED,  /* the library that Ferry calls: true for a loader, false for a driver */
    LIST_OFFERS,  /* each device that a driver showed when it was loaded alone */
    LIST_STEPS,   /* the name of each step that a child began */
    LISTS
} report_list;

/* A string by value, like fy_phrase, with room for paths and a compiler's log. */
typedef struct sentence {
    char text[8192];
} sentence;

sentence sentence_of(const char *format, ...) FY_PRINTF(1);

/* Later findings belong to this topic. */
void report_topic(const char *name, const char *heading);

/* `cure` is NULL where there is nothing to do. */
void report(verdict outcome, const char *subject, const char *detail, const char *cure);

/* Takes over the item. */
void report_put(report_list list, cJSON *item);
const cJSON *report_items(report_list list);
int report_count(report_list list);

/* An object's string, or "". */
const char *report_field(const cJSON *object, const char *name);

/* In a child: from now on each item is written to the pipe, as a line for report_receive(). */
void report_send_to(FILE *pipe);
void report_receive(const char *line);

/* Prints the verdict, or the JSON document. */
cli_result report_finish(void);

#endif
