/* What the files of a tiled product share. */

/* The two factors, and the host's defines for each. */
enum { A, B };
#define OF(side, name) ((side) == A ? A_##name : B_##name)

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define GREATEST(a, b) ((a) > (b) ? (a) : (b))

/* A run: RUN sums that lie side by side in a row, and move as one run_t of RUN_PARTS reals. */
#if RUN_PARTS == 1
typedef real_t run_t;
#else
typedef PASTE(real_t, RUN_PARTS) run_t;
#endif

typedef union run {
    run_t whole;
    sum_t at[RUN];
} run;

/* NVIDIA's compiler moves vectors of f16 one element at a time, but not integers. */
#if HALF_RESULT
#define PACKED_1 ushort
#define PACKED_2 uint
#define PACKED_4 uint2
#define PACKED_8 uint4
typedef union halves {
    PASTE(PACKED_, RUN) whole;
    ushort at[RUN];
} halves;
#endif

INLINE run read_run(global const result_t *at) {
    run values;
#if HALF_RESULT
    halves packed;
    packed.whole = *(global const PASTE(PACKED_, RUN) *)at;
    UNROLLED for (int e = 0; e < RUN; e++) values.at[e] =
        vload_half(e, (private const half *)packed.at);
#else
    values.whole = *(global const run_t *)at;
#endif
    return values;
}

INLINE void write_run(global result_t *at, run values) {
#if HALF_RESULT
    halves packed;
    UNROLLED for (int e = 0; e < RUN; e++)
        vstore_half_rte(values.at[e], e, (private half *)packed.at);
    *(global PASTE(PACKED_, RUN) *)at = packed.whole;
#else
    *(global run_t *)at = values.whole;
#endif
}
