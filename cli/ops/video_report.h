/* What `ferry video` prints: a CSV table, or one JSON object, written as the frames come. */
#ifndef CLI_OPS_VIDEO_REPORT_H
#define CLI_OPS_VIDEO_REPORT_H

#include "formats/y4m.h"

#include <stdio.h>

typedef struct interval {
    const char *kind;
    int64_t first, stop; /* the frame after its last */
} interval;

enum { INTERVALS_HELD = 1024 };

/* Start from the first two fields. */
typedef struct video_report {
    y4m_header clip; /* with a rate */
    bool only_intervals;
    int64_t count; /* of the frames so far */

    /* JSON has the intervals after the frames. Older ones than these wait in a temporary file. */
    interval held[INTERVALS_HELD];
    size_t held_count;
    FILE *overflow;
    int64_t intervals_printed;
} video_report;

/* The seconds that so many frames last. */
double report_time(const video_report *report, int64_t frames);

cli_result report_begin(video_report *report, const ferry_frame_options *thresholds);
cli_result report_frames(video_report *report, const double *figures, int64_t count);
cli_result report_interval(video_report *report, interval found);

/* `complete` says whether the frames were all of a sound stream's. */
cli_result report_end(video_report *report, bool complete);

#endif
