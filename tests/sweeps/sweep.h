/* A sweep runs a workflow again and again on a device that was closed, and makes its Nth OpenCL
 * call, allocation or event fail, for every N. After each failure:
 *
 *   - some call has returned an error that names the cause, or else the results are right;
 *   - nothing goes on writing to the host's memory;
 *   - the whole workflow then gives the right results on the same queue;
 *   - once that is released, no OpenCL object and no host allocation is left.
 *
 * Each run has other data than the one before, so what that left in memory does not pass. */
#ifndef TESTS_SWEEPS_SWEEP_H
#define TESTS_SWEEPS_SWEEP_H

#include "../support.h"

enum { COUNT = 1024 };

/* What a workflow needs. */
enum {
    TWO_DEVICES = 1,
    IMAGES = 2,
    CACHED = 4,   /* the disk cache is on, and starts empty */
    NO_QUEUE = 8, /* `q` is not opened for it */
    LIMITED = 16, /* FERRY_MEMORY_LIMIT is 1 MiB */
    CRAMPED = 32, /* it is 160 KiB */

    /* It is swept a second time, on a device that stays open and so keeps Ferry's own programs.
     * Leaks are then counted at the end. Most of the first sweep's points are questions about those
     * programs' parameters, so at reduced effort it takes a sample. */
    ALSO_WARM = 64,
    ONLY_WARM = 128,

    /* It costs compiles that add little. At reduced effort it runs on a CPU's routes only, or on a
     * GPU's only. */
    CPU_SUFFICES = 256,
    GPU_SUFFICES = 512,

    LONG = 1024 /* its warm sweep takes such a sample too */
};

/* It uses `q`, makes each call through STEP(), and releases all that it made. */
typedef struct workflow {
    const char *name;
    void (*run)(void);
    unsigned needs;
    const void *detail; /* for a function that several workflows share */
} workflow;

/* Each list ends with an empty row. */
extern const workflow opening_workflows[], program_workflows[], transfer_workflows[],
    stream_workflows[], op_workflows[], summary_workflows[];

extern const workflow *current;

/* Whole numbers from 0 to 99, and room for results, which is set to -1 before each run. */
extern int input[COUNT], output[COUNT];

/* Makes the call unless an earlier step has failed. */
#define STEP(call) (going() ? note_step(TEXT_OF(call), (call)) : (void)0)
#define ALWAYS(call) note_step(TEXT_OF(call), (call))
#define TEXT_OF(...) #__VA_ARGS__

/* Unless a step has failed, this must hold. */
#define EXPECT(condition) (going() && !(condition) ? note_wrong(#condition) : (void)0)
#define EXPECT_INPUT(count) EXPECT(!memcmp(output, input, sizeof(int[count])))

bool going(void);
void note_step(const char *call, ferry_status status);
void note_wrong(const char *condition);

/* Whether the fault has struck in this run. */
bool struck(void);

/* Unless a step has failed, these bytes must be those that the run without a fault gave here. */
void deliver(const void *bytes, size_t size);

/* Steps whose objects are released when the workflow returns. */
ferry_array new_array(ferry_queue *queue, ferry_place place, ferry_type type, ferry_shape shape);
ferry_array new_array_with(ferry_queue *queue, const ferry_alloc_options *options, ferry_type type,
                           ferry_shape shape);
ferry_queue *new_queue(const ferry_device *device);
ferry_kernel *new_kernel(const char *source);

/* A device array that holds the first COUNT or fewer of `input`. */
ferry_array uploaded(ferry_queue *queue, ferry_shape shape);

/* Copies a whole array of i32 to the start of `output`. */
void download(ferry_queue *queue, ferry_array array);

extern const ferry_device *main_device, *other_device;

/* kernel void add(global const whole *x, global int *y, int k), which does y += k * x. */
extern const char add_source[];

/* For the suite's main(). */
void start_sweeps(void);
void sweep(const workflow *work);
bool was_swept(const char *function);
void print_sweep_totals(void);

#endif
