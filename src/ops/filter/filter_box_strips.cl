/* Exact means of boxes in one pass, at a cost that does not depend on the box.
 *
 * A group walks along a strip of rows, and each work-item keeps the running sums of its PIXELS
 * columns in registers. For each row they go to local memory. A box's sum less that of the box to
 * its left is one column less another, so a scan of those differences gives all the boxes. The
 * first `halo` work-items only feed the others. Every other strip is walked upwards, so that
 * neighbours read the rows that they share at the same time.
 *
 * The host defines BY_FLOAT, for sums that f32 can divide exactly enough, and TIES, for an even
 * area. */

/* Each work-item's columns are followed by a gap, which keeps them in different banks. Before the
 * first work-item's there are zeros. */
#define STRIDE (PIXELS + 1)
#define ZEROS ((GROUP / 2 + 1) * STRIDE)

/* The rows that are read at once at a strip's start. */
#define BATCH 5

typedef union {
#if VECTORS && COLUMN_WORDS == 4
    uint4 all;
#elif VECTORS && COLUMN_WORDS == 2
    uint2 all;
#else
    struct {
        uint words[COLUMN_WORDS];
    } all;
#endif
    uint words[COLUMN_WORDS];
} column;

typedef struct {
    uint area;
    uint inverse; /* 2^32 over the area, rounded down, and less than 2^32 */
    float share;
} divisor;

/* Where the columns lie that enter and leave each pixel's box, in bytes from the work-item's own.
 */
typedef struct {
    int entering;
    int leaving;
} reach;

typedef struct {
    reach of[PIXELS];
} reaches;

/* A sum's bits are those of a subnormal float, whose products round to whole numbers. NVIDIA
 * multiplies those at full speed. Other sums that become floats are given their exponent once for
 * each work-item. */
#define BY_SUBNORMAL (BY_FLOAT && PTX && !TIES)
#define BIAS (BY_FLOAT && !BY_SUBNORMAL && !NARROW ? FLOAT_BASE : 0)

/* The result is in the low bits. */
INLINE uint rounded_mean(totals box, int channel, divisor by) {
    uint sum = box.words[channel % TOTALS];
#if BY_SUBNORMAL
    float mean = as_float(!NARROW ? sum : channel < TOTALS ? sum & 0xffff : sum >> 16);
    __asm__("mul.rn.f32 %0, %0, %1;" : "+f"(mean) : "f"(by.share));
    return as_uint(mean);
#elif BY_FLOAT
    float total = NARROW ? part_as_float(sum, channel / TOTALS, 2) : above_base(sum);
    if (!TIES) return as_uint(fma(total, by.share, ROUNDER));

    /* One step of Newton's makes a tie exact. */
    float mean = total * by.share;
    return as_uint(fma(fma(-mean, (float)by.area, total), by.share, mean) + ROUNDER);
#else
    uint mean = mul_hi(sum, by.inverse);
    uint rest = sum - mean * by.area;

    if (rest >= by.area) {
        mean++;
        rest -= by.area;
    }
    return mean + (2 * rest + (TIES ? mean & 1 : 0) > by.area);
#endif
}

/* BIAS, and the totals of the work-items before this one. All have then read their columns. */
INLINE totals totals_before(totals own, local totals *room) {
#if WARP > 1
    totals scanned = own;
    totals before;

    UNROLLED for (int i = 0; i < TOTALS; i++) {
        scanned.words[i] = warp_sum_up(own.words[i]);
        before.words[i] = scanned.words[i] - own.words[i] + BIAS;
    }
    if (WARPS > 1 && LANE == WARP - 1) room[WARP_ID] = scanned;
    group_sync();
    UNROLLED for (int warp = 0; warp < WARPS - 1; warp++) {
        if (warp < WARP_ID) before = combine(before, room[warp]);
    }
#else
    totals all;
    totals before = group_scan(own, room, &all);

    UNROLLED for (int i = 0; i < TOTALS; i++) before.words[i] += BIAS;
#endif
    return before;
}

INLINE void add_pixels(column *sums, const raw *entering, const raw *leaving) {
    UNROLLED for (int i = 0; i < PIXELS * COLUMN_WORDS; i++) {
        int pixel = i / COLUMN_WORDS;
        int word = i % COLUMN_WORDS;
        sums[pixel].words[word] +=
            column_word(entering, pixel, word) - column_word(leaving, pixel, word);
    }
}

INLINE column column_at(local const column *own, int bytes) {
    column found;

    found.all = ((local const column *)((local const char *)own + bytes))->all;
    return found;
}

INLINE void take_means(local const column *own, local totals *room, const reaches *columns,
                       divisor by, uint *means) {
    totals running[PIXELS];
    totals sum = identity();

    UNROLLED for (int pixel = 0; pixel < PIXELS; pixel++) {
        column entering = column_at(own, columns->of[pixel].entering);
        column leaving = column_at(own, columns->of[pixel].leaving);

        UNROLLED for (int i = 0; i < TOTALS; i++) {
            uint added = entering.words[i % COLUMN_WORDS];
            uint taken = leaving.words[i % COLUMN_WORDS];
            sum.words[i] = TOTALS == COLUMN_WORDS
                               ? sum.words[i] + added - taken
                               : add_halves(sum.words[i], added, taken, i / COLUMN_WORDS);
        }
        running[pixel] = sum;
    }

    totals before = totals_before(sum, room);
    UNROLLED for (int pixel = 0; pixel < PIXELS; pixel++) {
        totals box = combine(before, running[pixel]);
        UNROLLED for (int i = 0; i < CHANNELS; i++) means[pixel * CHANNELS + i] =
            rounded_mean(box, i, by);
    }
}

