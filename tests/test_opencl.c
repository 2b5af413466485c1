/* <ferry/opencl.h>, from a program that makes its own OpenCL calls. */
#include "support.h"

#include <ferry/opencl.h>

#define CL(call) assert_int_equal((call), CL_SUCCESS)

static cl_context own_context(void) {
    cl_device_id device = ferry_cl_device(q);
    cl_int error = CL_SUCCESS;

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    CL(error);
    return context;
}

static cl_mem own_buffer(cl_context context, int count) {
    int *values = malloc((size_t)count * sizeof *values);
    cl_int error = CL_SUCCESS;

    for (int i = 0; i < count; i++)
        values[i] = i;
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, (size_t)count * 4, values, &error);
    CL(error);
    free(values);
    return buffer;
}

static void read_ints(ferry_queue *queue, cl_mem buffer, int *out, int count) {
    CL(clEnqueueReadBuffer(ferry_cl_queue(queue), buffer, CL_TRUE, 0, (size_t)count * 4, out, 0,
                           NULL, NULL));
}

CASE(adopted_objects_outlive_the_programs_references) {
    ferry_kernel *k = compile("kernel void k(global int *x) { x[get_global_id(0)] *= -1; }");
    cl_context context = own_context();
    cl_command_queue handle = clCreateCommandQueue(context, ferry_cl_device(q), 0, NULL);
    cl_mem buffer = own_buffer(context, 12);
    ferry_queue *adopted = NULL;
    ferry_queue *sibling = NULL;
    ferry_array a;
    int out[4];

    OK(ferry_cl_adopt_queue(handle, &adopted));
    OK(ferry_cl_adopt_context(context, ferry_cl_device(q), &sibling));
    OK(ferry_cl_adopt_buffer(adopted, buffer, FERRY_I32, FERRY_SHAPE(4), NULL, 8, &a));
    assert_ptr_equal(ferry_cl_queue(adopted), handle);
    assert_ptr_equal(ferry_cl_context(sibling), context);
    CL(clReleaseMemObject(buffer));
    CL(clReleaseCommandQueue(handle));
    CL(clReleaseContext(context));

    OK(ferry_run(sibling, k, FERRY_RANGE(4), a));
    OK(ferry_finish(sibling));
    INVALID(ferry_run(q, k, FERRY_RANGE(4), a), "another context");
    OK(ferry_copy(q, FERRY_OUT(out, 4), a));
    assert_memory_equal(out, ((int[]){-2, -3, -4, -5}), sizeof out);
    assert_int_equal(memory_usage(adopted).device_in_use, 0);
    ferry_queue_release(adopted);
    ferry_queue_release(sibling);
    OK(ferry_free(&a));
    ferry_kernel_release(k);
}

/* On a GPU this is the route between two devices with memory of their own. */
CASE(long_copies_cross_between_contexts) {
    const int64_t count = 19 * MIB + 5;
    cl_context context = own_context();
    ferry_queue *second = NULL;
    int *in = malloc((size_t)count * 4);
    int *out = calloc((size_t)count, 4);

    OK(ferry_cl_adopt_context(context, ferry_cl_device(q), &second));
    ferry_array here = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(count));
    ferry_array there = allocate(second, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(count));
    random_bytes(in, (size_t)count * 4);
    OK(ferry_copy(q, here, FERRY_IN(in, count)));
    OK(ferry_copy(q, ferry_view_step(there, 0, -1), here));
    OK(ferry_copy(q, here, there));
    OK(ferry_copy(q, FERRY_OUT(out, count), here));
    for (int64_t i = 0; i < count; i++)
        assert_true(out[i] == in[count - 1 - i]);

    ferry_free(&here);
    ferry_free(&there);
    ferry_queue_release(second);
    CL(clReleaseContext(context));
    free(in);
    free(out);
}

CASE(a_wait_covers_the_programs_own_commands) {
    ferry_queue *queue = open_sibling();
    ferry_queue *slow = open_sibling();
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
    ferry_array pinned = allocate(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(4));
    ferry_event *filled = NULL;
    cl_mem buffer = NULL;

    OK(ferry_cl_memory(d, &buffer));
    set_slowly(slow, d, 7);
    OK(ferry_event_record(slow, &filled));
    cl_event event = ferry_cl_event(filled);
    CL(clEnqueueReadBuffer(ferry_cl_queue(queue), buffer, CL_FALSE, 0, 16, pinned.data, 1, &event,
                           NULL));
    OK(ferry_finish(queue));
    assert_int_equal(((int *)pinned.data)[3], 7);

    ferry_event_release(filled);
    ferry_queue_release(queue);
    ferry_queue_release(slow);
    ferry_free(&d);
    ferry_free(&pinned);
}

