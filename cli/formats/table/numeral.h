/* The numbers in a table's cells. */
#ifndef CLI_FORMATS_TABLE_NUMERAL_H
#define CLI_FORMATS_TABLE_NUMERAL_H

#include "element.h"

enum { LONGEST_NUMERAL = 1200 };

/* A number with its sign and decimal mark as C has them, and its digits not grouped. */
typedef struct numeral {
    bool is_whole; /* it has only digits */
    bool is_complex;
    size_t imaginary_start;
    char text[LONGEST_NUMERAL + 4]; /* the real part, a NUL, and any imaginary part */
} numeral;

/* False unless the whole cell is a number with that decimal mark, '.' or ','. The other of the two
 * may group its digits in threes, as may a space or an apostrophe. */
bool numeral_parse(const char *cell, char mark, numeral *number);

/* The value for `type`, rounded once. A whole number of up to 64 bits is exact. False if it is past
 * the range of the real that it is read as. */
bool numeral_value(const numeral *number, ferry_type type, element_number *value);

typedef enum cell_kind {
    CELL_EMPTY,
    CELL_NUMBER,  /* with one mark or the other */
    CELL_SUSPECT, /* it may be a mistyped number or stand for a missing one, as 12x or N/A */
    CELL_WORDS
} cell_kind;

cell_kind cell_classify(const char *cell);

/* The bytes of the white space that `text` starts with, which may be a non-breaking one; or 0. */
size_t space_size(const char *text);

#endif
