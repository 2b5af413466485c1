/* ferry gemm and ferry gemv */
#include "ops/matrices.h"
#include "ops/promote.h"
#include "ops/scalar.h"

typedef struct product {
    int axes; /* that the second factor and the result have beside their batch */
    ferry_array a, b;
    ferry_array added; /* all zeros without --add */
    cli_scalar alpha, beta;
} product;

static cli_result read_all(op_task *task, product *given) {
    const char *const *options = task->words.options;

    if (options[OPTION_BETA] && !options[OPTION_ADD])
        return cli_misuse("--beta scales the array of --add; give that too");
    cli_result result = scalar_parse("--alpha", options[OPTION_ALPHA], &given->alpha);
    if (!result && options[OPTION_ADD])
        result = scalar_parse("--beta", options[OPTION_BETA], &given->beta);
    if (!result) result = task_prepare(task);
    if (!result) result = matrices_read(task, 0, 2, OPTION_TRANSPOSE_A, &given->a);
    if (!result) result = matrices_read(task, 1, given->axes, OPTION_TRANSPOSE_B, &given->b);
    if (!result && options[OPTION_ADD])
        result = task_read(task, options[OPTION_ADD], &given->added);
    return result;
}

static cli_result choose_type(const op_task *task, const product *given, ferry_type *type) {
    *type = promoted_type(given->a.type, given->b.type);
    if (given->added.place) *type = promoted_type(*type, given->added.type);
    *type = scalar_promote(&given->alpha, scalar_promote(&given->beta, *type));
    return matrices_choose_type(task, "f16, f32, f64, c64 or c128", type);
}

static cli_result choose_shape(const product *given, ferry_shape *shape) {
    *shape = matrices_batch(given->a, given->b, given->axes);
    shape->lengths[shape->ndim++] = given->a.shape[given->a.ndim - 2];
    if (given->axes == 2) shape->lengths[shape->ndim++] = given->b.shape[given->b.ndim - 1];
    if (!given->added.place || !ferry_array_check(ferry_view_broadcast(given->added, *shape)))
        return CLI_OK;
    return cli_fail("--add does not fit the result: %s", ferry_last_error());
}

static cli_result make_arrays(op_task *task, product *given) {
    ferry_type type = 0;
    ferry_shape shape;

    cli_result result = choose_type(task, given, &type);
    if (!result) result = choose_shape(given, &shape);
    if (result) return result;

    bool stays_half = type == FERRY_F32 && promoted_type(given->a.type, given->b.type) == FERRY_F16;
    result = task_promote(task, stays_half ? FERRY_F16 : type, &given->a);
    if (!result) result = task_promote(task, given->a.type, &given->b);
    if (result) return result;
    if (!given->added.place) return task_allocate(task, type, shape, &task->results[0]);
    task->results[0] = ferry_view_broadcast(given->added, shape);
    return task_copy_as(task, type, &task->results[0]);
}

static cli_result multiply(op_task *task, int axes) {
    const char *const *options = task->words.options;
    uint32_t conjugate_a = options[OPTION_CONJUGATE_A] != NULL;
    product given = {.axes = axes};

    cli_result result = read_all(task, &given);
    if (!result) result = make_arrays(task, &given);
    if (!result) result = task_start(task);
    if (result) return result;

    ferry_arg alpha = scalar_argument(&given.alpha);
    ferry_arg beta = scalar_argument(&given.beta);
    if (axes == 1)
        return task_check(ferry_gemv(task->queue, task->results[0], alpha, given.a, given.b, beta,
                                     &FERRY_INIT(ferry_gemv_options, .conjugate_a = conjugate_a)));
    return task_check(ferry_gemm(task->queue, task->results[0], alpha, given.a, given.b, beta,
                                 &FERRY_INIT(ferry_gemm_options, .conjugate_a = conjugate_a,
                                             .conjugate_b = options[OPTION_CONJUGATE_B] != NULL,
                                             .tf32 = options[OPTION_TF32] != NULL)));
}

static cli_result multiply_matrices(op_task *task) {
    return multiply(task, 2);
}

static cli_result multiply_vector(op_task *task) {
    return multiply(task, 1);
}

static op_form form_of(const char *operands, uint64_t own_options) {
    return (op_form){.operands = operands,
                     .least_operands = 2,
                     .most_operands = 2,
                     .least_outputs = 1,
                     .most_outputs = 1,
                     .options = own_options | TAKES(OPTION_ALPHA) | TAKES(OPTION_ADD) |
                                TAKES(OPTION_BETA) | TAKES(OPTION_TRANSPOSE_A) |
                                TAKES(OPTION_CONJUGATE_A) | TAKES(OPTION_TYPE)};
}

static cli_result run_gemm(int argc, char **argv) {
    op_form form =
        form_of("A B", TAKES(OPTION_TRANSPOSE_B) | TAKES(OPTION_CONJUGATE_B) | TAKES(OPTION_TF32));
    return task_main(argc, argv, &form, multiply_matrices);
}

static cli_result run_gemv(int argc, char **argv) {
    op_form form = form_of("A X", 0);
    return task_main(argc, argv, &form, multiply_vector);
}

#define SHARED_HELP                                                                                \
    "  -o OUT            the result; - is standard output\n"                                       \
    "  --alpha NUMBER    scale the product, as by 2 or 1+2j\n"                                     \
    "  --add FILE        add this array to it\n"                                                   \
    "  --beta NUMBER     scale that array first\n"                                                 \
    "  --type TYPE       convert to this first; by default NumPy's, and f64 for integers\n"        \
    "  --transpose-a     swap the last two axes of A\n"                                            \
    "  --conjugate-a     take the complex conjugate of A\n"

const cli_command cli_gemm = {
    "gemm",
    "Multiply matrices, as NumPy's matmul.",
    "A B -o OUT [OPTION...]\n\n" SHARED_HELP "  --transpose-b     swap the last two axes of B\n"
    "  --conjugate-b     take the complex conjugate of B\n"
    "  --tf32            let f32 factors be rounded to 11 bits, for speed\n",
    run_gemm,
};

const cli_command cli_gemv = {
    "gemv",
    "Multiply a matrix by a vector.",
    "A X -o OUT [OPTION...]\n\n" SHARED_HELP,
    run_gemv,
};
