/* Reads a video on a thread of its own, into a ring of frames, while the device works on earlier
 * ones. */
#ifndef CLI_OPS_VIDEO_FEED_H
#define CLI_OPS_VIDEO_FEED_H

#include "formats/y4m.h"

#include <pthread.h>

enum { FEED_LONGEST_BATCH = 1024 };

typedef struct video_feed {
    y4m_reader *reader;
    void *memory;
    ferry_array ring;
    pthread_t thread;
    bool started;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    int64_t read, given, released; /* frames, from the start */
    bool ended, stopping;
} video_feed;

/* The reader is the feed's until it stops. Stop it whether this succeeds or not. */
cli_result feed_start(video_feed *feed, y4m_reader *reader);

/* Waits for the next frames, and gives them with the one before, which is all zeros at the start.
 * They are good until the next call. A few that have come are not held back for more. False at the
 * end, and after an interrupt. */
bool feed_next(video_feed *feed, ferry_array *frames, ferry_array *previous);

void feed_stop(video_feed *feed);

#endif
