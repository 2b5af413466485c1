/* A walk: several arrays of one shape, read and written side by side.
 *
 * Each array is a track. The axes form two groups, so an element has an outer and an inner
 * position. A work-item takes a run of RUN inner positions at once, which is one access on a GPU
 * and one vector on a CPU wherever the array is packed. The inputs' elements go through the
 * program's
 *
 *     value_t evaluate(const ulong *numbers, long position, one element of each input...)
 *
 * The host lists the tracks as X(track, stored type, coding, unit of access, spacing). */

#define AXES (OUTER_AXES + INNER_AXES)
#define TRACKS (INPUTS + HAS_OUTPUT + HAS_POSITIONS)

typedef struct {
    long lengths[AXES];
    struct {
        long start;
        long strides[AXES];
    } tracks[TRACKS];
    ulong numbers[NUMBERS];
} layout;

typedef struct {
    global char *buffers[TRACKS];
    layout layout;
} walk;

/* A kernel's first parameters are WALK, and its first statement is BEGIN_WALK(name). */
#define BUFFER_PARAMETER(track, ...) global char *buffer##track,
#define BUFFER_ELEMENT(track, ...) buffer##track,
#define WALK EACH_INPUT(BUFFER_PARAMETER) THE_OUTPUT(BUFFER_PARAMETER) layout given_layout
#define BEGIN_WALK(name)                                                                           \
    const walk name##_itself = {{EACH_INPUT(BUFFER_ELEMENT) THE_OUTPUT(BUFFER_ELEMENT)},           \
                                given_layout};                                                     \
    const walk *name = &name##_itself

/* One element: each track's offset, and how many are left in this row of the last axis. */
typedef struct {
    long offsets[TRACKS];
    long left;
} place;

INLINE place advance(const walk *path, place at, long position, int first_axis, int last_axis) {
    UNROLLED for (int axis = last_axis; axis >= first_axis; axis--) {
        long length = path->layout.lengths[axis];
        long rest = axis > first_axis ? (long)((ulong)position / (ulong)length) : 0;
        long index = position - rest * length;

        if (axis == AXES - 1) at.left = length - index;
        UNROLLED for (int track = 0; track < TRACKS; track++) {
            at.offsets[track] += index * path->layout.tracks[track].strides[axis];
        }
        position = rest;
    }
    return at;
}

INLINE place seek_row(const walk *path, long outer) {
    place at;

    at.left = 0;
    UNROLLED for (int track = 0; track < TRACKS; track++) {
        at.offsets[track] = path->layout.tracks[track].start;
    }
    return advance(path, at, outer, 0, OUTER_AXES - 1);
}

INLINE place seek(const walk *path, place row, long inner) {
    return advance(path, row, inner, OUTER_AXES, AXES - 1);
}

/* From the element at `inner` to the next. */
INLINE place step_on(const walk *path, place row, place at, long inner) {
    long length = path->layout.lengths[AXES - 1];
    bool wraps = INNER_AXES > 1 && at.left == 1;
    if (INNER_AXES > 2 && wraps) return seek(path, row, inner + 1);

    UNROLLED for (int track = 0; track < TRACKS; track++) {
        const long *strides = path->layout.tracks[track].strides;
        at.offsets[track] +=
            wraps ? strides[AXES - 2] - (length - 1) * strides[AXES - 1] : strides[AXES - 1];
    }
    at.left = wraps ? length : at.left - 1;
    return at;
}

#define DECODE_plain(element) (element)
#define ENCODE_plain(value) (value)
#define DECODE_half(element) from_half(element)
#define ENCODE_half(value) to_half(value)

INLINE float from_half(ushort bits) {
    return vload_half(0, (const private half *)&bits);
}

INLINE ushort to_half(float value) {
    ushort bits;
    vstore_half_rte(value, 0, (private half *)&bits);
    return bits;
}

#define STRIDE(track) path->layout.tracks[track].strides[AXES - 1]
#define SPACING_PACKED(track, unit) (long)sizeof(unit)
#define SPACING_STREAMED(track, unit) (long)sizeof(unit)
#define SPACING_STRIDED(track, unit) STRIDE(track)
#define SPACING_REPEATED(track, unit) 0

/* A run as it lies in memory, and the accesses that move it. */
#define UNITS(stored, unit) (int)(RUN * sizeof(stored) / sizeof(unit))
#define RAW_RUN(stored, unit)                                                                      \
    union {                                                                                        \
        unit units[UNITS(stored, unit)];                                                           \
        stored elements[RUN];                                                                      \
    }
