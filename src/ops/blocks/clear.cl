/* Zeroes PER_GROUP bytes in each work-group. A kernel starts sooner than a driver's fill. */

KERNEL void clear(ARRAY(to), long size) {
    global char *bytes = FIRST(char, to) + GROUP_ID * PER_GROUP;
    int count = min(size - GROUP_ID * PER_GROUP, (long)PER_GROUP);
    int vectors = to_offset % 16 ? 0 : count / 16;

    for (int i = ITEM; i < vectors; i += GROUP)
        ((global uint4 *)bytes)[i] = 0;
    for (int i = 16 * vectors + ITEM; i < count; i += GROUP)
        bytes[i] = 0;
}
