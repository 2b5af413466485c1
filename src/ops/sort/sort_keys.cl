/* The order of keys, and the types that all the sort's kernels share.
 *
 * Keys are moved as the unsigned integers `key_t`, and never changed. Their order is that of
 * ordinal(). `flip` has the bits that it inverts: the sign of a signed integer, and all of them
 * again for a descending sort. Only REAL keys need a program of their own.
 *
 * A program that moves values has VALUE_BYTES. `place_t` holds a position in a row. */

#define DIGITS 256
#define KEY_BITS (8 * KEY_BYTES)
#define KEY_SIGN ((key_t)1 << (KEY_BITS - 1))
#define KEY_INFINITY ((key_t)(KEY_BYTES == 4 ? 0x7f800000 : 0x7ff0000000000000))

#if VALUE_BYTES > 1 && !VALUES_ALIGNED
typedef struct {
    uchar bytes[VALUE_BYTES];
} value_t;
#elif VALUE_BYTES == 16
typedef uint4 value_t;
#elif VALUE_BYTES == 8
typedef ulong value_t;
#elif VALUE_BYTES == 4
typedef uint value_t;
#elif VALUE_BYTES == 2
typedef ushort value_t;
#else
typedef uchar value_t;
#endif

/* Reals count up from minus infinity. Both zeros meet in the middle, and all NaNs at the top. */
INLINE key_t unflipped(key_t key) {
#if REAL
    key_t size = key & ~KEY_SIGN;
    key_t number = key & KEY_SIGN ? KEY_INFINITY - size : KEY_INFINITY + size;
    return size > KEY_INFINITY ? ~(key_t)0 : number;
#else
    return key;
#endif
}

INLINE key_t ordinal(key_t key, key_t flip) {
    return unflipped(key) ^ flip;
}

/* A key whose ordinal has every bit set. */
INLINE key_t last_key(key_t flip) {
    return REAL && flip ? KEY_SIGN | KEY_INFINITY : ~flip;
}

/* Which byte of the ordinal a pass sorts by. */
typedef struct {
    uint shift;
    uint flip;
} digit_rule;

INLINE digit_rule rule_of_pass(uint pass, key_t flip) {
    digit_rule rule = {8 * pass, (uint)(flip >> 8 * pass) % DIGITS};
    return rule;
}

INLINE uint digit_of(key_t key, digit_rule rule) {
    return (uint)(unflipped(key) >> rule.shift) % DIGITS ^ rule.flip;
}

/* The row and the span in it that a group has, when each row has `spans` groups. Oclgrind cannot
 * run what a division and a remainder of one width compile to. */
INLINE long row_of_group(long spans) {
    return (uint)GROUP_ID / (uint)spans;
}

INLINE long span_of_group(long spans) {
    return GROUP_ID - row_of_group(spans) * spans;
}

/* Keys, and the values that go with them. */
typedef struct {
    global key_t *keys;
    global value_t *values;
} pairs;

#define PAIRS(name) ARRAY(name##_keys), ARRAY(name##_values)
#define PAIRS_AT(name, at) pairs_at(FIRST(key_t, name##_keys), FIRST(value_t, name##_values), at)

INLINE pairs pairs_at(global key_t *keys, global value_t *values, long at) {
    pairs result = {keys + at, VALUE_BYTES ? values + at : values};
    return result;
}
