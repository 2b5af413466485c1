/* ferry_trsm, judged by its residual. Substitution leaves each element of alpha * b - a @ x below a
 * rounding error for each term, relative to |a| @ |x| + |alpha * b|, whatever the condition. */
#include "harness.h"

#include <complex.h>
#include <float.h>
#include <sys/mman.h>
#include <unistd.h>

#define OPTIONS(...) (&FERRY_INIT(ferry_trsm_options, __VA_ARGS__))

typedef long double complex number;

static const ferry_type types[] = {FERRY_F32, FERRY_C64, FERRY_F64, FERRY_C128};

enum { UPPER = 1, RIGHT = 2, UNIT = 4, CONJUGATE = 8, IN_PLACE = 16, FORMS = 32 };

typedef enum triangle_kind { TAME, ILL_CONDITIONED, BADLY_SCALED } triangle_kind;

typedef struct problem {
    ferry_type type;
    int64_t size, sides;
    int form;
    double complex alpha;
    triangle_kind kind;
    site x, a, b;
    ferry_shape batch;
    const ferry_shape *a_batch, *b_batch; /* NULL for `batch` */
} problem;

static problem problem_of(ferry_type type, int64_t size, int64_t sides, int64_t form) {
    const double complex alphas[] = {1, -0.75 + 0.5 * I, 3};
    double complex alpha = alphas[(size + sides + form) % 3];

    return (problem){.type = type,
                     .size = size,
                     .sides = sides,
                     .form = (int)(form % FORMS),
                     .alpha = is_complex(type) ? alpha : creal(alpha),
                     .x = PLAIN_DEVICE,
                     .a = PLAIN_DEVICE,
                     .b = PLAIN_DEVICE};
}

/* Every run takes f32, and each kind of run one more type. */
static bool takes(int type) {
    return device_has(types[type]) && (!type || (effort != REDUCED && sampled(type, 3)));
}

static number number_at(ferry_type type, const void *elements, int64_t i) {
    if (!is_complex(type)) return value_of(type, elements, i);
    return __builtin_complex(value_of(part_type(type), elements, 2 * i),
                             value_of(part_type(type), elements, 2 * i + 1));
}

static void set_number(ferry_type type, void *elements, int64_t i, number value) {
    set_value(part_type(type), elements, is_complex(type) ? 2 * i : i, creall(value));
    if (is_complex(type)) set_value(part_type(type), elements, 2 * i + 1, cimagl(value));
}

static long double magnitude(number value) {
    return sqrtl(creall(value) * creall(value) + cimagl(value) * cimagl(value));
}

static ferry_shape matrices(ferry_shape batch, int64_t rows, int64_t columns) {
    batch.lengths[batch.ndim++] = rows;
    batch.lengths[batch.ndim++] = columns;
    return batch;
}

static ferry_shape shape_of_sides(const problem *task, ferry_shape batch) {
    return task->form & RIGHT ? matrices(batch, task->sides, task->size)
                              : matrices(batch, task->size, task->sides);
}

/* Equations and unknowns are counted in the order of substitution, whatever the form. */
static int64_t place_of(const problem *task, int64_t step) {
    return !(task->form & UPPER) == !(task->form & RIGHT) ? step : task->size - 1 - step;
}

static int64_t in_triangle(const problem *task, int64_t member, int64_t equation, int64_t unknown) {
    int64_t row = place_of(task, task->form & RIGHT ? unknown : equation);
    int64_t column = place_of(task, task->form & RIGHT ? equation : unknown);

    return (member * task->size + row) * task->size + column;
}

static int64_t in_sides(const problem *task, int64_t member, int64_t step, int64_t side) {
    return task->form & RIGHT ? (member * task->sides + side) * task->size + place_of(task, step)
                              : (member * task->size + place_of(task, step)) * task->sides + side;
}

/* The factors of one equation's unknowns, and their magnitudes. */
static void read_equation(const problem *task, const void *a, int64_t member, int64_t equation,
                          number *factors, long double *magnitudes) {
    for (int64_t k = 0; k <= equation; k++) {
        number factor = number_at(task->type, a, in_triangle(task, member, equation, k));
        if (k == equation && (task->form & UNIT)) factor = 1;
        factors[k] = task->form & CONJUGATE ? conjl(factor) : factor;
        magnitudes[k] = magnitude(factors[k]);
    }
}

