/* The passes that read a piece of the table. */
#include "ops/cov/moments.h"
#include "ops/matrix/product.h"

extern const fy_embedded fy_cov_narrow_cl;

enum {
    /* The mean of one row in 16 is at most sqrt(15) deviations from that of all. So the squares
     * about it are at most 16 times too large, and far less unless the rows conspire. */
    ROWS_PER_SAMPLED = 16,
    FEWEST_SAMPLED = 1 << 18, /* elements; of fewer, all are taken */

    GPU_WIDEST_NARROW = 64,
    CPU_WIDEST_NARROW = 16,
    SECTORS_RUN = 16, /* the fewest lanes along a column */
    LONGEST_SERIAL = 512,
    ITEMS_PER_UNIT = 4096,

    LONGEST_CHUNK = 4096, /* rows that one product adds up */
    CHUNK_MULTIPLE = 32,
    PITCH_MULTIPLE = 32,
    TEAMS_IN_RUN = 64,
    CPU_SPAN = 64,
    CPU_STREAMS = 4
};

static int64_t rounded_up(int64_t number, int64_t multiple) {
    return fy_divide_up(number, multiple) * multiple;
}

static bool lies_by_rows(const fy_matrix *piece) {
    return piece->columns > 1 && fy_abs(piece->column_step) <= fy_abs(piece->row_step);
}

static bool is_narrow(const fy_device *device, int64_t columns) {
    return columns <= (fy_is_host(device) ? CPU_WIDEST_NARROW : GPU_WIDEST_NARROW);
}

/* Teams for one segment of `count` sums, in which a work-item adds about `serial` rows. */
static fy_teams teams_for(const fy_moments *moments, const fy_matrix *piece, int64_t count,
                          int64_t serial, int64_t run) {
    int64_t lanes = fy_divide_up(piece->rows, serial);

    if (!lies_by_rows(piece)) return fy_teams_along(moments->job.group, count, fy_min(lanes, run));
    return fy_teams_across(moments->job.group, count, lanes, fy_min(count, run));
}

/* Reads one segment in `one_in`, and counts its rows. `centred` has no block if it is not wanted.
 */
static ferry_status add_columns(fy_moments *moments, const fy_matrix *piece,
                                const fy_matrix *centred, int64_t one_in, fy_operand *partials,
                                int64_t *rows) {
    fy_job *job = &moments->job;
    bool on_cpu = fy_is_host(job->op->device);
    int64_t width = !on_cpu ? 1 : lies_by_rows(piece) ? FY_COV_WIDEST_BAND : CPU_STREAMS;
    int64_t bands = fy_divide_up(piece->columns, width);
    int64_t serial = on_cpu ? CPU_SPAN : (one_in > 1 ? 1 : 4) * (int64_t)FY_COV_COLUMN_STEPS;
    fy_teams teams = teams_for(moments, piece, bands, serial, TEAMS_IN_RUN);
    int64_t span = teams.lanes * serial;
    int64_t whole = (piece->rows - 1) / (span * one_in);

    *rows = whole * span + fy_min(span, piece->rows - whole * span * one_in);
    teams.count *= whole + 1;
    ferry_status status =
        fy_op_scratch(job->op, piece->type, FERRY_SHAPE(whole + 1, piece->columns), partials);
    if (status) return status;

    fy_job_matrix(job, piece);
    fy_job_matrix(job, centred);
    fy_job_array(job, &moments->notes);
    fy_job_array(job, partials);
    fy_job_long(job, piece->rows);
    fy_job_long(job, centred->rows);
    fy_job_long(job, piece->columns);
    fy_job_long(job, width);
    fy_job_long(job, bands);
    fy_job_long(job, span);
    fy_job_long(job, span * one_in);
    return fy_teams_run(job, "add_columns", &teams);
}

