#include "program/casts.h"

#include "base/text.h"
#include "program/lexer.h"

#include <stdlib.h>
#include <string.h>

static const fy_casts anything = {true, true};

/* What was seen since the start of the type name that may be under way. */
typedef struct phrase {
    int stars;
    bool is_const;
    bool global;
    bool other_space; /* local or constant, which cannot write to global memory */
    bool open;        /* the latest token, qualifiers aside, was a star */
} phrase;

static void read_word(phrase *type, fy_token token) {
    if (fy_token_is(token, "*")) {
        type->stars++;
        type->open = true;
    } else if (fy_token_among(token, "const volatile restrict __restrict __restrict__")) {
        type->is_const |= !type->stars && fy_token_is(token, "const");
    } else {
        type->open = false;
        type->global |= fy_token_among(token, "global __global");
        type->other_space |= fy_token_among(token, "local __local constant __constant");
    }
}

static void note_pointer_type(fy_casts *found, const phrase *type) {
    bool harmless = type->stars == 1 && (type->other_space || (type->global && type->is_const));
    found->change_type = true;
    found->drop_const |= !harmless;
}

/* A star with no name after it ends a pointer type, in a cast, a macro's argument or a macro's
 * body. A typedef with a star names one. */
static void scan_mask(fy_casts *found, const char *mask) {
    phrase type = {0};
    bool in_directive = false;
    bool in_typedef = false;

    for (fy_token token = fy_token_at(mask);; token = fy_token_after(token)) {
        bool ends_line = !token.size || fy_token_is(token, "\n");
        if (fy_token_among(token, "union typeof __typeof __typeof__ __auto_type auto asm __asm "
                                  "__asm__ __builtin_astype const_cast diagnostic _Pragma"))
            *found = anything;

        if (fy_token_among(token, "( ) , ; { }") || (ends_line && in_directive)) {
            if (type.open || (in_typedef && type.stars)) note_pointer_type(found, &type);
            type = (phrase){0};
            in_typedef &= !fy_token_among(token, "; {");
            in_directive &= !ends_line;
        } else if (!ends_line) {
            in_directive |= fy_token_is(token, "#");
            in_typedef |= fy_token_is(token, "typedef");
            read_word(&type, token);
        }
        if (!token.size) return;
    }
}

fy_casts fy_find_casts(const fy_recipe *recipe, const char *log) {
    fy_casts found = {false, false};

    bool silenced = fy_has_word(recipe->flags, "-w") || strstr(recipe->flags, "-Wno-");
    if (!recipe->complete || silenced || strchr(recipe->flags, '*')) return anything;
    if (strstr(log, "qualifier") || strstr(log, "incompatible")) return anything;

    char *mask = fy_mask_source(recipe->source);
    if (!mask) return anything;
    scan_mask(&found, mask);
    free(mask);
    return found;
}
