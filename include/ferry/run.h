/* Running a kernel.
 *
 * Arguments are held against the kernel's real signature before anything is moved or queued. With
 * an ordinary host array among them the call returns when the results are back; otherwise the
 * kernel is only submitted. */
#ifndef FERRY_RUN_H
#define FERRY_RUN_H

#include <ferry/argument.h>
#include <ferry/program.h>

FERRY_BEGIN_

/* Work-items in OpenCL's order: x, the fastest, comes first. A range is never padded or regrouped
 * unless you ask. Make one with the functions below. */
typedef struct ferry_range {
    uint8_t ndim;
    uint8_t local_ndim;  /* 0: the kernel's required size, else the driver's choice */
    uint8_t offset_ndim; /* 0: ids start at zero */
    uint8_t round_up;
    uint32_t reserved_flags;
    int64_t size[3];
    int64_t local[3];
    int64_t offset[3];
    uint64_t reserved[2];
} ferry_range;

/* FERRY_RANGE(n), FERRY_RANGE(width, height), FERRY_RANGE(x, y, z). An empty range runs nothing. */
#define FERRY_RANGE(...) ferry_range_of(FERRY_SHAPE(__VA_ARGS__))
ferry_range ferry_range_of(ferry_shape sizes);

/* Sets the work-group size: ferry_range_local(FERRY_RANGE(w, h), FERRY_RANGE(16, 16)). */
ferry_range ferry_range_local(ferry_range range, ferry_range local);

/* Sets the first global id. */
ferry_range ferry_range_offset(ferry_range range, ferry_range offset);

/* Pads the range to a multiple of the work-group size, which Ferry chooses if nothing else does.
 * The kernel must then ignore the ids past its data. */
ferry_range ferry_range_round_up(ferry_range range);

/* The function under ferry_run(). It has no limit on the number of arguments. */
ferry_status ferry_launch(ferry_queue *queue, ferry_kernel *kernel, ferry_range range,
                          const ferry_arg *arguments, size_t count);

FERRY_END_

#ifndef __cplusplus

/* ferry_run(queue, kernel, range, up to 32 arguments). Each is evaluated once. */
#define ferry_run(queue, kernel, ...)                                                              \
    FERRY_RUN_(queue, kernel, FERRY_COUNT_(__VA_ARGS__) - 1, __VA_ARGS__, FERRY_NULL)

/* The extra FERRY_NULL keeps the list from being empty, which C11 does not allow. */
#define FERRY_RUN_(queue, kernel, count, range, ...)                                               \
    ferry_launch((queue), (kernel), (range),                                                       \
                 (const ferry_arg[]){FERRY_EACH_(FERRY_ARG, __VA_ARGS__)}, (count))

#endif

#endif
