/* Estimates pi with ops alone: random points, their distances, and those inside the circle. */
#include <ferry/ferry.h>
#include <inttypes.h>
#include <stdio.h>

enum { POINTS = 1 << 20 };

static ferry_status estimate(ferry_queue *q, ferry_array points, ferry_array radii) {
    ferry_array x = ferry_view_index(points, 0, 0);
    ferry_array y = ferry_view_index(points, 0, 1);
    int64_t rings[4] = {0};
    float nearest[2] = {0};

    ferry_status status = ferry_random(q, points, FERRY_RANDOM_UNIFORM, 2024, NULL);
    if (!status) status = ferry_map(q, radii, "sqrt(x*x + y*y)", FERRY_INPUTS("x, y", x, y), NULL);
    if (!status) status = ferry_histogram_range(q, FERRY_OUT(rings, 4), radii, 0, 1, NULL);
    if (!status) status = ferry_sort(q, radii, radii, NULL);
    if (!status) status = ferry_copy(q, FERRY_OUT(nearest, 2), ferry_view_slice(radii, 0, 0, 2));
    if (status) return status;

    int64_t inside = rings[0] + rings[1] + rings[2] + rings[3];
    printf("pi is about %.4f\n", 4.0 * (double)inside / POINTS);
    printf("rings: %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n", rings[0], rings[1], rings[2],
           rings[3]);
    printf("nearest: %g %g\n", nearest[0], nearest[1]);
    return FERRY_OK;
}

int main(void) {
    ferry_queue *q = NULL;
    ferry_array points = {0};
    ferry_array radii = {0};

    ferry_status status = ferry_open(NULL, &q);
    if (!status) status = ferry_alloc(q, FERRY_F32, FERRY_SHAPE(2, POINTS), NULL, &points);
    if (!status) status = ferry_alloc(q, FERRY_F32, FERRY_SHAPE(POINTS), NULL, &radii);
    if (!status) status = estimate(q, points, radii);
    if (status) fprintf(stderr, "%s\n", ferry_last_error());

    ferry_free(&radii);
    ferry_free(&points);
    ferry_queue_release(q);
    return status != FERRY_OK;
}
