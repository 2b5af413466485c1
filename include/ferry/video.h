/* Figures that describe the frames of a video, from one plane of each, which is usually the luma.
 *
 *     double figures[FRAMES][FERRY_FRAME_FIGURES];
 *     ferry_array out = FERRY_OUT(&figures[0][0], FRAMES, FERRY_FRAME_FIGURES);
 *     ferry_frame_statistics(q, out, luma, NULL); */
#ifndef FERRY_VIDEO_H
#define FERRY_VIDEO_H

#include <ferry/op.h>

FERRY_BEGIN_

/* Where each figure stands in a frame's row of the output. FERRY_FRAME_FIGURES is part of the
 * output's shape, so it never changes: a later figure has to be asked for by an option. */
enum {
    FERRY_FRAME_BLACK = 0,      /* the share of pixels that are at most `black_level`, 0 to 1 */
    FERRY_FRAME_UNCHANGED = 1,  /* the share that are within `tolerance` of the frame before */
    FERRY_FRAME_BRIGHTNESS = 2, /* the mean pixel */
    FERRY_FRAME_DIFFERENCE = 3, /* the mean absolute difference from the frame before */

    /* The mean step between neighbours, across or down, that lie in different 8 x 8 blocks, over
     * the mean step between those in the same block. Blocks start at the first pixel. */
    FERRY_FRAME_BLOCKINESS = 4,
    FERRY_FRAME_FIGURES = 5
};

/* Both thresholds are in the pixels' own units, and are at most the type's largest value. */
typedef struct ferry_frame_options {
    uint32_t struct_size;
    uint32_t reserved;
    uint32_t black_level; /* by default only 0 is black */
    uint32_t tolerance;   /* by default only an equal pixel is unchanged */

    /* The frame before the first, of the same type, height and width, in any place. */
    const ferry_array *previous;
} ferry_frame_options;

/* `frames` is u8 or u16, as (count, height, width), and `out` is f64 or f32, as (count, 5). For one
 * frame they may be (height, width) and (5). A frame has at most 2^36 pixels.
 *
 * Each figure is a quotient of exact sums, taken in f64 on any device, so all devices give the same
 * bits. One that has no value is NaN: the two that need a frame before, where there is none, and
 * the blockiness of a frame that is flat or is only one block. Flat blocks that differ from each
 * other have an infinite blockiness. */
ferry_status ferry_frame_statistics(ferry_queue *queue, ferry_array out, ferry_array frames,
                                    const ferry_frame_options *options);

FERRY_END_

#endif
