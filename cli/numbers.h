/* Numbers on the command line. */
#ifndef CLI_NUMBERS_H
#define CLI_NUMBERS_H

#include <ferry/ferry.h>

/* Reads whole numbers of zero or more, separated by "x" or ",", as "512x512". */
bool parse_lengths(const char *text, ferry_shape *shape);

/* Reads a text that is one real number, which may be "nan" or "inf". */
bool parse_real(const char *text, double *number);

/* Reads an integer (decimal, or hexadecimal after 0x) or a real that is meant for `type`, and
 * returns the text after it. NULL if there is none, or if an integer would lose digits on the way.
 */
const char *parse_number(const char *text, ferry_type type, ferry_arg *number);

#endif