CASE(a_buffer_that_was_handed_out_is_never_reused) {
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
    cl_mem buffer = NULL;
    int out[4];

    OK(ferry_fill(q, d, 1));
    OK(ferry_cl_memory(ferry_view_slice(d, 0, 1, 2), &buffer));
    CL(clRetainMemObject(buffer));
    OK(ferry_free(&d));
    assert_int_equal(memory_usage(q).device_in_use, 0);
    d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
    OK(ferry_fill(q, d, 2));
    read_ints(q, buffer, out, 4);
    assert_int_equal(out[3], 1);
    CL(clReleaseMemObject(buffer));
    ferry_free(&d);
}

CASE(two_adoptions_of_the_same_bytes_are_known_to_overlap) {
    enum { COUNT = 100000 };
    static int out[COUNT];
    ferry_kernel *k = compile("kernel void k(global int *x) { x[get_global_id(0)] = -1; }");
    int skip = (int)ferry_queue_device(q)->alignment / 4;
    int rest = COUNT - skip;
    cl_mem whole = own_buffer(ferry_cl_context(q), COUNT);
    cl_buffer_region region = {(size_t)skip * 4, (size_t)rest * 4};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    ferry_array front;
    ferry_array back;

    OK(ferry_cl_adopt_buffer(q, whole, FERRY_I32, FERRY_SHAPE(rest), (int64_t[]){-4},
                             (rest - 1) * 4, &front));
    OK(ferry_cl_adopt_buffer(q, part, FERRY_I32, FERRY_SHAPE(rest), NULL, 0, &back));
    OK(ferry_copy(q, back, front));
    OK(ferry_run(q, k, FERRY_RANGE(1), ferry_view_slice(back, 0, skip, skip + 1)));
    read_ints(q, whole, out, COUNT);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(out[i], i < skip ? i : i == 2 * skip ? -1 : COUNT - 1 - i);

    ferry_free(&front);
    ferry_free(&back);
    CL(clReleaseMemObject(part));
    CL(clReleaseMemObject(whole));
    ferry_kernel_release(k);
}

CASE(an_adopted_buffer_may_lie_on_host_memory_of_any_alignment) {
    enum { COUNT = 5 << 20 };
    ferry_kernel *k = compile("kernel void k(global int16 *x) { x[get_global_id(0)] += 1; }");
    int *memory = aligned_alloc(128, 4 * COUNT + 128);
    int *out = malloc((size_t)4 * COUNT);

    for (int skew = 1; skew <= 4; skew += 3) {
        cl_mem buffer = clCreateBuffer(ferry_cl_context(q), CL_MEM_USE_HOST_PTR, (size_t)4 * COUNT,
                                       memory + skew, NULL);
        ferry_array a;

        OK(ferry_cl_adopt_buffer(q, buffer, FERRY_I32, FERRY_SHAPE(COUNT), NULL, 0, &a));
        OK(ferry_fill(q, a, 7));
        OK(ferry_map(q, a, "i", FERRY_NO_INPUTS, NULL));
        OK(ferry_run(q, k, FERRY_RANGE(COUNT / 16), a));
        read_ints(q, buffer, out, COUNT);
        for (int i = 0; i < COUNT; i++) {
            if (out[i] != i + 1) fail_msg("element %d is %d", i, out[i]);
        }
        ferry_free(&a);
        CL(clReleaseMemObject(buffer));
    }
    free(out);
    free(memory);
    ferry_kernel_release(k);
}

CASE(a_sub_buffer_is_copied_to_and_from_an_image) {
    enum { COUNT = 4096, PIXELS = 16 };
    static int out[COUNT];
    int skip = (int)ferry_queue_device(q)->alignment / 4;
    cl_mem whole = own_buffer(ferry_cl_context(q), COUNT);
    cl_buffer_region region = {(size_t)skip * 4, (size_t)PIXELS * 8};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    ferry_array image = allocate(q, FERRY_PLACE_IMAGE, FERRY_I32, FERRY_SHAPE(4, 4));
    ferry_array two;

    OK(ferry_cl_adopt_buffer(q, part, FERRY_I32, FERRY_SHAPE(2, 4, 4), NULL, 0, &two));
    OK(ferry_copy(q, image, ferry_view_index(two, 0, 0)));
    OK(ferry_copy(q, ferry_view_index(two, 0, 1), image));
    read_ints(q, whole, out, COUNT);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(out[i], i >= skip + PIXELS && i < skip + 2 * PIXELS ? i - PIXELS : i);

    ferry_free(&two);
    ferry_free(&image);
    CL(clReleaseMemObject(part));
    CL(clReleaseMemObject(whole));
}

