/* What all filters share: the checks of their images, and the way that those reach the device. */
#ifndef FY_OPS_FILTER_H
#define FY_OPS_FILTER_H

#include "ops/core/check.h"

#include <ferry/filter.h>

enum { FY_MOST_RESULTS = 3 };

/* Some rows of a filter's work. All are in buffers of the op's device, and each row of an image is
 * contiguous. The work applies the edge rule at the ends of `in`, as if that were all the image. */
typedef struct fy_band {
    fy_operand in;
    fy_operand out[FY_MOST_RESULTS];
    int results;
    fy_operand weights;

    int64_t first;    /* the row of `in` that the outputs start at */
    int64_t position; /* and its number in the whole image */
    ferry_edge edge;
    double constant;
} fy_band;

/* Queues a band's work. What it takes from the op is let go when it returns. */
typedef ferry_status fy_band_work(fy_op *op, const fy_band *band, const void *state);

typedef struct fy_filter {
    ferry_filter_options options;
    fy_operand in;
    fy_operand out[FY_MOST_RESULTS];
    const char *names[FY_MOST_RESULTS];
    int results;
    fy_operand weights; /* f32 on the op's device, or without a block */
} fy_filter;

typedef enum fy_result_kind {
    FY_LIKE_INPUT,
    FY_MAY_BE_INPUT, /* also of its type */
    FY_ANY_RESULT,
    FY_SIGNED_RESULT
} fy_result_kind;

/* Checks and holds the options and the input, and then each output. */
ferry_status fy_filter_open(fy_op *op, ferry_array in, const ferry_filter_options *options,
                            fy_filter *filter);
ferry_status fy_filter_add_result(fy_op *op, fy_filter *filter, const char *name, ferry_array out,
                                  fy_result_kind kind);

/* Calls the work for every row, on the op's queue and those of the options. A row of the outputs
 * depends on at most `halo` rows of the input each way. */
ferry_status fy_filter_run(fy_op *op, const fy_filter *filter, int64_t halo, fy_band_work *work,
                           const void *state);

static inline int64_t fy_height(const fy_operand *image) {
    return image->array.shape[0];
}

static inline int64_t fy_width(const fy_operand *image) {
    return image->array.shape[1];
}

static inline int64_t fy_channels(const fy_operand *image) {
    return image->array.ndim > 2 ? image->array.shape[2] : 1;
}

static inline int64_t fy_row_length(const fy_operand *image) {
    return fy_width(image) * fy_channels(image);
}

static inline fy_operand fy_rows_of(const fy_operand *image, int64_t start, int64_t stop) {
    return fy_operand_view(image, ferry_view_slice(image->array, 0, start, stop));
}

#endif
