/* The command line of an op. */
#ifndef CLI_OPS_WORDS_H
#define CLI_OPS_WORDS_H

#include "command.h"

typedef enum op_option {
    OPTION_ACROSS,
    OPTION_ADD,
    OPTION_ALPHA,
    OPTION_ALPHA_CHANNEL,
    OPTION_AMOUNT,
    OPTION_AXES,
    OPTION_AXIS,
    OPTION_BETA,
    OPTION_BIASED,
    OPTION_BINS,
    OPTION_CLIP,
    OPTION_CONJUGATE_A,
    OPTION_CONJUGATE_B,
    OPTION_CONSTANT,
    OPTION_CORRELATE,
    OPTION_CORRELATION,
    OPTION_DEPTH,
    OPTION_DESCENDING,
    OPTION_DISTRIBUTION,
    OPTION_DOWN,
    OPTION_DROP_ALPHA,
    OPTION_EDGE,
    OPTION_EXCLUSIVE,
    OPTION_GENERATOR,
    OPTION_GRADIENTS,
    OPTION_INDICES,
    OPTION_INVERSE,
    OPTION_KEEP_CR,
    OPTION_LENGTH,
    OPTION_LEVELS,
    OPTION_LINES,
    OPTION_MASK,
    OPTION_NORM,
    OPTION_NORMALIZE,
    OPTION_RANGE,
    OPTION_REAL,
    OPTION_RIGHT,
    OPTION_SEED,
    OPTION_SHAPE,
    OPTION_SIGMA,
    OPTION_SIZE,
    OPTION_TF32,
    OPTION_TRANSPOSE_A,
    OPTION_TRANSPOSE_B,
    OPTION_TYPE,
    OPTION_UNIT_DIAGONAL,
    OPTION_UPPER,
    OPTION_VALUES,
    OPTION_COUNT
} op_option;

enum { MOST_OUTPUTS = 16, ANY_NUMBER = 1 << 30 };

#define TAKES(option) (UINT64_C(1) << (option))

/* What a command takes. */
typedef struct op_form {
    const char *operands; /* for messages, as "VALUE IN" */
    int least_operands;
    int most_operands;
    int least_outputs;
    int most_outputs;
    uint64_t options;
    bool reads_no_array;
    bool takes_minus; /* an operand may start with one, as -1 or -x does */
} op_form;

/* The fields of an op_form for "IN -o OUT", with up to so many outputs. */
#define FROM_ONE_INPUT(outputs)                                                                    \
    .operands = "IN", .least_operands = 1, .most_operands = 1, .least_outputs = 1,                 \
    .most_outputs = (outputs)

typedef struct op_words {
    char **operands;
    int operand_count;
    char *outputs[MOST_OUTPUTS];
    int output_count;
    const char *options[OPTION_COUNT]; /* NULL if not given, and "" for a switch */
    ferry_type type;                   /* from --type, or 0 */
    ferry_shape shape;                 /* from --shape */
    ferry_shape axes;                  /* from each --axis, or from --axes */
} op_words;

cli_result words_parse(int argc, char **argv, const op_form *form, op_words *words);

/* The index of a word in a list that ends with NULL. */
cli_result words_choose(const char *word, const char *const *choices, int *index);

/* Leaves the seed as it is without --seed. */
cli_result words_seed(const op_words *words, uint64_t *seed);

/* Checks the axes against an array's, and counts them all from the start. */
cli_result words_axes(const op_words *words, ferry_array array, ferry_shape *axes);

#endif