static int scale_of(const problem *task, int64_t step, int64_t multiplier) {
    return task->kind == BADLY_SCALED ? (int)(step * multiplier % 61) - 30 : 0;
}

/* Reshapes elements between -1 and 1, and plants NaN wherever the op must not look. An error grows
 * some 10^12 times on its way through an ill-conditioned triangle. */
static void shape_triangles(const problem *task, void *a, int64_t members) {
    size_t bytes = ferry_type_size(task->type);
    long double size = (long double)task->size;
    long double spread =
        task->kind == ILL_CONDITIONED ? sqrtl(3 * expm1l(55 / size)) : 1 / sqrtl(size);

    for (int64_t row = 0; row < members * task->size; row++) {
        int64_t equation = row % task->size;

        for (int64_t k = 0; k < task->size; k++) {
            int64_t at = in_triangle(task, row / task->size, equation, k);
            if (k > equation || (k == equation && (task->form & UNIT))) {
                memset((char *)a + (size_t)at * bytes, 0xff, bytes);
                continue;
            }

            number value = number_at(task->type, a, at);
            value *= k == equation ? 0.75L / magnitude(value) + 0.5L : spread;
            if (task->kind == BADLY_SCALED)
                value *= ldexpl(1, scale_of(task, equation, 17) + scale_of(task, k, 29));
            set_number(task->type, a, at, value);
        }
    }
}

/* Takes the sides for a solution, and replaces them with those that it belongs to. Such a small
 * solution is what an inverted block cannot find. */
static void multiply_sides(const problem *task, const void *a, void *b) {
    number *factors = trial_memory(task->size, sizeof *factors);
    long double *magnitudes = trial_memory(task->size, sizeof *magnitudes);

    for (int64_t equation = task->size - 1; equation >= 0; equation--) {
        read_equation(task, a, 0, equation, factors, magnitudes);
        for (int64_t side = 0; side < task->sides; side++) {
            number sum = 0;
            for (int64_t k = 0; k <= equation; k++)
                sum += factors[k] * number_at(task->type, b, in_sides(task, 0, k, side)) *
                       ldexpl(1, -scale_of(task, k, 29));
            set_number(task->type, b, in_sides(task, 0, equation, side), sum);
        }
    }
}

/* The last equation has every unknown, and is checked for every side. In a large problem the others
 * are checked for a sample of the sides. */
static void expect_small_residual(const problem *task, const void *x, const void *a,
                                  const void *b) {
    int64_t members = elements_in(task->batch);
    int64_t terms = members * task->size * task->size * task->sides / 2;
    int64_t stride = terms / (effort == FULL ? 1 << 24 : 1 << 18) | 1;
    long double unit = epsilon_of(part_type(task->type)) * (is_complex(task->type) ? 2 : 0.5L);
    number *factors = trial_memory(task->size, sizeof *factors);
    long double *magnitudes = trial_memory(task->size, sizeof *magnitudes);

    for (int64_t row = 0; row < members * task->size; row++) {
        int64_t member = row / task->size;
        int64_t equation = row % task->size;
        int64_t step = equation + 1 == task->size ? 1 : stride;
        int64_t of_a =
            task->a_batch ? broadcast_position(*task->a_batch, task->batch, member) : member;
        int64_t of_b =
            task->b_batch ? broadcast_position(*task->b_batch, task->batch, member) : member;

        if (row % step < task->sides) read_equation(task, a, of_a, equation, factors, magnitudes);
        for (int64_t side = row % step; side < task->sides; side += step) {
            number rest =
                task->alpha * number_at(task->type, b, in_sides(task, of_b, equation, side));
            long double total = magnitude(rest);

            for (int64_t k = 0; k <= equation; k++) {
                number unknown = number_at(task->type, x, in_sides(task, member, k, side));
                rest -= factors[k] * unknown;
                total += magnitudes[k] * magnitude(unknown);
            }
            REQUIRE(isfinite(total) &&
                        magnitude(rest) <= (long double)(equation + 9) * unit * total,
                    "member %" PRId64 ", equation %" PRId64 ", side %" PRId64
                    ": the residual is %Lg, among terms of %Lg",
                    member, equation, side, magnitude(rest), total);
        }
    }
}

