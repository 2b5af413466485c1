/* The two tables of Bluestein's method. `chirp` has exp(-pi i j^2 / points) for each j below
 * `points`. `filter` has its conjugates at j and at -j, modulo `padded`, and zeros between. A
 * work-item fills RUN places, GROUP apart. */

KERNEL void make_chirp(ARRAY(chirp), ARRAY(filter), long points, long padded, real_t unit) {
    for (int step = 0; step < RUN; step++) {
        long place = (GROUP_ID * RUN + step) * GROUP + ITEM;
        if (place >= padded) return;

        ulong j = min(place, padded - place);
        complex_t root = complex_of(0, 0);
        if (j < points) root = root_of_unity(j * j % (2 * points), 2 * points, unit);
        if (place < points) FIRST(complex_t, chirp)[place] = root;
        FIRST(complex_t, filter)[place] = conjugate(root);
    }
}
