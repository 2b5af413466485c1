/* ferry_sort and ferry_sort_pairs, against qsort with ties broken by index. */
#include "harness.h"

enum { NO_VALUES = 0 };

static const ferry_type key_types[] = {FERRY_U32, FERRY_I32, FERRY_F32,
                                       FERRY_U64, FERRY_I64, FERRY_F64};

typedef enum pattern {
    RANDOM,
    SPECIAL,
    FEW_DISTINCT,
    ALL_EQUAL,
    RISING,
    FALLING,
    CLUSTERED,
    ANY_MAGNITUDE,
    SPARSE_BITS,
    MOSTLY_EQUAL,
    PATTERNS
} pattern;

typedef struct sort_case {
    ferry_type key_type;
    ferry_type value_type;
    ferry_shape shape;
    pattern pattern;
    bool descending;
    bool keys_in_place;
    bool values_in_place;
    site in;
    site out;
} sort_case;

/* ---- The oracle ---- */

typedef struct entry {
    long double key;
    int64_t index;
} entry;

static int compare_keys(long double a, long double b) {
    if (isnan(a) || isnan(b)) return !!isnan(a) - !!isnan(b);
    return (a > b) - (a < b);
}

static int compare_entries(const void *left, const void *right, void *direction) {
    const entry *a = left;
    const entry *b = right;
    int order = compare_keys(a->key, b->key) * *(int *)direction;
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static const entry *sorted_entries(const specimen *keys, bool descending) {
    entry *entries = trial_memory(keys->count + 1, sizeof *entries);
    int64_t length = keys->shape.lengths[keys->shape.ndim - 1];
    int direction = descending ? -1 : 1;

    for (int64_t i = 0; i < keys->count; i++)
        entries[i] = (entry){value_of(keys->type, keys->model, i), i};
    for (int64_t start = 0; start < keys->count; start += length)
        qsort_r(entries + start, (size_t)length, sizeof *entries, compare_entries, &direction);
    return entries;
}

static void reorder_model(specimen *out, const specimen *in, const entry *entries) {
    size_t size = ferry_type_size(in->type);
    char *result = trial_memory(in->count + 1, size);

    for (int64_t i = 0; i < in->count; i++)
        memcpy(result + i * size, (const char *)in->model + entries[i].index * size, size);
    if (in->count) memcpy(out->model, result, in->count * size);
}

/* ---- One trial ---- */

/* Patterns of bits around those at which a real changes its class, with either sign. */
static uint64_t edge_bits(ferry_type type) {
    bool wide = ferry_type_size(type) == 8;
    uint64_t sign = UINT64_C(1) << (wide ? 63 : 31);
    uint64_t infinity = wide ? UINT64_C(0x7ff0000000000000) : 0x7f800000;
    uint64_t least_normal = sign - infinity;
    uint64_t edges[] = {0, least_normal, infinity, infinity + least_normal / 2};

    return (edges[random_below(4)] + random_below(5) - 2) ^ (random_below(2) ? sign : 0);
}

static specimen *new_keys(const sort_case *asked, site where) {
    ferry_type type = asked->key_type;
    int64_t count = elements_in(asked->shape);
    int64_t width = 8 * (int64_t)ferry_type_size(type);
    void *keys = trial_memory(count + 1, ferry_type_size(type));

    fill_values(type, keys, count, asked->pattern == FEW_DISTINCT ? SMALL_VALUES : ANY_BITS);
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = bits_of(type, keys, i);
        switch (asked->pattern) {
        case SPECIAL: set_bits(type, keys, i, edge_bits(type)); break;
        case ALL_EQUAL: set_bits(type, keys, i, bits_of(type, keys, 0)); break;
        case RISING: set_value(type, keys, i, i); break;
        case FALLING: set_value(type, keys, i, (count >> 1) - i); break;
        case CLUSTERED: set_bits(type, keys, i, i % 16 ? 70000 + bits % 3000 : bits); break;
        case ANY_MAGNITUDE: set_bits(type, keys, i, bits >> random_below(width)); break;
        case SPARSE_BITS: set_bits(type, keys, i, bits & UINT64_C(0x8001000180010101)); break;
        case MOSTLY_EQUAL: set_bits(type, keys, i, i % 4 ? bits_of(type, keys, 0) : bits); break;
        default: break;
        }
    }
    return new_input_of(type, asked->shape, where, keys);
}