static ferry_status solve(const problem *task, ferry_array x, ferry_array a, ferry_array b) {
    double complex alpha = task->alpha;
    const ferry_trsm_options *options =
        OPTIONS(.upper = !!(task->form & UPPER), .right = !!(task->form & RIGHT),
                .unit_diagonal = !!(task->form & UNIT), .conjugate_a = !!(task->form & CONJUGATE));

    if (is_complex(task->type)) return ferry_trsm(q, x, FERRY_VALUE(alpha), a, b, options);
    return ferry_trsm(q, x, creal(alpha), a, b, options);
}

static void check(problem task) {
    ferry_shape a_batch = task.a_batch ? *task.a_batch : task.batch;
    ferry_shape b_shape = shape_of_sides(&task, task.b_batch ? *task.b_batch : task.batch);
    bool in_place = (task.form & IN_PLACE) && !task.b_batch;

    begin_trial("form %d, kind %d, alpha %g", task.form, task.kind, creal(task.alpha));
    specimen *a =
        new_input(task.type, matrices(a_batch, task.size, task.size), task.a, UNIT_VALUES);
    specimen *b = new_input(task.type, b_shape, in_place ? task.x : task.b, UNIT_VALUES);
    specimen *x = in_place ? b : new_output(task.type, shape_of_sides(&task, task.batch), task.x);
    shape_triangles(&task, a->model, elements_in(a_batch));
    upload(a);
    if (task.kind != TAME) {
        multiply_sides(&task, a->model, b->model);
        upload(b);
    }

    OK(solve(&task, x->array, a->array, b->array));
    expect_small_residual(&task, read_back(x), a->model, b->model);
    end_trial();
}

static site major_site(site_place place, int64_t bit) {
    return SITE(place, bit & 1 ? FORTRAN : CONTIGUOUS);
}

static problem with_majors(problem task, site_place place, int64_t bits) {
    task.x = major_site(place, bits);
    task.a = major_site(place, bits >> 1);
    task.b = major_site(place, bits >> 2);
    return task;
}

/* On a GPU each layout of a product is a program to build. So a CPU in disguise mostly gets
 * triangles that one leaf holds, as Oclgrind does for its slowness. */
static bool avoids_products(void) {
    return simulated || (effort != FULL && !on_cpu());
}

CASE(every_size_is_solved) {
    const int64_t sizes[] = {0, 1, 2, 7, 16, 17, 33, 63, 64, 65, 129, 255, 256, 257, 515, 1000};
    const int64_t sides[] = {1, 7, 0, 65, 2, 16, 33};
    int64_t turn = 0;

    for (int type = 0; type < 4; type++) {
        for (size_t i = 0; i < LENGTH(sizes) && takes(type); i++) {
            bool stays_in_leaf = avoids_products() || (type && !on_cpu());
            if (sizes[i] > (effort <= REDUCED ? 33 : stays_in_leaf ? 256 : 1000)) break;
            for (int64_t round = 0; round < by_effort(1, 3, 3, 7); round++, turn++)
                check(with_majors(problem_of(types[type], sizes[i], sides[turn % 7], turn * 5),
                                  ON_DEVICE, turn / 3));
        }
    }
    if (effort <= REDUCED) return;

    check(problem_of(FERRY_F32, 515, 40, UPPER));
    for (turn = 0; turn < 4; turn++)
        check(problem_of(FERRY_F32, turn & 1 ? 7 : 65, turn & 2 ? 1000 : 4097, turn * 11));
}

CASE(large_systems_are_solved) {
    bool is_slow = on_cpu() || flags.discrete;
    if (effort != FULL) skip();

    check(problem_of(FERRY_F32, 4097, 1, UPPER));
    check(problem_of(FERRY_F32, 4097, is_slow ? 63 : 4097, 0));
    check(problem_of(FERRY_F32, 2048, is_slow ? 64 : 4096, UPPER | IN_PLACE));
    for (int type = 0; type < 4; type++) {
        if (device_has(types[type]))
            check(with_majors(problem_of(types[type], 1000, is_slow ? 65 : 1000, 7 * type + 2),
                              ON_HOST, type));
    }
}

CASE(every_form_is_solved_in_either_major_order) {
    bool is_small = avoids_products();

    /* The products of two sides and such a leaf are tiny, and all run one program. */
    if (is_small) set_knobs("trsm.leaf = 32");
    for (int64_t turn = 0; turn < 4 * FORMS; turn += by_effort(13, 3, 1, 1)) {
        int type = (int)(turn / FORMS);
        int64_t sides = is_small ? 2 : turn % 5 ? 5 : 1;

        if (takes(type) && (!type || on_cpu() || turn % 3 == 0))
            check(with_majors(problem_of(types[type], is_small ? 37 : 270, sides, turn), ON_DEVICE,
                              turn + turn / 7));
    }
}

