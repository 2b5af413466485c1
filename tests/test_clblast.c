/* CLBlast as a client of <ferry/opencl.h>. Every number is a small integer, so results are exact.
 */
#include "support.h"

#include <ferry/opencl.h>

#include <clblast_c.h>

enum { COUNT = 1000, ROWS = 45, COLUMNS = 37, M = 19, N = 23, K = 29 };

#define CL(call) assert_int_equal((call), CL_SUCCESS)

static const char negate_source[] = "kernel void negate(global float *x) {"
                                    "    x[get_global_id(0)] *= -1;"
                                    "}";

static void randomize(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(random_below(16) * 2 - 15);
}

static void expect_floats(const float *got, const float *wanted, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (got[i] != wanted[i]) fail_msg("element %zu is %g, not %g", i, got[i], wanted[i]);
    }
}

static cl_mem memory_of(ferry_array array) {
    cl_mem memory = NULL;
    OK(ferry_cl_memory(array, &memory));
    return memory;
}

static size_t in_floats(int64_t bytes) {
    return (size_t)bytes / sizeof(float);
}

/* y += alpha * x */
static void saxpy(ferry_queue *queue, float alpha, ferry_array x, ferry_array y, cl_event *event) {
    cl_command_queue handle = ferry_cl_queue(queue);
    CL(CLBlastSaxpy((size_t)x.shape[0], alpha, memory_of(x), in_floats(x.offset),
                    in_floats(x.strides[0]), memory_of(y), in_floats(y.offset),
                    in_floats(y.strides[0]), &handle, event));
}

static ferry_array box(ferry_array array, int top, int left, int height, int width) {
    return ferry_view_slice(ferry_view_slice(array, 0, top, top + height), 1, left, left + width);
}

CASE(saxpy_on_slices_runs_between_ferrys_own_work) {
    ferry_kernel *negate = compile(negate_source);
    ferry_array staged = allocate(q, FERRY_PLACE_PINNED, FERRY_F32, FERRY_SHAPE(2, COUNT));
    ferry_array both = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(2, COUNT));
    ferry_array x = ferry_view_index(both, 0, 0), y = ferry_view_index(both, 0, 1);
    float wanted[2][COUNT], got[2][COUNT];

    randomize(staged.data, 2 * COUNT);
    memcpy(wanted, staged.data, sizeof wanted);
    for (int i = 0; i < COUNT; i++)
        wanted[0][i] *= -1;
    for (int i = 0; i < 301; i++)
        wanted[1][7 + 2 * i] += 3 * wanted[0][5 + i];
    for (int i = 0; i < COUNT; i++)
        wanted[1][i] *= -1;

    OK(ferry_copy(q, both, staged));
    OK(ferry_run(q, negate, FERRY_RANGE(COUNT), x));
    saxpy(q, 3, ferry_view_slice(x, 0, 5, 306),
          ferry_view_step(ferry_view_slice(y, 0, 7, 608), 0, 2), NULL);
    OK(ferry_run(q, negate, FERRY_RANGE(COUNT), y));
    OK(ferry_copy(q, FERRY_OUT(&got[0][0], 2, COUNT), both));
    expect_floats(got[0], wanted[0], COUNT);
    expect_floats(got[1], wanted[1], COUNT);

    ferry_free(&both);
    ferry_free(&staged);
    ferry_kernel_release(negate);
}

CASE(sgemm_on_boxes_of_pitched_arrays) {
    static float host[3][ROWS][COLUMNS], got[ROWS][COLUMNS];
    cl_command_queue handle = ferry_cl_queue(q);
    ferry_array whole[3];

    for (int i = 0; i < 3; i++) {
        for (int row = 0; row < ROWS; row++)
            randomize(host[i][row], COLUMNS);
        OK(ferry_alloc(q, FERRY_F32, FERRY_SHAPE(ROWS, COLUMNS),
                       &FERRY_INIT(ferry_alloc_options, .pitched = i != 1), &whole[i]));
        OK(ferry_copy(q, whole[i], FERRY_IN(&host[i][0][0], ROWS, COLUMNS)));
    }
    assert_true(on_cpu() || whole[0].strides[0] > whole[1].strides[0]);

    ferry_array a = box(whole[0], 1, 2, M, K), b = box(whole[1], 3, 5, K, N);
    ferry_array c = box(whole[2], 7, 11, M, N);
    CL(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, M, N, K, 2,
                    memory_of(a), in_floats(a.offset), in_floats(a.strides[0]), memory_of(b),
                    in_floats(b.offset), in_floats(b.strides[0]), 1, memory_of(c),
                    in_floats(c.offset), in_floats(c.strides[0]), &handle, NULL));
    OK(ferry_copy(q, FERRY_OUT(&got[0][0], ROWS, COLUMNS), whole[2]));

    for (int i = 0; i < M; i++) {
        for (int j = 0; j < N; j++) {
            for (int k = 0; k < K; k++)
                host[2][7 + i][11 + j] += 2 * host[0][1 + i][2 + k] * host[1][3 + k][5 + j];
        }
    }
    for (int row = 0; row < ROWS; row++)
        expect_floats(got[row], host[2][row], COLUMNS);
    for (int i = 0; i < 3; i++)
        ferry_free(&whole[i]);
}