static void check_sort(sort_case asked) {
    ferry_sort_options options = FERRY_INIT(ferry_sort_options, .descending = asked.descending);
    if (!device_has(asked.key_type)) return;

    begin_trial("pattern %d, descending %d", asked.pattern, asked.descending);
    specimen *keys = new_keys(&asked, asked.keys_in_place ? asked.out : asked.in);
    specimen *out = asked.keys_in_place ? keys : new_output(keys->type, asked.shape, asked.out);
    const entry *entries = sorted_entries(keys, asked.descending);

    if (asked.value_type == NO_VALUES) {
        OK(ferry_sort(q, out->array, keys->array, asked.descending ? &options : NULL));
    } else {
        site where = asked.values_in_place ? asked.out : asked.in;
        specimen *values = new_input(asked.value_type, asked.shape, where, ANY_BITS);
        specimen *out_values =
            asked.values_in_place ? values : new_output(values->type, asked.shape, asked.out);
        OK(ferry_sort_pairs(q, out->array, out_values->array, keys->array, values->array,
                            &options));
        reorder_model(out_values, values, entries);
    }
    reorder_model(out, keys, entries);
    end_trial();
}

/* On the device, with the rest drawn from the turn. */
static sort_case case_of(ferry_type key_type, ferry_type value_type, ferry_shape shape, int turn) {
    return (sort_case){
        .key_type = key_type,
        .value_type = value_type,
        .shape = shape,
        .pattern = turn % 2 ? (pattern)(turn / 2 % PATTERNS) : RANDOM,
        .descending = turn % 5 >= 3,
        .keys_in_place = turn % 7 >= 4,
        .values_in_place = turn % 3 == 1,
        .in = SITE(ON_DEVICE, turn % 11 < 6 ? CONTIGUOUS : OFFSET),
        .out = SITE(ON_DEVICE, turn % 13 < 7 ? CONTIGUOUS : OFFSET),
    };
}

/* More than one group or work-item takes by itself. */
static int64_t long_length(void) {
    return by_effort(4201, 132001, 132001, 1500007);
}

/* A length for each way to sort. */
static void check_lengths(ferry_type key_type, ferry_type value_type, int turn) {
    const int64_t lengths[] = {61, 499, long_length()};

    for (size_t i = 0; i < LENGTH(lengths); i++) {
        if (effort == TINY && lengths[i] > 1000 && turn != 5) continue;
        sort_case asked = case_of(key_type, value_type, FERRY_SHAPE(lengths[i]), turn + (int)i);
        asked.pattern = i == 1 || turn % 2 ? SPECIAL : RANDOM;
        check_sort(asked);
    }
}

/* ---- Results ---- */

CASE(every_length_is_sorted) {
    size_list sizes = sizes_up_to(by_effort(9, 50000, 140000, 2200000));

    for (int turn = 0; turn < sizes.count; turn++) {
        ferry_shape shape = FERRY_SHAPE(sizes.at[turn]);
        check_sort(case_of(turn % 3 ? FERRY_U32 : FERRY_I32, NO_VALUES, shape, turn));
        if (effort == FULL || turn % 2) check_sort(case_of(FERRY_F32, FERRY_U32, shape, turn / 2));
    }
}

/* Tiles are multiples of 128 keys. */
CASE(lengths_around_whole_tiles_are_sorted) {
    int64_t step = by_effort(6144, 1536, 1024, 128);

    for (int64_t edge = step; edge <= by_effort(6144, 6144, 12288, 20480); edge += step) {
        for (int turn = 0; turn < 3; turn++) {
            ferry_shape shape = FERRY_SHAPE(edge + turn - 1);
            check_sort(case_of(FERRY_U32, NO_VALUES, shape, 2 * turn));
            if (effort != TINY) check_sort(case_of(FERRY_F32, FERRY_U32, shape, 2 * turn + 1));
        }
    }
}

