#include "ops/words.h"

#include "formats/options.h"
#include "numbers.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* With the common ones, --help and the list's end. */
enum { MOST_OPTIONS = OPTION_COUNT + CLI_FIRST_OWN_OPTION - CLI_DEVICE + 2 };

static const struct option known[OPTION_COUNT] = {
    [OPTION_ACROSS] = {.name = "across", .has_arg = required_argument},
    [OPTION_ADD] = {.name = "add", .has_arg = required_argument},
    [OPTION_ALPHA] = {.name = "alpha", .has_arg = required_argument},
    [OPTION_ALPHA_CHANNEL] = {.name = "alpha-channel", .has_arg = required_argument},
    [OPTION_AMOUNT] = {.name = "amount", .has_arg = required_argument},
    [OPTION_AXES] = {.name = "axes", .has_arg = required_argument},
    [OPTION_AXIS] = {.name = "axis", .has_arg = required_argument},
    [OPTION_BETA] = {.name = "beta", .has_arg = required_argument},
    [OPTION_BIASED] = {.name = "biased"},
    [OPTION_BINS] = {.name = "bins", .has_arg = required_argument},
    [OPTION_CLIP] = {.name = "clip"},
    [OPTION_CONJUGATE_A] = {.name = "conjugate-a"},
    [OPTION_CONJUGATE_B] = {.name = "conjugate-b"},
    [OPTION_CONSTANT] = {.name = "constant", .has_arg = required_argument},
    [OPTION_CORRELATE] = {.name = "correlate"},
    [OPTION_CORRELATION] = {.name = "correlation"},
    [OPTION_DEPTH] = {.name = "depth", .has_arg = required_argument},
    [OPTION_DESCENDING] = {.name = "descending"},
    [OPTION_DISTRIBUTION] = {.name = "distribution", .has_arg = required_argument},
    [OPTION_DOWN] = {.name = "down", .has_arg = required_argument},
    [OPTION_DROP_ALPHA] = {.name = "drop-alpha"},
    [OPTION_EDGE] = {.name = "edge", .has_arg = required_argument},
    [OPTION_EXCLUSIVE] = {.name = "exclusive"},
    [OPTION_GENERATOR] = {.name = "generator", .has_arg = required_argument},
    [OPTION_GRADIENTS] = {.name = "gradients"},
    [OPTION_INDICES] = {.name = "indices"},
    [OPTION_INVERSE] = {.name = "inverse"},
    [OPTION_KEEP_CR] = {.name = "keep-cr"},
    [OPTION_LENGTH] = {.name = "length", .has_arg = required_argument},
    [OPTION_LEVELS] = {.name = "levels", .has_arg = required_argument},
    [OPTION_LINES] = {.name = "lines", .has_arg = required_argument},
    [OPTION_MASK] = {.name = "mask", .has_arg = required_argument},
    [OPTION_NORM] = {.name = "norm", .has_arg = required_argument},
    [OPTION_NORMALIZE] = {.name = "normalize"},
    [OPTION_RANGE] = {.name = "range", .has_arg = required_argument},
    [OPTION_REAL] = {.name = "real"},
    [OPTION_RIGHT] = {.name = "right"},
    [OPTION_SEED] = {.name = "seed", .has_arg = required_argument},
    [OPTION_SHAPE] = {.name = "shape", .has_arg = required_argument},
    [OPTION_SIGMA] = {.name = "sigma", .has_arg = required_argument},
    [OPTION_SIZE] = {.name = "size", .has_arg = required_argument},
    [OPTION_TF32] = {.name = "tf32"},
    [OPTION_TRANSPOSE_A] = {.name = "transpose-a"},
    [OPTION_TRANSPOSE_B] = {.name = "transpose-b"},
    [OPTION_TYPE] = {.name = "type", .has_arg = required_argument},
    [OPTION_UNIT_DIAGONAL] = {.name = "unit-diagonal"},
    [OPTION_UPPER] = {.name = "upper"},
    [OPTION_VALUES] = {.name = "values", .has_arg = required_argument},
};

static cli_result take_type(const char *text, ferry_type *type) {
    static const struct {
        ferry_type type;
        const char *numpy_name;
    } types[] = {
        {FERRY_I8, "int8"},         {FERRY_I16, "int16"},   {FERRY_I32, "int32"},
        {FERRY_I64, "int64"},       {FERRY_U8, "uint8"},    {FERRY_U16, "uint16"},
        {FERRY_U32, "uint32"},      {FERRY_U64, "uint64"},  {FERRY_F16, "float16"},
        {FERRY_F32, "float32"},     {FERRY_F64, "float64"}, {FERRY_C64, "complex64"},
        {FERRY_C128, "complex128"},
    };

    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        *type = types[i].type;
        if (!strcmp(text, ferry_type_name(*type)) || !strcmp(text, types[i].numpy_name))
            return CLI_OK;
    }
    return cli_misuse("--type takes i8 to i64, u8 to u64, f16 to f64, c64 or c128, not \"%s\"",
                      text);
}

static cli_result take_axes(const char *text, ferry_shape *axes) {
    char *end = NULL;

    for (const char *at = text;; at = end + 1) {
        if (axes->ndim == FERRY_MAX_DIMS)
            return cli_misuse("an array has at most %d axes", FERRY_MAX_DIMS);
        errno = 0;
        axes->lengths[axes->ndim++] = strtoll(at, &end, 10);
        if (errno || end == at || (*end && *end != ','))
            return cli_misuse("\"%s\" is not an axis, or several with commas between them", text);
        if (!*end) return CLI_OK;
    }
}

