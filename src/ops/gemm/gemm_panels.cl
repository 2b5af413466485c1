/* Products on a CPU, in the loops of Goto and BLIS.
 *
 * A work-group is one work-item, which owns a patch of C and a slice of the depth. It packs a block
 * of B as wide as the patch into strips that stay in the second cache. It then packs A a few rows
 * at a time, and takes each tile's rows, which stay in the first cache, past every strip.
 *
 * Each core packs for itself, into ROOM bytes of local memory, which a CPU runtime keeps for each
 * thread. So cores never wait for each other, and a product is one launch with no scratch. An f16
 * patch keeps its sums there too, from one block of the depth to the next, to be rounded once. */

typedef struct span {
    long start, stop;
} span;

typedef struct patch {
    global result_t *c;
    source a, b; /* their lines are rows */
    span rows, columns, depth;
    long block_rows, block_depth;
    bool lower;
} patch;

/* One of `parts` nearly equal parts, each a multiple of `unit` but for the last. */
INLINE span part_of(span whole, long unit, long part, long parts) {
    long units = divide_up(whole.stop - whole.start, unit);
    span piece = {whole.start + part * units / parts * unit,
                  min(whole.start + (part + 1) * units / parts * unit, whole.stop)};

    return piece;
}

INLINE source block_of(source matrix, long row, long rows, long column, long columns) {
    matrix.first += row * matrix.line_step + column * matrix.step;
    matrix.lines = rows;
    matrix.length = columns;
    return matrix;
}

/* The lanes past the last column are zeroed, as stale ones might be slow to multiply. */
INLINE void pack_strips(packing strips, source block) {
    if (block.length % PER_VECTOR) {
        local vector_t *last = (local vector_t *)place_of(strips, 0, block.length & -PER_VECTOR);

        ROLLED for (long k = 0; k < block.lines; k++) last[k * TILE_VECTORS] = 0;
    }
    pack(strips, block);
}

/* Takes a tile past the strips of so many columns. */
static __attribute__((noinline)) void multiply_row(tile t, long columns, long strip_vectors,
                                                   const finish *how) {
    ROLLED for (long left = columns; left > 0; left -= TILE_COLUMNS) {
        t.columns = min(left, (long)TILE_COLUMNS);
        multiply_tile(t, how);
        t.b += strip_vectors;
        t.kept += HALF_RESULT * REAL_ROWS * TILE_VECTORS;
        t.c += TILE_COLUMNS * how->column_step;
    }
}

/* The room holds the strips, then the rows of A, then the sums that are kept. Each strip and row is
 * padded, so that they do not all fall into the same sets of the cache. */
INLINE void multiply_patch(patch p, finish how, local vector_t *room) {
    long columns = p.columns.stop - p.columns.start;
    long strip_count = divide_up(columns, TILE_COLUMNS);
    long strip_vectors = (p.block_depth + 1) * TILE_VECTORS;
    long row_vectors = p.block_depth / PER_VECTOR + TILE_VECTORS;
    local vector_t *rest = room + strip_count * strip_vectors;
    packing strips = {(local real_t *)room, TILE_VECTORS * LANES, strip_vectors * LANES};
    packing rows = {(local real_t *)rest, row_vectors * LANES, TILE_VECTORS * LANES};
    tile t = {.b = room, .pitch = rows.line_step};

    for (long k = p.depth.start; k < p.depth.stop; k += p.block_depth) {
        t.depth = min(p.block_depth, p.depth.stop - k);
        t.kept = rest + p.block_rows * row_vectors;
        how.resumes = k > p.depth.start;
        how.pauses = k + t.depth < p.depth.stop;
        if (how.resumes && !HALF_RESULT) how.beta = ONE;
        pack_strips(strips, block_of(p.b, k, t.depth, p.columns.start, columns));

        for (long top = p.rows.start; top < p.rows.stop; top += p.block_rows) {
            long bottom = min(top + p.block_rows, p.rows.stop);

            pack(rows, block_of(p.a, top, bottom - top, k, t.depth));
            for (long row = top; row < bottom; row += TILE_ROWS) {
                long wanted = divide_up(row + TILE_ROWS - p.columns.start, TILE_COLUMNS);

                t.rows = min((long)TILE_ROWS, bottom - row);
                t.a = rows.first + (row - top) * t.pitch;
                t.c = p.c + row * how.row_step + p.columns.start * how.column_step;
                multiply_row(t, p.lower ? min(columns, wanted * TILE_COLUMNS) : columns,
                             strip_vectors, &how);
                t.kept += HALF_RESULT * strip_count * REAL_ROWS * TILE_VECTORS;
            }
        }
    }
}

/* Takes the next digit off a number. */
INLINE long next_digit(long *number, long base) {
    long rest = *number / base;
    long digit = *number - rest * base;

    *number = rest;
    return digit;
}

/* In a lower triangle, a work-item takes a band of columns and its mirror image, whose heights add
 * up to the same for all. */
KERNEL void multiply_panels(MATRIX(c), MATRIX(a), MATRIX(b), long batch, long rows, long columns,
                            long depth, long batch_parts, long row_parts, long column_parts,
                            long slices, long slice_step, long block_rows, long block_depth,
                            long lower, long conjugate_a, long conjugate_b, sum_t alpha,
                            sum_t beta) {
    local vector_t room[ROOM / sizeof(vector_t)];
    long number = GROUP_ID;
    long row_part = next_digit(&number, row_parts);
    long column_part = next_digit(&number, lower ? column_parts / 2 : column_parts);
    long slice = next_digit(&number, slices);
    span members = part_of((span){0, batch}, 1, number, batch_parts);
    finish how = {c_row_step, c_column_step, alpha, beta, 1 - 2 * conjugate_a, 1 - 2 * conjugate_b};
    patch p = {.a = {.line_step = a_row_step, .step = a_column_step},
               .b = {.line_step = b_row_step, .step = b_column_step},
               .depth = part_of((span){0, depth}, TILE_COLUMNS, slice, slices),
               .block_rows = block_rows,
               .block_depth = block_depth,
               .lower = lower};

    ROLLED for (long band = 0; band <= lower; band++) {
        p.columns = part_of((span){0, columns}, TILE_COLUMNS,
                            band ? column_parts - 1 - column_part : column_part, column_parts);
        p.rows = part_of((span){lower ? p.columns.start : 0, rows}, TILE_ROWS, row_part, row_parts);
        if (p.rows.start >= p.rows.stop || p.columns.start >= p.columns.stop) continue;

        for (long member = members.start; member < members.stop; member++) {
            p.c = MEMBER(result_t, c, member) + slice * slice_step;
            p.a.first = MEMBER(factor_t, a, member);
            p.b.first = MEMBER(factor_t, b, member);
            multiply_patch(p, how, room);
        }
    }
}
