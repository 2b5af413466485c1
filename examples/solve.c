/* Makes right sides from a known solution with a product, solves for it again, and prints the
 * largest error. */
#include <ferry/ferry.h>
#include <stdio.h>

enum { N = 256, SIDES = 100 };

static ferry_status solve(ferry_queue *q, ferry_array a, ferry_array known, ferry_array x) {
    ferry_reduction distance = {.map = "fabs(x - y)", .combine = "max(a, b)", .identity = "0"};
    float error = 0;

    ferry_status status = ferry_random(q, known, FERRY_RANDOM_UNIFORM, 7, NULL);
    if (!status)
        status = ferry_map(
            q, a, "row = i / n; column = i % n; row < column ? 0 : 1.0 / (1 + row - column)",
            FERRY_INPUTS("n", N), NULL);
    if (!status) status = ferry_gemm(q, x, 1, a, known, 0, NULL);
    if (!status) status = ferry_trsm(q, x, 1, a, x, NULL);
    if (!status)
        status =
            ferry_reduce(q, FERRY_OUT(&error, 1), distance, FERRY_INPUTS("x, y", x, known), NULL);
    if (!status) printf("%d unknowns, largest error %.2g\n", N * SIDES, error);
    return status;
}

int main(void) {
    ferry_queue *q = NULL;
    ferry_array a = {0};
    ferry_array known = {0};
    ferry_array x = {0};

    ferry_status status = ferry_open(NULL, &q);
    if (!status) status = ferry_alloc(q, FERRY_F32, FERRY_SHAPE(N, N), NULL, &a);
    if (!status) status = ferry_alloc(q, FERRY_F32, FERRY_SHAPE(N, SIDES), NULL, &known);
    if (!status) status = ferry_alloc(q, FERRY_F32, FERRY_SHAPE(N, SIDES), NULL, &x);
    if (!status) status = solve(q, a, known, x);
    if (status) fprintf(stderr, "%s\n", ferry_last_error());

    ferry_free(&x);
    ferry_free(&known);
    ferry_free(&a);
    ferry_queue_release(q);
    return status != FERRY_OK;
}
