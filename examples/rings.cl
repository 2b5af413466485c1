/* Draws rings that get finer toward the edge: a test picture for filters. */
kernel void rings(global uchar *image) {
    int x = get_global_id(0) - get_global_size(0) / 2;
    int y = get_global_id(1) - get_global_size(1) / 2;
    image[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
        (x * x + y * y) & 512 ? 255 : 0;
}
