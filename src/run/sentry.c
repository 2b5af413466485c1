#include "run/sentry.h"

#include "base/checked.h"
#include "memory/guard.h"

#include <inttypes.h>
#include <stdlib.h>

/* One guard. Its positions are in bytes. */
typedef struct post {
    cl_mem buffer; /* borrowed from the call */
    int64_t start; /* in that buffer */
    int64_t size;
    int64_t kept_at; /* in the evidence */
    unsigned char pattern[8];

    int64_t from_pointer; /* where it starts for the kernel; negative before the array */
    int64_t span;         /* of the array */
    int64_t element;      /* what the parameter points to */
    fy_phrase subject;
} post;

struct fy_sentry {
    fy_context *context;
    cl_mem evidence;
    int64_t evidence_size;
    size_t count;
    post posts[];
};

/* What the kernel gets for an argument, if it may write that and there are guards around it. */
static const fy_operand *guarded(const fy_call *call, const fy_passenger *passenger) {
    if (!passenger->leader || !fy_may_write(call->instance->build, passenger->binding.parameter))
        return NULL;
    const fy_operand *operand = fy_passenger_on_device(passenger->leader);
    return operand->block && operand->block->storage.guard ? operand : NULL;
}

/* The bytes of its allocation that lie between an operand and a guard. */
static int64_t clearance(const fy_operand *operand, bool after) {
    int64_t offset = operand->array.offset;
    return after ? operand->block->length - offset - operand->extent.high : offset;
}

/* Of the arguments that share a buffer, the first of those nearest to a guard answers for it. */
static bool answers_for(const fy_call *call, const fy_passenger *passenger, bool after) {
    const fy_operand *own = guarded(call, passenger);
    if (!own) return false;

    for (const fy_passenger *each = call->passengers; each < call->passengers + call->count;
         each++) {
        const fy_operand *other = guarded(call, each);
        if (!other || other->block != own->block) continue;
        int64_t lead = clearance(own, after) - clearance(other, after);
        if (lead > 0 || (lead == 0 && each < passenger)) return false;
    }
    return true;
}

static void add_post(fy_sentry *sentry, const fy_passenger *passenger, bool after) {
    const fy_operand *operand = fy_passenger_on_device(passenger->leader);
    const fy_storage *storage = &operand->block->storage;
    const ferry_parameter *parameter = passenger->binding.parameter;
    const ferry_array *array = &passenger->binding.operand.array;
    int64_t start = after ? operand->block->length : -storage->guard;
    post *added = &sentry->posts[sentry->count++];

    *added = (post){
        .buffer = storage->parent,
        .start = storage->origin + start,
        .size = storage->guard,
        .kept_at = sentry->evidence_size,
        .from_pointer = start - operand->array.offset,
        .span = operand->extent.high,
        .element = parameter->size ? parameter->size : fy_type_bytes(array->type),
        .subject = fy_phrase_of("`%s` (%s)", parameter->name, fy_array_phrase(array).text),
    };
    fy_guard_pattern(operand->block, added->pattern);
    sentry->evidence_size += added->size;
}

ferry_status fy_sentry_create(const fy_call *call, fy_sentry **result) {
    fy_sentry *sentry = calloc(1, sizeof *sentry + 2 * call->count * sizeof(post));
    cl_int error = CL_SUCCESS;

    *result = NULL;
    if (!sentry) return fy_no_host_memory();
    for (size_t i = 0; i < call->count; i++) {
        const fy_passenger *each = &call->passengers[i];
        if (answers_for(call, each, false)) add_post(sentry, each, false);
        if (answers_for(call, each, true)) add_post(sentry, each, true);
    }

    sentry->context = fy_context_retain(call->queue->context);
    if (sentry->count)
        sentry->evidence = fy_cl.CreateBuffer(sentry->context->handle, CL_MEM_READ_WRITE,
                                              (size_t)sentry->evidence_size, NULL, &error);
    if (sentry->evidence) *result = sentry;
    else fy_sentry_destroy(sentry);
    return fy_check(error, "clCreateBuffer");
}

