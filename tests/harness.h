/* The harness that every op's suite is written on.
 *
 *     CASE(negation_is_right_at_every_size) {
 *         size_list sizes = sizes_up_to(100000);
 *
 *         for (int turn = 0; turn < sizes.count; turn++) {
 *             ferry_shape shape = FERRY_SHAPE(sizes.at[turn]);
 *
 *             begin_trial("negation");
 *             specimen *x = new_input(FERRY_F32, shape, input_site(turn), SMALL_VALUES);
 *             specimen *y = new_output(FERRY_F32, shape, output_site(turn));
 *             OK(ferry_map(q, y->array, "-x", FERRY_INPUTS("x", x->array), NULL));
 *             for (int64_t i = 0; i < y->count; i++)
 *                 set_value(y->type, y->model, i, -value_of(x->type, x->model, i));
 *             end_trial();
 *         }
 *     }
 *
 *     int main(int argc, char **argv) {
 *         const struct CMUnitTest tests[] = {TEST(negation_is_right_at_every_size)};
 *         start_op_tests(argc, argv);
 *         return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
 *     }
 *
 * A suite takes --discrete, --group-limit N and --only PATTERN (of cases' names, with * and ?).
 * It always goes through the test driver, so driver_get() and driver_set() work. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "support.h"

#include <inttypes.h>
#include <math.h>

void start_op_tests(int argc, char **argv);

/* Also prints the number of different programs built and the CPU time. */
int end_op_tests(int failures);

/* After each case, failed or not, specimens are freed, and knobs and the memory limit undone. */
int clean_up_case(void **state);
#undef TEST
#define TEST(name) cmocka_unit_test_teardown(name, clean_up_case)

/* ---- Effort ---- */

typedef enum effort_level {
    TINY,    /* on Oclgrind, which builds fast and runs slowly: a few thousand elements */
    REDUCED, /* with --group-limit: a few kernel variants */
    USUAL,   /* on a CPU runtime, where a variant may take a second to build: a sample of them */
    FULL     /* on a real GPU, or with FERRY_TEST_FULL=1: the whole matrix */
} effort_level;

/* FERRY_TEST_EFFORT=tiny|reduced|usual|full overrides it. */
extern effort_level effort;

/* FERRY_TEST_LARGE=1 on a real GPU: there is room and time for more than 2^32 elements. */
extern bool large;

/* Oclgrind: it aborts under several threads, and blocks behind a signal that is not set. */
extern bool simulated;

int64_t by_effort(int64_t tiny, int64_t reduced, int64_t usual, int64_t full);

/* Whether to run entry `index` of a matrix of variants: all at FULL, one in `one_in` at USUAL and
 * TINY, and a third of those at REDUCED. Each run (plain, --discrete, each limit) takes others.
 * Pick a `one_in` that shares no factor with the length of the matrix's rows. */
bool sampled(int64_t index, int one_in);

/* 0, 1, some primes, and each power of two and three times one with its two neighbours, in rising
 * order. At TINY the cap is at most 3100. */
typedef struct size_list {
    int count;
    int64_t at[256];
} size_list;

size_list sizes_up_to(int64_t cap);

/* ---- Elements ---- */

/* I8 to I64, U8 to U64, F16, F32, F64. */
enum { INTEGER_TYPES = 8, NUMBER_TYPES = 11 };
extern const ferry_type number_types[NUMBER_TYPES];

bool is_signed(ferry_type type);
bool is_unsigned(ferry_type type);
bool is_integer(ferry_type type);
bool is_real(ferry_type type);
bool is_complex(ferry_type type);

/* F32 for C64, F64 for C128, and otherwise the type. The parts of complex element i are elements 2i
 * and 2i + 1 of this type. */
ferry_type part_type(ferry_type type);

/* False for F64 and C128 on a device without them. */
bool device_has(ferry_type type);

/* The gap between 1 and the next value; 0 for integers. */
long double epsilon_of(ferry_type type);

/* Element i of a plain array of integers or reals. A long double holds each of them exactly.
 * Setting rounds a real to nearest even, and truncates and wraps an integer. */
long double value_of(ferry_type type, const void *elements, int64_t i);
void set_value(ferry_type type, void *elements, int64_t i, long double value);

/* The same for any type of up to 8 bytes. A signed integer's sign is extended. */
uint64_t bits_of(ferry_type type, const void *elements, int64_t i);
void set_bits(ferry_type type, void *elements, int64_t i, uint64_t bits);

typedef enum data_kind {
    ANY_BITS,       /* every pattern, with NaNs of any payload; all that opaque types have */
    FULL_RANGE,     /* any integer; finite, normal reals of either sign and any exponent */
    SMALL_VALUES,   /* whole numbers from -8, or 0, to 8, so with many ties, and exact sums */
    UNIT_VALUES,    /* reals between -1 and 1 that use every digit; integers up to 100 */
    SPECIAL_VALUES, /* small ones, mixed with the extremes, and -0, infinities and NaN */
} data_kind;

/* Takes from the generator of support.h, which each trial seeds anew. */
void fill_values(ferry_type type, void *elements, int64_t count, data_kind kind);

/* ---- Where an array lies ---- */

typedef enum site_place {
    ON_HOST,
    ON_PINNED,
    ON_DEVICE,
    ON_IMAGE, /* ON_DEVICE where the device has no image of that type and shape */
    ON_OTHER, /* another device's buffer or, with only one device, another context's */
    PLACES
} site_place;

