/* Two arrays overlap if, counting up from the lowest byte of one and down from the highest byte of
 * the other, the steps can meet. So the question is whether a sum of strides, each taken a bounded
 * number of times, can equal the distance between those two bytes. */
#include "memory/overlap.h"

#include "base/checked.h"
#include "memory/array.h"

enum { MOST_TERMS = 2 * FERRY_MAX_DIMS + 1, MOST_STEPS = 100000 };

typedef struct term {
    int64_t stride;
    int64_t most;
    int64_t reach;   /* the largest sum of this term and the smaller ones */
    int64_t divisor; /* what all those sums are multiples of */
} term;

typedef struct problem {
    term terms[MOST_TERMS]; /* largest stride first */
    int count;
    int steps;
} problem;

static void add_term(problem *sum, int64_t stride, int64_t most) {
    if (!stride || !most) return;

    int at = 0;
    while (at < sum->count && sum->terms[at].stride > stride)
        at++;
    if (at < sum->count && sum->terms[at].stride == stride) {
        sum->terms[at].most += most;
        return;
    }
    for (int i = sum->count++; i > at; i--)
        sum->terms[i] = sum->terms[i - 1];
    sum->terms[at] = (term){.stride = stride, .most = most};
}

static void add_array(problem *sum, const ferry_array *array) {
    add_term(sum, 1, fy_type_bytes(array->type) - 1);
    for (int axis = 0; axis < array->ndim; axis++) {
        if (array->shape[axis] > 1)
            add_term(sum, fy_abs(array->strides[axis]), array->shape[axis] - 1);
    }
}

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Folds in each term whose steps the next smaller one fills without gaps, then sums up. */
static void prepare(problem *sum) {
    for (int i = sum->count - 2; i >= 0; i--) {
        term *large = &sum->terms[i];
        const term *small = large + 1;
        int64_t ratio = large->stride / small->stride;
        if (large->stride % small->stride || small->most + 1 < ratio) continue;

        *large = (term){.stride = small->stride, .most = small->most + large->most * ratio};
        for (int j = i + 1; j < sum->count - 1; j++)
            sum->terms[j] = sum->terms[j + 1];
        sum->count--;
    }

    int64_t reach = 0;
    int64_t divisor = 0;
    for (int i = sum->count - 1; i >= 0; i--) {
        term *each = &sum->terms[i];
        each->reach = reach += each->stride * each->most;
        each->divisor = divisor = common_divisor(each->stride, divisor);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_TERMS deep */
static bool reachable(problem *sum, int first, int64_t target) {
    if (first == sum->count) return target == 0;
    const term *now = &sum->terms[first];
    if (target > now->reach || target % now->divisor) return false;

    int64_t rest = now->reach - now->stride * now->most;
    int64_t fewest = target > rest ? fy_divide_up(target - rest, now->stride) : 0;
    for (int64_t times = fy_min(now->most, target / now->stride); times >= fewest; times--) {
        if (++sum->steps > MOST_STEPS) return true;
        if (reachable(sum, first + 1, target - times * now->stride)) return true;
    }
    return false;
}

/* Where the first element lies: in the host's address space, or in its buffer. */
static int64_t position(const ferry_array *array) {
    return fy_place_is_host(array->place) ? (int64_t)(intptr_t)array->data : array->offset;
}

static bool same_space(const ferry_array *a, const ferry_array *b) {
    if (fy_place_is_host(a->place) != fy_place_is_host(b->place)) return false;
    return fy_place_is_host(a->place) || a->handle == b->handle;
}

/* `b` starts `distance` bytes after `a`. */
static bool overlap_at(const ferry_array *a, const ferry_array *b, int64_t distance) {
    fy_extent first;
    fy_extent second;
    ferry_array unused;

    if (!fy_array_measure(a, &first, &unused) || !fy_array_measure(b, &second, &unused))
        return true;
    if (!first.count || !second.count) return false;
    if (distance + second.low >= first.high || distance + second.high <= first.low) return false;

    problem sum = {0};
    add_array(&sum, a);
    add_array(&sum, b);
    prepare(&sum);
    return reachable(&sum, 0, distance + second.high - 1 - first.low);
}

bool fy_arrays_overlap(const ferry_array *a, const ferry_array *b) {
    return same_space(a, b) && overlap_at(a, b, position(b) - position(a));
}

/* Two elements first differ on some axis. Shifting both leaves one at position 0 of that axis and
 * the other further on, with the axes before it at 0. */
bool fy_array_overlaps_itself(const ferry_array *array) {
    ferry_array head = *array;
    if (!ferry_array_elements(head)) return false;

    for (int axis = 0; axis < array->ndim; axis++) {
        ferry_array tail = head;
        tail.shape[axis]--;
        head.shape[axis] = 1;
        if (tail.shape[axis] && overlap_at(&head, &tail, array->strides[axis])) return true;
    }
    return false;
}

bool fy_same_view(const ferry_array *a, const ferry_array *b) {
    if (!same_space(a, b) || position(a) != position(b) || a->type != b->type || a->ndim != b->ndim)
        return false;
    for (int axis = 0; axis < a->ndim; axis++) {
        if (a->shape[axis] != b->shape[axis]) return false;
        if (a->shape[axis] > 1 && a->strides[axis] != b->strides[axis]) return false;
    }
    return true;
}
