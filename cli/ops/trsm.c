/* ferry trsm */
#include "ops/matrices.h"
#include "ops/promote.h"
#include "ops/scalar.h"

typedef struct equations {
    ferry_array a, b;
    cli_scalar alpha;
    bool is_vector; /* `b` had one axis, and has been given a second */
} equations;

/* Of a host array with one axis. */
static ferry_array as_matrix(ferry_array vector, bool right) {
    ferry_array row = ferry_view_broadcast(vector, FERRY_SHAPE(1, vector.shape[0]));

    return right ? row : ferry_view_transpose(row);
}

static cli_result read_all(op_task *task, bool right, equations *given) {
    cli_result result = scalar_parse("--alpha", task->words.options[OPTION_ALPHA], &given->alpha);
    if (!result) result = task_prepare(task);
    if (!result) result = matrices_read(task, 0, 2, OPTION_TRANSPOSE_A, &given->a);
    if (!result) result = matrices_read(task, 1, 1, OPTION_TRANSPOSE_B, &given->b);
    if (result) return result;

    given->is_vector = given->b.ndim == 1;
    if (given->is_vector) given->b = as_matrix(given->b, right);
    return CLI_OK;
}

static cli_result make_arrays(op_task *task, equations *given) {
    ferry_type type = promoted_type(promoted_type(given->a.type, given->b.type), FERRY_F32);
    ferry_shape shape = matrices_batch(given->a, given->b, 2);

    if (task->words.type == FERRY_F16) return cli_misuse("--type takes f32, f64, c64 or c128 here");
    type = scalar_promote(&given->alpha, type);
    for (int axis = given->b.ndim - 2; axis < given->b.ndim; axis++)
        shape.lengths[shape.ndim++] = given->b.shape[axis];

    cli_result result = matrices_choose_type(task, "f32, f64, c64 or c128", &type);
    if (!result) result = task_promote(task, type, &given->a);
    if (!result) result = task_promote(task, type, &given->b);
    return result ? result : task_allocate(task, type, shape, &task->results[0]);
}

static cli_result work(op_task *task) {
    const char *const *options = task->words.options;
    bool right = options[OPTION_RIGHT];
    ferry_array *x = &task->results[0];
    equations given = {0};

    cli_result result = read_all(task, right, &given);
    if (!result) result = make_arrays(task, &given);
    if (!result) result = task_start(task);
    if (result) return result;

    ferry_trsm_options chosen = FERRY_INIT(
        ferry_trsm_options, .upper = !options[OPTION_UPPER] != !options[OPTION_TRANSPOSE_A],
        .right = right, .unit_diagonal = options[OPTION_UNIT_DIAGONAL] != NULL,
        .conjugate_a = options[OPTION_CONJUGATE_A] != NULL);
    result = task_check(
        ferry_trsm(task->queue, *x, scalar_argument(&given.alpha), given.a, given.b, &chosen));
    if (given.is_vector) *x = ferry_view_index(*x, x->ndim - 1 - right, 0);
    return result;
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {.operands = "A B",
                                 .least_operands = 2,
                                 .most_operands = 2,
                                 .least_outputs = 1,
                                 .most_outputs = 1,
                                 .options = TAKES(OPTION_UPPER) | TAKES(OPTION_RIGHT) |
                                            TAKES(OPTION_UNIT_DIAGONAL) | TAKES(OPTION_ALPHA) |
                                            TAKES(OPTION_TRANSPOSE_A) | TAKES(OPTION_CONJUGATE_A) |
                                            TAKES(OPTION_TYPE)};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_trsm = {
    "trsm",
    "Solve A @ X = B for a triangular A, as SciPy's solve_triangular.",
    "A B -o OUT [OPTION...]\n\n"
    "B is a matrix of right sides, or one vector. Axes before the last two are a batch.\n\n"
    "  -o OUT            the solution; - is standard output\n"
    "  --upper           use the upper triangle of the file A, not the lower\n"
    "  --right           solve X @ A = B\n"
    "  --unit-diagonal   take the diagonal as ones\n"
    "  --alpha NUMBER    scale B, as by 2 or 1+2j\n"
    "  --transpose-a     solve with the transpose of that triangle\n"
    "  --conjugate-a     solve with its complex conjugate\n"
    "  --type TYPE       f32, f64, c64 or c128; by default NumPy's, and f64 for integers\n",
    run,
};
