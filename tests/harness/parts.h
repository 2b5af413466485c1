/* Between the harness's files. */
#ifndef TESTS_HARNESS_PARTS_H
#define TESTS_HARNESS_PARTS_H

#include "harness.h"

/* A specimen, and the storage that its array is a view of. */
typedef struct mounted {
    specimen shown;
    site where;
    unsigned repeated; /* the axes along which it is broadcast */
    ferry_queue *queue;
    ferry_array storage;
    void *host_storage;
    char *copy; /* of the storage as it was uploaded */
    bool callers_to_check;
} mounted;

/* Makes the storage and the view for the type, shape and site, which is changed if it cannot be. */
void mount(mounted *subject);
void unmount(mounted *subject);

/* Fills `found`, and gives the offset from the first element of a damaged sentinel, if any. */
bool download(mounted *subject, int64_t *damaged);

ferry_queue *other_queue(void);
const char *knobs_in_force(void);

void describe_trial(void);
void abandon_trials(void);

#endif