static cli_result take_option(op_words *words, int option, const char *text) {
    if (words->options[option] && option != OPTION_AXIS)
        return cli_misuse("give --%s once", known[option].name);
    words->options[option] = text ? text : "";
    text = words->options[option];

    if (option == OPTION_TYPE) return take_type(text, &words->type);
    if (option == OPTION_AXIS || option == OPTION_AXES) return take_axes(text, &words->axes);
    if (option != OPTION_SHAPE || parse_lengths(text, &words->shape)) return CLI_OK;
    return cli_misuse("--shape takes up to %d lengths, as 512x512, not \"%s\"", FERRY_MAX_DIMS,
                      text);
}

static cli_result take_output(const op_form *form, op_words *words, char *path) {
    if (!form->most_outputs) return cli_misuse("there is no option -o; the result is printed");
    if (words->output_count == form->most_outputs)
        return cli_misuse("-o can be given at most %d time%s", form->most_outputs,
                          form->most_outputs == 1 ? "" : "s");
    words->outputs[words->output_count++] = path;
    return CLI_OK;
}

/* getopt is kept from taking an operand for options by being shown it without its minus. */
static void hide_minuses(int argc, char **argv, char **hidden) {
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (word[0] != '-' || !word[1] || word[1] == '-' || !strcmp(word, "-h")) continue;
        if (word[1] == 'o' && (i > 1 || !word[2])) continue;
        if (i > 1 && !strcmp(argv[i - 1], "--device")) continue;
        *hidden++ = ++argv[i];
    }
}

static char *restored(char *word, char *const *hidden) {
    for (; *hidden; hidden++) {
        if (*hidden == word) return word - 1;
    }
    return word;
}

/* `options` has room for MOST_OPTIONS. */
static void list_options(const op_form *form, struct option *options) {
    static const struct option reading[] = {FILE_INPUT_OPTIONS};
    static const struct option writing[] = {FILE_OUTPUT_OPTIONS};
    static const struct option last[] = {CLI_LAST_OPTIONS};

    for (int i = 0; i < OPTION_COUNT; i++) {
        if (!(form->options & TAKES(i))) continue;
        *options = known[i];
        options++->val = CLI_FIRST_OWN_OPTION + i;
    }
    if (!form->reads_no_array) options = mempcpy(options, reading, sizeof reading);
    if (form->most_outputs) options = mempcpy(options, writing, sizeof writing);
    memcpy(options, last, sizeof last);
}

static cli_result take_all(int argc, char **argv, const op_form *form, op_words *words,
                           char *const *hidden) {
    struct option options[MOST_OPTIONS];

    list_options(form, options);
    for (int option; (option = cli_next_option(argc, argv, ":ho:", options)) != -1;) {
        char *text = restored(optarg, hidden);
        cli_result result = CLI_OK;

        if (option == 'o') result = take_output(form, words, text);
        else if (file_has_option(option)) result = file_take_option(option, text);
        else result = take_option(words, option - CLI_FIRST_OWN_OPTION, text);
        if (result) return result;
    }
    for (int i = optind; i < argc; i++)
        argv[i] = restored(argv[i], hidden);
    words->operands = argv + optind;
    words->operand_count = argc - optind;
    return CLI_OK;
}

cli_result words_parse(int argc, char **argv, const op_form *form, op_words *words) {
    char **hidden = cli_allocate((size_t)argc, sizeof *hidden);

    *words = (op_words){0};
    if (form->takes_minus) hide_minuses(argc, argv, hidden);
    cli_result result = take_all(argc, argv, form, words, hidden);
    free(hidden);
    if (result) return result;

    if (words->operand_count < form->least_operands) return cli_misuse("give %s", form->operands);
    if (words->operand_count > form->most_operands)
        return cli_misuse("give only %s; \"%s\" is one too many", form->operands,
                          words->operands[form->most_operands]);
    if (words->output_count < form->least_outputs) return cli_misuse("name the output with -o");
    return CLI_OK;
}

cli_result words_choose(const char *word, const char *const *choices, int *index) {
    char list[200] = "";

    for (int i = 0; choices[i]; i++) {
        *index = i;
        if (!strcmp(word, choices[i])) return CLI_OK;

        size_t size = strlen(list);
        const char *between = choices[i + 1] ? ", " : " or ";
        snprintf(list + size, sizeof list - size, "%s%s", i ? between : "", choices[i]);
    }
    return cli_misuse("\"%s\" is not %s", word, list);
}

cli_result words_seed(const op_words *words, uint64_t *seed) {
    const char *text = words->options[OPTION_SEED];
    char *end = NULL;

    if (!text) return CLI_OK;
    errno = 0;
    *seed = strtoull(text, &end, strncasecmp(text, "0x", 2) != 0 ? 10 : 16);
    if (isdigit((unsigned char)*text) && !errno && !*end) return CLI_OK;
    return cli_misuse("--seed takes a whole number from 0 to 2^64 - 1, not \"%s\"", text);
}

cli_result words_axes(const op_words *words, ferry_array array, ferry_shape *axes) {
    unsigned seen = 0;

    *axes = words->axes;
    for (int64_t *axis = axes->lengths; axis < axes->lengths + axes->ndim; axis++) {
        if (*axis < -array.ndim || *axis >= array.ndim)
            return cli_fail("there is no axis %" PRId64 ": the input has %d", *axis, array.ndim);
        if (*axis < 0) *axis += array.ndim;
        if (seen >> *axis & 1) return cli_misuse("axis %" PRId64 " is given twice", *axis);
        seen |= 1u << *axis;
    }
    return CLI_OK;
}