void fy_sentry_destroy(fy_sentry *sentry) {
    if (!sentry) return;
    if (sentry->evidence) fy_cl.ReleaseMemObject(sentry->evidence);
    fy_context_release(sentry->context);
    free(sentry);
}

/* A guard may start at any byte, where a fill cannot, so the pattern is laid out in the evidence.
 */
ferry_status fy_sentry_arm(const fy_sentry *sentry, fy_timeline *timeline) {
    ferry_status status = FERRY_OK;

    for (const post *each = sentry->posts; each < sentry->posts + sentry->count && !status;
         each++) {
        size_t kept_at = (size_t)each->kept_at;
        size_t size = (size_t)each->size;

        status = FY_SUBMIT(timeline, EnqueueFillBuffer, sentry->evidence, each->pattern,
                           sizeof each->pattern, kept_at, size, 0, NULL, NULL);
        if (!status)
            status = FY_SUBMIT(timeline, EnqueueCopyBuffer, sentry->evidence, each->buffer, kept_at,
                               (size_t)each->start, size, 0, NULL, NULL);
    }
    return status;
}

ferry_status fy_sentry_collect(const fy_sentry *sentry, fy_timeline *timeline) {
    ferry_status status = FERRY_OK;

    for (const post *each = sentry->posts; each < sentry->posts + sentry->count && !status; each++)
        status = FY_SUBMIT(timeline, EnqueueCopyBuffer, each->buffer, sentry->evidence,
                           (size_t)each->start, (size_t)each->kept_at, (size_t)each->size, 0, NULL,
                           NULL);
    return status;
}

static int64_t index_at(const post *guard, int64_t byte) {
    int64_t position = guard->from_pointer + byte;
    return position < 0 ? -fy_divide_up(-position, guard->element) : position / guard->element;
}

static fy_phrase counted(int64_t count, const char *noun) {
    return fy_phrase_of("%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

/* `first` and `last` are the guard's outermost bytes that changed. The distance is to the far side
 * of the farthest element, since a write may leave some of an element's bytes as they were. */
static void describe(const post *guard, int64_t first, int64_t last, fy_text *report) {
    bool after = guard->from_pointer >= 0;
    int64_t low = index_at(guard, first);
    int64_t high = index_at(guard, last);
    int64_t bytes = after ? (high + 1) * guard->element - guard->span : -low * guard->element;
    bool to_the_edge = after ? high == index_at(guard, guard->size - 1) : low == index_at(guard, 0);

    fy_text_print(report, "%s%s%s (%s) %s of %s, at ", report->size ? "; and " : "",
                  to_the_edge ? "at least " : "", counted(bytes, "byte").text,
                  counted(fy_divide_up(bytes, guard->element), "element").text,
                  after ? "past the end" : "before the start", guard->subject.text);
    if (low == high) fy_text_print(report, "index %" PRId64, low);
    else fy_text_print(report, "indexes %" PRId64 " to %" PRId64, low, high);
}

static void examine(const post *guard, const unsigned char *bytes, fy_text *report) {
    int64_t first = 0;
    int64_t last = guard->size - 1;

    while (first <= last && bytes[first] == guard->pattern[first % 8])
        first++;
    while (first < last && bytes[last] == guard->pattern[last % 8])
        last--;
    if (first <= last) describe(guard, first, last, report);
}

ferry_status fy_sentry_judge(const fy_sentry *sentry) {
    size_t size = (size_t)sentry->evidence_size;
    unsigned char *bytes = malloc(size);
    fy_text report = {0};

    if (!bytes) return fy_no_host_memory();
    ferry_status status = FY_CALL(EnqueueReadBuffer, sentry->context->service->handle,
                                  sentry->evidence, CL_TRUE, 0, size, bytes, 0, NULL, NULL);
    for (size_t i = 0; i < sentry->count && !status; i++)
        examine(&sentry->posts[i], bytes + sentry->posts[i].kept_at, &report);

    if (report.failed) status = fy_no_host_memory();
    else if (report.size)
        status = fy_fail(FERRY_ERROR_EXECUTION, "the kernel wrote %s", fy_text_string(&report));
    fy_text_free(&report);
    free(bytes);
    return status;
}
