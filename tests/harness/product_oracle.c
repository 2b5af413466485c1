/* Checks a product in long doubles: element by element where that is affordable, and otherwise by
 * Freivalds' method or in a sample. */
#include "products.h"

/* The terms that are added up one by one before another method takes over. */
enum { MOST_TERMS = 1 << 20, LEAST_SAMPLE = 64 };

typedef struct number {
    long double real, imaginary;
} number;

/* One matrix of a batch. Steps count elements. */
typedef struct member {
    const double *parts;
    int64_t row_step, column_step;
    bool is_complex;
    double sign; /* of the imaginary parts */
} member;

typedef struct members {
    member c, a, b;
    int64_t first; /* element of `c` in its model */
} members;

static number sum_of(number a, number b) {
    return (number){a.real + b.real, a.imaginary + b.imaginary};
}

static number product_in(bool is_complex, number a, number b) {
    if (!is_complex) return (number){a.real * b.real, 0};
    return (number){a.real * b.real - a.imaginary * b.imaginary,
                    a.real * b.imaginary + a.imaginary * b.real};
}

/* A real factor scales each part alone. */
static number scaled(double complex factor, number value) {
    if (cimag(factor) != 0) return product_in(true, (number){creal(factor), cimag(factor)}, value);
    return (number){creal(factor) * value.real, creal(factor) * value.imaginary};
}

static long double size_of(number value) {
    return fabsl(value.real) + fabsl(value.imaginary);
}

static number element_of(const member *matrix, int64_t row, int64_t column) {
    int64_t at = row * matrix->row_step + column * matrix->column_step;

    if (!matrix->is_complex) return (number){matrix->parts[at], 0};
    return (number){matrix->parts[2 * at], matrix->sign * matrix->parts[2 * at + 1]};
}

static member member_of(const product_trial *trial, const product_matrix *matrix, int64_t index,
                        bool conjugate) {
    bool has_pairs = is_complex(matrix->stored->type);
    int64_t position = broadcast_position(matrix->batch, trial->given.batch, index);

    return (member){matrix->parts + position * matrix->rows * matrix->columns * (1 + has_pairs),
                    matrix->row_step, matrix->column_step, has_pairs, conjugate ? -1 : 1};
}

static members members_at(const product_trial *trial, int64_t index) {
    return (members){member_of(trial, &trial->c, index, false),
                     member_of(trial, &trial->a, index, trial->given.conjugate_a),
                     member_of(trial, &trial->b, index, trial->given.conjugate_b),
                     index * trial->given.m * trial->given.n};
}

/* The error that is allowed for each unit of |alpha| |a| |b| + |beta| |c|. A term passes through at
 * most k additions, or 2k if it is complex, and a few more roundings in the scaling. Tensor cores
 * may truncate their sums, which costs a whole unit in the last place. */
static long double relative_bound(const product_case *given) {
    bool truncates = given->type == FERRY_F16 || given->tf32;
    long double epsilon = epsilon_of(given->type == FERRY_F16 ? FERRY_F32 : given->type);
    long double roundings = (long double)(given->k + 4) * (is_complex(given->type) ? 2 : 1);
    long double sums = roundings * (truncates ? epsilon : epsilon / 2);
    long double factor = given->tf32 && given->type == FERRY_F32 ? 1 + 0x1p-11L : 1;

    return factor * factor * (1 + sums + sums * sums) - 1;
}

static void expect_part(const product_trial *trial, int64_t part, long double wanted,
                        long double size) {
    ferry_type type = part_type(trial->given.result_type);
    long double tolerance = 0;
    double rounded = 0;

    if (trial->given.data == REAL_FACTORS) {
        tolerance = relative_bound(&trial->given) * size;
        if (type == FERRY_F16) tolerance += (fabsl(wanted) + tolerance) * 0x1p-11L + 0x1p-25L;
    } else {
        set_value(type, &rounded, 0, wanted);
        wanted = value_of(type, &rounded, 0);
    }
    expect_near(trial->c.stored, part, wanted, tolerance);
}

static void check_element(const product_trial *trial, const members *at, int64_t row,
                          int64_t column) {
    const product_case *given = &trial->given;
    bool has_pairs = at->c.is_complex;
    number old = element_of(&at->c, row, column);
    number sum = {0, 0};
    long double size = 0;

    for (int64_t i = 0; i < given->k; i++) {
        number a = element_of(&at->a, row, i);
        number b = element_of(&at->b, i, column);
        sum = sum_of(sum, product_in(has_pairs, a, b));
        size += size_of(a) * size_of(b);
    }
    sum = sum_of(scaled(given->alpha, sum), scaled(given->beta, old));
    size = size * size_of(scaled(given->alpha, (number){1, 0})) +
           size_of(old) * size_of(scaled(given->beta, (number){1, 0}));

    int64_t element = at->first + row * at->c.row_step + column * at->c.column_step;
    expect_part(trial, element * (1 + has_pairs), sum.real, size);
    if (has_pairs) expect_part(trial, 2 * element + 1, sum.imaginary, size);
}

