/* Makes a product's arrays, and calls the op. */
#include "parts.h"
#include "products.h"

product_case product_of(ferry_type type, int64_t m, int64_t n, int64_t k) {
    return (product_case){.type = type,
                          .result_type = type,
                          .m = m,
                          .n = n,
                          .k = k,
                          .c = PLAIN_DEVICE,
                          .a = PLAIN_DEVICE,
                          .b = PLAIN_DEVICE,
                          .alpha = 1};
}

ferry_status run_product_without_room(const product_trial *trial, int64_t bytes) {
    ferry_array fillers[64];
    size_t count = 0;

    while (bytes >= 256 && count < LENGTH(fillers)) {
        if (ferry_alloc(q, FERRY_U8, FERRY_SHAPE(bytes), NULL, &fillers[count])) bytes /= 2;
        else count++;
    }
    ferry_status status = run_product(trial);
    while (count)
        ferry_free(&fillers[--count]);
    return status;
}

product_case vary_complex(product_case product, int turn) {
    if (!is_complex(product.type)) return product;

    product.alpha += turn % 7 < 3 ? I : 0;
    product.beta -= turn % 7 > 4 ? I : 0;
    product.conjugate_a = turn / 3 % 2;
    product.conjugate_b = turn / 7 % 2;
    return product;
}

bool programs_are_dear(void) {
    return !on_cpu() && (effort == REDUCED || effort == USUAL);
}

void ration_tiles(void) {
    if (programs_are_dear()) set_knobs("gemm.tile = 1024\ngemm.sums = 16");
}

void upload_amid_nans(specimen *subject) {
    mounted *self = (mounted *)subject;

    memset(self->copy, 0xff,
           (size_t)ferry_array_elements(self->storage) * ferry_type_size(subject->type));
    upload(subject);
}

static int64_t parts_in(const specimen *subject) {
    return subject->count * (is_complex(subject->type) ? 2 : 1);
}

/* The largest whole number in a factor. Small ones keep an f16 result exact. */
static int64_t largest_in(const product_case *product, unsigned role) {
    bool half_result = product->result_type == FERRY_F16;

    if (product->data == (role == FOR_A ? WIDE_A : WIDE_B) && role != FOR_C) {
        if (product->type == FERRY_F16) return half_result ? 64 : 2047;
        return part_type(product->type) == FERRY_F32 ? 8191 : 1 << 30;
    }
    return half_result && product->data == WHOLE_FACTORS && product->k > 16 ? 1 : 8;
}

static void fill_whole(specimen *subject, int64_t largest) {
    ferry_type part = part_type(subject->type);

    for (int64_t i = 0; i < parts_in(subject); i++)
        set_value(part, subject->model, i, (double)(random_below(2 * largest + 1) - largest));
}

/* The first and last elements are those that a kernel is likeliest to read in place of padding. */
static void plant_specials(specimen *subject) {
    const double specials[] = {NAN, INFINITY, -INFINITY};
    int64_t count = parts_in(subject);

    for (int turn = 0; turn < 3 && count; turn++) {
        const int64_t places[] = {0, count - 1, random_below(count)};
        set_value(part_type(subject->type), subject->model, places[turn],
                  specials[random_below(3)]);
    }
}

static void fill(const product_case *product, unsigned role, specimen *subject) {
    bool unread = role == FOR_C ? product->beta == 0 : product->alpha == 0;

    if (unread)
        memset(subject->model, 0xff, (size_t)subject->count * ferry_type_size(subject->type));
    else if (product->data == REAL_FACTORS)
        fill_values(subject->type, subject->model, subject->count, UNIT_VALUES);
    else fill_whole(subject, largest_in(product, role));

    if (product->data == SPECIAL_FACTORS && !unread) plant_specials(subject);
    if (role == FOR_C) upload(subject);
    else upload_amid_nans(subject);
}

