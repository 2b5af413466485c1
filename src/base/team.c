/* Waking a sleeping thread costs the waker tens of microseconds in a virtual machine, and a
 * contended mutex costs such a wake for each turn. So the job list has a spin lock, the caller
 * wakes one helper at most and leaves the rest to it, and helpers linger briefly in case more work
 * comes. */
#include "base/team.h"

#include "base/checked.h"
#include "base/clock.h"
#include "base/settings.h"
#include "base/trace.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
    MOST_THREADS = 256,
    MOST_BY_DEFAULT = 16, /* enough to fill the bus; more only contend for memory */
    LINGER_NANOSECONDS = 250000
};

struct fy_team {
    int users; /* guarded by shared_lock */
    int size;

    atomic_flag busy; /* guards `jobs` and their vacancies */
    fy_chore *jobs;
    atomic_int vacancies; /* of all jobs */
    atomic_int seeking;   /* helpers that are awake, or being woken, and have no job */
    atomic_int sleeping;
    atomic_bool stopping;
    sem_t wake;

    fy_mutex hiring;
    atomic_int started;
    fy_thread threads[MOST_THREADS];
};

static fy_mutex shared_lock = FY_MUTEX_INIT;
static fy_team *shared;

static void lock_jobs(fy_team *team) {
    fy_pacer pacer = {0};
    while (atomic_flag_test_and_set(&team->busy))
        fy_pace(&pacer);
}

static void unlock_jobs(fy_team *team) {
    atomic_flag_clear(&team->busy);
}

/* Wakes a helper if there are more vacancies than helpers on their way. */
static void call_helper(fy_team *team) {
    int sleeping = atomic_load(&team->sleeping);
    do {
        if (!sleeping || atomic_load(&team->vacancies) <= atomic_load(&team->seeking)) return;
    } while (!atomic_compare_exchange_weak(&team->sleeping, &sleeping, sleeping - 1));

    atomic_fetch_add(&team->seeking, 1);
    sem_post(&team->wake);
}

static fy_chore *join_job(fy_team *team) {
    if (!atomic_load(&team->vacancies)) return NULL;

    lock_jobs(team);
    fy_chore *job = team->jobs;
    while (job && !job->vacancies)
        job = job->next;
    if (job) {
        job->vacancies--;
        atomic_fetch_add(&job->running, 1);
        atomic_fetch_sub(&team->vacancies, 1);
        atomic_fetch_sub(&team->seeking, 1);
    }
    unlock_jobs(team);
    return job;
}

static void sleep_until_called(fy_team *team) {
    atomic_fetch_add(&team->sleeping, 1);
    atomic_fetch_sub(&team->seeking, 1);

    /* A job may have come while this helper still counted as seeking. */
    call_helper(team);
    while (sem_wait(&team->wake) && errno == EINTR) {}
    call_helper(team);
    call_helper(team);
}

static void *help(void *argument) {
    fy_team *team = argument;
    fy_pacer pacer = {0};

    fy_trace_helper_begin();
    while (!atomic_load(&team->stopping)) {
        fy_chore *job = join_job(team);
        if (job) {
            job->work(job->argument);
            fy_trace_helper_end();
            atomic_fetch_add(&team->seeking, 1);
            atomic_fetch_sub(&job->running, 1);
        } else if (pacer.start && fy_now() - pacer.start > LINGER_NANOSECONDS) {
            sleep_until_called(team);
        } else {
            fy_pace(&pacer);
            continue;
        }
        pacer = (fy_pacer){0};
    }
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
    atomic_flag_clear(&team->busy);
    sem_init(&team->wake, 0, 0);
    fy_mutex_init(&team->hiring);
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

    atomic_store(&team->stopping, true);
    for (int i = 0; i < team->started; i++)
        sem_post(&team->wake);
    for (int i = 0; i < team->started; i++)
        fy_thread_join(team->threads[i]);
    sem_destroy(&team->wake);
    fy_mutex_destroy(&team->hiring);
    free(team);
}

int fy_team_size(const fy_team *team) {
    return team->size;
}

static void hire(fy_team *team, int wanted) {
    fy_lock(&team->hiring);
    while (team->started < wanted && fy_thread_start(&team->threads[team->started], help, team)) {
        atomic_fetch_add(&team->seeking, 1);
        atomic_fetch_add(&team->started, 1);
    }
    fy_unlock(&team->hiring);
}

static void open_vacancies(fy_team *team, fy_chore *job, int64_t helpers, bool new) {
    int wanted = (int)fy_max(0, fy_min(helpers, team->size - 1));

    if (atomic_load(&team->started) < wanted) hire(team, wanted);
    lock_jobs(team);
    if (new) {
        job->next = team->jobs;
        team->jobs = job;
    }
    int more = (int)fy_max(0, wanted - atomic_load(&job->running) - job->vacancies);
    job->vacancies += more;
    atomic_fetch_add(&team->vacancies, more);
    unlock_jobs(team);
    call_helper(team);
}

void fy_team_start(fy_team *team, fy_chore *job, int64_t helpers) {
    atomic_init(&job->running, 0);
    job->vacancies = 0;
    open_vacancies(team, job, helpers, true);
}

void fy_team_invite(fy_team *team, fy_chore *job, int64_t helpers) {
    open_vacancies(team, job, helpers, false);
}

void fy_team_finish(fy_team *team, fy_chore *job) {
    lock_jobs(team);
    fy_chore **link = &team->jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    atomic_fetch_sub(&team->vacancies, job->vacancies);
    unlock_jobs(team);

    fy_pacer pacer = {0};
    while (atomic_load(&job->running))
        fy_pace(&pacer);
}
