#include "program/ids.h"

#include "program/lexer.h"

#include <stdlib.h>
#include <string.h>

static bool is_call_with_zero(fy_token name) {
    fy_token opening = fy_token_after(name);
    fy_token argument = fy_token_after(opening);

    return fy_token_is(opening, "(") && fy_token_is(argument, "0") &&
           fy_token_is(fy_token_after(argument), ")");
}

bool fy_uses_only_first_ids(const fy_recipe *recipe) {
    bool plain = recipe->complete && !strstr(recipe->flags, "get_");
    bool asks = false;

    char *mask = plain ? fy_mask_source(recipe->source) : NULL;
    if (!mask) return false;
    for (fy_token token = fy_token_at(mask); token.size && plain; token = fy_token_after(token)) {
        if (!fy_token_among(token, "get_global_id get_group_id get_local_id get_global_linear_id"))
            continue;
        plain = is_call_with_zero(token);
        asks = true;
    }
    plain = plain && !strstr(mask, "##");
    free(mask);
    return plain && asks;
}
