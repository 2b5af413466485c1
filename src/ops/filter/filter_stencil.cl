/* How a small window, whose size is known when compiling, is moved over a band.
 *
 * In the interior, where no window meets an edge, a work-item makes four neighbouring elements of
 * STRIP_ROWS rows, all in registers. It takes its neighbours' elements from the cache, so there is
 * no local memory and no barrier. The first groups of the launch make the frame around the
 * interior, with a work-item for each element.
 *
 * The host defines the window's reach in pixels as LEFT, RIGHT, TOP and BOTTOM; ACROSS, the
 * work-items side by side in a group; and ALIGNED, if four elements can be moved as one. */

#define BEFORE (LEFT * CHANNELS)
#define AFTER (RIGHT * CHANNELS)
#define WINDOW (BEFORE + 4 + AFTER)

/* Elements and rows of the output. It is empty, or at least STRIP_ROWS high. */
typedef struct {
    int left;
    int right;
    int top;
    int bottom;
} rectangle;

#define STENCIL rectangle interior, long frame_groups, long groups_across

typedef struct {
    int row;
    int element;
    int taken; /* rows at its top that the strip above it writes */
} place;

/* The frame is the rows above and below the interior, and then the two sides. */
INLINE bool place_in_frame(band_sizes sizes, rectangle interior, place *at) {
    int length = sizes.width * CHANNELS;
    int inner_rows = interior.bottom - interior.top;
    int inner_length = interior.right - interior.left;
    long index = GROUP_ID * GROUP + ITEM;
    long on_sides = index - (long)(sizes.rows - inner_rows) * length;

    if (on_sides >= (long)inner_rows * (length - inner_length)) return false;
    long position = on_sides < 0 ? index : on_sides;
    int run = on_sides < 0 ? length : length - inner_length;
    at->row = (int)(position / run);
    at->element = (int)((uint)position - (uint)at->row * (uint)run);
    if (on_sides >= 0) {
        at->row += interior.top;
        if (at->element >= interior.left) at->element += inner_length;
    } else if (at->row >= interior.top) {
        at->row += inner_rows;
    }
    return true;
}

/* Work-items are counted from the row's start, so that a warp's accesses fill whole lines. The last
 * strip is moved up until it fits. */
INLINE bool place_in_interior(rectangle interior, int group, int groups_across, place *at) {
    int down = (int)((uint)group / (uint)groups_across);
    int row = interior.top + (down * (GROUP / ACROSS) + (int)((uint)ITEM / ACROSS)) * STRIP_ROWS;

    at->element = 4 * ((group - down * groups_across) * ACROSS + (ITEM & (ACROSS - 1)));
    at->row = min(row, interior.bottom - STRIP_ROWS);
    at->taken = row - at->row;
    return at->element >= interior.left && at->element < interior.right && row < interior.bottom;
}

/* Four elements that are aligned, of which those from `start` up to `stop` are needed. */
INLINE void load_quad(global const in_t *from, int start, int stop, float *values) {
#if IN_SIZE == 4
    if (start >= 2 || stop <= 2) {
        float2 pair = ((global const float2 *)from)[start >= 2];
        UNROLLED for (int i = 0; i < 4; i++) values[i] = i % 2 ? pair.y : pair.x;
    } else {
        float4 quad = *(global const float4 *)from;
        values[0] = quad.x;
        values[1] = quad.y;
        values[2] = quad.z;
        values[3] = quad.w;
    }
#elif IN_SIZE == 2
    uint2 words = *(global const uint2 *)from;
    UNROLLED for (int i = 0; i < 4; i++) values[i] =
        part_as_float(i < 2 ? words.x : words.y, i % 2, 2);
#else
    uint word = *(global const uint *)from;
    UNROLLED for (int i = 0; i < 4; i++) values[i] = part_as_float(word, i, 1);
#endif
}

/* Reads the WINDOW elements around the four at `*own`, and moves that down a row. */
INLINE void load_window(global const in_t **own, long pitch, float *window) {
#if ALIGNED
    UNROLLED for (int first = -((BEFORE + 3) / 4 * 4); first < 4 + AFTER; first += 4) {
        float values[4];

        load_quad(*own + first, -BEFORE - first, 4 + AFTER - first, values);
        UNROLLED for (int i = 0; i < 4; i++) {
            if (first + i >= -BEFORE && first + i < 4 + AFTER)
                window[BEFORE + first + i] = values[i];
        }
    }
#else
    UNROLLED for (int i = 0; i < WINDOW; i++) window[i] = (float)(*own)[i - BEFORE];
#endif
    *own = (global const in_t *)((global const char *)*own + pitch);
}

/* Rounds four floats to `type`, and writes them. */
#if ALIGNED
#define STORE_QUAD(type, to, values)                                                               \
    *(global PASTE(type, 4) *)(to) =                                                               \
        (PASTE(type, 4))(TO(type, (values)[0]), TO(type, (values)[1]), TO(type, (values)[2]),      \
                         TO(type, (values)[3]))
#else
#define STORE_QUAD(type, to, values)                                                               \
    UNROLLED for (int each = 0; each < 4; each++)(to)[each] = TO(type, (values)[each])
#endif

/* The window's columns for an element anywhere in the row. */
INLINE void fold_window(const source *image, int element, int *columns) {
    int x = pixel_of(element);

    UNROLLED for (int i = 0; i <= LEFT + RIGHT; i++) columns[i] =
        fold_column(image, x - LEFT + i, element - x * CHANNELS);
}
