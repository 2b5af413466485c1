/* The built-in ways to reduce. Each says how an element becomes a value, how values and totals
 * combine, and how a total becomes a result. Values are narrower than totals where a few of them
 * cannot overflow. The host defines one FOLD_*. */

#define CONVERT(type, value) PASTE(convert_, type)(value)

#if defined(FOLD_SUM) || defined(FOLD_DOT) || defined(FOLD_COUNT)
#define IDENTITY 0
#define COMBINE(a, b) ((a) + (b))

#elif defined(FOLD_MIN)
#define IDENTITY HIGHEST
#define COMBINE(a, b) ((b) < (a) || (b) != (b) ? (b) : (a))

#elif defined(FOLD_MAX)
#define IDENTITY LOWEST
#define COMBINE(a, b) ((b) > (a) || (b) != (b) ? (b) : (a))

/* The total is a rank and a position, and the lowest pair wins. Where both fit 32 bits, they are
 * the halves of one number. */
#elif (defined(FOLD_ARGMIN) || defined(FOLD_ARGMAX) || defined(FOLD_PAIRS)) && NARROW_PAIRS
#define IDENTITY LONG_MAX
#define COMBINE(a, b) min(a, b)
#define FINISH(total) (uint)(total)
#define PAIR(rank, position) (long)((ulong)(uint)(rank) << 32 | (uint)(position))
#define RANK_OF(pair) (int)((pair) >> 32)
#define rank_t int
#define FIRST_RANK INT_MIN

#elif defined(FOLD_ARGMIN) || defined(FOLD_ARGMAX) || defined(FOLD_PAIRS)
#define IDENTITY (long2) LONG_MAX
#define COMBINE(a, b) lower_pair(a, b)
#define FINISH(total) (total).y
#define PAIR(rank, position) (long2)(rank, position)
#define RANK_OF(pair) (pair).x
#define rank_t long
#define FIRST_RANK LONG_MIN

INLINE long2 lower_pair(long2 a, long2 b) {
    bool lower = (b.x < a.x) | ((b.x == a.x) & (b.y < a.y));
    return (long2)(lower ? b.x : a.x, lower ? b.y : a.y);
}

#else
#define IDENTITY given_identity(0, 0)
#define COMBINE(a, b) given_combine(0, 0, a, b)
#endif

#ifndef FINISH
#define FINISH(total) (total)
#endif

INLINE total_t identity(void) {
    return IDENTITY;
}

INLINE total_t combine(total_t earlier, total_t later) {
    return COMBINE(earlier, later);
}

#if defined(FOLD_DOT)

INLINE value_t evaluate(const ulong *numbers, long position, in_t first, in_t second) {
    value_t x = CONVERT(value_t, first);
    value_t y = CONVERT(value_t, second);
#if COMPLEX
    return (value_t)(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
#else
    return x * y;
#endif
}

#elif defined(FOLD_COUNT)

/* It works on the element's bits. One test of a range serves for both zeros, and for all NaNs. */
INLINE value_t evaluate(const ulong *numbers, long position, in_t bits) {
    if (!REAL) return bits == (in_t)numbers[1];
    return (in_t)((bits & (in_t)numbers[0]) - (in_t)numbers[1]) <= (in_t)numbers[2];
}

#elif defined(FOLD_ARGMIN) || defined(FOLD_ARGMAX)

/* Reals come as signed integers of their bits, and numbers[0] is infinity's. */
INLINE value_t evaluate(const ulong *numbers, long position, in_t element) {
#if REAL
    in_t size = element & (in_t) ~((ulong)1 << (8 * sizeof(in_t) - 1));
    rank_t rank = element < 0 ? -size : size;
    bool is_nan = size > (in_t)numbers[0];
#else
    rank_t rank = (rank_t)element ^ ((in_t)-1 > 0 ? FIRST_RANK : 0);
    bool is_nan = false;
#endif
#ifdef FOLD_ARGMAX
    rank = ~rank;
#endif
    return PAIR(is_nan ? FIRST_RANK : rank, position);
}

#elif !defined(FOLD_GIVEN)

INLINE value_t evaluate(const ulong *numbers, long position, in_t element) {
    return CONVERT(value_t, element);
}

#endif