/* Pixels that no box needs are taken from the row's start, which costs least. */
INLINE origin find_origin(const source *image, local int *columns, int x, int needed) {
    origin from = {x >= 0 && x + PIXELS <= image->width, x * CHANNELS, columns,
                   (uint)image->outside * (IN_SIZE == 1 ? 0x01010101 : 0x00010001)};

    if (x >= needed && image->width >= PIXELS) {
        from.direct = true;
        from.first = 0;
    }
    if (ALIGNED && from.direct) return from;
    _Pragma("unroll 1") for (int pixel = 0; pixel < PIXELS; pixel++) columns[pixel * GROUP] =
        fold_column(image, x + pixel, 0);
    return from;
}

KERNEL void blur_strips(BAND, mask_sizes box, divisor by, long strip_rows, long tiles_across,
                        reaches box_columns) {
    local column shared_sums[ZEROS + GROUP * STRIDE];
    local int columns[PIXELS * GROUP];
    local totals room[GROUP_ROOM];
    local column *own = shared_sums + ZEROS + ITEM * STRIDE;
    source image = SOURCE;
    const raw nothing = {{0}};
    const column zero = {0};
    column sums[PIXELS];

    int right = box.columns - 1 - box.left;
    int items_before = (box.left + PIXELS - 1) / PIXELS;
    int items_after = (right + PIXELS - 1) / PIXELS;
    int halo = items_before + items_after;
    int strip = (int)((uint)GROUP_ID / (uint)tiles_across);
    int tile = (int)GROUP_ID - strip * (int)tiles_across;
    int x = (tile * (GROUP - halo) + ITEM - halo) * PIXELS;
    int stored = ITEM < halo ? 0 : (sizes.width - x) * CHANNELS;
    origin from =
        find_origin(&image, columns + ITEM, x + items_after * PIXELS, sizes.width + right);

    int rows = min((int)strip_rows, sizes.rows - strip * (int)strip_rows);
    int step = strip % 2 ? 1 : -1;
    int row = strip * (int)strip_rows + (step < 0 ? rows - 1 : 0);
    int rear = sizes.first + row + (step > 0 ? -box.top : box.rows - 1 - box.top);

    /* Away from the edges, rows follow each other in memory. */
    int far = rear + (rows + box.rows - 1) * step;
    bool plain = ALIGNED && from.direct && min(rear, far) >= 0 && max(rear, far) < sizes.height;
    long pitch = step * in_pitch;
    global const char *start =
        (global const char *)(source_row(&image, plain ? rear : 0) + from.first);
    global char *to = (global char *)(ROW_OF(in_t, out, row) + x * CHANNELS);

    UNROLLED for (int i = 0; i < ZEROS; i += GROUP) {
        if (i + ITEM < ZEROS) shared_sums[i + ITEM].all = zero.all;
    }
    UNROLLED for (int pixel = 0; pixel < PIXELS; pixel++) sums[pixel] = zero;

    _Pragma("unroll 1") for (int taken = 0; plain && taken < box.rows; taken += BATCH) {
        raw batch[BATCH];

        UNROLLED for (int i = 0; i < BATCH; i++) {
            batch[i] = nothing;
            if (taken + i < box.rows) batch[i] = load_direct(start + (taken + i) * pitch);
        }
        UNROLLED for (int i = 0; i < BATCH; i++) add_pixels(sums, &batch[i], &nothing);
    }
    _Pragma("unroll 1") for (int taken = 0; !plain && taken < box.rows; taken += 2) {
        raw first = load_pixels(&image, &from, rear + taken * step);
        raw second = nothing;

        if (taken + 1 < box.rows) second = load_pixels(&image, &from, rear + (taken + 1) * step);
        add_pixels(sums, &first, &nothing);
        add_pixels(sums, &second, &nothing);
    }

    /* The next row's pixels are on their way while this one is made. */
    global const char *front = start + box.rows * pitch;
    _Pragma("unroll 1") for (int left = rows; left > 0; left--) {
        raw entering, leaving;
        uint means[ELEMENTS];

        if (plain) {
            entering = load_direct(front);
            leaving = load_direct(start);
        } else {
            entering = load_pixels(&image, &from, rear + box.rows * step);
            leaving = load_pixels(&image, &from, rear);
        }
        UNROLLED for (int pixel = 0; pixel < PIXELS; pixel++) own[pixel].all = sums[pixel].all;
        group_sync();
        take_means(own, room, &box_columns, by, means);
        store_pixels((global in_t *)to, means, stored);
        add_pixels(sums, &entering, &leaving);
        rear += step;
        start += pitch;
        front += pitch;
        to += step * out_pitch;
    }
}
