/* What the C tests share. Each program runs on the default device or, given --discrete, on that
 * device disguised as a GPU with its own memory, which takes the routes that a real one does. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <ferry/ferry.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define MIB (INT64_C(1) << 20)
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define TEST cmocka_unit_test
#define CASE(name) static void name(void **state __attribute__((unused)))

#define OK(call) expect_status((call), FERRY_OK, (const char *[]){NULL}, __FILE__, __LINE__)

/* The call must fail with this status, and its message must contain each of the strings. */
#define FAILS(call, status, ...)                                                                   \
    expect_status((call), (status), (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
#define INVALID(call, ...) FAILS(call, FERRY_ERROR_INVALID, __VA_ARGS__)

void expect_status(ferry_status got, ferry_status wanted, const char *const *parts,
                   const char *file, int line);

/* Open on the default device from start_tests() to end_tests(). */
extern ferry_queue *q;

/* Called, if set, to add to the message of a failed OK() or FAILS(). */
extern void (*describe_failure)(void);

/* What start_tests() found on the command line. --only PATTERN picks cases by name. */
extern struct test_flags {
    bool discrete;    /* --discrete */
    bool without_f64; /* --without-f64 */
    long group_limit; /* --group-limit N; 0 for none */
    long units;       /* --units N; 0 for as many compute units as there are */
    long nvidia; /* --nvidia N: as --discrete, and NVIDIA's, of a compute capability such as 90 */
    bool without_fast_paths; /* --without-fast-paths, which the ops' harness acts on */
} flags;

/* Moves to a fresh folder, which also holds the cache and the tuning file. With `steered`, or any
 * of the flags, OpenCL is reached through the test driver. */
void start_tests(int argc, char **argv, bool steered);
int end_tests(int failures);

/* The test driver's controls; see driver/driver.h. */
void driver_set(const char *key, const char *value);
long driver_get(const char *key);
void *driver_function(const char *name);

const char *own_path(void);
const char *tuning_file(void);

/* A path from the folder that holds bin/ and lib/. Good until the next call. */
const char *built_path(const char *relative);

bool on_cpu(void);
ferry_queue *open_sibling(void);
ferry_queue *open_other_device(void);

ferry_kernel *compile(const char *source);
ferry_array allocate(ferry_queue *queue, ferry_place place, ferry_type type, ferry_shape shape);
ferry_memory_usage memory_usage(ferry_queue *queue);

/* Keeps a queue busy for tens of milliseconds at least, and then sets every i32 of a device array.
 */
void set_slowly(ferry_queue *queue, ferry_array array, int value);

/* Checks every i32 of a one-dimensional array. */
void expect_all(ferry_queue *queue, ferry_array array, int value);

void write_file(const char *path, const char *text);

/* Whether to run a turn of a case that moves much memory: always, but under the thread sanitizer,
 * whose time goes by the byte, one in `one_in`. --discrete takes others than the plain run. */
bool takes_bulk_turn(int64_t turn, int one_in);

/* A seeded generator. */
void seed_random(uint64_t seed);
int64_t random_below(int64_t bound);
void random_bytes(void *memory, size_t size);

#endif