static ferry_shape batch_of(const product_case *product, unsigned role) {
    unsigned shared = role == FOR_A ? product->shared_a : role == FOR_B ? product->shared_b : 0;
    ferry_shape batch = {0};

    for (int axis = 0; axis < product->batch.ndim; axis++) {
        if (!(shared >> axis & 1)) batch.lengths[batch.ndim++] = product->batch.lengths[axis];
        else if (batch.ndim) batch.lengths[batch.ndim++] = 1;
    }
    return batch;
}

static ferry_array with_last_axes_swapped(ferry_array array) {
    ferry_shape order = {.ndim = array.ndim};

    for (int axis = 0; axis < array.ndim; axis++)
        order.lengths[axis] = axis < array.ndim - 2 ? axis : 2 * array.ndim - 3 - axis;
    return ferry_view_permute(array, order);
}

static product_matrix new_matrix(const product_case *product, unsigned role, site where,
                                 int64_t rows, int64_t columns) {
    bool is_vector = product->by_gemv && role != FOR_A;
    bool turned = !is_vector && (product->by_columns & role);
    product_matrix matrix = {.batch = batch_of(product, role),
                             .rows = rows,
                             .columns = columns,
                             .row_step = turned ? 1 : columns,
                             .column_step = turned ? rows : 1};
    ferry_shape shape = matrix.batch;

    shape.lengths[shape.ndim++] = turned ? columns : rows;
    if (!is_vector) shape.lengths[shape.ndim++] = turned ? rows : columns;
    specimen *stored =
        where.layout == BROADCAST && role != FOR_C
            ? new_input(product->type, shape, where, ANY_BITS)
            : new_output(role == FOR_C ? product->result_type : product->type, shape, where);
    fill(product, role, stored);

    matrix.stored = stored;
    matrix.array = turned ? with_last_axes_swapped(stored->array) : stored->array;
    matrix.parts = trial_memory(parts_in(stored), sizeof(double));
    if (role == FOR_C ? product->beta == 0 : product->alpha == 0) return matrix;
    for (int64_t i = 0; i < parts_in(stored); i++)
        matrix.parts[i] = (double)value_of(part_type(stored->type), stored->model, i);
    return matrix;
}

product_trial begin_product(product_case product) {
    product_trial trial = {.given = product};

    begin_trial("%s, m %" PRId64 ", n %" PRId64 ", k %" PRId64 ", by columns %u, alpha %g%+gi, "
                "beta %g%+gi, conjugates %d %d, tf32 %d, data %d; the specimens are c, a, b",
                product.by_gemv ? "gemv" : "gemm", product.m, product.n, product.k,
                product.by_columns, creal(product.alpha), cimag(product.alpha), creal(product.beta),
                cimag(product.beta), product.conjugate_a, product.conjugate_b, product.tf32,
                product.data);
    trial.c = new_matrix(&product, FOR_C, product.c, product.m, product.n);
    trial.a = new_matrix(&product, FOR_A, product.a, product.m, product.k);
    trial.b = new_matrix(&product, FOR_B, product.b, product.k, product.n);
    return trial;
}

static ferry_arg scalar_of(const double complex *value) {
    if (cimag(*value) == 0) return ferry_arg_float(creal(*value));
    return ferry_arg_value(value, sizeof *value, FERRY_C128);
}

ferry_status run_product(const product_trial *trial) {
    const product_case *given = &trial->given;
    ferry_arg alpha = scalar_of(&given->alpha);
    ferry_arg beta = scalar_of(&given->beta);

    if (given->by_gemv)
        return ferry_gemv(q, trial->c.array, alpha, trial->a.array, trial->b.array, beta,
                          &FERRY_INIT(ferry_gemv_options, .conjugate_a = given->conjugate_a));
    return ferry_gemm(q, trial->c.array, alpha, trial->a.array, trial->b.array, beta,
                      &FERRY_INIT(ferry_gemm_options, .conjugate_a = given->conjugate_a,
                                  .conjugate_b = given->conjugate_b, .tf32 = given->tf32));
}

void check_product(product_case product) {
    if (!device_has(product.type)) return;

    product_trial trial = begin_product(product);
    OK(run_product(&trial));
    end_product(&trial);
}
