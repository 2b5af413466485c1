/* The sums that a frame's figures are made of.
 *
 * Pixels above a threshold are counted, not those within it, so that zeros can stand in for what
 * lies outside the frame. A step is the absolute difference of a pixel from the one above it, or
 * the one to its left. `partials` has each tile's sums, as ulong[frames][SUMS][tiles]. */

enum { BRIGHTER, CHANGED, BRIGHTNESS, DIFFERENCE, BORDER_STEPS, INNER_STEPS, SUMS };

#define BLOCK_SIDE 8

/* What a launch covers. Steps are in bytes. */
typedef struct {
    long frame_step, row_step, column_step;
    long previous_row_step, previous_column_step;
    long count, height, width;
    long across, parts; /* the patches or bands in a row of them, and in a frame */
    long tiles, run;
    int has_above, has_left;
    uint black_level, tolerance;
} survey;

/* A place in a frame, and the way to its neighbours. */
typedef struct {
    global const char *at;
    long row_step, column_step;
} spot;

INLINE spot moved(spot from, long rows, long columns) {
    from.at += rows * from.row_step + columns * from.column_step;
    return from;
}

INLINE spot frame_of(const survey *all, global const char *frames, long frame) {
    spot corner = {frames + frame * all->frame_step, all->row_step, all->column_step};
    return corner;
}

INLINE spot frame_before(const survey *all, global const char *frames, global const char *previous,
                         long frame) {
    spot corner = {previous, all->previous_row_step, all->previous_column_step};
    if (frame) corner = frame_of(all, frames, frame - 1);
    return corner;
}

#ifdef SIZE

#define LARGEST ((1u << 8 * SIZE) - 1)

INLINE uint pixel_at(spot from, long row, long column) {
    return *(global const pixel_t *)moved(from, row, column).at;
}

#endif

INLINE uint gap(uint a, uint b) {
    return max(a, b) - min(a, b);
}