ferry_status fy_cov_sample(fy_moments *moments, const fy_matrix *piece, fy_cov_sums *sums,
                           int64_t *rows) {
    int64_t one_in = piece->rows < FEWEST_SAMPLED / piece->columns ? 1 : ROWS_PER_SAMPLED;
    return add_columns(moments, piece, &(fy_matrix){0}, one_in, &sums->columns, rows);
}

static int64_t side_of(int64_t columns) {
    return columns > 2 ? 4 : 2;
}

static int64_t squares_of(int64_t columns) {
    int64_t strips = fy_divide_up(columns, side_of(columns));
    return strips * (strips + 1) / 2;
}

/* The rows that a work-item of a narrow table takes: few enough to keep the device busy. */
static int64_t narrow_serial(const fy_device *device, int64_t rows, int64_t columns) {
    int64_t items = fy_max(1, device->about.compute_units) * ITEMS_PER_UNIT;

    if (fy_is_host(device)) return LONGEST_SERIAL;
    return fy_min(LONGEST_SERIAL, fy_max(16 + 2 * columns, rows / items * squares_of(columns)));
}

static bool lies_in_packs(const fy_device *device, const fy_matrix *piece) {
    int64_t side = side_of(piece->columns);

    return !device->quirks.fragile_vectors && piece->column_step == 1 &&
           (piece->columns | piece->row_step) % side == 0 &&
           piece->offset % (side * fy_type_bytes(piece->type)) == 0;
}

/* The teams of one segment. A group's teams read the same rows, and its lanes other rows. */
static fy_teams narrow_teams(const fy_moments *moments, const fy_matrix *piece, int64_t serial) {
    int64_t squares = squares_of(piece->columns);
    int64_t group = moments->job.group;
    int64_t run = lies_by_rows(piece) ? squares : fy_max(SECTORS_RUN, group / squares);
    fy_teams teams = teams_for(moments, piece, squares, serial, run);

    if (teams.lanes == 1) teams.per_group = group;
    return teams;
}

static ferry_status multiply_narrow(fy_moments *moments, const fy_matrix *piece,
                                    fy_cov_sums *sums) {
    static const fy_embedded *const files[] = {&fy_matrix_cl, &fy_teams_cl, &fy_cov_notes_cl,
                                               &fy_cov_narrow_cl, NULL};
    fy_op *op = moments->job.op;
    int64_t columns = piece->columns;
    int64_t serial = narrow_serial(op->device, piece->rows, columns);
    fy_teams teams = narrow_teams(moments, piece, serial);
    int64_t segments = fy_divide_up(piece->rows, teams.lanes * serial);
    fy_job job;

    ferry_status status =
        fy_op_scratch(op, piece->type, FERRY_SHAPE(segments, columns), &sums->columns);
    if (!status)
        status =
            fy_op_scratch(op, piece->type, FERRY_SHAPE(segments, columns, columns), &sums->parts);
    if (status) return status;

    fy_job_begin(&job, op, files, moments->job.group);
    fy_job_matrix_types(&job, piece->type, piece->type);
    fy_job_define(&job, "SIDE", side_of(columns));
    fy_job_define(&job, "ONE_SQUARE", squares_of(columns) == 1);
    fy_job_matrix(&job, piece);
    fy_job_array(&job, &moments->notes);
    fy_job_array(&job, &sums->columns);
    fy_job_array(&job, &sums->parts);
    fy_job_long(&job, piece->rows);
    fy_job_long(&job, columns);
    fy_job_long(&job, squares_of(columns));
    fy_job_long(&job, teams.lanes * serial);
    fy_job_long(&job, lies_in_packs(op->device, piece));
    teams.count *= segments;
    status = fy_teams_run(&job, "add_products", &teams);
    fy_job_end(&job);
    return status;
}

/* A GPU needs a large batch where each product has few tiles. */
static int64_t chunks_of(const fy_device *device, int64_t rows, int64_t columns) {
    return fy_divide_up(rows,
                        fy_is_host(device) ? LONGEST_CHUNK : fy_min(LONGEST_CHUNK, 8 * columns));
}