CASE(every_pattern_is_sorted_both_ways) {
    for (int turn = 0; turn < 2 * PATTERNS; turn++) {
        int64_t length = effort == TINY && turn / 2 != SPECIAL ? 200 : long_length();
        sort_case asked = case_of(FERRY_F32, FERRY_U32, FERRY_SHAPE(length), turn);
        asked.pattern = (pattern)(turn / 2);
        asked.descending = turn % 2;
        check_sort(asked);

        asked.key_type = FERRY_I32;
        asked.value_type = NO_VALUES;
        if (effort != TINY) check_sort(asked);
    }
}

/* Ties in a prefix nest most deeply in wide keys. */
CASE(skewed_wide_keys_are_sorted) {
    for (int turn = 0; turn < 2 * (PATTERNS - CLUSTERED) && effort != REDUCED; turn++) {
        int64_t length = turn % 2 && effort != TINY ? long_length() : 700;
        sort_case asked = case_of(FERRY_I64, FERRY_U64, FERRY_SHAPE(length), turn);
        asked.pattern = (pattern)(CLUSTERED + turn / 2);
        check_sort(asked);
    }
}

/* A CPU chooses for each row between buckets and bytes. */
CASE(long_rows_may_differ_in_kind) {
    if (effort == TINY) skip();

    begin_trial("a crowded row between even ones");
    uint32_t *bits = trial_memory(3 * long_length(), sizeof *bits);
    fill_values(FERRY_U32, bits, 3 * long_length(), ANY_BITS);
    for (int64_t i = long_length(); i < 2 * long_length(); i++)
        bits[i] >>= random_below(32);
    specimen *keys = new_input_of(FERRY_U32, FERRY_SHAPE(3, long_length()), PLAIN_DEVICE, bits);
    OK(ferry_sort(q, keys->array, keys->array, NULL));
    reorder_model(keys, keys, sorted_entries(keys, false));
    end_trial();
}

/* Few enough for one work-item of a CPU, and so large that it splits them first. */
CASE(rows_beyond_the_cache_are_sorted) {
    if (effort == TINY || effort == REDUCED) skip();
    sort_case asked = case_of(FERRY_F64, FERRY_OPAQUE(16), FERRY_SHAPE(100003), 0);

    check_sort(asked);
    asked.pattern = ANY_MAGNITUDE;
    check_sort(asked);
}

CASE(every_key_type_takes_every_value_size) {
    const ferry_type value_types[] = {NO_VALUES, FERRY_U8,  FERRY_F16,
                                      FERRY_I32, FERRY_U64, FERRY_OPAQUE(16)};

    /* The diagonal comes first, so that a sample has every key type and every size. */
    for (int turn = 0; turn < by_effort(6, 6, 6, 36); turn++) {
        if (effort == REDUCED && !sampled(turn, 1)) continue;
        check_lengths(key_types[turn % 6], value_types[(turn + turn / 6) % 6], turn);
    }
}

CASE(wide_reals_keep_their_classes_apart) {
    for (int turn = 0; turn < 4 && effort != REDUCED; turn++) {
        int64_t length = turn < 2 ? 100 : by_effort(300, 0, 5000, 50000);
        sort_case asked = case_of(FERRY_F64, FERRY_OPAQUE(16), FERRY_SHAPE(length), 0);
        asked.pattern = SPECIAL;
        asked.descending = turn % 2;
        check_sort(asked);
    }
}

CASE(values_need_no_alignment) {
    for (int turn = 0; turn < by_effort(1, 0, 1, 2); turn++) {
        ferry_shape shape = FERRY_SHAPE(turn ? long_length() : 300);
        sort_case asked = case_of(FERRY_U32, FERRY_OPAQUE(8), shape, 0);
        ferry_array bytes =
            allocate(q, FERRY_PLACE_DEVICE, FERRY_U8, FERRY_SHAPE(shape.lengths[0] * 8 + 1));
        ferry_array odd = ferry_view_slice(bytes, 0, 1, bytes.shape[0]);
        odd = ferry_view_as(odd, asked.value_type);

        begin_trial("values from an odd byte on");
        specimen *keys = new_keys(&asked, PLAIN_DEVICE);
        specimen *values = new_input(asked.value_type, shape, PLAIN_DEVICE, ANY_BITS);
        const entry *entries = sorted_entries(keys, false);
        OK(ferry_copy(q, odd, values->array));
        OK(ferry_sort_pairs(q, keys->array, odd, keys->array, odd, NULL));
        OK(ferry_copy(q, values->array, odd));
        reorder_model(values, values, entries);
        reorder_model(keys, keys, entries);
        end_trial();
        ferry_free(&bytes);
    }
}

