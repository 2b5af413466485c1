#include "ops/scalar.h"

#include "ops/promote.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The text after a number, or NULL. */
static const char *read_part(const char *text, double *part) {
    char *end = NULL;

    errno = 0;
    *part = strtod(text, &end);
    return end == text || (errno && isinf(*part)) ? NULL : end;
}

cli_result scalar_parse(const char *option, const char *text, cli_scalar *scalar) {
    *scalar = (cli_scalar){{1, 0}};
    if (!text) return CLI_OK;

    const char *rest = read_part(text, &scalar->parts[0]);
    if (rest && !*rest) return CLI_OK;
    if (rest && *rest == 'j') *scalar = (cli_scalar){{0, scalar->parts[0]}};
    else if (rest && (*rest == '+' || *rest == '-')) rest = read_part(rest, &scalar->parts[1]);
    if (rest && !strcmp(rest, "j")) return CLI_OK;
    return cli_misuse("%s takes a number, as 2, -0.5 or 1+2j, not \"%s\"", option, text);
}

ferry_type scalar_promote(const cli_scalar *scalar, ferry_type type) {
    return scalar->parts[1] == 0 ? type : promoted_type(type, FERRY_C64);
}

ferry_arg scalar_argument(const cli_scalar *scalar) {
    return scalar->parts[1] == 0 ? ferry_arg_float(scalar->parts[0]) : FERRY_VALUE(scalar->parts);
}
