/* Sums of products, in the batches that masks.h describes.
 *
 * The file before this one gives `tallied`, a float or a vector of them, and SUMS, how many of
 * those go side by side. The host defines BATCH, and LONG_SUMS unless one batch is always enough.
 */

typedef struct {
    tallied sums[SUMS];   /* of this batch */
    tallied totals[SUMS]; /* of those before */
    tallied lost[SUMS];   /* what rounding has taken from the totals, after Kahan */
    int terms;
} tally;

INLINE void begin_tally(tally *count) {
    UNROLLED for (int i = 0; i < SUMS; i++) count->sums[i] = count->totals[i] = count->lost[i] = 0;
    count->terms = 0;
}

/* Comes before each run of terms that is not to be split. */
INLINE void make_room(tally *count, int terms) {
    if (LONG_SUMS && count->terms + terms > BATCH) {
        UNROLLED for (int i = 0; i < SUMS; i++) {
            tallied term = count->sums[i] + count->lost[i];
            tallied total = count->totals[i] + term;

            count->lost[i] =
                fabs(total) < INFINITY ? term - (total - count->totals[i]) : (tallied)0;
            count->totals[i] = total;
            count->sums[i] = 0;
        }
        count->terms = 0;
    }
    count->terms += terms;
}

/* Leaves the results in `sums`. */
INLINE void end_tally(tally *count) {
    if (!LONG_SUMS) return;
    UNROLLED for (int i = 0; i < SUMS; i++) count->sums[i] =
        count->totals[i] + (count->sums[i] + count->lost[i]);
}
