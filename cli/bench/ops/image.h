/* Checks a filter's result against plain sums. Images are packed squares of u8 or f32, whose edge
 * pixels repeat. */
#ifndef CLI_BENCH_IMAGE_H
#define CLI_BENCH_IMAGE_H

#include "bench/ops/workload.h"

enum { LONGEST_MASK = 17 };

/* A square of weights, with an odd side. */
typedef struct mask {
    int side;
    float weights[LONGEST_MASK * LONGEST_MASK];
} mask;

typedef struct spot {
    int64_t y, x, channel;
} spot;

/* An exact result, and how far from it f32 arithmetic may end. */
typedef struct estimate {
    double value;
    double error;
} estimate;

double image_value(const ferry_array *image, spot at);
estimate image_correlate(const ferry_array *image, const mask *weights, spot at);

typedef struct image_oracle {
    estimate (*expect)(const call *job, const mask *weights, spot at);
    const mask *weights;
    int reach; /* in pixels, each way */
    int cost;  /* of one value, in multiplications */
} image_oracle;

/* Looks at every pixel whose mask reaches the edge. Of a large image's others it takes a sample,
 * which has some of every row, and other columns in each. */
bool image_agrees(const call *job, image_oracle oracle);

/* Looks at every pixel. */
bool image_is_box_mean(const call *job, int box_side);

#endif