CASE(arrays_may_lie_anywhere) {
    for (int64_t turn = 0; turn < SITES; turn += by_effort(4, 2, 1, 1)) {
        problem task =
            problem_of(FERRY_F32, turn % 2 && !avoids_products() ? 259 : 20, 6, turn * 3);

        task.x = output_site(turn);
        task.a = input_site(turn + 7);
        task.b = input_site(turn);
        if (task.a.layout == BROADCAST) task.a.layout = REVERSED;
        check(task);
    }
}

CASE(ill_conditioned_and_badly_scaled_triangles_leave_small_residuals) {
    const int64_t sizes[] = {15, 40, 300};

    for (int turn = 0; turn < 24; turn++) {
        problem task = problem_of(types[turn / 6], sizes[turn % 3], turn % 5 ? 4 : 1, turn * 11);

        task.kind = turn % 2 ? BADLY_SCALED : ILL_CONDITIONED;
        if (task.kind == BADLY_SCALED) task.form &= ~UNIT;
        if (takes(turn / 6) && !(avoids_products() && task.size > 40)) check(task);
    }
}

/* Solves a diagonal system whose solution is all `wanted`. */
static void check_pivot(ferry_type type, int64_t size, number pivot, number wanted) {
    problem task = problem_of(type, size, 4, 0);
    number *zeros = trial_memory(size * size + 4, sizeof *zeros);
    specimen *a = new_input_of(type, FERRY_SHAPE(size, size), PLAIN_DEVICE, zeros);
    specimen *x = new_input_of(type, FERRY_SHAPE(size, 4), PLAIN_DEVICE, zeros);

    for (int64_t i = 0; i < 4 * size; i++) {
        set_number(type, a->model, i / 4 * (size + 1), pivot);
        set_number(type, x->model, i, pivot * wanted);
    }
    upload(a);
    upload(x);
    task.alpha = 1;
    OK(solve(&task, x->array, a->array, x->array));

    const void *found = read_back(x);
    for (int64_t i = 0; i < x->count; i++)
        REQUIRE(magnitude(number_at(type, found, i) - wanted) <= 4 * epsilon_of(part_type(type)),
                "element %" PRId64 " is %Lg", i, creall(number_at(type, found, i)));
}

CASE(huge_and_tiny_pivots_do_not_overflow) {
    for (int turn = 0; turn < 8; turn++) {
        ferry_type type = types[turn / 2];
        bool is_wide = part_type(type) == FERRY_F64;
        long double least = is_wide ? DBL_MIN : FLT_MIN;
        number direction = !is_complex(type) ? -1 : turn % 2 ? 1 - 0.75 * I : 0.5 + I;
        if (!takes(turn / 2)) continue;

        begin_trial("extreme pivots");
        check_pivot(type, turn % 2 ? 3 : 18, direction * (is_wide ? DBL_MAX : FLT_MAX), 0.5);
        check_pivot(type, turn % 2 ? 3 : 18, direction * least * 8, 0.5);
        if (on_cpu()) check_pivot(type, 3, direction * least / 1024, 0.5);
        end_trial();
    }
}

CASE(a_zero_pivot_spoils_only_the_unknowns_from_it_on) {
    for (int64_t sides = 1; sides < 9; sides += 4) {
        problem task = problem_of(FERRY_F32, 21, sides, 0);

        begin_trial("a zero pivot");
        specimen *a = new_input(FERRY_F32, FERRY_SHAPE(21, 21), PLAIN_DEVICE, UNIT_VALUES);
        specimen *x = new_input(FERRY_F32, FERRY_SHAPE(21, sides), PLAIN_DEVICE, UNIT_VALUES);
        shape_triangles(&task, a->model, 1);
        set_value(FERRY_F32, a->model, in_triangle(&task, 0, 18, 18), 0);
        upload(a);
        OK(solve(&task, x->array, a->array, x->array));

        const float *found = read_back(x);
        for (int64_t i = 0; i < x->count; i++)
            REQUIRE(!isfinite(found[i]) == (i >= 18 * sides), "element %" PRId64 " is %g", i,
                    found[i]);
        end_trial();
    }
}

