#include "progress.h"

#include "command.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 30, BLOCK = 4, TICK_MICROSECONDS = 100000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const char *label;
    double fraction;
    double start;
    bool drawn;
} bar;

static void erase(void) {
    if (bar.drawn) fputs("\r\033[K", stderr);
    bar.drawn = false;
}

/* Without a fraction, a block travels along the bar. */
static void draw(double elapsed) {
    int from = bar.fraction < 0 ? (int)(elapsed * 10) % (WIDTH - BLOCK + 1) : 0;
    int to = bar.fraction < 0 ? from + BLOCK : (int)(bar.fraction * WIDTH);
    char cells[WIDTH + 1] = "";

    for (int i = 0; i < WIDTH; i++)
        cells[i] = i >= from && i < to ? '#' : '.';
    fprintf(stderr, "\r[%s] %s, %.0f s\033[K", cells, bar.label, elapsed);
    bar.drawn = true;
}

static void *tick(void *unused) {
    for (;;) {
        usleep(TICK_MICROSECONDS);
        pthread_mutex_lock(&lock);
        double elapsed = cli_seconds() - bar.start;
        if (bar.label && elapsed > 1) draw(elapsed);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void progress_update(const char *label, double fraction) {
    pthread_t thread;

    pthread_mutex_lock(&lock);
    if (label && bar.start == 0) {
        bar.start = cli_seconds();
        if (isatty(STDERR_FILENO) && !pthread_create(&thread, NULL, tick, NULL))
            pthread_detach(thread);
    }
    bar.label = label;
    bar.fraction = fraction;
    if (!label) erase();
    pthread_mutex_unlock(&lock);
}

void progress_hide(void) {
    pthread_mutex_lock(&lock);
    erase();
}

void progress_show(void) {
    fflush(stdout);
    pthread_mutex_unlock(&lock);
}
