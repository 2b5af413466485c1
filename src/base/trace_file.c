#include "base/trace_file.h"

#include "base/clock.h"
#include "base/names.h"
#include "base/outlet.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

/* A program that crashes loses no more than its last FLUSH_NANOSECONDS of activity. */
enum { BUFFER_SIZE = 65536, LONGEST_EVENT = 2048, FLUSH_NANOSECONDS = 100000000 };

typedef struct event {
    char text[LONGEST_EVENT];
    size_t size;
} event;

static fy_mutex lock = FY_MUTEX_INIT;
static fy_outlet outlet = {.variable = "FERRY_TRACE"};
static atomic_bool is_open;
static char buffer[BUFFER_SIZE];
static size_t buffered;
static int64_t flushed_at;

static void flush(void) {
    fy_outlet_write(&outlet, buffer, buffered);
    buffered = 0;
    flushed_at = fy_now();
    if (!outlet.file) is_open = false;
}

static void print(event *to, const char *format, ...) FY_PRINTF(2);

static void print(event *to, const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    to->size += (size_t)vsnprintf(to->text + to->size, LONGEST_EVENT - to->size, format, arguments);
    va_end(arguments);
}

/* By hand, because "%f" follows the locale. */
static void print_thousandths(event *to, const char *key, int64_t number) {
    print(to, ",\"%s\":%" PRId64 ".%03d", key, number / 1000, (int)(number % 1000));
}

static void add(const event *whole, int64_t now) {
    fy_lock(&lock);
    memcpy(buffer + buffered, whole->text, whole->size);
    buffered += whole->size;
    if (buffered + LONGEST_EVENT > BUFFER_SIZE || now - flushed_at > FLUSH_NANOSECONDS) flush();
    fy_unlock(&lock);
}

ferry_status fy_trace_file_open(void) {
    static const char opening[] =
        "[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"host\"}}";

    if (is_open) return FERRY_OK;
    fy_lock(&lock);
    ferry_status status = fy_outlet_open(&outlet);
    fy_outlet_write(&outlet, opening, strlen(opening));
    is_open = outlet.file != NULL;
    fy_unlock(&lock);
    return status;
}

bool fy_trace_file_is_open(void) {
    return is_open && !fy_forked();
}

fy_track fy_track_create(int group, const char *group_name, const char *kind) {
    static const char naming[] = ",\n{\"ph\":\"M\",\"name\":\"%s_name\",\"pid\":%d,\"tid\":%d,"
                                 "\"args\":{\"name\":\"%s\"}}";
    /* Viewers take a line that has a group's number for that group's main thread. */
    enum { FIRST_LINE = 1000 };
    static atomic_int lines;
    int number = ++lines;
    fy_track track = {group, FIRST_LINE + number};
    event names = {.size = 0};

    if (!fy_trace_file_is_open()) return track;
    if (group_name) print(&names, naming, "process", group, track.line, fy_escape(group_name).text);
    print(&names, naming, "thread", group, track.line, fy_phrase_of("%s %d", kind, number).text);
    add(&names, 0);
    return track;
}

void fy_trace_file_add(fy_track track, const fy_slice *slice) {
    int64_t duration = slice->end - slice->start;
    event made;

    if (!fy_trace_file_is_open()) return;
    made.size = 0;
    print(&made, ",\n{\"ph\":\"X\",\"name\":\"%s\",\"cat\":\"%s\",\"pid\":%d,\"tid\":%d",
          fy_escape(slice->name).text, slice->category, track.group, track.line);
    print_thousandths(&made, "ts", slice->start);
    print_thousandths(&made, "dur", duration);
    if (slice->bytes || slice->items) {
        print(&made, ",\"args\":{\"bytes\":%" PRIu64, slice->bytes);
        if (slice->bytes && duration)
            print_thousandths(&made, "GB/s",
                              (int64_t)(1e3 * (double)slice->bytes / (double)duration));
        if (slice->items) print(&made, ",\"items\":%" PRIu64, slice->items);
        if (slice->route) print(&made, ",\"route\":\"%s\"", slice->route);
        print(&made, "}");
    }
    print(&made, "}");
    add(&made, slice->end);
}

void fy_trace_file_flush(void) {
    if (!fy_trace_file_is_open()) return;
    fy_lock(&lock);
    flush();
    fy_unlock(&lock);
}

/* It runs after the program's own handlers, and calls no driver: those may be gone by now. */
__attribute__((destructor)) static void close_array(void) {
    if (!fy_trace_file_is_open()) return;
    fy_lock(&lock);
    flush();
    fy_outlet_write(&outlet, "\n]\n", 3);
    outlet.file = NULL;
    is_open = false;
    fy_unlock(&lock);
}