CASE(alpha_zero_reads_nothing) {
    for (int64_t turn = 0; turn < PLACES; turn++) {
        begin_trial("alpha = 0");
        specimen *a = new_input(FERRY_F32, FERRY_SHAPE(9, 9), input_site(turn), SPECIAL_VALUES);
        specimen *b = new_input(FERRY_F32, FERRY_SHAPE(2, 9, 9), output_site(turn), SPECIAL_VALUES);
        specimen *x = turn % 2 ? b : new_output(FERRY_F32, b->shape, output_site(turn + 1));

        OK(ferry_trsm(q, x->array, 0, a->array, b->array, OPTIONS(.right = turn > 2)));
        memset(x->model, 0, (size_t)x->count * sizeof(float));
        end_trial();
    }
}

CASE(batches_are_broadcast) {
    const ferry_shape batches[] = {{2, {3, 2}}, {2, {3, 1}}, {1, {2}}, {0}};
    const int64_t sizes[] = {3, 19, 260};

    for (int64_t turn = 0; turn < 16; turn += by_effort(3, 1, 1, 1)) {
        problem task = problem_of(FERRY_F32, sizes[turn % (avoids_products() ? 2 : 3)],
                                  1 + turn % 5, turn * 7);

        task.batch = batches[0];
        task.a_batch = &batches[turn % 4];
        task.b_batch = turn < 4 ? NULL : &batches[turn / 4];
        check(with_majors(task, turn % 3 ? ON_DEVICE : ON_HOST, turn / 2));
    }
    for (int64_t turn = 0; turn < 4; turn++) {
        problem task = problem_of(FERRY_F32, turn % 2 ? 4 : 20, turn < 2 ? 1 : 4, turn * 9);

        task.batch = FERRY_SHAPE(turn == 3 ? 0 : by_effort(5, 300, 1000, 20000));
        check(task);
    }
}

