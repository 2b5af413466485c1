/* A fuzz target gives bytes to one reader, and aborts if what it accepts breaks a rule. Each is
 * linked with libFuzzer by scripts/fuzz, and otherwise with replay.c. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "formats/load.h"
#include "formats/save.h"

#include <stdio.h>
#include <stdlib.h>

/* What a target defines. It returns whether the reader accepted them. */
bool fuzz_one(const uint8_t *bytes, size_t size);

#define require(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (printf("%s:%d: %s\n", __FILE__, __LINE__, #condition), fflush(stdout), abort()))

/* Reads a copy of the bytes, if they are of a format from `first` to `last`. Free `in` afterwards.
 */
bool fuzz_load(const uint8_t *bytes, size_t size, file_format first, file_format last, loaded *in);

/* Writes the array in that format, and requires the same elements from reading it again. */
void fuzz_round_trip(const loaded *in, file_format format);

/* The path of a file in memory that now has these bytes. */
const char *fuzz_file(const void *bytes, size_t size);

#endif
