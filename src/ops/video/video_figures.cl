/* Adds up the sums of a frame's tiles, with a work-group for each frame. After the frame's last
 * region they become its figures, and until then they wait in `totals`. */

/* As in <ferry/video.h>. */
enum { BLACK, UNCHANGED, MEAN, MEAN_DIFFERENCE, BLOCKINESS, FIGURES };

/* Each sum is shared among so many work-items. */
#define TEAM (GROUP >= 8 ? GROUP / 8 : 1)

INLINE real mean_of(ulong sum, long count) {
    return quotient(real_of(sum), real_of(count));
}

KERNEL void settle(ARRAY(figures), ARRAY(totals), ARRAY(partials), long tiles, long is_first,
                   long is_last, long has_previous, long figure_size, long pixels, long borders,
                   long inner_steps) {
    local ulong shares[SUMS * TEAM];
    local ulong sums[SUMS];
    long frame = GROUP_ID;

    for (int i = ITEM; i < SUMS * TEAM; i += GROUP) {
        long first = (frame * SUMS + i / TEAM) * tiles;
        ulong share = 0;
        _Pragma("unroll 8") for (long tile = i & (TEAM - 1); tile < tiles; tile += TEAM) share +=
            FIRST(const ulong, partials)[first + tile];
        shares[i] = share;
    }
    group_sync();
    for (int i = ITEM; i < SUMS; i += GROUP) {
        ulong sum = is_first ? 0 : FIRST(ulong, totals)[frame * SUMS + i];
        for (int member = 0; member < TEAM; member++)
            sum += shares[i * TEAM + member];
        sums[i] = sum;
        if (!is_last) FIRST(ulong, totals)[frame * SUMS + i] = sum;
    }
    group_sync();

    /* The first five sums are in the order of the figures. */
    for (int i = ITEM; i < (is_last ? FIGURES : 0); i += GROUP) {
        ulong sum = i == BLACK || i == UNCHANGED ? pixels - sums[i] : sums[i];
        real figure = mean_of(sum, i == BLOCKINESS ? borders : pixels);

        if (i == BLOCKINESS) figure = quotient(figure, mean_of(sums[INNER_STEPS], inner_steps));
        if ((i == UNCHANGED || i == MEAN_DIFFERENCE) && !frame && !has_previous) figure = NO_VALUE;
        if (figure_size == 8) FIRST(ulong, figures)[frame * FIGURES + i] = figure;
        else FIRST(uint, figures)[frame * FIGURES + i] = narrowed(figure);
    }
}
