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

static int mentions(const char *mask, const char *name) {
    int count = 0;

    for (fy_token token = fy_token_at(mask); token.size; token = fy_token_after(token))
        count += fy_token_is(token, name);
    return count;
}

/* Whether the token starts the definition of another kernel, which nothing calls. */
static bool is_bystander(const ferry_kernel *kernel, const char *mask, fy_token token) {
    const fy_signatures *all = &kernel->program->builds->signatures;

    for (const fy_signature *other = all->kernels; other < all->kernels + all->count; other++) {
        if (other != kernel->signature && fy_token_is(token, other->about.name))
            return mentions(mask, other->about.name) == 1;
    }
    return false;
}

static fy_token end_of_body(fy_token token) {
    for (int depth = 0; token.size; token = fy_token_after(token)) {
        depth += fy_token_is(token, "{");
        if (fy_token_is(token, "}") && --depth == 0) break;
    }
    return token;
}

bool fy_uses_only_first_ids(const ferry_kernel *kernel) {
    const fy_recipe *recipe = &kernel->program->recipe;
    bool plain = recipe->complete && !strstr(recipe->flags, "get_");
    bool asks = false;

    char *mask = plain ? fy_mask_source(recipe->source) : NULL;
    if (!mask) return false;
    for (fy_token token = fy_token_at(mask); token.size && plain; token = fy_token_after(token)) {
        if (is_bystander(kernel, mask, token)) token = end_of_body(token);
        if (!fy_token_among(token, "get_global_id get_group_id get_local_id get_global_linear_id"))
            continue;
        plain = is_call_with_zero(token);
        asks = true;
    }
    plain = plain && !strstr(mask, "##");
    free(mask);
    return plain && asks;
}