/* SAXPY is queued behind slow work, so a reader that did not wait would find the old values. */
static void read_behind_an_event(ferry_queue *reader) {
    enum { BITS_OF_TWO = 0x40000000 };
    ferry_array x = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(COUNT));
    ferry_array y = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(COUNT));
    ferry_array seen = allocate(reader, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(COUNT));
    float wanted[COUNT], got[COUNT];
    cl_event handle = NULL;
    ferry_event *added = NULL;

    randomize(wanted, COUNT);
    OK(ferry_copy(q, y, FERRY_IN(wanted, COUNT)));
    OK(ferry_finish(q));
    set_slowly(q, ferry_view_as(x, FERRY_I32), BITS_OF_TWO);
    saxpy(q, 5, x, y, &handle);
    OK(ferry_cl_adopt_event(handle, &added));
    CL(clReleaseEvent(handle));

    OK(ferry_queue_wait(reader, added));
    ferry_event_release(added);
    OK(ferry_copy(reader, seen, y));
    OK(ferry_copy(reader, FERRY_OUT(got, COUNT), seen));
    for (int i = 0; i < COUNT; i++)
        wanted[i] += 5 * 2;
    expect_floats(got, wanted, COUNT);

    ferry_free(&x);
    ferry_free(&y);
    ferry_free(&seen);
    ferry_queue_release(reader);
}

CASE(another_queue_waits_for_clblasts_event) {
    read_behind_an_event(open_sibling());
}

CASE(another_device_waits_for_clblasts_event) {
    read_behind_an_event(open_other_device());
}

CASE(ferry_joins_a_program_that_has_its_own_objects) {
    enum { SKIP = 3, USED = COUNT - SKIP };
    cl_device_id device = ferry_cl_device(q);
    float x[COUNT], y[COUNT], got[COUNT];
    cl_int error = CL_SUCCESS;

    randomize(x, COUNT);
    randomize(y, COUNT);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    CL(error);
    cl_command_queue handle = clCreateCommandQueue(context, device, 0, &error);
    CL(error);
    cl_mem x_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof x, NULL, &error);
    CL(error);
    cl_mem y_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, &error);
    CL(error);

    ferry_queue *joined = NULL;
    ferry_kernel *negate = compile(negate_source);
    ferry_array x_array, y_array;
    OK(ferry_cl_adopt_queue(handle, &joined));
    OK(ferry_cl_adopt_buffer(joined, x_buffer, FERRY_F32, FERRY_SHAPE(COUNT), NULL, 0, &x_array));
    OK(ferry_cl_adopt_buffer(joined, y_buffer, FERRY_F32, FERRY_SHAPE(USED), NULL, SKIP * sizeof *y,
                             &y_array));

    OK(ferry_copy(joined, x_array, FERRY_IN(x, COUNT)));
    OK(ferry_run(joined, negate, FERRY_RANGE(COUNT), x_array));
    CL(CLBlastSaxpy(COUNT, 4, x_buffer, 0, 1, y_buffer, 0, 1, &handle, NULL));
    OK(ferry_run(joined, negate, FERRY_RANGE(USED), y_array));

    /* The program's objects outlive Ferry's. */
    ferry_free(&x_array);
    ferry_free(&y_array);
    ferry_kernel_release(negate);
    ferry_queue_release(joined);
    CL(clEnqueueReadBuffer(handle, y_buffer, CL_TRUE, 0, sizeof got, got, 0, NULL, NULL));
    for (int i = 0; i < COUNT; i++)
        y[i] = (y[i] - 4 * x[i]) * (i < SKIP ? 1.0f : -1.0f);
    expect_floats(got, y, COUNT);

    CL(clReleaseMemObject(x_buffer));
    CL(clReleaseMemObject(y_buffer));
    CL(clReleaseCommandQueue(handle));
    CL(clReleaseContext(context));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(saxpy_on_slices_runs_between_ferrys_own_work),
        TEST(sgemm_on_boxes_of_pitched_arrays),
        TEST(another_queue_waits_for_clblasts_event),
        TEST(another_device_waits_for_clblasts_event),
        TEST(ferry_joins_a_program_that_has_its_own_objects),
    };
    start_tests(argc, argv, false);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    CLBlastClearCache(); /* its programs must not be released at exit, after the driver is gone */
    return end_tests(failures);
}
