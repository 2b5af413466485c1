/* Solves the heat equation on a plate with cold edges, whose rows are split over MPI's ranks.
 *
 *     mpirun -n 2 example_heat_mpi ROWS COLUMNS STEPS plate.f32
 *
 * Each rank keeps its strip on its own device, inside a border of one cell. Before each step,
 * neighbours swap their outermost rows through pinned memory. The output is raw floats. */
#include <ferry/ferry.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static const char *source =
    "kernel void warm(global float *plate, int width, long first_row) {"
    "    size_t x = get_global_id(0), y = get_global_id(1);"
    "    plate[(y + 1) * width + x + 1] = (x / 8 + (first_row + y) / 8) % 2 ? 100 : 20;"
    "}"
    "kernel void diffuse(global const float *now, global float *next, int width) {"
    "    size_t i = (get_global_id(1) + 1) * width + get_global_id(0) + 1;"
    "    float around = now[i - 1] + now[i + 1] + now[i - width] + now[i + width];"
    "    next[i] = 0.5f * now[i] + 0.125f * around;"
    "}";

static int rank, ranks;

/* One rank cannot just exit, since the others would wait for it. MPI's own calls abort likewise. */
static void require(bool condition, const char *message) {
    if (condition) return;
    fprintf(stderr, "rank %d: %s\n", rank, message);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

static void check(ferry_status status) {
    if (status) require(false, ferry_last_error());
}

static int number(const char *text) {
    char *end = NULL;
    long value = strtol(text, &end, 10);
    require(!*end && value >= 1 && value <= 40000, "sizes and steps run from 1 to 40000");
    return (int)value;
}

/* Rounding up gives rank 0 the tallest strip. */
static int first_row(int of_rank, int rows) {
    return (of_rank * rows + ranks - 1) / ranks;
}

static ferry_array row(ferry_array array, int64_t index) {
    return ferry_view_index(array, 0, index);
}

/* `halo` has the two rows to send, then the two received. With no neighbour, those stay zero. */
static void swap_halos(ferry_queue *q, ferry_array strip, ferry_array halo) {
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    int width = (int)strip.shape[1];
    int64_t last = strip.shape[0] - 1;

    check(ferry_copy(q, row(halo, 0), row(strip, 1)));
    check(ferry_copy(q, row(halo, 1), row(strip, last - 1)));
    check(ferry_finish(q)); /* MPI may touch pinned memory only after a wait */

    MPI_Sendrecv(row(halo, 0).data, width, MPI_FLOAT, above, 0, row(halo, 3).data, width, MPI_FLOAT,
                 below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(row(halo, 1).data, width, MPI_FLOAT, below, 0, row(halo, 2).data, width, MPI_FLOAT,
                 above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    check(ferry_copy(q, row(strip, 0), row(halo, 2)));
    check(ferry_copy(q, row(strip, last), row(halo, 3)));
}

static void solve(ferry_queue *q, int first, int steps, ferry_array result) {
    ferry_alloc_options pinned = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED);
    int64_t height = result.shape[0] + 2, width = result.shape[1] + 2;
    ferry_range cells = FERRY_RANGE(width - 2, height - 2);
    ferry_kernel *warm = NULL, *diffuse = NULL;
    ferry_array strips[2], halo;

    check(ferry_compile(q, source, "warm", NULL, &warm));
    check(ferry_program_kernel(ferry_kernel_program(warm), "diffuse", &diffuse));
    check(ferry_alloc(q, FERRY_F32, FERRY_SHAPE(4, width), &pinned, &halo));
    check(ferry_zero(q, halo));
    for (int i = 0; i < 2; i++) {
        check(ferry_alloc(q, FERRY_F32, FERRY_SHAPE(height, width), NULL, &strips[i]));
        check(ferry_zero(q, strips[i]));
    }

    check(ferry_run(q, warm, cells, strips[0], width, first));
    for (int step = 0; step < steps; step++) {
        swap_halos(q, strips[step % 2], halo);
        check(ferry_run(q, diffuse, cells, strips[step % 2], strips[1 - step % 2], width));
    }
    ferry_array inside = ferry_view_slice(strips[steps % 2], 0, 1, height - 1);
    check(ferry_copy(q, result, ferry_view_slice(inside, 1, 1, width - 1)));

    ferry_free(&strips[0]);
    ferry_free(&strips[1]);
    ferry_free(&halo);
    ferry_kernel_release(warm);
    ferry_kernel_release(diffuse);
}

/* Rank 0 writes its own strip, and then receives each of the others in its place. */
static void save(const char *path, float *strip, int rows, int columns) {
    FILE *file = fopen(path, "wb");

    require(file, "the output cannot be opened");
    for (int from = 0; from < ranks; from++) {
        int count = (first_row(from + 1, rows) - first_row(from, rows)) * columns;
        if (from) MPI_Recv(strip, count, MPI_FLOAT, from, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        fwrite(strip, sizeof *strip, (size_t)count, file);
    }
    require(!ferror(file) && !fclose(file), "the output cannot be written");
}

int main(int argc, char **argv) {
    ferry_queue *q = NULL;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(argc == 5, "usage: example_heat_mpi ROWS COLUMNS STEPS OUTPUT");
    int rows = number(argv[1]), columns = number(argv[2]), steps = number(argv[3]);
    require(rows >= ranks, "there are more ranks than rows");

    int first = first_row(rank, rows), height = first_row(rank + 1, rows) - first;
    float *strip = malloc(sizeof *strip * (size_t)height * (size_t)columns);
    require(strip, "out of memory");

    check(ferry_open("rank", &q));
    const ferry_device *device = ferry_queue_device(q);
    printf("rank %d: %d rows on device %zu, %s\n", rank, height, device->index, device->name);
    solve(q, first, steps, FERRY_OUT(strip, height, columns));

    if (rank) MPI_Send(strip, height * columns, MPI_FLOAT, 0, 1, MPI_COMM_WORLD);
    else save(argv[4], strip, rows, columns);

    free(strip);
    ferry_queue_release(q);
    MPI_Finalize();
    return 0;
}
