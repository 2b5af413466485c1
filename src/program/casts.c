#include "program/casts.h"

#include "base/text.h"
#include "program/lexer.h"

#include <stdlib.h>
#include <string.h>

static const fy_casts anything = {true, true};

/* Ways to turn one pointer into another that have no star of their own, or that hide warnings. */
static const char loopholes[] = "union typeof __typeof __typeof__ __auto_type auto asm __asm "
                                "__asm__ __builtin_astype const_cast diagnostic _Pragma";

/* What was seen since the start of the type name that may be under way. */
typedef struct phrase {
    int stars;
    bool is_const;
    bool is_void;
    bool global;
    bool other_space; /* local or constant, which cannot write to global memory */
    bool open;        /* the latest token, qualifiers aside, was a star */
} phrase;

typedef struct scan {
    fy_casts found;
    phrase type;
    bool in_directive;
    bool in_typedef;
    fy_text qualifiers; /* the words that may follow a star in a type, macros for them included */
} scan;

static void learn_macro(scan *state, fy_token name) {
    fy_token body = fy_token_after(name);

    if (!body.size || fy_token_among(body, "\n __attribute__") ||
        fy_token_among(body, fy_text_string(&state->qualifiers)))
        fy_text_print(&state->qualifiers, " %.*s", (int)name.size, name.start);
}

static void note_pointer_type(scan *state) {
    const phrase *type = &state->type;
    bool harmless = type->stars == 1 && (type->other_space || (type->global && type->is_const));

    state->found.change_type = true;
    state->found.drop_const |= !harmless;
}

static void read_word(scan *state, fy_token token) {
    phrase *type = &state->type;

    if (fy_token_is(token, "*")) {
        /* A pointer to void converts to any other without a cast. */
        state->found.change_type |= type->is_void;
        type->stars++;
        type->open = true;
    } else if (type->open && fy_token_is(token, "__attribute__")) {
        note_pointer_type(state);
    } else if (fy_token_among(token, fy_text_string(&state->qualifiers))) {
        type->is_const |= !type->stars && fy_token_is(token, "const");
    } else {
        type->open = false;
        type->is_void |= fy_token_is(token, "void");
        type->global |= fy_token_among(token, "global __global");
        type->other_space |= fy_token_among(token, "local __local constant __constant");
    }
}

/* A star with no name or operand after it ends a pointer type, in a cast, a macro's argument or a
 * macro's body. A typedef with a star names one. */
static void end_phrase(scan *state, fy_token token) {
    const phrase *type = &state->type;

    if ((type->open && !fy_token_is(token, "(")) || (state->in_typedef && type->stars))
        note_pointer_type(state);
    state->found.change_type |=
        type->is_void && (state->in_typedef || !fy_token_among(token, "( )"));
    state->type = (phrase){0};
    state->in_typedef &= !fy_token_among(token, "; {");
}

static void scan_mask(scan *state, const char *mask) {
    for (fy_token token = fy_token_at(mask); token.size; token = fy_token_after(token)) {
        bool ends_line = fy_token_is(token, "\n");

        if (fy_token_among(token, loopholes)) state->found = anything;
        if (state->in_directive && fy_token_is(token, "define"))
            learn_macro(state, fy_token_after(token));
        if (fy_token_among(token, "( ) , ; { }") || (ends_line && state->in_directive))
            end_phrase(state, token);
        else if (!ends_line) read_word(state, token);
        state->in_directive = !ends_line && (state->in_directive || fy_token_is(token, "#"));
        state->in_typedef |= fy_token_is(token, "typedef");
    }
}

/* Whether the flags hide warnings, or define a macro that could be part of a cast. */
static bool flags_may_hide_casts(const char *flags) {
    static const char *const signs[] = {"-Wno-",    "*",     "= ",   "restrict",
                                        "volatile", "const", "void", NULL};

    for (const char *const *sign = signs; *sign; sign++) {
        if (strstr(flags, *sign)) return true;
    }
    return fy_has_word(flags, "-w");
}

fy_casts fy_find_casts(const fy_recipe *recipe, const char *log) {
    scan state = {0};

    if (!recipe->complete || flags_may_hide_casts(recipe->flags)) return anything;
    if (strstr(log, "qualifier") || strstr(log, "incompatible")) return anything;

    char *mask = fy_mask_source(recipe->source);
    fy_text_print(&state.qualifiers, "const volatile restrict __restrict __restrict__");
    if (mask) scan_mask(&state, mask);
    if (!mask || state.qualifiers.failed) state.found = anything;
    fy_text_free(&state.qualifiers);
    free(mask);
    return state.found;
}