CASE(rows_are_sorted_apart) {
    const int64_t lengths[] = {1, 2, 3, 7, 8, 33, 96, 97, 512, 1000, 2049, 4096, 4097, 9217};

    for (int turn = 0; turn < (int)LENGTH(lengths); turn++) {
        int64_t rows = by_effort(700, 20000, 40000, 1000000) / lengths[turn] + 2;
        ferry_shape shape = FERRY_SHAPE(rows, lengths[turn]);
        if (effort == TINY && lengths[turn] > 1000 && lengths[turn] != 4097) continue;
        check_sort(case_of(FERRY_F32, FERRY_U32, shape, turn));
        if (effort != TINY) check_sort(case_of(FERRY_U32, NO_VALUES, shape, turn + 1));
    }
    check_sort(case_of(FERRY_U32, NO_VALUES, FERRY_SHAPE(2, 3, 5, 17), 0));
    check_sort(case_of(FERRY_U32, NO_VALUES, FERRY_SHAPE(0, 5), 0));
    check_sort(case_of(FERRY_F32, FERRY_U32, FERRY_SHAPE(5, 0), 0));
    if (effort != TINY) check_sort(case_of(FERRY_F32, FERRY_U32, FERRY_SHAPE(3, long_length()), 4));
}

CASE(arrays_may_lie_anywhere) {
    for (int turn = 0; turn < by_effort(9, 9, SITES, 4 * SITES); turn++) {
        int64_t length = turn % 4 == 3 && effort != TINY ? 4999 : 37;
        sort_case asked = case_of(FERRY_F32, FERRY_U32, FERRY_SHAPE(3, length), turn);
        asked.in = input_site(turn);
        asked.out = output_site(turn);
        check_sort(asked);
    }
}

CASE(an_output_may_be_only_for_writing) {
    ferry_alloc_options options = FERRY_INIT(ferry_alloc_options, .access = FERRY_WRITE_ONLY);
    sort_case asked = case_of(FERRY_U32, NO_VALUES, FERRY_SHAPE(4201), 0);
    ferry_array out;

    begin_trial("write-only output");
    specimen *keys = new_keys(&asked, PLAIN_DEVICE);
    OK(ferry_alloc(q, FERRY_U32, asked.shape, &options, &out));
    OK(ferry_sort(q, out, keys->array, NULL));
    OK(ferry_copy(q, keys->array, out));
    reorder_model(keys, keys, sorted_entries(keys, false));
    end_trial();
    ferry_free(&out);
}

CASE(knobs_do_not_change_results) {
    static const char *const names[] = {"group", "keys",   "chain", "votes", "window",
                                        "ahead", "copies", "spans", "line"};
    static const int choices[][LENGTH(names)] = {
        {1, 4, 1, 1, 1, 1, 1, 16, 16},       {32, 4, 2, 1, 1, 1, 1, 1, 256},
        {384, 8, 2, 3, 16, 33, 32, 16, 256}, {1, 4, 1, 1, 1, 1, 1, 1, 256},
        {1024, 48, 2, 5, 2, 513, 16, 1, 64}, {32, 48, 2, 2, 4, 33, 8, 2, 64},
        {768, 20, 1, 4, 8, 65, 32, 4, 128},  {128, 32, 2, 1, 1, 1, 1, 8, 128},
    };

    for (int turn = 0; turn < by_effort(4, 1, 3, LENGTH(choices)); turn++) {
        char text[256];
        int used = 0;
        for (size_t i = 0; i < LENGTH(names); i++)
            used += sprintf(text + used, "sort.%s = %d\n", names[i], choices[turn][i]);
        set_knobs("%s", text);
        check_sort(case_of(FERRY_F32, FERRY_U32, FERRY_SHAPE(long_length()), turn));
        if (effort != FULL) continue;
        check_sort(case_of(FERRY_U32, NO_VALUES, FERRY_SHAPE(3, 100003), turn));
        check_sort(case_of(FERRY_I64, FERRY_OPAQUE(16), FERRY_SHAPE(200003), turn));
    }
}

