#include "device/watch.h"

#include "base/checked.h"
#include "base/clock.h"
#include "base/trace_file.h"
#include "device/timeline.h"

#include <stdlib.h>

/* A host that is further ahead of its devices than this has its next commands counted, but not
 * timed. It cannot be made to wait, since a queue may be held by a signal that it has yet to set.
 */
enum { MOST_PENDING = 65536, COLLECT_EVERY = 64 };

typedef struct command {
    struct command *next;
    cl_event event;
    fy_row row;
    fy_slice slice; /* until it is collected, the times are those around the call that queued it */
} command;

struct fy_watched {
    fy_watched *next;
    const fy_device *device;
    cl_command_queue handle;
    fy_track track;
    command *first;
    command *last;

    /* Of the latest command: its start on the device's clock, and where it was placed. */
    int64_t last_start;
    int64_t last_shift;
    int64_t last_end;
};

static fy_mutex lock = FY_MUTEX_INIT;
static size_t open_queues;
static bool wrapped;
static fy_watched *watched;
static size_t pending;

/* For each device, what turns its clock into the host's; 0 until that is known. */
static int64_t offsets[FY_MOST_DEVICES];

ferry_status fy_watch_start(void) {
    fy_lock(&lock);
    bool possible = wrapped || !open_queues;
    if (possible) fy_trace_enable();
    fy_unlock(&lock);
    if (possible) return FERRY_OK;
    return fy_invalid("a queue, or an array or event of one, is in use already; make the first "
                      "call before ferry_open, or set FERRY_TRACE");
}

bool fy_watch_enter(void) {
    fy_lock(&lock);
    open_queues++;
    if (!wrapped && fy_trace_is_enabled()) {
        fy_watch_table();
        fy_trace_on_return(fy_watch_collect);
        wrapped = true;
    }
    bool watching = wrapped;
    fy_unlock(&lock);
    return watching;
}

ferry_status fy_watch_queue(const fy_device *device, cl_command_queue queue, fy_watched **own) {
    *own = calloc(1, sizeof **own);
    if (!*own) return fy_no_host_memory();

    fy_lock(&lock);
    **own = (fy_watched){.next = watched, .device = device, .handle = queue};
    watched = *own;
    fy_unlock(&lock);
    return FERRY_OK;
}

static bool read_clock(cl_event event, cl_profiling_info what, int64_t *time) {
    return !fy_cl.GetEventProfilingInfo(event, what, sizeof *time, time, NULL);
}

/* OpenCL 1.2 cannot read both clocks at once. But a command was stamped as queued during the call
 * that queued it, and has ended by now. The offset moves only as far as those facts push it, which
 * follows a drift and keeps the gaps between commands true. */
static bool place(fy_watched *queue, command *ended) {
    int64_t *offset = &offsets[queue->device->about.index];
    fy_slice *slice = &ended->slice;
    int64_t queued = 0;
    int64_t start = 0;
    int64_t end = 0;

    if (!read_clock(ended->event, CL_PROFILING_COMMAND_QUEUED, &queued) ||
        !read_clock(ended->event, CL_PROFILING_COMMAND_START, &start) ||
        !read_clock(ended->event, CL_PROFILING_COMMAND_END, &end) || end < start)
        return false;

    int64_t earliest = slice->start - (queued ? fy_min(queued, start) : start);
    int64_t latest = fy_min(queued ? slice->end - queued : INT64_MAX, fy_now() - end);
    *offset = fy_max(earliest, *offset ? fy_min(*offset, latest) : earliest);

    /* Commands of one queue do not overlap, even when the offset has just moved. Two threads may
     * have listed theirs in the wrong order, and then the earlier one moves as the later one did.
     */
    bool in_order = start >= queue->last_start;
    slice->start = in_order ? fy_max(start + *offset, queue->last_end) : start + queue->last_shift;
    slice->end = slice->start + (end - start);
    if (!in_order) return true;
    queue->last_start = start;
    queue->last_shift = slice->start - start;
    queue->last_end = slice->end;
    return true;
}

static void record(fy_watched *queue, command *ended) {
    const ferry_device *about = &queue->device->about;

    if (!place(queue, ended)) return;
    fy_tally_time(ended->row, ended->slice.end - ended->slice.start, -1);
    if (!queue->track.line)
        queue->track =
            fy_track_create(FY_FIRST_DEVICE_GROUP + (int)about->index, about->name, "queue");
    fy_trace_file_add(queue->track, &ended->slice);
}

static void collect(fy_watched *queue, bool closing) {
    while (queue->first) {
        command *oldest = queue->first;
        cl_int state = fy_command_state(oldest->event);
        if (state > CL_COMPLETE && !closing) return;

        if (state == CL_COMPLETE) record(queue, oldest);
        queue->first = oldest->next;
        pending--;
        fy_cl.ReleaseEvent(oldest->event);
        free(oldest);
    }
}

void fy_watch_collect(void) {
    fy_lock(&lock);
    for (fy_watched *queue = watched; queue && pending; queue = queue->next)
        collect(queue, false);
    fy_unlock(&lock);
}

void fy_watch_leave(fy_watched *own) {
    fy_lock(&lock);
    if (own) {
        fy_watched **link = &watched;
        while (*link != own)
            link = &(*link)->next;
        *link = own->next;
        collect(own, true);
    }
    bool last = --open_queues == 0;
    fy_unlock(&lock);
    free(own);
    if (last) fy_trace_file_flush();
}

cl_event *fy_sighting_begin(fy_sighting *sighting) {
    sighting->before = fy_now();
    return sighting->wanted ? sighting->wanted : &sighting->own;
}

static command describe(const fy_sighting *sighting) {
    const fy_subject *subject = fy_current_subject();
    command made = {
        .slice = {sighting->what, "other", sighting->before, fy_now(), .bytes = sighting->bytes}};

    if (!subject) return made;
    made.row = subject->row;
    made.slice.name = fy_name_text(subject->name);
    made.slice.category = fy_activity_name(subject->activity);
    if (subject->activity == FERRY_ACTIVITY_KERNEL) {
        made.slice.bytes = subject->bytes;
        made.slice.items = subject->items;
    } else {
        made.slice.route = subject->route;
    }
    return made;
}

/* False if there is no room, or the queue is not Ferry's. */
static bool enlist(cl_command_queue handle, command *made) {
    fy_lock(&lock);
    fy_watched *queue = watched;
    while (queue && queue->handle != handle)
        queue = queue->next;

    /* One call of a stream may queue any number of commands. */
    if (queue && pending % COLLECT_EVERY == 0) collect(queue, false);
    bool taken = queue && pending < MOST_PENDING;
    if (taken) {
        *(queue->first ? &queue->last->next : &queue->first) = made;
        queue->last = made;
        pending++;
    }
    fy_unlock(&lock);
    return taken;
}

cl_int fy_sighting_end(fy_sighting *sighting, cl_int result) {
    if (result) return result;

    command described = describe(sighting);
    described.event = sighting->wanted ? *sighting->wanted : sighting->own;
    fy_tally_time(described.row, 0, 1);
    if (sighting->wanted && fy_cl.RetainEvent(described.event)) return result;

    command *made = malloc(sizeof *made);
    if (made) *made = described;
    if (made && enlist(sighting->queue, made)) return result;
    fy_cl.ReleaseEvent(described.event);
    free(made);
    return result;
}
