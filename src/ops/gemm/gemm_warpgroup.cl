/* The engine for f16 on compute capability 9.0, whose tensor cores read the strips of a stage
 * themselves. Each warpgroup of 128 work-items takes 64 rows and all the columns, 16 terms to an
 * instruction. */

/* In units of 16 bytes: the start, the step to the next 64 lines where a strip runs across them,
 * and the step to the next 8 strips. The top bits name the order of the units. */
INLINE ulong describe(local const staged_t *panel) {
    uint start = (uint)(size_t)panel / 16 % 16384;
    return start | (DEPTH * 8) << 16 | 64UL << 32 | 1UL << 62;
}

/* The step of that start to the next 16 terms. */
#define NEXT_TERMS(along) ((along) ? 2 : 128)

#define SUMS_4(j) "+f"(sums[0][j]), "+f"(sums[0][(j) + 1]), "+f"(sums[1][j]), "+f"(sums[1][(j) + 1])
#define SUMS_16(j) SUMS_4(j), SUMS_4((j) + 2), SUMS_4((j) + 4), SUMS_4((j) + 6)
#define SUMS_64(j) SUMS_16(j), SUMS_16((j) + 8), SUMS_16((j) + 16), SUMS_16((j) + 24)
#define FIRST_64                                                                                   \
    "%2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20"        \
    ", %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37"        \
    ", %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54"        \
    ", %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65"
#define SECOND_64                                                                                  \
    ", %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82"        \
    ", %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99"        \
    ", %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114"   \
    ", %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127, %128, %129"

INLINE void start_multiplying(float sums[SUM_ROWS][SUM_COLUMNS], ulong a, ulong b) {
#if B_LINES == 256
    __asm__ volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {" FIRST_64 SECOND_64
                     "}, %0, %1, 1, 1, 1, %130, %131;"
                     : "+l"(a), "+l"(b), SUMS_64(0), SUMS_64(32)
                     : "n"(!A_ALONG), "n"(!B_ALONG));
#else
    __asm__ volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" FIRST_64
                     "}, %0, %1, 1, 1, 1, %66, %67;"
                     : "+l"(a), "+l"(b), SUMS_64(0)
                     : "n"(!A_ALONG), "n"(!B_ALONG));
#endif
}

/* Keeps the compiler from moving a use of the sums across this point. */
INLINE void pin(float sums[SUM_ROWS][SUM_COLUMNS]) {
    UNROLLED for (int j = 0; j < SUM_COLUMNS; j += 2) __asm__ volatile("" : SUMS_4(j)::"memory");
}

#define INSTRUCTION(text) __asm__ volatile(text ";" ::: "memory")