#define UNIT_AT(track, unit, spacing, i)                                                           \
    *(global unit *)(path->buffers[track] + at.offsets[track] + (i)*SPACING_##spacing(track, unit))

#define POSITION(i) (HAS_POSITIONS ? at.offsets[TRACKS - 1] + (i)*STRIDE(TRACKS - 1) : 0)

/* A program that defines KEEPS_FIRST also gets the first input's element as it is stored, through
 * `value_t keep(evaluated, stored)`. */
#ifdef KEEPS_FIRST
#define VALUE(evaluated, first) keep(evaluated, first)
#else
#define VALUE(evaluated, first) (evaluated)
#endif

/* The element `i` further on in the same row. */
INLINE value_t read_along(const walk *path, place at, int i) {
#define LOAD(track, stored, coding, unit, spacing)                                                 \
    stored one##track = UNIT_AT(track, stored, spacing, i);
#define USE(track, stored, coding, ...) , DECODE_##coding(one##track)
    EACH_INPUT(LOAD)
    return VALUE(evaluate(path->layout.numbers, POSITION(i) EACH_INPUT(USE)), one0);
#undef LOAD
#undef USE
}

INLINE value_t read_one(const walk *path, place at) {
    return read_along(path, at, 0);
}

INLINE void read_within_row(const walk *path, place at, value_t *values) {
#define LOAD(track, stored, coding, unit, spacing)                                                 \
    RAW_RUN(stored, unit) run##track;                                                              \
    UNROLLED for (int i = 0; i < UNITS(stored, unit); i++) {                                       \
        run##track.units[i] = UNIT_AT(track, unit, spacing, i);                                    \
    }
#define USE(track, stored, coding, ...) , DECODE_##coding(run##track.elements[i])
    EACH_INPUT(LOAD)
    UNROLLED for (int i = 0; i < RUN; i++) {
        values[i] =
            VALUE(evaluate(path->layout.numbers, POSITION(i) EACH_INPUT(USE)), run0.elements[i]);
    }
#undef LOAD
#undef USE
}

/* Code for rare cases is kept short where runs are long. */
#if RUN > 4
#define EACH_OF_FEW(i, count) _Pragma("nounroll") for (int i = 0; i < (count); i++)
#else
#define EACH_OF_FEW(i, count) UNROLLED for (int i = 0; i < RUN; i++) if (i < (count))
#endif

/* Reads the first `count` of a run, one by one, and gives the rest the value `filler`. */
INLINE void read_few(const walk *path, place row, long inner, int count, value_t filler,
                     value_t *values) {
    place at = seek(path, row, inner);
    value_t few[RUN];

    UNROLLED for (int i = 0; i < RUN; i++) {
        few[i] = filler;
    }
    EACH_OF_FEW(i, count) {
        few[i] = read_one(path, at);
        at = step_on(path, row, at, inner + i);
    }
    UNROLLED for (int i = 0; i < RUN; i++) {
        values[i] = few[i];
    }
}

/* Reads the run at a multiple of RUN. `count` is how many positions are left, which may be any. */
INLINE void read_run(const walk *path, place row, long inner, long count, value_t filler,
                     value_t *values) {
    place at = seek(path, row, inner);

    if (count >= RUN && (WHOLE_RUNS || at.left >= RUN)) read_within_row(path, at, values);
    else read_few(path, row, inner, clamp(count, 0L, (long)RUN), filler, values);
}

#if HAS_OUTPUT

INLINE void write_one(const walk *path, place at, out_t value) {
#define STORE(track, stored, coding, unit, spacing)                                                \
    UNIT_AT(track, stored, spacing, 0) = ENCODE_##coding(value);
    THE_OUTPUT(STORE)
#undef STORE
}

/* A CPU reads a line of memory before it writes to it, unless the store bypasses its caches. */
#define PUT_STRIDED(target, value) target = (value)
#define PUT_PACKED PUT_STRIDED
#define PUT_REPEATED PUT_STRIDED
#define PUT_STREAMED(target, value) STREAM(&(target), value)

INLINE void write_within_row(const walk *path, place at, const out_t *values) {
#define STORE(track, stored, coding, unit, spacing)                                                \
    RAW_RUN(stored, unit) run;                                                                     \
    UNROLLED for (int i = 0; i < RUN; i++) {                                                       \
        run.elements[i] = ENCODE_##coding(values[i]);                                              \
    }                                                                                              \
    UNROLLED for (int i = 0; i < UNITS(stored, unit); i++) {                                       \
        PUT_##spacing(UNIT_AT(track, unit, spacing, i), run.units[i]);                             \
    }
    THE_OUTPUT(STORE)
#undef STORE
}

INLINE void write_run(const walk *path, place row, long inner, long count, const out_t *values) {
    place at = seek(path, row, inner);
    out_t few[RUN];

    if (count >= RUN && (WHOLE_RUNS || at.left >= RUN)) {
        write_within_row(path, at, values);
        return;
    }
    UNROLLED for (int i = 0; i < RUN; i++) {
        few[i] = values[i];
    }
    EACH_OF_FEW(i, min(count, (long)RUN)) {
        write_one(path, at, few[i]);
        at = step_on(path, row, at, inner + i);
    }
}

#endif
