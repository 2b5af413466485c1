/* For PAGE.c.in, which gives a page's fragments their variables and checks what they did. There,
 *
 *     #include "arrays.md#views"
 *
 * is the first block under that heading, and "arrays.md#views.2" the second. A comment of the form
 * `Needs <header.h> and -lname.` links another library.
 *
 * The data is whole numbers and halves, so results are exact unless a check says otherwise. */
#ifndef DOCS_CONTEXT_H
#define DOCS_CONTEXT_H

#include "checked.h"

#include <math.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : unexpected(#condition, __FILE__, __LINE__))

/* EXPECT_EACH(i, n, y[i] == 2 * x[i]) */
#define EXPECT_EACH(i, count, condition)                                                           \
    for (int i = 0; i < (count); i++)                                                              \
    EXPECT(condition)

static ferry_queue *q;

static inline void unexpected(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    exit(1);
}

/* A block's text, without its last newline. It lasts until the next call. */
static inline char *text_of(const char *block) {
    static char text[8192];

    snprintf(text, sizeof text, "%s.txt", block);
    FILE *file = fopen(text, "r");
    EXPECT(file);
    size_t size = fread(text, 1, sizeof text, file);
    EXPECT(size > 1 && size < sizeof text);
    text[size - 1] = '\0';
    fclose(file);
    return text;
}

static inline void save(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    EXPECT(file && fprintf(file, "%s\n", text) > 0 && !fclose(file));
}

static inline ferry_kernel *compiled(const char *source) {
    ferry_kernel *kernel;
    ferry_compile(q, source, NULL, NULL, &kernel);
    return kernel;
}

/* Sets the values to 1, 2, 3 and so on. */
static inline void count_up(float *values, int count) {
    for (int i = 0; i < count; i++)
        values[i] = (float)(i + 1);
}

static inline ferry_array on_device(ferry_type type, ferry_shape shape) {
    ferry_array array;
    ferry_alloc(q, type, shape, NULL, &array);
    return array;
}

static inline ferry_array uploaded(ferry_array host) {
    ferry_array array = on_device(host.type, ferry_array_shape(host));
    ferry_copy(q, array, host);
    return array;
}

/* The array's elements in C order. They last until the next call. */
static inline void *downloaded(ferry_array array) {
    static void *elements;

    free(elements);
    elements = malloc((size_t)ferry_array_elements(array) * ferry_type_size(array.type));
    ferry_copy(q, ferry_wrap(elements, array.type, ferry_array_shape(array), NULL, 0), array);
    return elements;
}

#endif
