/* A 3 x 3 box blur of a grey image, with the edge pixels repeated. Each work-group loads its tile
 * and a border of one pixel into local memory, so a pixel is read from global memory about once.
 *
 *     ferry run blur.cl --global 512,512 --local 16,16 --round-up width=512 height=512 \
 *         image=in.npy blurred=zeros:512x512 tile=local:18x18 -o blurred=out.npy
 */
kernel void blur(global const uchar *image, global uchar *blurred, int width, int height,
                 local uchar *tile) {
    int tile_width = get_local_size(0) + 2;
    int tile_height = get_local_size(1) + 2;
    int left = get_group_id(0) * get_local_size(0) - 1;
    int top = get_group_id(1) * get_local_size(1) - 1;

    for (int row = get_local_id(1); row < tile_height; row += get_local_size(1)) {
        for (int column = get_local_id(0); column < tile_width; column += get_local_size(0)) {
            size_t y = clamp(top + row, 0, height - 1);
            tile[row * tile_width + column] = image[y * width + clamp(left + column, 0, width - 1)];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int sum = 0;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            sum += tile[(get_local_id(1) + row) * tile_width + get_local_id(0) + column];
    }
    if (get_global_id(0) < width && get_global_id(1) < height)
        blurred[get_global_id(1) * width + get_global_id(0)] = (sum + 4) / 9;
}
