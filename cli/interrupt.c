#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_int caught;
static _Atomic time_t caught_at;

void interrupt_obey(void) {
    if (!caught) return;
    signal(caught, SIG_DFL);
    raise(caught);
}

/* timeout(1) sends its signal twice in a row. */
static void note(int number) {
    if (!caught) {
        caught_at = time(NULL);
        caught = number;
    } else if (time(NULL) - caught_at > 1) {
        interrupt_obey();
    }
}

void interrupt_catch(void) {
    static const int signals[] = {SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART}, before;

    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        if (!sigaction(signals[i], NULL, &before) && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

bool interrupt_caught(void) {
    return caught;
}
