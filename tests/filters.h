/* Runs and checks one image filter.
 *
 *     filter_case filter = filter_of(CORRELATE, (pixel_format){FERRY_U8, 3, FERRY_F32}, 5, 3);
 *     filter.height = 40;
 *     filter.options.edge = FERRY_EDGE_WRAP;
 *     check_filter(filter);
 *
 * Each result is held against the definition, within what its roundings allow. Where the order of
 * the sums is fixed, it must also be the very number that this order gives. */
#ifndef TESTS_FILTERS_H
#define TESTS_FILTERS_H

#include "harness.h"

enum { EDGES = FERRY_EDGE_CONSTANT + 1, MOST_RESULTS = 3 };

typedef enum filter_kind {
    BOX,
    CORRELATE,
    CONVOLVE,
    CORRELATE_SEPARABLE,
    CONVOLVE_SEPARABLE,
    GAUSSIAN,
    SOBEL,
    GRADIENTS,
    GRADIENTS_AND_MAGNITUDE,
    FILTER_KINDS
} filter_kind;

typedef struct pixel_format {
    ferry_type type;
    int channels; /* 0 for an image with two axes */
    ferry_type result_type;
} pixel_format;

typedef enum pixel_data {
    ANY_PIXELS,       /* any integer, or reals of either sign that use every digit */
    FAINT_PIXELS,     /* whole numbers up to 8 */
    BRIGHTEST_PIXELS, /* the largest integer, also as the constant */
    STARK_PIXELS,     /* that or 0 */
    SPECIAL_PIXELS    /* any, and among reals a few NaNs, infinities and huge values */
} pixel_data;

typedef enum weight_data {
    REAL_WEIGHTS,   /* of either sign, and such that most results fit their type */
    SPARSE_WEIGHTS, /* the same, with many zeros */
    WHOLE_WEIGHTS,  /* up to 8, as they are in any mask of integers */
    HALF_WEIGHTS,   /* halves of those, which give ties */
    EQUAL_WEIGHTS   /* whose roundings all lean one way on a flat image */
} weight_data;

typedef struct filter_case {
    filter_kind kind;
    pixel_format format;
    ferry_type magnitude_type; /* beside the gradients */
    ferry_type mask_type;
    int64_t height, width;
    int64_t mask_width, mask_height;
    double sigma_x, sigma_y;
    site in, out, mask;
    pixel_data pixels;
    weight_data weights;
    double scale;                 /* of real pixels */
    ferry_filter_options options; /* a constant of 0 stands for a random one */
} filter_case;

/* A small image in pitched device arrays, with a mask on the host. Sobel ignores the sides, and a
 * Gaussian gets deviations that reach about so far. */
filter_case filter_of(filter_kind kind, pixel_format format, int64_t mask_width,
                      int64_t mask_height);

/* Every type with 1 to 4 channels, and every type of result. Neighbours differ in all three. */
enum { INPUT_FORMATS = 12, FORMATS = 48 };
pixel_format format_at(int64_t index);

/* A whole trial. */
void check_filter(filter_case filter);

/* Trials with every edge, on images from one pixel to several tiles each way. */
void check_filter_at_sizes(filter_case filter, int64_t turns);

/* A trial of u16 with equal weights, whose results must be within 1 of the box's exact means. */
void check_against_box(filter_case filter);

/* A trial with any edge, on an image of random sides, as large as the oracle has time for. */
void check_filter_at_random(filter_case filter);

/* From 1 to `most`, with short ones as likely as long ones. */
int64_t random_side(int64_t most);

/* ---- Its three steps, for a test that changes the data or watches the call ---- */

typedef struct filter_trial {
    filter_case given;
    specimen *in;
    specimen *mask; /* or the weights across */
    specimen *down;
    int results;
    specimen *out[MOST_RESULTS];
} filter_trial;

filter_trial begin_filter(filter_case filter);
ferry_status run_filter(const filter_trial *trial);
void end_filter(const filter_trial *trial);

/* The oracle alone, which leaves the trial open. */
void expect_filtered(const filter_trial *trial);

/* The sum of the pixels under the mask, for each element. */
const double *box_sums_of(const filter_trial *trial);

/* A trial's input or result, as the filter gets it. */
ferry_array image_of(const filter_case *filter, const specimen *subject);

/* The call, on other images. */
ferry_status run_filter_on(const filter_trial *trial, const ferry_array *out, ferry_array in);

#endif
