/* The file of FERRY_TRACE: a JSON array in Chrome's trace event format. Events pass through one
 * fixed buffer, and the array is closed when the process exits. */
#ifndef FY_BASE_TRACE_FILE_H
#define FY_BASE_TRACE_FILE_H

#include "base/error.h"

/* A line of the timeline, in a group: the host's threads, or one device's queues. */
typedef struct fy_track {
    int group;
    int line;
} fy_track;

enum { FY_HOST_GROUP = 1, FY_FIRST_DEVICE_GROUP };

/* Something that took time. Fields that are zero are left out. */
typedef struct fy_slice {
    const char *name;
    const char *category;
    int64_t start; /* as fy_now() */
    int64_t end;
    const char *route;
    uint64_t bytes;
    uint64_t items;
} fy_slice;

/* Does nothing if the variable is unset. */
ferry_status fy_trace_file_open(void);
bool fy_trace_file_is_open(void);

/* Starts a line, which is called `kind` and its number. */
fy_track fy_track_create(int group, const char *group_name, const char *kind);

void fy_trace_file_add(fy_track track, const fy_slice *slice);
void fy_trace_file_flush(void);

#endif