/* The rows are pitched so that each one's edge of the triangle meets a page that cannot be read. */
static void check_guarded(int64_t size, int form, bool transposed) {
    problem task = problem_of(FERRY_F32, size, avoids_products() ? 1 : 5, form);
    int64_t page = sysconf(_SC_PAGESIZE);
    int64_t half = (4 * size + page - 1) / page * page;
    bool ends_at_edge = !(form & UPPER) != transposed;
    char *memory = mmap(NULL, (size_t)(2 * half * size), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(memory, MAP_FAILED);
    char *first = memory + half - (ends_at_edge != !!(form & UNIT) ? 4 : 0);
    const int64_t strides[] = {transposed ? 4 : 2 * half - 4, transposed ? 2 * half - 4 : 4};

    begin_trial("guarded, form %d%s", form, transposed ? ", transposed" : "");
    float *model = trial_memory(size * size, sizeof *model);
    specimen *b = new_input(FERRY_F32, shape_of_sides(&task, task.batch), PLAIN_HOST, UNIT_VALUES);
    specimen *x = new_output(FERRY_F32, b->shape, PLAIN_HOST);
    fill_values(FERRY_F32, model, size * size, UNIT_VALUES);
    shape_triangles(&task, model, 1);
    for (int64_t i = 0; i < size * size; i++)
        memcpy(first + i / size * strides[0] + i % size * strides[1], &model[i], sizeof *model);
    for (int64_t row = 0; row < size; row++)
        assert_int_equal(
            mprotect(memory + (2 * row + ends_at_edge) * half, (size_t)half, PROT_NONE), 0);

    OK(solve(&task, x->array,
             ferry_wrap(first, FERRY_F32, FERRY_SHAPE(size, size), strides, FERRY_READ_ONLY),
             b->array));
    expect_small_residual(&task, read_back(x), model, b->model);
    end_trial();
    munmap(memory, (size_t)(2 * half * size));
}

CASE(the_other_triangle_may_be_unmapped) {
    for (int turn = 0; turn < 16; turn += simulated ? 5 : 1)
        check_guarded(turn % 3 && effort > REDUCED ? 530 : 9, turn % 8, turn >= 8);
}

CASE(host_data_may_exceed_the_memory_limit) {
    if (simulated) skip();

    limit_memory("2M");
    begin_trial("alpha = 0");
    specimen *a = new_input(FERRY_F32, FERRY_SHAPE(2, 2), PLAIN_HOST, SPECIAL_VALUES);
    specimen *x = new_output(FERRY_F32, FERRY_SHAPE(2, 300001), PLAIN_HOST);
    OK(ferry_trsm(q, x->array, 0, a->array, x->array, NULL));
    memset(x->model, 0, (size_t)x->count * sizeof(float));
    end_trial();

    for (int64_t turn = 0; turn < 4; turn++) {
        problem batch = with_majors(problem_of(FERRY_F32, 18, 5, turn * 9), ON_HOST, turn * 3);

        batch.batch = FERRY_SHAPE(2, 1200);
        check(batch);
        check(with_majors(problem_of(FERRY_F32, 17, 33001, turn * 7), ON_HOST, turn * 3));
        if (effort > REDUCED && sampled(turn, 2))
            check(with_majors(problem_of(FERRY_F32, 130, 4200, turn * 19), ON_HOST, turn));
        if (effort > REDUCED && sampled(turn + 1, 2))
            check(with_majors(problem_of(FERRY_F32, 770, avoids_products() ? 1 : 3, turn * 17),
                              ON_HOST, turn));
    }
}

CASE(host_sides_are_swept_in_panels) {
    if (simulated) skip();

    /* The limit makes panels small, and also bounds the pinned arrays. */
    if (effort != FULL) limit_memory("4M");
    for (int64_t turn = 0; turn < PLACES + LAYOUTS; turn += effort == REDUCED ? 3 : 1) {
        problem task = problem_of(FERRY_F32, effort == FULL ? 40 : 5,
                                  effort == FULL ? 40011 : 20011, turn * 7);

        task.batch = FERRY_SHAPE(1 + turn % 2);
        task.x = SITE(turn % 4 == 3 ? ON_PINNED
                      : turn % 4    ? ON_HOST
                                    : ON_DEVICE,
                      output_site(turn).layout);
        task.b = SITE(turn % 5 == 3   ? ON_PINNED
                      : turn % 5 == 2 ? ON_DEVICE
                                      : ON_HOST,
                      input_site(turn).layout);
        check(task);
    }
}

/* With a unit diagonal and nothing beside it but a 1, the second unknown is a difference. */
CASE(more_than_2_to_the_32_elements_are_solved) {
    const float ones[] = {1, 1, 1, 1};
    const float ends[] = {5, 7};
    float found[2] = {0};

    if (!large) skip();
    int64_t sides = (INT64_C(1) << 31) + 40;
    ferry_array a = ferry_wrap((void *)ones, FERRY_F32, FERRY_SHAPE(2, 2), NULL, FERRY_READ_ONLY);
    ferry_array x = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(2, sides));
    OK(ferry_zero(q, x));
    OK(ferry_copy(q, ferry_view_index(x, 1, sides - 1), FERRY_IN(ends, 2)));
    OK(ferry_trsm(q, x, 2, a, x, NULL));
    OK(ferry_copy(q, FERRY_OUT(found, 2), ferry_view_index(x, 1, sides - 1)));
    assert_true(found[0] == 10 && found[1] == 4);
    ferry_free(&x);
}

CASE(extreme_knobs_leave_small_residuals) {
    const int knobs[][3] = {
        {64, 32, 64}, {512, 512, 8}, {1, 512, 8}, {512, 512, 64}, {128, 64, 16}};

    for (int turn = 0; turn < 4 * (int)LENGTH(knobs); turn++) {
        const int *set = knobs[turn / 4];
        if (simulated ? turn > 1 : !device_has(types[turn % 4]) || !sampled(turn, 19)) continue;

        /* Each set takes f32 and one more type. */
        if (effort == FULL && turn % 4 && turn % 4 != 1 + turn / 4 % 3) continue;

        set_knobs("trsm.group = %d\ntrsm.leaf = %d\ntrsm.strip = %d", set[0], set[1], set[2]);
        check(with_majors(problem_of(types[turn % 4],
                                     simulated           ? 70
                                     : avoids_products() ? 250
                                                         : 600,
                                     simulated ? 9 : 70, turn * 3),
                          ON_DEVICE, turn));
        if (!simulated && avoids_products()) continue;
        check(
            problem_of(types[turn % 4], simulated ? 17 : 70, by_effort(19, 700, 700, 9000), turn));
    }
}

