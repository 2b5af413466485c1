/* A call is written before it is made, so that the log of a crash or a hang ends with the guilty
 * one. Its result follows on the same line, unless another thread has written in between. */
#include "driver/log.h"

#include "base/checked.h"
#include "base/clock.h"
#include "base/names.h"
#include "base/outlet.h"

#include <ferry/macros.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum { LONGEST_LINE = 2048, MOST_BYTES = 32, MOST_ITEMS = 8 };

typedef enum kind { NUMBER, ADDRESS, TEXT, SIZES, EVENTS, NEW_EVENT, NEW_COUNT, NEW_SIZE } kind;

typedef struct datum {
    kind kind;
    uint64_t number;
    const void *address;
    const char *name;
} datum;

typedef struct call {
    const char *function;
    const datum *data;
    size_t count;
} call;

typedef struct line {
    char text[LONGEST_LINE];
    size_t size;
} line;

static fy_mutex lock = FY_MUTEX_INIT;
static fy_outlet outlet = {.variable = "FERRY_LOG"};
static fy_table inner;
static int64_t opened_at;
static const call *unfinished; /* its line has no end yet */

static void print(line *to, const char *format, ...) FY_PRINTF(2);

static void print(line *to, const char *format, ...) {
    size_t room = LONGEST_LINE - to->size;
    va_list arguments;

    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(to->text + to->size, room, format, arguments);
    va_end(arguments);
    to->size += size < room ? size : room - 1;
}

static uint64_t number_named(const call *made, const char *name, uint64_t otherwise) {
    for (const datum *each = made->data; each < made->data + made->count; each++) {
        if (each->kind == NUMBER && !strcmp(each->name, name)) return each->number;
    }
    return otherwise;
}

static void print_address(line *to, const void *address) {
    if (address) print(to, "0x%" PRIxPTR, (uintptr_t)address);
    else print(to, "NULL");
}

static void print_bytes(line *to, const unsigned char *bytes, uint64_t size) {
    print(to, "<");
    for (uint64_t i = 0; i < size && i < MOST_BYTES; i++)
        print(to, "%02x", bytes[i]);
    print(to, "%s>", size > MOST_BYTES ? "..." : "");
}

static void print_list(line *to, const datum *list, uint64_t length) {
    print(to, "[");
    for (uint64_t i = 0; i < length && i < MOST_ITEMS; i++) {
        print(to, "%s", i ? ", " : "");
        if (list->kind == SIZES) print(to, "%zu", ((const size_t *)list->address)[i]);
        else print_address(to, ((const cl_event *)list->address)[i]);
    }
    print(to, "%s]", length > MOST_ITEMS ? ", ..." : "");
}

static bool is_query(const call *made) {
    return number_named(made, "what", 0) != 0;
}

static void print_argument(line *to, const call *made, const datum *given) {
    uint64_t count = number_named(made, "count", 3);
    bool is_code = fy_has_word("what flags type addressing filter", given->name);
    bool is_value = fy_has_word("value pattern", given->name) && !is_query(made);

    print(to, "%s%s=", given == made->data ? "" : ", ", given->name);
    if (given->kind == NUMBER && is_code) print(to, "0x%" PRIx64, given->number);
    else if (given->kind == NUMBER) print(to, "%" PRId64, (int64_t)given->number);
    else if (!given->address) print_address(to, NULL);
    else if (given->kind == TEXT) print(to, "\"%s\"", fy_escape(given->address).text);
    else if (given->kind == SIZES) print_list(to, given, number_named(made, "ndim", count));
    else if (given->kind == EVENTS) print_list(to, given, number_named(made, "wait_count", count));
    else if (is_value)
        print_bytes(to, given->address,
                    number_named(made, "pattern_size", number_named(made, "size", 0)));
    else print_address(to, given->address);
}

/* What a call that succeeded has written through its pointers. A longer answer to a query is a
 * string or a list, and may not fill its room. */
static void print_outputs(line *to, const call *made) {
    uint64_t size = number_named(made, "size", 0);

    for (const datum *each = made->data; each < made->data + made->count; each++) {
        bool answers = is_query(made) && !strcmp(each->name, "value") && size <= sizeof(cl_ulong);
        if (!each->address || (each->kind < NEW_EVENT && !answers)) continue;

        print(to, " %s=", each->name);
        if (answers) print_bytes(to, each->address, size);
        else if (each->kind == NEW_EVENT) print_address(to, *(const cl_event *)each->address);
        else if (each->kind == NEW_COUNT) print(to, "%u", *(const cl_uint *)each->address);
        else print(to, "%zu", *(const size_t *)each->address);
    }
}