/* Key i is i times an odd number, modulo 2^30, so the result is known without sorting. */
CASE(more_than_four_billion_keys_are_sorted) {
    if (!large) skip();
    int64_t period = INT64_C(1) << 30;
    ferry_array keys = allocate(q, FERRY_PLACE_DEVICE, FERRY_U32, FERRY_SHAPE(5 * period));
    uint32_t *part = malloc(period * sizeof *part);

    for (int64_t i = 0; i < period; i++)
        part[i] = (uint32_t)(i * 2654435761 % period) * 4;
    for (int64_t start = 0; start < 5 * period; start += period) {
        ferry_array slice = ferry_view_slice(keys, 0, start, start + period);
        OK(ferry_copy(q, slice, FERRY_HOST(part, period)));
    }
    OK(ferry_sort(q, keys, keys, NULL));

    for (int64_t start = 0; start < 5 * period; start += period) {
        ferry_array slice = ferry_view_slice(keys, 0, start, start + period);
        int64_t wrong = 0;
        OK(ferry_copy(q, FERRY_HOST(part, period), slice));
        for (int64_t i = 0; i < period; i++)
            wrong += part[i] != (start + i) / 5 * 4;
        assert_int_equal(wrong, 0);
    }
    free(part);
    ferry_free(&keys);
}

/* ---- Memory ---- */

CASE(scratch_is_bounded_and_reused) {
    const ferry_shape shapes[] = {FERRY_SHAPE(4097 * 512), FERRY_SHAPE(512, 4097)};
    if (effort == TINY) skip();

    for (size_t i = 0; i < LENGTH(shapes); i++) {
        limit_memory(NULL);
        ferry_array keys = allocate(q, FERRY_PLACE_DEVICE, FERRY_U32, shapes[i]);
        uint64_t data = memory_usage(q).device_in_use;
        OK(ferry_fill(q, keys, 7));
        OK(ferry_sort(q, keys, keys, NULL));
        OK(ferry_finish(q));

        ferry_memory_usage warm = memory_usage(q);
        assert_in_range(warm.device_peak - data, 0, data + data / 10 + MIB);
        OK(ferry_sort(q, keys, keys, NULL));
        OK(ferry_finish(q));
        assert_int_equal(memory_usage(q).driver_allocations, warm.driver_allocations);
        ferry_free(&keys);
    }
}

/* Their tables would take too much at once. */
CASE(many_rows_of_a_few_tiles_go_in_batches) {
    if (effort != FULL) skip();
    check_sort(case_of(FERRY_U32, FERRY_U8, FERRY_SHAPE(1001, 4099), 0));
}

CASE(a_shortage_says_what_is_needed) {
    if (effort == TINY) skip();
    limit_memory("1M");

    begin_trial("shortage");
    specimen *keys = new_input(FERRY_U32, FERRY_SHAPE(MIB / 2), PLAIN_HOST, ANY_BITS);
    FAILS(ferry_sort(q, keys->array, keys->array, NULL), FERRY_ERROR_MEMORY, "ferry_sort", "needs");
    end_trial();
}

/* ---- Refusals ---- */

static ferry_array device_array(ferry_type type, ferry_shape shape) {
    return new_input(type, shape, PLAIN_DEVICE, ANY_BITS)->array;
}

CASE(bad_keys_are_refused) {
    begin_trial("bad keys");
    ferry_array keys = device_array(FERRY_U32, FERRY_SHAPE(8));
    ferry_array narrow = device_array(FERRY_I16, FERRY_SHAPE(8));
    ferry_array pairs = device_array(FERRY_C64, FERRY_SHAPE(8));
    ferry_array one = ferry_view_index(keys, 0, 0);
    ferry_sort_options options = FERRY_INIT(ferry_sort_options, .descending = 2);

    INVALID(ferry_sort(NULL, keys, keys, NULL), "ferry_sort", "`queue`");
    INVALID(ferry_sort(q, keys, (ferry_array){0}, NULL), "`in`");
    INVALID(ferry_sort(q, keys, keys, &options), "descending");
    INVALID(ferry_sort(q, narrow, narrow, NULL), "`in` is i16[8]", "32- or 64-bit");
    INVALID(ferry_sort(q, pairs, pairs, NULL), "`in` is c64[8]", "integers or reals");
    INVALID(ferry_sort(q, one, one, NULL), "`in`", "axis");
    INVALID(ferry_sort(q, device_array(FERRY_I32, FERRY_SHAPE(8)), keys, NULL), "`out` is i32[8]",
            "u32");
    INVALID(ferry_sort(q, device_array(FERRY_U32, FERRY_SHAPE(9)), keys, NULL), "`out`", "[8]");
    INVALID(ferry_sort(q, ferry_view_step(keys, 0, -1), keys, NULL), "`out`", "overlaps");
    INVALID(ferry_sort(q, ferry_view_slice(keys, 0, 1, 8), ferry_view_slice(keys, 0, 0, 7), NULL),
            "`out`", "overlaps");
    end_trial();
}