CASE(an_adopted_image_knows_its_shape) {
    cl_image_format format = {CL_RGBA, CL_UNORM_INT16};
    cl_image_desc size = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 3, .image_height = 2};
    uint16_t in[24];
    uint16_t out[4];
    ferry_array a;

    random_bytes(in, sizeof in);
    cl_mem image = clCreateImage(ferry_cl_context(q), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                 &format, &size, in, NULL);
    INVALID(ferry_cl_adopt_buffer(q, image, FERRY_U8, FERRY_SHAPE(1), NULL, 0, &a), "is an image");
    OK(ferry_cl_adopt_image(q, image, &a));
    assert_int_equal(a.access, FERRY_READ_ONLY);
    OK(ferry_copy(q, FERRY_OUT(out, 4), ferry_view_index(ferry_view_index(a, 0, 1), 0, 2)));
    assert_memory_equal(out, in + 20, sizeof out);
    ferry_free(&a);
    CL(clReleaseMemObject(image));
}

CASE(an_adopted_event_holds_any_queue_and_passes_its_failure_on) {
    ferry_queue *other = open_other_device();

    for (int fails = 0; fails < 2; fails++) {
        cl_event user = clCreateUserEvent(ferry_cl_context(q), NULL);
        ferry_queue *queue = fails ? q : other;
        ferry_event *event = NULL;
        ferry_event *after = NULL;
        bool done = true;

        OK(ferry_cl_adopt_event(user, &event));
        OK(ferry_queue_wait(queue, event));
        OK(ferry_event_record(queue, &after));
        OK(ferry_event_poll(after, &done));
        assert_false(done);

        /* The pool must not put another queue behind the event. */
        ferry_array d = allocate(queue, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
        ferry_queue *beside = NULL;
        OK(ferry_zero(queue, d));
        OK(ferry_free(&d));
        d = allocate(queue, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
        OK(ferry_queue_create(ferry_queue_device(queue), NULL, &beside));
        OK(ferry_fill(beside, d, 2));
        expect_all(beside, d, 2);
        ferry_queue_release(beside);
        ferry_free(&d);

        CL(clSetUserEventStatus(user, fails ? CL_OUT_OF_RESOURCES : CL_COMPLETE));
        CL(clReleaseEvent(user));
        assert_int_equal(ferry_event_wait(event), fails ? FERRY_ERROR_EXECUTION : FERRY_OK);
        assert_int_equal(ferry_finish(queue), fails ? FERRY_ERROR_EXECUTION : FERRY_OK);
        INVALID(ferry_event_elapsed(event, event, &(double){0}), "without timing");
        ferry_event_release(event);
        ferry_event_release(after);
    }
    ferry_queue_release(other);
}

CASE(what_cannot_be_adopted_is_refused) {
    cl_context context = own_context();
    cl_command_queue unordered = clCreateCommandQueue(context, ferry_cl_device(q),
                                                      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_mem foreign = own_buffer(context, 4);
    cl_mem buffer = own_buffer(ferry_cl_context(q), 4);
    ferry_queue *other = open_other_device();
    ferry_queue *queue = q;
    ferry_array a;

    FAILS(ferry_cl_adopt_queue(unordered, &queue), FERRY_ERROR_UNSUPPORTED, "out of order");
    assert_null(queue);
    INVALID(ferry_cl_adopt_context(context, ferry_cl_device(other), &queue), "not in the context");
    INVALID(ferry_cl_adopt_buffer(q, foreign, FERRY_I32, FERRY_SHAPE(4), NULL, 0, &a),
            "another context");
    INVALID(ferry_cl_adopt_buffer(q, buffer, FERRY_I32, FERRY_SHAPE(4), NULL, 4, &a), "16 bytes");
    INVALID(ferry_cl_adopt_buffer(q, buffer, FERRY_I32, FERRY_SHAPE(0), NULL, -4, &a), "offset -4");
    INVALID(ferry_cl_adopt_buffer(q, buffer, FERRY_I32, FERRY_SHAPE(-1), NULL, 0, &a), "negative");
    INVALID(ferry_cl_adopt_image(q, buffer, &a), "is a buffer");
    INVALID(ferry_cl_memory(FERRY_HOST(&(int){0}, 1), &(cl_mem){NULL}), "host memory");

    ferry_queue_release(other);
    CL(clReleaseMemObject(foreign));
    CL(clReleaseMemObject(buffer));
    CL(clReleaseCommandQueue(unordered));
    CL(clReleaseContext(context));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(adopted_objects_outlive_the_programs_references),
        TEST(long_copies_cross_between_contexts),
        TEST(a_wait_covers_the_programs_own_commands),
        TEST(a_buffer_that_was_handed_out_is_never_reused),
        TEST(two_adoptions_of_the_same_bytes_are_known_to_overlap),
        TEST(an_adopted_buffer_may_lie_on_host_memory_of_any_alignment),
        TEST(a_sub_buffer_is_copied_to_and_from_an_image),
        TEST(an_adopted_image_knows_its_shape),
        TEST(an_adopted_event_holds_any_queue_and_passes_its_failure_on),
        TEST(what_cannot_be_adopted_is_refused),
    };
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
