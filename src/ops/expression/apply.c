/* Applies an operator or a function to typed operands. */
#include "ops/expression/known.h"
#include "ops/expression/types.h"

#include <string.h>

typedef struct application {
    const fy_rule *rule;
    const char *place;
    fy_node *operands[FY_MOST_OPERANDS];
    int shared; /* how many of them, from the first, have one type */
} application;

fy_node *fy_step(fy_tree *tree, const char *pattern, ferry_type type, fy_node *const *operands,
                 int count, ferry_type taken_as, const char *place) {
    fy_node *node = fy_tree_add(tree, FY_NODE_STEP, type, place);

    node->pattern = pattern;
    node->count = count;
    for (int i = 0; i < count; i++) {
        node->operands[i] = operands[i];
        node->taken_as[i] = taken_as;
    }
    return node;
}

fy_node *fy_truth(fy_tree *tree, fy_node *node) {
    if (node->is_truth) return node;
    if (fy_node_is_weak_number(node)) {
        bool holds = node->known.is_real ? node->known.real != 0 : node->known.magnitude != 0;
        fy_node *number = fy_tree_number(tree, fy_known_natural(holds), FERRY_U8, node->place);
        number->varies = node->varies;
        return number;
    }
    fy_node *truth =
        fy_step(tree, "a != 0", FERRY_U8, &node, 1, fy_own_type(tree, node), node->place);
    truth->is_truth = true;
    return truth;
}

static bool is_foldable(const application *call) {
    for (int i = 0; i < call->rule->count; i++) {
        if (!fy_node_is_weak_number(call->operands[i])) return false;
    }
    return call->rule->traits & FY_RULE_FOLDS;
}

static fy_node *fold(fy_tree *tree, const application *call) {
    const fy_node *first = call->operands[0];
    const fy_node *last = call->operands[call->rule->count - 1];
    fy_known known;

    if (!fy_known_apply(call->rule->name, (fy_known[]){first->known, last->known},
                        call->rule->count, &known))
        return fy_mistake(tree, call->place,
                          "the result of `%s` is out of range for 64-bit integers; cast an "
                          "operand, as (ulong)x, to make it wrap",
                          call->rule->name);

    bool is_sign = call->rule->count == 1;
    fy_node *node = fy_tree_number(tree, known, 0, is_sign ? call->place : first->place);
    node->varies = first->varies || last->varies;
    return node;
}

static fy_node *refuse_real(fy_tree *tree, const application *call) {
    const char *name = call->rule->name;
    const char *cure = "cast it, as (int)x, or take its bits, as as_int(x)";

    if (!strcmp(name, "%")) cure = "use fmod(x, y)";
    if (!strcmp(name, "^")) cure = "for a power, use pow(x, y)";
    if (call->shared < call->rule->count && call->rule->real) {
        return fy_mistake(tree, call->place, "the last argument of `%s` must be an integer", name);
    }
    return fy_mistake(tree, call->place, "`%s` takes integers, and got a real; %s", name, cure);
}

static fy_node *finish(fy_tree *tree, const application *call, const char *pattern,
                       ferry_type taken_as) {
    const fy_rule *rule = call->rule;
    ferry_type type = taken_as;

    if (rule->traits & FY_RULE_TESTS) type = FERRY_U8;
    if (rule->traits & FY_RULE_GIVES_I32) type = FERRY_I32;
    if (rule->traits & FY_RULE_GIVES_UNSIGNED)
        type = fy_integer_type(FY_UNSIGNED, fy_type_bytes(type));
    if (type && !taken_as) taken_as = tree->wide_real;

    fy_node *node =
        fy_step(tree, pattern, type, call->operands, rule->count, taken_as, call->place);
    node->function = (fy_word){rule->name, (int)strlen(rule->name)};
    node->is_truth = rule->traits & FY_RULE_TESTS;

    if (call->shared < rule->count) {
        ferry_type last = fy_own_type(tree, call->operands[call->shared]);
        /* A negative count becomes one that is too large. */
        if (rule->traits & FY_RULE_SHIFTS) last = fy_type_bytes(last) == 8 ? FERRY_U64 : FERRY_U32;
        node->taken_as[call->shared] = last;
    }
    return node;
}

static bool is_square(const application *call) {
    const fy_node *power = call->operands[call->rule->count - 1];

    return !strcmp(call->rule->name, "pow") && power->kind == FY_NODE_NUMBER && !power->varies &&
           (power->known.is_real ? power->known.real == 2 : fy_known_bits(power->known) == 2);
}

