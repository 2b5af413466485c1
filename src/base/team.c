#include "base/team.h"

#include "base/checked.h"
#include "base/clock.h"
#include "base/settings.h"

#include <stdlib.h>

enum {
    MOST_THREADS = 256,
    MOST_BY_DEFAULT = 16 /* enough to fill the bus; more only contend for memory */
};

struct fy_team {
    int users; /* guarded by shared_lock */
    int size;

    fy_mutex lock;
    pthread_cond_t wake;
    fy_job *jobs;
    bool stopping;
    int started;
    fy_thread threads[MOST_THREADS];
};

static fy_mutex shared_lock = FY_MUTEX_INIT;
static fy_team *shared;

static fy_job *job_with_vacancy(const fy_team *team) {
    fy_job *job = team->jobs;
    while (job && !job->vacancies)
        job = job->next;
    return job;
}

static void *help(void *argument) {
    fy_team *team = argument;

    fy_lock(&team->lock);
    while (!team->stopping) {
        fy_job *job = job_with_vacancy(team);
        if (!job) {
            pthread_cond_wait(&team->wake, &team->lock);
            continue;
        }
        int vacancies = --job->vacancies;
        atomic_fetch_add(&job->running, 1);
        fy_unlock(&team->lock);

        /* Waking a thread costs microseconds, so each helper wakes the next two. */
        for (int i = 0; i < 2 && i < vacancies; i++)
            pthread_cond_signal(&team->wake);
        job->work(job->argument);
        atomic_fetch_sub(&job->running, 1);
        fy_lock(&team->lock);
    }
    fy_unlock(&team->lock);
    return NULL;
}

static ferry_status choose_size(int *size) {
    const char *text = fy_environment("FERRY_THREADS");
    if (!text) {
        *size = (int)fy_min(fy_processor_count(), MOST_BY_DEFAULT);
        return FERRY_OK;
    }

    char *end = NULL;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > MOST_THREADS)
        return fy_invalid("FERRY_THREADS is \"%s\"; it takes a number from 1 to %d", text,
                          MOST_THREADS);
    *size = (int)count;
    return FERRY_OK;
}

static ferry_status create_team(fy_team **result) {
    int size = 1;
    ferry_status status = choose_size(&size);
    if (status) return status;

    fy_team *team = calloc(1, sizeof *team);
    if (!team) return fy_no_host_memory();
    team->size = size;
    fy_mutex_init(&team->lock);
    pthread_cond_init(&team->wake, NULL);
    *result = team;
    return FERRY_OK;
}

ferry_status fy_team_acquire(fy_team **team) {
    fy_lock(&shared_lock);
    ferry_status status = shared ? FERRY_OK : create_team(&shared);
    if (!status) shared->users++;
    *team = shared;
    fy_unlock(&shared_lock);
    return status;
}

void fy_team_release(fy_team *team) {
    if (!team) return;
    fy_lock(&shared_lock);
    bool last = --team->users == 0;
    if (last) shared = NULL;
    fy_unlock(&shared_lock);
    if (!last) return;

    fy_lock(&team->lock);
    team->stopping = true;
    pthread_cond_broadcast(&team->wake);
    fy_unlock(&team->lock);
    for (int i = 0; i < team->started; i++)
        fy_thread_join(team->threads[i]);
    pthread_cond_destroy(&team->wake);
    fy_mutex_destroy(&team->lock);
    free(team);
}

int fy_team_size(const fy_team *team) {
    return team->size;
}

void fy_team_start(fy_team *team, fy_job *job, int64_t helpers) {
    int wanted = (int)fy_max(0, fy_min(helpers, team->size - 1));

    atomic_init(&job->running, 0);
    fy_lock(&team->lock);
    while (team->started < wanted && fy_thread_start(&team->threads[team->started], help, team))
        team->started++;
    job->vacancies = wanted;
    job->next = team->jobs;
    team->jobs = job;
    fy_unlock(&team->lock);

    for (int i = 0; i < 2 && i < wanted; i++)
        pthread_cond_signal(&team->wake);
}

void fy_team_finish(fy_team *team, fy_job *job) {
    fy_lock(&team->lock);
    fy_job **link = &team->jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    fy_unlock(&team->lock);

    fy_pacer pacer = {0};
    while (atomic_load(&job->running))
        fy_pace(&pacer);
}
