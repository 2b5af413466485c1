#include "doctor/child.h"

#include "progress.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { REPORTS, PRINTS, PIPES };
enum { TICK_MILLISECONDS = 10, LAST_WORDS = 600, CHUNK = 65536 };
#define DYING_SECONDS 2.0

/* A driver may call exit(0) itself, so the status does not show that a task was done. */
static const char done_line[] = "done";

typedef struct child {
    pid_t id;
    struct pollfd pipes[PIPES];
    fy_text line;
    char last_words[LAST_WORDS + 1];
    double deadline;
    bool done;
} child;

static double patience;

void child_set_patience(double seconds) {
    patience = seconds;
}

static _Noreturn void be_child(child_task task, int ends[PIPES][2]) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    dup2(ends[PRINTS][1], STDOUT_FILENO);
    dup2(ends[PRINTS][1], STDERR_FILENO);
    close(ends[PRINTS][1]);
    close(ends[PRINTS][0]);
    close(ends[REPORTS][0]);
    fcntl(ends[REPORTS][1], F_SETFD, FD_CLOEXEC);
    FILE *reports = fdopen(ends[REPORTS][1], "w");
    if (!reports) _exit(EXIT_FAILURE);

    report_send_to(reports);
    task.run(task.state);
    fprintf(reports, "%s\n", done_line);
    fflush(NULL);
    if (task.exits_fully) exit(EXIT_SUCCESS);
    _exit(EXIT_SUCCESS);
}

/* Gives an errno value. */
static int start(child_task task, child *started) {
    int ends[PIPES][2] = {{-1, -1}, {-1, -1}};

    /* If the doctor's own parent ignored this signal, there would be no status to wait for. */
    signal(SIGCHLD, SIG_DFL);

    /* The bar's thread is held still, and nothing is left in a buffer to be printed twice. */
    progress_hide();
    fflush(NULL);
    started->id = pipe(ends[REPORTS]) || pipe(ends[PRINTS]) ? -1 : fork();
    int error = started->id < 0 ? errno : 0;
    progress_show();
    if (!started->id) be_child(task, ends);

    for (int i = 0; i < PIPES; i++) {
        if (ends[i][1] >= 0) close(ends[i][1]);
        started->pipes[i] = (struct pollfd){.fd = ends[i][0], .events = POLLIN};
    }
    started->deadline = cli_seconds() + patience;
    return error;
}

static void take_reports(child *running, const char *bytes, size_t size) {
    for (const char *end = memchr(bytes, '\n', size); end; end = memchr(bytes, '\n', size)) {
        fy_text_append(&running->line, bytes, (size_t)(end - bytes));
        if (!strcmp(fy_text_string(&running->line), done_line)) running->done = true;
        else report_receive(fy_text_string(&running->line));
        fy_text_free(&running->line);

        size -= (size_t)(end + 1 - bytes);
        bytes = end + 1;
        running->last_words[0] = '\0';
        running->deadline = cli_seconds() + patience;
    }
    fy_text_append(&running->line, bytes, size);
}

static void take_prints(child *running, const char *bytes, size_t size) {
    char *words = running->last_words;
    size_t added = size < LAST_WORDS ? size : LAST_WORDS;
    size_t had = strlen(words);
    size_t kept = had + added > LAST_WORDS ? LAST_WORDS - added : had;

    memmove(words, words + had - kept, kept);
    memcpy(words + kept, bytes + size - added, added);
    words[kept + added] = '\0';

    progress_hide();
    fwrite(bytes, 1, size, stderr);
    progress_show();
}

/* Reads once from each pipe that has something. A chunk is as much as a pipe holds. */
static void read_pipes(child *running, int milliseconds) {
    static char bytes[CHUNK];

    if (poll(running->pipes, PIPES, milliseconds) <= 0) return;
    for (int i = 0; i < PIPES; i++) {
        struct pollfd *from = &running->pipes[i];
        if (!from->revents) continue;

        ssize_t size = read(from->fd, bytes, sizeof bytes);
        if (size > 0) {
            (i == REPORTS ? take_reports : take_prints)(running, bytes, (size_t)size);
        } else if (!size || errno != EINTR) {
            close(from->fd);
            from->fd = -1;
        }
    }
}

/* The pipes' ends do not tell: a driver may have handed them on to a process that stays. */
static bool ends_in_time(child *running, int *status) {
    for (;;) {
        bool ended = waitpid(running->id, status, WNOHANG) != 0;
        read_pipes(running, ended ? 0 : TICK_MILLISECONDS);
        if (ended) return true;
        if (cli_seconds() > running->deadline) return false;
    }
}

static sentence story_of(child *ended, bool hung, int status) {
    char *words = ended->last_words;
    fy_phrase what = fy_phrase_of("ended the process, with status %d", WEXITSTATUS(status));

    if (WIFSIGNALED(status)) what = fy_phrase_of("crashed (%s)", strsignal(WTERMSIG(status)));
    if (hung) what = fy_phrase_of("gave no answer in %s s", fy_number(patience, true).text);
    for (size_t size = strlen(words); size && words[size - 1] == '\n'; size--)
        words[size - 1] = '\0';
    return sentence_of("%s%s%s", what.text, *words ? ", having printed:\n" : "", words);
}

bool child_run(child_task task, child_fate *fate) {
    child running = {0};
    int status = 0;

    int error = start(task, &running);
    fate->hung = !error && !ends_in_time(&running, &status);
    if (fate->hung) {
        /* A process that is stuck inside the kernel cannot be killed, and is left behind. */
        kill(running.id, SIGKILL);
        running.deadline = cli_seconds() + DYING_SECONDS;
        ends_in_time(&running, &status);
    }
    if (error) fate->story = sentence_of("got no process to run in (%s)", strerror(error));
    else fate->story = story_of(&running, fate->hung, status);

    for (int i = 0; i < PIPES; i++) {
        if (running.pipes[i].fd >= 0) close(running.pipes[i].fd);
    }
    fy_text_free(&running.line);
    return running.done && !fate->hung && !status;
}
