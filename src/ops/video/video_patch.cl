/* A patch: the ROWS rows of 16 bytes that one work-item holds of a frame, and how it is loaded.
 *
 * LOAD is the bytes of a load: 16 where rows are aligned, 4 where their pixels only lie side by
 * side, and 1 for a pixel at a time. With RAGGED a patch may reach past the frame, and is zero
 * there. Patches follow each other along the rows, so a work-item gets the column to its left from
 * the lane before. The first lane's is the seam, whose rows the warp's lanes share among them. */

#define COLUMNS (16 / SIZE)
#define SEAM_ROWS (WARP > 1 ? 1 : ROWS)

typedef struct {
    uint words[ROWS][4];
    uint above[4];
    uint seam[SEAM_ROWS][2];
} patch;

/* Where a work-item's patch lies, in every frame. */
typedef struct {
    long top, left;
    int rows, columns; /* that are inside the frame */
    bool has_above, has_left;
} outline;

INLINE outline outline_of(const survey *all, long part) {
    long band = part < UINT_MAX && all->across < UINT_MAX ? (uint)part / (uint)all->across
                                                          : part / all->across;
    outline own = {band * ROWS, (part - band * all->across) * COLUMNS, ROWS, COLUMNS};

    if (RAGGED) own.rows = min(all->height - own.top, (long)ROWS);
    if (RAGGED) own.columns = min(all->width - own.left, (long)COLUMNS);
    own.has_above = own.top || all->has_above;
    own.has_left = own.left || all->has_left;
    return own;
}

/* The bits of a row's word that are inside the frame. */
INLINE uint inside(const outline *own, int word) {
    int pixels = clamp(own->columns - word * PER_WORD, 0, PER_WORD);
    return !RAGGED || pixels == PER_WORD ? ~0u : (1u << pixels * BITS) - 1;
}

/* A row of a patch whose corner is aligned, and whose `row_step` is an int. In C, compilers split
 * the load in four, and keep each row's offset in two registers. */
INLINE void load_vector(uint *words, spot corner, int row) {
#if PTX
    __asm__ volatile("{ .reg .s64 at; mad.wide.s32 at, %5, %6, %4;"
                     "ld.global.nc.v4.u32 {%0, %1, %2, %3}, [at]; }"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "l"(corner.at), "r"((int)corner.row_step), "r"(row));
#else
    uint4 vector = *(global const uint4 *)moved(corner, row, 0).at;
    words[0] = vector.x;
    words[1] = vector.y;
    words[2] = vector.z;
    words[3] = vector.w;
#endif
}

INLINE void load_row(uint *words, const outline *own, spot corner, int number) {
    spot row = moved(corner, number, 0);

#if LOAD == 16
    load_vector(words, corner, number);
#elif LOAD == 4
    int skew = (size_t)row.at & 3;
    global const uint *aligned = (global const uint *)(row.at - skew);
    uint loaded[5];
    UNROLLED for (int i = 0; i < 5; i++) {
        loaded[i] = 4 * i < skew + own->columns * SIZE ? aligned[i] : 0;
    }
    UNROLLED for (int i = 0; i < 4; i++) {
        words[i] = upsample(loaded[i + 1], loaded[i]) >> 8 * skew;
    }
#else
    UNROLLED for (int i = 0; i < 4; i++) {
        words[i] = 0;
        _Pragma("nounroll") for (int j = 0; j < min(PER_WORD, own->columns - i * PER_WORD); j++)
            words[i] |= pixel_at(row, 0, i * PER_WORD + j) << j * BITS;
    }
#endif
}

INLINE void load_rows(patch *to, const outline *own, spot corner) {
    UNROLLED for (int row = 0; row < ROWS; row++) {
        UNROLLED for (int i = 0; i < 4; i++) to->words[row][i] = 0;
        if (row < own->rows) load_row(to->words[row], own, corner, row);
    }
}

INLINE void load_seam(uint *pair, const outline *first, spot frame, int row) {
    bool joins = first->has_left && row < first->rows;

    pair[0] = joins ? pixel_at(frame, first->top + row, first->left - 1) : 0;
    pair[1] = joins ? pixel_at(frame, first->top + row, first->left) : 0;
}

/* Where the frame ends, a pixel stands in for its missing neighbour, and so makes no step. */
INLINE void load_patch(patch *to, const outline *own, const outline *first, spot frame) {
    spot corner = moved(frame, own->top, own->left);

    load_rows(to, own, corner);
    load_row(to->above, own, corner, own->has_above ? -1 : 0);
#if WARP > 1
    load_seam(to->seam[0], first, frame, LANE);
#else
    UNROLLED for (int row = 0; row < ROWS; row++) load_seam(to->seam[row], first, frame, row);
#endif
}

INLINE uint steps_on_seam(const patch *now) {
    uint sum = gap(now->seam[0][0], now->seam[0][1]);

#if WARP == 1
    UNROLLED for (int row = 1; row < ROWS; row++) sum += gap(now->seam[row][0], now->seam[row][1]);
#endif
    return sum;
}

/* Zeroes what lies right of the frame. It is apart from the loads, which are then not waited for.
 */
INLINE void trim(patch *loaded, const outline *own) {
    UNROLLED for (int i = 0; i < 4; i++) {
        loaded->above[i] &= inside(own, i);
        UNROLLED for (int row = 0; row < ROWS; row++) {
            loaded->words[row][i] &= inside(own, i);
        }
    }
}