static void check_row(const product_trial *trial, const members *at, int64_t row) {
    for (int64_t column = 0; column < trial->given.n; column++)
        check_element(trial, at, row, column);
}

/* Adds matrix @ vector to `sums`, in the order in which the matrix lies. */
static void apply(const member *matrix, int64_t rows, int64_t columns, const number *vector,
                  number *sums) {
    bool by_rows = matrix->column_step == 1;

    for (int64_t slow = 0; slow < (by_rows ? rows : columns); slow++) {
        for (int64_t fast = 0; fast < (by_rows ? columns : rows); fast++) {
            int64_t row = by_rows ? slow : fast;
            int64_t column = by_rows ? fast : slow;
            number element = element_of(matrix, row, column);
            sums[row] = sum_of(sums[row], product_in(matrix->is_complex, element, vector[column]));
        }
    }
}

/* Compares c @ x with alpha * a @ (b @ x) + beta * old @ x, which are exact for whole weights x. */
static void check_by_weights(const product_trial *trial, const members *at, const double *found,
                             number *room) {
    const product_case *given = &trial->given;
    number *weights = room;
    number *inner = weights + given->n;
    number *fresh = inner + given->k;
    number *old = fresh + given->m;
    number *actual = old + given->m;
    member result = at->c;

    result.parts = found + at->first * (1 + result.is_complex);
    memset(room, 0, (size_t)(given->n + given->k + 3 * given->m) * sizeof *room);
    for (int64_t column = 0; column < given->n; column++)
        weights[column].real = (long double)(1 + random_below(4096));
    apply(&at->b, given->k, given->n, weights, inner);
    apply(&at->a, given->m, given->k, inner, fresh);
    if (given->beta != 0) apply(&at->c, given->m, given->n, weights, old);
    apply(&result, given->m, given->n, weights, actual);

    /* An exact result may still have been rounded to its type, which the row's check allows for. */
    for (int64_t row = 0; row < given->m; row++) {
        number wanted = sum_of(scaled(given->alpha, fresh[row]), scaled(given->beta, old[row]));
        if (wanted.real != actual[row].real || wanted.imaginary != actual[row].imaginary)
            check_row(trial, at, row);
    }
}

static void check_all_by_weights(const product_trial *trial) {
    const product_case *given = &trial->given;
    specimen *c = trial->c.stored;
    int64_t parts = c->count * (1 + is_complex(c->type));
    double *found = trial_memory(parts, sizeof *found);
    number *room = trial_memory(given->n + given->k + 3 * given->m, sizeof *room);

    for (int64_t i = 0; i < parts; i++)
        found[i] = (double)value_of(part_type(c->type), c->found, i);
    for (int64_t index = 0; index < elements_in(given->batch); index++) {
        members at = members_at(trial, index);
        check_by_weights(trial, &at, found, room);
    }
}

/* Half of the positions are on an edge. */
static int64_t position_below(int64_t length) {
    const int64_t choices[] = {0, length - 1, random_below(length), random_below(length)};
    return choices[random_below(4)];
}

static void check_sample(const product_trial *trial) {
    const product_case *given = &trial->given;

    for (int64_t turn = 0; turn < LEAST_SAMPLE + MOST_TERMS / given->k; turn++) {
        members at = members_at(trial, position_below(elements_in(given->batch)));
        int64_t row = position_below(given->m);
        check_element(trial, &at, row, position_below(given->n));
    }
}

static void check_all(const product_trial *trial) {
    for (int64_t index = 0; index < elements_in(trial->given.batch); index++) {
        members at = members_at(trial, index);
        for (int64_t row = 0; row < trial->given.m; row++)
            check_row(trial, &at, row);
    }
}

void end_product(const product_trial *trial) {
    const product_case *given = &trial->given;
    int64_t count = trial->c.stored->count;
    bool is_small = count * given->k <= MOST_TERMS || count <= LEAST_SAMPLE;

    read_back(trial->c.stored);
    if (given->data == WHOLE_FACTORS && count) check_all_by_weights(trial);
    else if (is_small || given->data == SPECIAL_FACTORS) check_all(trial);
    else check_sample(trial);
    end_trial();
}
