#include "base/trace.h"

#include "base/clock.h"
#include "base/trace_file.h"

enum { LONGEST_GAP = 5000, LONGEST_RUN = 1000000 }; /* of copies, in nanoseconds */

atomic_bool fy_trace_flag = true;
static atomic_bool enabled;
static void (*_Atomic collector)(void);

static _Thread_local struct {
    bool helps;
    fy_track track;
    const fy_span *span;
    fy_subject *subject;
    fy_slice copies;
} self;

ferry_status fy_trace_configure(void) {
    ferry_status status = fy_trace_file_open();
    if (status) return status;

    /* In this order, a fy_trace_enable() on another thread is not undone. */
    if (fy_trace_file_is_open()) enabled = true;
    if (!enabled) fy_trace_flag = false;
    if (enabled) fy_trace_flag = true;
    return FERRY_OK;
}

void fy_trace_enable(void) {
    enabled = true;
    fy_trace_flag = true;
}

bool fy_trace_is_enabled(void) {
    return enabled;
}

void fy_trace_on_return(void (*collect)(void)) {
    collector = collect;
}

static void draw(const fy_slice *slice) {
    if (!fy_trace_file_is_open()) return;
    if (!self.track.line)
        self.track = fy_track_create(FY_HOST_GROUP, NULL, self.helps ? "staging" : "thread");
    fy_trace_file_add(self.track, slice);
}

/* Slices on one line must nest, so every other slice's start and end comes here first. */
static void end_copies(void) {
    if (self.copies.bytes) draw(&self.copies);
    self.copies.bytes = 0;
}

void fy_trace_copied(int64_t start, int64_t bytes) {
    if (start - self.copies.end > LONGEST_GAP || start - self.copies.start > LONGEST_RUN)
        end_copies();
    if (!self.copies.bytes) self.copies = (fy_slice){"memcpy", "staging", .start = start};
    self.copies.bytes += (uint64_t)bytes;
    self.copies.end = fy_now();
}

void fy_trace_helper_begin(void) {
    self.helps = true;
}

void fy_trace_helper_end(void) {
    end_copies();
}

void fy_span_begin(fy_span *span, const char *name) {
    end_copies();
    *span = (fy_span){fy_now(), name, self.span};
    self.span = span;
}

void fy_span_end(const fy_span *span) {
    void (*collect)(void) = collector;

    end_copies();
    draw(&(fy_slice){span->name, "call", span->start, .end = fy_now()});
    self.span = span->outer;
    if (collect && !span->outer && !fy_forked()) collect();
}

const char *fy_span_name(void) {
    return self.span ? self.span->name : "";
}

const char *fy_activity_name(ferry_activity activity) {
    static const char *const names[] = {"kernel", "upload", "download", "copy"};
    return names[activity - FERRY_ACTIVITY_KERNEL];
}

void fy_subject_begin(fy_subject *subject) {
    if (self.subject) return;
    end_copies();
    subject->active = true;
    subject->start = fy_now();
    self.subject = subject;
}

void fy_subject_route(const char *route) {
    fy_subject *subject = self.subject;

    if (!subject || subject->row) return;
    subject->route = route;
    subject->row =
        fy_tally_count(subject->activity, subject->name, route, subject->bytes, subject->items);
}

const fy_subject *fy_current_subject(void) {
    return self.subject && self.subject->row ? self.subject : NULL;
}

void fy_subject_end(fy_subject *subject) {
    self.subject = NULL;
    end_copies();
    if (!subject->row || subject->activity == FERRY_ACTIVITY_KERNEL) return;

    /* It has no size, because the time may be that of queueing alone. */
    fy_phrase title = fy_phrase_of("%s %s (%s)", fy_activity_name(subject->activity),
                                   fy_name_text(subject->name), subject->route);
    draw(&(fy_slice){title.text, "call", subject->start, .end = fy_now()});
}
