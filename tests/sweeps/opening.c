/* Finding and opening devices, ordering their queues, and adopting another program's objects. */
#include "sweep.h"

/* A process lists its devices once. Taking the source in is the way to make it list them again. */
#include "device/discover.c" /* NOLINT(bugprone-suspicious-include) */

#include <ferry/opencl.h>
#include <math.h>

/* A device or platform whose driver refuses a question is left out, and the others are listed. */
static void discovery(void) {
    static fy_device listed[FY_MOST_DEVICES];
    size_t listed_count = found_count;
    long faults = driver_get("faults");
    const ferry_device *device = NULL;
    size_t count = 0;

    memcpy(listed, found, listed_count * sizeof *found);
    found_count = 0;
    STEP(ferry_device_count(&count));
    EXPECT(count == listed_count || (count && driver_get("faults") > faults));
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;

        STEP(ferry_device_at(i, &device));
        while (going() && same < listed_count && listed[same].id != found[i].id)
            same++;
        EXPECT(same < listed_count && !strcmp(device->name, listed[same].about.name) &&
               !strcmp(device->extensions, listed[same].about.extensions) &&
               device->max_allocation == listed[same].about.max_allocation);
    }
    STEP(ferry_device_find("0", &device));
    EXPECT(device->index == 0);

    forget_devices();
    memcpy(found, listed, listed_count * sizeof *found);
    found_count = listed_count;
}

static void opening(void) {
    ferry_memory_usage usage = FERRY_INIT(ferry_memory_usage);
    ferry_queue *queue = NULL;

    STEP(ferry_open(NULL, &queue));
    ferry_array d = new_array(queue, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(COUNT));
    STEP(ferry_array_check(d));
    STEP(ferry_memory_describe(queue, &usage));
    EXPECT(usage.device_in_use >= sizeof input);

    ferry_array brief = {0};
    STEP(ferry_alloc(queue, FERRY_I32, FERRY_SHAPE(COUNT), NULL, &brief));
    STEP(ferry_zero(queue, brief));
    ALWAYS(ferry_free(&brief));
    STEP(ferry_memory_trim(queue));
    STEP(ferry_memory_describe(queue, &usage));
    EXPECT(usage.device_cached == 0);
    ferry_queue_release(queue);
}

static void events(void) {
    ferry_queue *timed = NULL;
    ferry_event *marks[2] = {NULL, NULL};
    double seconds = -1;
    bool done = false;

    STEP(ferry_queue_create(main_device, &FERRY_INIT(ferry_queue_options, .timing = 1), &timed));
    ferry_array from = uploaded(q, FERRY_SHAPE(COUNT));
    ferry_array to = new_array(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(COUNT));
    STEP(ferry_event_record(timed, &marks[0]));
    STEP(ferry_copy(timed, to, from));
    STEP(ferry_event_record(timed, &marks[1]));
    STEP(ferry_queue_wait(q, marks[1]));
    download(q, to);
    EXPECT_INPUT(COUNT);
    STEP(ferry_event_wait(marks[1]));
    STEP(ferry_event_poll(marks[1], &done));
    STEP(ferry_event_elapsed(marks[0], marks[1], &seconds));
    EXPECT(done && seconds >= 0);

    ferry_queue_release(timed);
    ferry_event_release(marks[0]);
    ferry_event_release(marks[1]);
}

static void events_between_devices(void) {
    ferry_queue *other = new_queue(other_device);
    ferry_array from = uploaded(other, FERRY_SHAPE(COUNT));
    ferry_array to = new_array(other, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(COUNT));
    ferry_event *copied = NULL;

    STEP(ferry_copy(other, to, from));
    STEP(ferry_event_record(other, &copied));
    STEP(ferry_queue_wait(q, copied));
    download(q, to);
    EXPECT_INPUT(COUNT);
    ferry_event_release(copied);
}

/* The consumer queues its work before the value is set. */
static void signals(void) {
    ferry_queue *producer = new_queue(current->needs & TWO_DEVICES ? other_device : main_device);
    ferry_array from = uploaded(producer, FERRY_SHAPE(COUNT));
    ferry_array made = new_array(producer, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(COUNT));
    ferry_array taken = new_array(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(COUNT));
    ferry_signal *signal = NULL;

    STEP(ferry_signal_create(producer, &signal));
    STEP(ferry_queue_wait_signal(q, signal, 1));
    STEP(ferry_copy(q, taken, made));
    STEP(ferry_copy(producer, made, from));
    STEP(ferry_signal_set(signal, 1));
    STEP(ferry_signal_set(signal, 2));
    STEP(ferry_signal_wait(signal, 2, INFINITY));
    STEP(ferry_queue_wait_signal(q, signal, 2));
    download(q, taken);
    EXPECT_INPUT(COUNT);
    ferry_signal_release(signal);
}

static void adoption(void) {
    ferry_array own = uploaded(q, FERRY_SHAPE(COUNT));
    ferry_queue *queues[2] = {NULL, NULL};
    ferry_event *marks[2] = {NULL, NULL};
    ferry_array adopted = {0};
    cl_mem memory = NULL;

    STEP(ferry_cl_adopt_context(ferry_cl_context(q), ferry_cl_device(q), &queues[0]));
    STEP(ferry_cl_adopt_queue(ferry_cl_queue(q), &queues[1]));
    STEP(ferry_cl_memory(own, &memory));
    STEP(ferry_cl_adopt_buffer(queues[1], memory, FERRY_I32, FERRY_SHAPE(COUNT), NULL, own.offset,
                               &adopted));
    STEP(ferry_event_record(q, &marks[0]));
    STEP(ferry_cl_adopt_event(ferry_cl_event(marks[0]), &marks[1]));
    STEP(ferry_queue_wait(queues[0], marks[1]));
    download(queues[0], adopted);
    EXPECT_INPUT(COUNT);

    ALWAYS(ferry_free(&adopted));
    for (int i = 0; i < 2; i++) {
        ferry_queue_release(queues[i]);
        ferry_event_release(marks[i]);
    }
}

static void image_adoption(void) {
    ferry_array own = new_array(q, FERRY_PLACE_IMAGE, FERRY_I32, FERRY_SHAPE(32, 32));
    ferry_array adopted = {0};
    cl_mem memory = NULL;

    STEP(ferry_copy(q, own, FERRY_IN(input, 32, 32)));
    STEP(ferry_cl_memory(own, &memory));
    STEP(ferry_cl_adopt_image(q, memory, &adopted));
    download(q, adopted);
    EXPECT_INPUT(COUNT);
    ALWAYS(ferry_free(&adopted));
}

const workflow opening_workflows[] = {
    {"discovery", discovery, NO_QUEUE, NULL},
    {"opening", opening, NO_QUEUE, NULL},
    {"events", events, 0, NULL},
    {"events_between_devices", events_between_devices, TWO_DEVICES, NULL},
    {"signals", signals, 0, NULL},
    {"signals_between_devices", signals, TWO_DEVICES, NULL},
    {"adoption", adoption, 0, NULL},
    {"image_adoption", image_adoption, IMAGES, NULL},
    {0},
};
