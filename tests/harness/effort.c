#include "harness.h"

effort_level effort;
bool large;
bool simulated;

int64_t by_effort(int64_t tiny, int64_t reduced, int64_t usual, int64_t full) {
    return (int64_t[]){tiny, reduced, usual, full}[effort];
}

bool sampled(int64_t index, int one_in) {
    int64_t shift = flags.discrete + (flags.group_limit > 0) + (flags.group_limit == 1);
    return (index + shift) % by_effort(one_in, 3 * one_in, one_in, 1) == 0;
}

static void add_size(size_list *sizes, int64_t size, int64_t cap) {
    int at = 0;

    while (at < sizes->count && sizes->at[at] < size)
        at++;
    if (size > cap || (at < sizes->count && sizes->at[at] == size)) return;
    memmove(&sizes->at[at + 1], &sizes->at[at], (size_t)(sizes->count++ - at) * sizeof size);
    sizes->at[at] = size;
}

size_list sizes_up_to(int64_t cap) {
    static const int64_t primes[] = {19, 41, 211, 601, 1259, 2503, 10007, 40009, 100003, 1000003};
    size_list sizes = {0};

    assert_true(cap <= INT64_C(1) << 36);
    if (effort == TINY && cap > 3100) cap = 3100;
    for (size_t i = 0; i < LENGTH(primes); i++)
        add_size(&sizes, primes[i], cap);
    for (int64_t power = 1; power <= cap + 1; power *= 2) {
        for (int step = -1; step <= 1; step++) {
            add_size(&sizes, power + step, cap);
            add_size(&sizes, 3 * power + step, cap);
        }
    }
    return sizes;
}