CASE(bad_values_are_refused) {
    begin_trial("bad values");
    ferry_array a = device_array(FERRY_U32, FERRY_SHAPE(8));
    ferry_array b = device_array(FERRY_U32, FERRY_SHAPE(8));
    ferry_array c = device_array(FERRY_U32, FERRY_SHAPE(8));
    ferry_array reals = device_array(FERRY_F32, FERRY_SHAPE(8));
    ferry_array longer = device_array(FERRY_U32, FERRY_SHAPE(9));
    ferry_array twelve = device_array(FERRY_OPAQUE(12), FERRY_SHAPE(8));
    ferry_array wide = device_array(FERRY_OPAQUE(32), FERRY_SHAPE(8));

    INVALID(ferry_sort_pairs(q, a, twelve, a, twelve, NULL), "ferry_sort_pairs", "`values`",
            "1, 2, 4, 8 or 16 bytes");
    INVALID(ferry_sort_pairs(q, a, wide, a, wide, NULL), "`values`", "16 bytes");
    INVALID(ferry_sort_pairs(q, a, longer, a, longer, NULL), "`values`", "[8]");
    INVALID(ferry_sort_pairs(q, a, longer, a, b, NULL), "`out_values`", "[8]");
    INVALID(ferry_sort_pairs(q, a, reals, a, b, NULL), "`out_values` is f32[8]", "u32");
    INVALID(ferry_sort_pairs(q, a, a, b, c, NULL), "`out_values`", "overlaps", "`out_keys`");
    INVALID(ferry_sort_pairs(q, a, b, c, a, NULL), "`out_keys`", "overlaps", "`values`");
    INVALID(ferry_sort_pairs(q, a, b, b, c, NULL), "`out_values`", "overlaps", "`keys`");
    end_trial();
}

CASE(f64_keys_need_a_device_with_f64) {
    WITHOUT_F64();
    begin_trial("f64 keys");
    ferry_array keys = device_array(FERRY_F64, FERRY_SHAPE(8));
    FAILS(ferry_sort(q, keys, keys, NULL), FERRY_ERROR_UNSUPPORTED, "`in`", "f64");
    end_trial();

    if (effort != REDUCED) check_sort(case_of(FERRY_I64, FERRY_F64, FERRY_SHAPE(50), 0));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(every_length_is_sorted),
        TEST(lengths_around_whole_tiles_are_sorted),
        TEST(every_pattern_is_sorted_both_ways),
        TEST(skewed_wide_keys_are_sorted),
        TEST(long_rows_may_differ_in_kind),
        TEST(rows_beyond_the_cache_are_sorted),
        TEST(every_key_type_takes_every_value_size),
        TEST(wide_reals_keep_their_classes_apart),
        TEST(values_need_no_alignment),
        TEST(rows_are_sorted_apart),
        TEST(arrays_may_lie_anywhere),
        TEST(an_output_may_be_only_for_writing),
        TEST(knobs_do_not_change_results),
        TEST(more_than_four_billion_keys_are_sorted),
        TEST(scratch_is_bounded_and_reused),
        TEST(many_rows_of_a_few_tiles_go_in_batches),
        TEST(a_shortage_says_what_is_needed),
        TEST(bad_keys_are_refused),
        TEST(bad_values_are_refused),
        TEST(f64_keys_need_a_device_with_f64),
    };

    start_op_tests(argc, argv);
    return end_op_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
