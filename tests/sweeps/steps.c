#include "steps.h"

#include "base/error.h"

enum { MOST_OBJECTS = 16, MOST_CALLS = 1024 };

const char add_source[] =
    "typedef int whole; kernel void add(global const whole *x, global int *y, int k) {"
    "    y[get_global_id(0)] += k * x[get_global_id(0)];"
    "}";

_Alignas(4096) int input[COUNT], output[COUNT]; /* they are pinned, so share no page */
run_record record;

static struct {
    ferry_array array;
    ferry_queue *queue;
    ferry_kernel *kernel;
} objects[MOST_OBJECTS];
static size_t object_count;

/* The text of each step that has run. */
static const char *calls[MOST_CALLS];

void begin_run(int data) {
    record = (run_record){0};
    fy_clear_message();
    seed_random(1 + (uint64_t)data);
    for (int i = 0; i < COUNT; i++)
        input[i] = (int)random_below(100);
    memset(output, -1, sizeof output);
}

bool going(void) {
    return !record.status;
}

void note_step(const char *call, ferry_status status) {
    size_t i = 0;

    while (calls[i] && calls[i] != call)
        i++;
    assert_true(i + 1 < MOST_CALLS);
    calls[i] = call;

    if (!status || record.status) return;
    record.status = status;
    snprintf(record.message, sizeof record.message, "%s", ferry_last_error());
}

bool was_swept(const char *function) {
    size_t size = strlen(function);

    for (const char *const *call = calls; *call; call++) {
        if (!strncmp(*call, function, size) && (*call)[size] == '(') return true;
    }
    return false;
}

void note_wrong(const char *condition) {
    if (!record.wrong) record.wrong = condition;
}

void deliver(const void *bytes, size_t size) {
    fy_hash pair[] = {record.results, fy_hash_of(bytes, size)};
    record.results = fy_hash_of(pair, sizeof pair);
}

static size_t next_object(void) {
    assert_true(object_count < MOST_OBJECTS);
    return object_count++;
}

ferry_array new_array_with(ferry_queue *queue, const ferry_alloc_options *options, ferry_type type,
                           ferry_shape shape) {
    ferry_array *array = &objects[next_object()].array;
    STEP(ferry_alloc(queue, type, shape, options, array));
    return *array;
}

ferry_array new_array(ferry_queue *queue, ferry_place place, ferry_type type, ferry_shape shape) {
    return new_array_with(queue, &FERRY_INIT(ferry_alloc_options, .place = place), type, shape);
}

ferry_queue *new_queue(const ferry_device *device) {
    ferry_queue **queue = &objects[next_object()].queue;
    STEP(ferry_queue_create(device, NULL, queue));
    return *queue;
}

ferry_kernel *new_kernel(const char *source) {
    ferry_kernel **kernel = &objects[next_object()].kernel;
    STEP(ferry_compile(q, source, NULL, NULL, kernel));
    return *kernel;
}

/* In the order of making, which leaves arrays to outlive their queues. */
void release_step_objects(void) {
    for (size_t i = 0; i < object_count; i++) {
        ALWAYS(ferry_free(&objects[i].array));
        ferry_kernel_release(objects[i].kernel);
        ferry_queue_release(objects[i].queue);
    }
    memset(objects, 0, sizeof objects);
    object_count = 0;
}

ferry_array uploaded(ferry_queue *queue, ferry_shape shape) {
    ferry_array array = new_array(queue, FERRY_PLACE_DEVICE, FERRY_I32, shape);
    STEP(ferry_copy(queue, array, ferry_wrap(input, FERRY_I32, shape, NULL, FERRY_READ_ONLY)));
    return array;
}

void download(ferry_queue *queue, ferry_array array) {
    if (going()) memset(output, -1, sizeof output);
    STEP(ferry_copy(queue,
                    ferry_wrap(output, FERRY_I32, ferry_array_shape(array), NULL, FERRY_WRITE_ONLY),
                    array));
}
