/* What scan and select share: running sums over the tiles of a line.
 *
 * Each warp has a stretch of the tile, which it reads and scans in STEPS steps, one run to a lane.
 * The results wait in local memory until the sum before the stretch is known. They would take too
 * many registers: the more tiles a device holds at once, the less it matters that each one waits.
 *
 * A work-group takes a span of tiles, and needs the sum of the spans before it. If CHAINED, a span
 * is one tile, and the groups tell each other. Otherwise the kernel `total_spans` runs first, and
 * the host scans its totals. The program defines `total_t weigh(value_t)`, and `link_t` for sums
 * across spans. */

#define TILE (GROUP * STEPS * RUN)
#define BATCH (ON_CPU ? 1 : STEPS < 4 ? STEPS : 4)
#define EACH_BATCH(first) _Pragma("nounroll") for (int first = 0; first < STEPS; first += BATCH)
#define STEP_OFFSET(step) ((WARP_ID * STEPS + (step)) * (WARP * RUN) + LANE * RUN)

/* `sums` is the chain's trees or the scanned totals. Each line starts from its `carried` sum, if
 * those are given, and leaves its own in `ends`. */
#define SPANS                                                                                      \
    ARRAY(sums), ARRAY(carried), ARRAY(ends), long length, long rounds, long spans, long tree_size

typedef struct {
    uint line;
    uint number;
    long start;
    long end;
} span;

INLINE span span_of(uint group, long length, long rounds, uint spans) {
    span own;

    own.line = group < spans ? 0 : group / spans;
    own.number = group - own.line * spans;
    own.start = own.number * rounds * TILE;
    own.end = min(own.start + rounds * TILE, length);
    return own;
}

/* Reads BATCH steps of a tile that has `count` elements, so that their loads overlap. */
INLINE void read_batch(const walk *path, place row, long start, int count, int first,
                       value_t values[BATCH][RUN]) {
    if (count == TILE) {
        UNROLLED for (int i = 0; i < BATCH; i++) {
            read_run(path, row, start + STEP_OFFSET(first + i), RUN, NOTHING, values[i]);
        }
    } else {
        UNROLLED for (int i = 0; i < BATCH; i++) {
            read_run(path, row, start + STEP_OFFSET(first + i), count - STEP_OFFSET(first + i),
                     NOTHING, values[i]);
        }
    }
}

INLINE total_t add_up(total_t *weights) {
    UNROLLED for (int width = RUN / 2; width; width /= 2) {
        UNROLLED for (int i = 0; i < width; i++) {
            weights[i] += weights[i + width];
        }
    }
    return weights[0];
}

/* Gives the sum of the stretch up to this lane's run, and moves `*sum` on to the next step. */
INLINE total_t scan_step(const value_t *values, total_t *sum) {
    total_t weights[RUN];
    UNROLLED for (int i = 0; i < RUN; i++) {
        weights[i] = weigh(values[i]);
    }
    total_t scanned = warp_scan(add_up(weights));
    total_t before = WARP > 1 ? *sum + warp_before(scanned) : *sum;

    *sum += warp_all(scanned);
    return before;
}

#define COUNT(from, own) (int)min(own.end - (from), (long)TILE)

#if CHAINED

#define BEGIN_SPAN(own)                                                                            \
    local uint ticket;                                                                             \
    local link_t told;                                                                             \
    span own = span_of(take_ticket(FIRST(ulong, sums), &ticket), length, 1, spans)
#define EACH_TILE(from, own) for (long from = own.start, once = 1; once; once = 0)
#define SPAN_SUM 0
#define LEARN_EARLIER(own, total)                                                                  \
    chained_sum(FIRST(ulong, sums) + 1 + own.line * tree_size, own, spans, total, &told)

INLINE link_t chained_sum(global ulong *tree, span own, uint spans, link_t total,
                          local link_t *told) {
    if (WARP_ID == 0) {
        link_t earlier = sum_of_earlier(tree, own.number, spans, total);
        if (LANE == 0) *told = earlier;
    }
    group_sync();
    return *told;
}

#else

#define BEGIN_SPAN(own) span own = span_of(GROUP_ID, length, rounds, spans)
#define EACH_TILE(from, own) for (long from = own.start; from < own.end; from += TILE)
#define SPAN_SUM (sums_buffer ? FIRST(link_t, sums)[GROUP_ID] : 0)
#define LEARN_EARLIER(own, total) 0

/* This work-item's share of a tile's total. */
INLINE total_t weigh_tile(const walk *path, place row, long start, int count) {
    total_t weights[RUN];

    UNROLLED for (int i = 0; i < RUN; i++) {
        weights[i] = 0;
    }
    EACH_BATCH(first) {
        value_t values[BATCH][RUN];
        read_batch(path, row, start, count, first, values);
        UNROLLED for (int i = 0; i < BATCH * RUN; i++) {
            weights[i % RUN] += weigh(values[i / RUN][i % RUN]);
        }
    }
    return add_up(weights);
}

KERNEL void total_spans(WALK, SPANS) {
    BEGIN_WALK(path);
    BEGIN_SPAN(own);
    local total_t room[GROUP_ROOM];
    place row = seek_row(path, own.line);
    total_t total = 0;

    EACH_TILE(start, own) {
        total += weigh_tile(path, row, start, COUNT(start, own));
    }
    total = group_reduce(total, room);
    if (ITEM == 0) FIRST(link_t, sums)[GROUP_ID] = total;
}

#endif

#define SUM_AT_START(own) ((carried_buffer ? FIRST(link_t, carried)[own.line] : 0) + SPAN_SUM)
#define END_SPAN(own, sum)                                                                         \
    if (ends_buffer && ITEM == 0 && own.end == length) FIRST(link_t, ends)[own.line] = (sum)
