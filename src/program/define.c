#include "program/define.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

ferry_define ferry_define_text(const char *name, const char *text) {
    return (ferry_define){.name = name, .text = text};
}

ferry_define ferry_define_int(const char *name, int32_t number) {
    return (ferry_define){.name = name, .bits = (uint64_t)number, .type = FERRY_I32};
}

ferry_define ferry_define_uint(const char *name, uint32_t number) {
    return (ferry_define){.name = name, .bits = number, .type = FERRY_U32};
}

ferry_define ferry_define_long(const char *name, int64_t number) {
    return (ferry_define){.name = name, .bits = (uint64_t)number, .type = FERRY_I64};
}

ferry_define ferry_define_ulong(const char *name, uint64_t number) {
    return (ferry_define){.name = name, .bits = number, .type = FERRY_U64};
}

ferry_define ferry_define_double(const char *name, double number) {
    ferry_define define = {.name = name, .type = FERRY_F64};
    memcpy(&define.bits, &number, sizeof number);
    return define;
}

ferry_define ferry_define_float(const char *name, float number) {
    ferry_define define = ferry_define_double(name, number);
    define.type = FERRY_F32;
    return define;
}

static fy_phrase float_literal(double number, bool single) {
    if (isnan(number)) return fy_phrase_of("NAN");
    if (isinf(number)) return fy_phrase_of("%sINFINITY", number < 0 ? "-" : "");

    fy_phrase digits = fy_number(number, single);
    return fy_phrase_of("%s%s%s", digits.text, strpbrk(digits.text, ".e") ? "" : ".0",
                        single ? "f" : "");
}

static fy_phrase literal(const ferry_define *define) {
    int64_t integer = (int64_t)define->bits;
    double real = 0;

    memcpy(&real, &define->bits, sizeof real);
    if (define->type == FERRY_F32 || define->type == FERRY_F64)
        return float_literal(real, define->type == FERRY_F32);

    bool wide = ferry_type_size((ferry_type)define->type) == 8;
    if (define->type == FERRY_U32 || define->type == FERRY_U64)
        return fy_phrase_of("%" PRIu64 "u%s", define->bits, wide ? "l" : "");
    /* The lowest value's digits alone would not fit its type. */
    bool lowest = integer == (wide ? INT64_MIN : INT32_MIN);
    return fy_phrase_of("%" PRId64 "%s%s", integer + lowest, wide ? "l" : "", lowest ? " - 1" : "");
}

/* An identifier, with or without a list of parameters. */
static bool is_macro_name(const char *name) {
    const char *end = name;
    while (fy_is_word(*end))
        end++;
    if (end == name || fy_is_digit(*name)) return false;
    return !*end || (*end == '(' && !strchr(end, '\n') && end[strlen(end) - 1] == ')');
}

ferry_status fy_define_write(const ferry_define *define, fy_text *out) {
    if (!define->name || !is_macro_name(define->name))
        return fy_invalid("\"%s\" is not a name for a macro",
                          define->name ? define->name : "(NULL)");

    fy_text_print(out, "#define %s ", define->name);
    if (define->type) {
        fy_phrase number = literal(define);
        if (number.text[0] == '-') fy_text_print(out, "(%s)", number.text);
        else fy_text_print(out, "%s", number.text);
    } else {
        for (const char *c = define->text ? define->text : "1"; *c; c++)
            fy_text_append(out, *c == '\n' || *c == '\r' ? " " : c, 1);
    }
    /* The blank line takes up a closing backslash. */
    fy_text_print(out, "\n\n");
    return FERRY_OK;
}
