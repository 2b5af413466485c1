/* Options such as --alpha, whose value is a real or complex number. */
#ifndef CLI_OPS_SCALAR_H
#define CLI_OPS_SCALAR_H

#include "command.h"

typedef struct cli_scalar {
    double parts[2];
} cli_scalar;

/* Reads 2, -0.5j or 1+2j. Without `text` it is 1. */
cli_result scalar_parse(const char *option, const char *text, cli_scalar *scalar);

/* The type of an array that is scaled by it, which turns complex if it is. */
ferry_type scalar_promote(const cli_scalar *scalar, ferry_type type);

/* It points to the scalar. */
ferry_arg scalar_argument(const cli_scalar *scalar);

#endif
