#include "ops/video_feed.h"

#include "host.h"
#include "interrupt.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The ring holds a batch that is being read, one at work, and the frame before that. */
enum { BATCH_BYTES = 16 << 20, PATIENCE_NANOSECONDS = 20000000, GLANCE_NANOSECONDS = 100000000 };

static int64_t batch_of(const video_feed *feed) {
    return feed->ring.shape[0] / 2;
}

/* The thread can be cancelled only here, where it holds nothing, and may wait on a pipe for ever.
 */
static bool read_frame(video_feed *feed, int64_t number) {
    char *luma = (char *)feed->ring.data + number % feed->ring.shape[0] * feed->ring.strides[0];

    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    bool got = y4m_next(feed->reader, luma);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    return got;
}

static void *read_frames(void *state) {
    video_feed *feed = state;

    for (bool goes_on = true; goes_on;) {
        bool got = read_frame(feed, feed->read);

        pthread_mutex_lock(&feed->lock);
        feed->read += got;
        feed->ended = !got;
        int64_t ready = feed->read - feed->given;
        if (!got || ready == 1 || ready == batch_of(feed)) pthread_cond_broadcast(&feed->changed);
        while (got && !feed->stopping && feed->read - feed->released == feed->ring.shape[0])
            pthread_cond_wait(&feed->changed, &feed->lock);
        goes_on = got && !feed->stopping;
        pthread_mutex_unlock(&feed->lock);
    }
    return NULL;
}

cli_result feed_start(video_feed *feed, y4m_reader *reader) {
    const y4m_header *header = &reader->header;
    int64_t batch = BATCH_BYTES / header->luma_bytes;
    pthread_condattr_t steady;

    *feed = (video_feed){.reader = reader};
    pthread_mutex_init(&feed->lock, NULL);
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&feed->changed, &steady);
    pthread_condattr_destroy(&steady);

    batch = batch < 1 ? 1 : batch > FEED_LONGEST_BATCH ? FEED_LONGEST_BATCH : batch;
    cli_result result = host_allocate("the frames", header->depth > 8 ? FERRY_U16 : FERRY_U8,
                                      FERRY_SHAPE(2 * batch + 1, header->height, header->width),
                                      &feed->memory, &feed->ring);
    if (result) return result;
    int error = pthread_create(&feed->thread, NULL, read_frames, feed);
    feed->started = !error;
    return error ? cli_fail("cannot start a thread: %s", strerror(error)) : CLI_OK;
}

static void wait_for(video_feed *feed, int64_t count, long nanoseconds) {
    struct timespec deadline;

    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_nsec += nanoseconds;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    for (int late = 0; !late && feed->read - feed->given < count && !feed->ended;)
        late = pthread_cond_timedwait(&feed->changed, &feed->lock, &deadline);
}

/* A signal's handler cannot wake a thread that waits for a condition, so this one looks. */
static void wait_for_batch(video_feed *feed) {
    while (feed->read == feed->given && !feed->ended && !interrupt_caught())
        wait_for(feed, 1, GLANCE_NANOSECONDS);
    wait_for(feed, batch_of(feed), PATIENCE_NANOSECONDS);
}

bool feed_next(video_feed *feed, ferry_array *frames, ferry_array *previous) {
    int64_t length = feed->ring.shape[0];
    int64_t first = feed->given % length;

    *previous = (ferry_array){0};
    if (feed->given) *previous = ferry_view_index(feed->ring, 0, (feed->given - 1) % length);

    pthread_mutex_lock(&feed->lock);
    if (feed->given) feed->released = feed->given - 1;
    pthread_cond_broadcast(&feed->changed);
    wait_for_batch(feed);
    int64_t count = interrupt_caught() ? 0 : feed->read - feed->given;
    if (count > batch_of(feed)) count = batch_of(feed);
    if (count > length - first) count = length - first;
    feed->given += count;
    pthread_mutex_unlock(&feed->lock);

    *frames = ferry_view_slice(feed->ring, 0, first, first + count);
    return count > 0;
}

void feed_stop(video_feed *feed) {
    if (feed->started) {
        pthread_mutex_lock(&feed->lock);
        bool has_ended = feed->ended;
        feed->stopping = true;
        pthread_cond_broadcast(&feed->changed);
        pthread_mutex_unlock(&feed->lock);
        if (!has_ended) pthread_cancel(feed->thread);
        pthread_join(feed->thread, NULL);
    }
    pthread_cond_destroy(&feed->changed);
    pthread_mutex_destroy(&feed->lock);
    free(feed->memory);
}