CASE(a_device_without_f64_refuses_it) {
    WITHOUT_F64();
    double wide[] = {2, 4};
    ferry_array a = ferry_wrap(wide, FERRY_F64, FERRY_SHAPE(1, 1), NULL, FERRY_READ_ONLY);
    ferry_array x = ferry_wrap(wide + 1, FERRY_F64, FERRY_SHAPE(1, 1), NULL, FERRY_READ_WRITE);

    FAILS(ferry_trsm(q, x, 1, a, x, NULL), FERRY_ERROR_UNSUPPORTED, "`a`", "f64");
    if (effort == FULL || simulated) check(problem_of(FERRY_F32, 20, 5, 0));
}

CASE(bad_input_is_refused) {
    begin_trial("refusals");
    ferry_array a = new_input(FERRY_F32, FERRY_SHAPE(4, 4), PLAIN_HOST, UNIT_VALUES)->array;
    ferry_array b = new_input(FERRY_F32, FERRY_SHAPE(4, 6), PLAIN_HOST, UNIT_VALUES)->array;
    ferry_array x = new_output(FERRY_F32, FERRY_SHAPE(4, 6), PLAIN_DEVICE)->array;
    ferry_array square = ferry_view_slice(x, 1, 0, 4);
    ferry_array row = ferry_view_index(x, 0, 0);
    float complex pair = 1 + I;

    INVALID(ferry_trsm(NULL, x, 1, a, b, NULL), "ferry_trsm", "queue");
    INVALID(ferry_trsm(q, x, 1, (ferry_array){0}, b, NULL), "`a`");
    INVALID(ferry_trsm(q, x, 1, ferry_view_as(a, FERRY_I32), b, NULL), "`a`", "i32", "f32, f64");
    INVALID(ferry_trsm(q, x, 1, a, ferry_view_as(b, FERRY_U32), NULL), "`b`", "u32", "f32");
    INVALID(ferry_trsm(q, ferry_view_as(x, FERRY_I32), 1, a, b, NULL), "`x`", "i32", "f32");
    INVALID(ferry_trsm(q, x, 1, b, b, NULL), "`a`", "f32[4, 6]", "square");
    INVALID(ferry_trsm(q, row, 1, a, b, NULL), "`x`", "matrix");
    INVALID(ferry_trsm(q, x, 1, a, ferry_view_transpose(b), NULL), "f32[4, 4]", "f32[6, 4]",
            "rows");
    INVALID(ferry_trsm(q, x, 1, a, b, OPTIONS(.right = 1)), "f32[4, 6]", "columns", "x @ a");
    INVALID(ferry_trsm(q, square, 1, a, b, NULL), "`x`", "f32[4, 4]", "[4, 6]");
    INVALID(ferry_trsm(q, x, 1, ferry_view_broadcast(a, FERRY_SHAPE(2, 4, 4)), b, NULL), "`a`",
            "batch");
    INVALID(ferry_trsm(q, x, FERRY_VALUE(pair), a, b, NULL), "`alpha`", "real");
    INVALID(ferry_trsm(q, x, 1, square, b, NULL), "`x`", "`a`");
    INVALID(ferry_trsm(q, square, 1, a, ferry_view_transpose(square), NULL), "`x`", "`b`");
    INVALID(ferry_trsm(q, ferry_view_broadcast(row, FERRY_SHAPE(4, 6)), 1, a, b, NULL), "`x`",
            "overlap");
    INVALID(ferry_trsm(q, x, 1, a, b, OPTIONS(.upper = 2)), "upper");
    INVALID(ferry_trsm(q, x, 1, a, b, OPTIONS(.reserved = 1)), "reserved");
    end_trial();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_size_is_solved),
        TEST(large_systems_are_solved),
        TEST(every_form_is_solved_in_either_major_order),
        TEST(arrays_may_lie_anywhere),
        TEST(ill_conditioned_and_badly_scaled_triangles_leave_small_residuals),
        TEST(huge_and_tiny_pivots_do_not_overflow),
        TEST(a_zero_pivot_spoils_only_the_unknowns_from_it_on),
        TEST(alpha_zero_reads_nothing),
        TEST(batches_are_broadcast),
        TEST(the_other_triangle_may_be_unmapped),
        TEST(host_sides_are_swept_in_panels),
        TEST(host_data_may_exceed_the_memory_limit),
        TEST(more_than_2_to_the_32_elements_are_solved),
        TEST(extreme_knobs_leave_small_residuals),
        TEST(a_device_without_f64_refuses_it),
        TEST(bad_input_is_refused),
    };
    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