static void start_line(line *to) {
    static atomic_int threads;
    static _Thread_local int thread;
    int64_t time = (fy_now() - opened_at) / 1000;

    if (!thread) thread = ++threads;
    to->size = 0;
    print(to, "%" PRId64 ".%06d [%d] ", time / 1000000, (int)(time % 1000000), thread);
}

/* Needs the lock. */
static void break_line(void) {
    if (unfinished) fy_outlet_write(&outlet, " ...\n", 5);
    unfinished = NULL;
}

static void log_call(const call *made) {
    line text;

    start_line(&text);
    print(&text, "%s(", made->function);
    for (const datum *each = made->data; each < made->data + made->count; each++)
        print_argument(&text, made, each);
    print(&text, ")");

    fy_lock(&lock);
    break_line();
    fy_outlet_write(&outlet, text.text, text.size);
    unfinished = made;
    fy_unlock(&lock);
}

static void log_result(const call *made, cl_int error, const void *object) {
    line text;

    start_line(&text);
    print(&text, "... %s", made->function);
    size_t lead = text.size;
    print(&text, " = ");
    if (error) print(&text, "%s", fy_error_name(error).text);
    else if (object) print_address(&text, object);
    else print(&text, "CL_SUCCESS");
    if (!error) print_outputs(&text, made);
    print(&text, "\n");

    fy_lock(&lock);
    size_t skipped = unfinished == made ? lead : 0;
    if (!skipped) break_line();
    fy_outlet_write(&outlet, text.text + skipped, text.size - skipped);
    unfinished = NULL;
    fy_unlock(&lock);
}

/* An argument's type says how it is shown. Callbacks are always NULL. */
/* clang-format off */
#define KIND_OF(x) _Generic((x), int: NUMBER, unsigned: NUMBER, unsigned long: NUMBER, \
    unsigned long long: NUMBER, const char *: TEXT, const size_t *: SIZES, \
    const cl_event *: EVENTS, cl_event *: NEW_EVENT, cl_uint *: NEW_COUNT, \
    default: _Generic((x), size_t *: NEW_SIZE, default: ADDRESS))
#define NUMBER_OF(x) (uint64_t)_Generic((x), int: (x), unsigned: (x), unsigned long: (x), \
    unsigned long long: (x), default: 0)
#define ADDRESS_OF(x) _Generic((x), int: NULL, unsigned: NULL, unsigned long: NULL, \
    unsigned long long: NULL, fy_context_callback: NULL, fy_build_callback: NULL, default: (x))
#define DATUM(x) {KIND_OF(x), NUMBER_OF(x), ADDRESS_OF(x), #x}
#define DATA(...) {FERRY_EACH_(DATUM, __VA_ARGS__)}
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations */
#define STATUS_WRAPPER(name, parameters, arguments)                                                \
    static cl_int CL_API_CALL log_##name parameters {                                              \
        const datum data[] = DATA arguments;                                                       \
        const call made = {"cl" #name, data, FY_LENGTH(data)};                                     \
        log_call(&made);                                                                           \
        cl_int outcome = inner.name arguments;                                                     \
        log_result(&made, outcome, NULL);                                                          \
        return outcome;                                                                            \
    }

/* The last argument is `error`, which is shown as the result. */
#define OBJECT_WRAPPER(result, name, parameters, arguments)                                        \
    static result CL_API_CALL log_##name parameters {                                              \
        const datum data[] = DATA arguments;                                                       \
        const call made = {"cl" #name, data, FY_LENGTH(data) - 1};                                 \
        log_call(&made);                                                                           \
        result object = inner.name arguments;                                                      \
        log_result(&made, error ? *error : CL_SUCCESS, object);                                    \
        return object;                                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

FY_STATUS_FUNCTIONS(STATUS_WRAPPER)
FY_OBJECT_FUNCTIONS(OBJECT_WRAPPER)

ferry_status fy_log_configure(void) {
    if (!opened_at) opened_at = fy_now();
    return fy_outlet_open(&outlet);
}

#define STATUS_ENTRY(name, parameters, arguments) .name = log_##name,
#define OBJECT_ENTRY(result, name, parameters, arguments) .name = log_##name,

void fy_log_wrap(fy_table *table) {
    if (!outlet.file) return;
    inner = *table;
    *table = (fy_table){FY_STATUS_FUNCTIONS(STATUS_ENTRY) FY_OBJECT_FUNCTIONS(OBJECT_ENTRY)};
}