static fy_node *apply_to_reals(fy_tree *tree, const application *call) {
    ferry_type type = fy_common_real(tree, call->operands, call->shared);

    if (call->rule->traits & FY_RULE_SINGLE) type = FERRY_F32;
    return finish(tree, call, is_square(call) ? "a * a" : call->rule->real, type);
}

/* A u64 and a signed integer are ordered as -1, 0 or 1, which is then compared with 0. */
static fy_node *compare_apart(fy_tree *tree, const application *call) {
    int natural = fy_own_type(tree, call->operands[1]) == FERRY_U64;
    fy_node *pair[] = {call->operands[!natural], call->operands[natural]};
    fy_node *order = fy_step(tree, "a < 0 ? -1 : ((ulong)a > b) - ((ulong)a < b)", FERRY_I32, pair,
                             2, FERRY_I64, call->place);
    order->taken_as[1] = FERRY_U64;

    application ordered = *call;
    ordered.operands[!natural] = order;
    ordered.operands[natural] = fy_tree_number(tree, fy_known_natural(0), 0, call->place);
    return finish(tree, &ordered, call->rule->integer, FERRY_I32);
}

static fy_node *apply_to_integers(fy_tree *tree, const application *call) {
    const fy_rule *rule = call->rule;
    ferry_type type = fy_common_integer(tree, call->operands, call->shared);

    /* In `1 << n`, only the count has a width to offer. */
    if ((rule->traits & FY_RULE_SHIFTS) && !call->operands[0]->type) {
        ferry_type offered = fy_common_integer(tree, call->operands, 2);
        if (offered) type = offered;
    }
    if (!type && (rule->traits & FY_RULE_COMPARES)) return compare_apart(tree, call);
    if (!type)
        return fy_mistake(tree, call->place,
                          "no integer type holds both a u64 and a signed value; cast one of them, "
                          "as (ulong)x, (long)x or (double)x");
    if ((rule->traits & FY_RULE_PROMOTES) && fy_type_bytes(type) < 4) type = FERRY_I32;

    bool is_natural = rule->natural && fy_type_family(type) == FY_UNSIGNED;
    fy_node *node = finish(tree, call, is_natural ? rule->natural : rule->integer, type);
    bool all_small = fy_type_bytes(type) <= 4;
    bool none_negative = rule->traits & FY_RULE_PICKS;
    for (int i = 0; i < call->shared; i++) {
        all_small &= call->operands[i]->is_small;
        none_negative &= call->operands[i]->never_negative;
    }
    node->is_truth |= fy_has_word("& | ^", rule->name) && call->operands[0]->is_truth &&
                      call->operands[1]->is_truth;
    node->is_small |= all_small;
    node->never_negative |= none_negative;
    return node;
}

static fy_node *to_exponent(fy_tree *tree, fy_node *node, const char *place) {
    ferry_type type = fy_own_type(tree, node);
    return fy_step(tree, "convert_int_sat(a)", FERRY_I32, &node, 1, type, place);
}

fy_node *fy_apply(fy_tree *tree, const fy_rule *rule, fy_node *const *operands, const char *place) {
    unsigned apart = rule->traits & (FY_RULE_SHIFTS | FY_RULE_SCALES | FY_RULE_CHOOSES);
    application call = {rule, place, {operands[0]}, rule->count - (apart != 0)};
    bool has_real = false;

    if (tree->status) return operands[0];
    if (!strcmp(rule->name, "~") && operands[0]->is_truth)
        return fy_mistake(tree, place, "`~` of a condition is -1 or -2, so always true; use `!`");
    for (int i = 0; i < rule->count; i++) {
        bool is_apart = i == call.shared;
        bool is_condition = rule->traits & (is_apart ? FY_RULE_CHOOSES : FY_RULE_JOINS);

        call.operands[i] = is_condition ? fy_truth(tree, operands[i]) : operands[i];
        if (fy_node_is_real(call.operands[i])) {
            if (is_apart || !rule->real) return refuse_real(tree, &call);
            has_real = true;
        }
        if (is_apart && apart == FY_RULE_SCALES)
            call.operands[i] = to_exponent(tree, operands[i], place);
    }
    if (is_foldable(&call)) return fold(tree, &call);
    return has_real || !rule->integer ? apply_to_reals(tree, &call)
                                      : apply_to_integers(tree, &call);
}
