/* Wrong on purpose: scripts/runtimes checks that Oclgrind reports each of these. */

kernel void race(global int *out) {
    local int shared[8];
    int i = get_local_id(0);

    shared[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[i] += shared[(i + 1) % 8];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[i];
}

kernel void unset(global int *out) {
    local int shared[16];
    int i = get_local_id(0);

    shared[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[2 * i];
}

kernel void stray(global int *out) {
    out[get_global_id(0) + (1 << 24)] = 1;
}
