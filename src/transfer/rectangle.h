/* The driver's transfers between a buffer and host memory: runs, and whole rectangles of runs. */
#ifndef FY_TRANSFER_RECTANGLE_H
#define FY_TRANSFER_RECTANGLE_H

#include "device/timeline.h"
#include "transfer/layout.h"

/* The commands of one transfer. The first waits for `after`, and the last gives `done`. */
typedef struct fy_commands {
    fy_timeline *timeline;
    cl_mem buffer;
    int64_t buffer_size;
    bool upload;
    bool blocking;
    cl_event after; /* may be NULL */
    cl_event *done; /* may be NULL */
    int64_t left;   /* bytes that are still to be queued */
} fy_commands;

/* Each pair is for rows, then slices. */
typedef struct fy_rectangle {
    int64_t offset;
    char *host;
    int64_t width;
    int64_t counts[2];
    int64_t pitches[2];
    int64_t host_pitches[2];
} fy_rectangle;

/* Whether one side of a layout is a run, or a rectangle that drivers take and move well. */
bool fy_layout_is_rectangle(const fy_layout *layout, fy_side side);

/* NVIDIA holds each part of an origin in 32 bits, and wraps it without an error. So an offset goes
 * in as rows and bytes, and one of more rows than this cannot be reached. */
enum { FY_MOST_ORIGIN_ROWS = INT32_MAX };

static inline void fy_set_origin(size_t origin[3], int64_t offset, int64_t pitch) {
    origin[0] = (size_t)(offset % pitch);
    origin[1] = (size_t)(offset / pitch);
    origin[2] = 0;
}

/* Takes at most three commands. The caller takes the ticket, also after a failure. */
ferry_status fy_rectangle_enqueue(fy_commands *commands, fy_rectangle rectangle);

#endif