/* Room for a centred copy that lies as the piece does, and has aligned lines. */
static ferry_status make_copy_room(fy_op *op, const fy_matrix *piece, int64_t rows,
                                   fy_matrix *centred) {
    bool by_rows = lies_by_rows(piece);
    int64_t pitch = rounded_up(by_rows ? piece->columns : rows, PITCH_MULTIPLE);
    fy_operand scratch;

    ferry_status status = fy_op_scratch(
        op, piece->type, FERRY_SHAPE(by_rows ? rows : piece->columns, pitch), &scratch);
    if (status) return status;
    *centred = by_rows ? fy_matrix_of(&scratch) : fy_matrix_transposed(fy_matrix_of(&scratch));
    *centred = fy_matrix_part(*centred, 0, rows, 0, piece->columns);
    return FERRY_OK;
}

static ferry_status multiply_wide(fy_moments *moments, const fy_matrix *piece, fy_cov_sums *sums) {
    fy_op *op = moments->job.op;
    int64_t columns = piece->columns;
    int64_t chunks = chunks_of(op->device, piece->rows, columns);
    int64_t chunk = fy_divide_up(piece->rows, chunks);
    fy_product product = {.c = moments->out, .alpha = {.real = 1}, .lower = true};
    int64_t added = 0;

    if (chunks > 1) chunk = rounded_up(chunk, CHUNK_MULTIPLE);
    chunks = fy_divide_up(piece->rows, chunk);
    ferry_status status = make_copy_room(op, piece, chunks * chunk, &product.b);
    if (!status) status = add_columns(moments, piece, &product.b, 1, &sums->columns, &added);
    if (!status && chunks > 1)
        status =
            fy_op_scratch(op, piece->type, FERRY_SHAPE(chunks, columns, columns), &sums->parts);
    if (status) return status;

    if (chunks > 1) {
        product.c = fy_matrix_of(&sums->parts);
    } else if (moments->rows) {
        product.c = fy_matrix_of(&moments->lows);
        product.beta.real = 1;
    }
    product.b.rows = chunk;
    product.b.batch = chunks;
    product.b.batch_step = chunk * product.b.row_step;
    product.a = fy_matrix_transposed(product.b);
    return fy_product_run(op, &product);
}

ferry_status fy_cov_multiply(fy_moments *moments, const fy_matrix *piece, fy_cov_sums *sums) {
    return is_narrow(moments->job.op->device, piece->columns)
               ? multiply_narrow(moments, piece, sums)
               : multiply_wide(moments, piece, sums);
}

/* In elements, and as a double since a broadcast table may have any number of rows. */
static double scratch_for(const fy_device *device, int64_t rows, int64_t columns) {
    double triangle = (double)columns * (double)(columns + 1);

    if (is_narrow(device, columns)) {
        int64_t group = fy_is_host(device) ? 1 : fy_fit_group(device, TEAMS_IN_RUN);
        int64_t lanes = fy_max(1, group / squares_of(columns));
        int64_t segments = fy_divide_up(rows, lanes * narrow_serial(device, rows, columns));
        return (double)segments * (triangle + (double)columns);
    }

    int64_t chunks = chunks_of(device, rows, columns);
    return (double)rounded_up(rows, PITCH_MULTIPLE) * (double)rounded_up(columns, PITCH_MULTIPLE) *
               1.125 +
           (chunks > 1 ? (double)chunks * triangle : 0);
}

int64_t fy_cov_rows_within(const fy_device *device, ferry_type type, int64_t rows, int64_t columns,
                           int64_t bytes) {
    int64_t elements = bytes / fy_type_bytes(type);

    while (rows > FY_COV_FEWEST_ROWS && scratch_for(device, rows, columns) > (double)elements)
        rows -= rows / 2;
    return rows;
}