typedef enum site_layout {
    CONTIGUOUS, /* and aligned to 256 bytes */
    OFFSET,     /* contiguous, from an odd element on */
    MISALIGNED, /* contiguous, from an odd byte on; OFFSET anywhere but ON_HOST */
    STEPPED,    /* every other element of the last axis */
    REVERSED,   /* along every axis */
    FORTRAN,
    PITCHED,   /* rows padded to a multiple of 32 elements */
    CROPPED,   /* rows with one element before them and two behind */
    BROADCAST, /* repeated along some axes; STEPPED for anything but new_input() */
    LAYOUTS
} site_layout;

typedef struct site {
    site_place place;
    site_layout layout;
} site;

#define SITE(place, layout) ((site){(place), (layout)})
#define PLAIN_HOST SITE(ON_HOST, CONTIGUOUS)
#define PLAIN_DEVICE SITE(ON_DEVICE, CONTIGUOUS)

/* Any SITES turns in a row meet every place with every layout, and any 9 meet every place and every
 * layout. The two run out of step, and an output is never broadcast. */
enum { SITES = PLACES * LAYOUTS };
site input_site(int64_t turn);
site output_site(int64_t turn);

/* ---- Trials and specimens ---- */

/* An array for an op, with random sentinels around it and in its gaps, and a model of it. */
typedef struct specimen {
    ferry_array array;
    ferry_type type;
    ferry_shape shape;
    int64_t count;
    void *model; /* what it should hold, in C order with no gaps; an oracle writes here */
    void *found; /* what it held at read_back(), likewise; NULL before */
} specimen;

/* Starts one check of an op. Until its end, each failure of OK(), FAILS(), REQUIRE() or this
 * header's checks prints these words, the seed, the knobs and every specimen's type, shape and
 * site. The seed follows from the words and the number of trials so far in the case. */
void begin_trial(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Waits for `q`, checks every specimen's sentinels, and frees it. Each that was not given to
 * read_back() must equal its model bit for bit. So an input must be unchanged, and an output must
 * hold what the oracle put in its model, and be untouched wherever the oracle put nothing. */
void end_trial(void);

specimen *new_input(ferry_type type, ferry_shape shape, site where, data_kind kind);

/* With a copy of the caller's elements. */
specimen *new_input_of(ferry_type type, ferry_shape shape, site where, const void *elements);

/* Every byte is POISON, which makes a huge number in any type. */
enum { POISON = 0x7b };
specimen *new_output(ferry_type type, ferry_shape shape, site where);

/* Puts a changed model into the array. A broadcast one's model is then made to repeat as it does.
 */
void upload(specimen *subject);

/* Waits for `q`, checks the sentinels, and gives `found`. Checking that is then up to the caller.
 */
const void *read_back(specimen *subject);

/* Checks the sentinels and the model now, as end_trial() does. */
void expect_model(specimen *subject);

/* Element i of `found`, or part i if it is complex, must be within `tolerance` of `wanted`. A NaN
 * matches any NaN, and an infinity only itself. It calls read_back() if nothing has yet. */
void expect_near(specimen *subject, int64_t i, long double wanted, long double tolerance);

/* Zeroed memory that lasts to the end of the trial. */
void *trial_memory(int64_t count, size_t size);

#define REQUIRE(condition, ...)                                                                    \
    ((condition) ? (void)0 : fail_trial(__FILE__, __LINE__, __VA_ARGS__))
_Noreturn void fail_trial(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

int64_t elements_in(ferry_shape shape);

/* The position in C order, in an array of shape `from`, that broadcasts to position i of `to`. */
int64_t broadcast_position(ferry_shape from, ferry_shape to, int64_t i);

/* ---- Conditions: each lasts to the end of the case ---- */

/* Sets knobs for the device, in place of any set before: "scan.group = 64\nscan.items = %d". */
void set_knobs(const char *format, ...) __attribute__((format(printf, 1, 2)));
void reset_knobs(void);

/* Opens `q` anew, in a fresh context under FERRY_MEMORY_LIMIT, as "8M"; NULL for none. Call it
 * between trials, with no array, kernel or other queue of the device alive. */
void limit_memory(const char *limit);

/* Runs the rest of a case on the device disguised as one without f64, whose compiler refuses
 * `double`. That takes another process, so start the case with this line. */
#define WITHOUT_F64()                                                                              \
    do {                                                                                           \
        if (ran_without_f64(__func__)) return;                                                     \
    } while (0)
bool ran_without_f64(const char *name);

/* Runs the rest of a case on the device disguised as one with so many compute units, by which ops
 * split their work. That takes another process, so start the case with this line. */
#define WITH_UNITS(units)                                                                          \
    do {                                                                                           \
        if (ran_with_units(__func__, units)) return;                                               \
    } while (0)
bool ran_with_units(const char *name, int units);

/* Runs the rest of a case where the compiler refuses PTX, its own builtins, and more local memory
 * than the device reports. The case fails if no build was refused on a device that has fast paths.
 * With --discrete the device is disguised as NVIDIA's, of compute capability 9.0; with
 * --group-limit the case is left out. It takes another process, so start the case with this line.
 */
#define WITHOUT_FAST_PATHS()                                                                       \
    do {                                                                                           \
        if (ran_without_fast_paths(__func__)) return;                                              \
    } while (0)
bool ran_without_fast_paths(const char *name);

#endif
