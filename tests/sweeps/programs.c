/* Building, caching and saving programs, and launching their kernels. */
#include "sweep.h"

#include <sys/stat.h>

enum { ITEMS = 64 };

static bool holds_multiple(int factor, int first) {
    for (int i = 0; i < ITEMS; i++) {
        if (output[i] != factor * input[first + i]) return false;
    }
    return true;
}

/* Its signature must be whole too, since it is what calls are checked against. */
static void check_add(ferry_queue *queue, ferry_kernel *add) {
    if (!going()) return;
    const ferry_signature *signature = ferry_kernel_signature(add);
    EXPECT(signature->parameter_count == 3 && signature->parameters[0]->type == FERRY_I32 &&
           signature->parameters[0]->is_const);
    deliver(signature->declaration, strlen(signature->declaration));

    memset(output, 0, sizeof output);
    STEP(ferry_run(queue, add, FERRY_RANGE(ITEMS), FERRY_IN(input, ITEMS),
                   FERRY_INOUT(output, ITEMS), 3));
    EXPECT(holds_multiple(3, 0));
}

static void building(void) {
    ferry_kernel_limits limits = FERRY_INIT(ferry_kernel_limits);
    ferry_program *program = NULL;
    ferry_kernel *add = NULL;

    STEP(ferry_program_build(q, add_source, NULL, &program));
    STEP(ferry_program_kernel(program, "add", &add));
    ferry_program_release(program);
    STEP(ferry_kernel_describe(q, add, &limits));
    deliver(&limits, sizeof limits);
    check_add(q, add);
    ferry_kernel_release(add);
}

static void building_files(void) {
    static bool written;
    ferry_define defines[] = {FERRY_DEFINE("TYPE", "int"), FERRY_DEFINE("ONE", 1)};
    ferry_build_options options =
        FERRY_INIT(ferry_build_options, .defines = defines, .define_count = LENGTH(defines),
                   .include_paths = (const char *[]){"headers"}, .include_path_count = 1,
                   .flags = "-DZERO=0", .retry_unoptimized = 1);
    ferry_program *program = NULL;
    ferry_kernel *add = NULL;

    if (!written) {
        mkdir("headers", 0700);
        write_file("headers/whole.h", "#pragma once\ntypedef TYPE whole;\n");
        write_file("add.cl", "#include <whole.h>\n#include \"headers/whole.h\"\n"
                             "kernel void add(global const whole *x, global int *y, int k) {\n"
                             "    y[get_global_id(0)] += ONE * k * x[get_global_id(0)] + ZERO;\n"
                             "}\n");
        written = true;
    }
    STEP(ferry_program_build_file(q, "add.cl", &options, &program));
    STEP(ferry_compile_file(q, "add.cl", "add", &options, &add));
    check_add(q, add);
    ferry_kernel_release(add);
    ferry_program_release(program);
}

/* A source that does not build gives that error, with the log, or else the fault's. */
static void building_in_vain(void) {
    ferry_kernel *kernel = NULL;

    ferry_status status =
        ferry_compile(q, "kernel void k(int n) { absent = n; }", NULL, NULL, &kernel);
    bool has_log = status == FERRY_ERROR_BUILD && strstr(ferry_last_error(), "absent");
    EXPECT(status && !kernel);
    if (!has_log) STEP(status);
}

/* What a failed run has left in the cache is what the run after it finds. */
static void caching(void) {
    static ferry_cache_usage usage;

    new_kernel(add_source);
    ferry_kernel *add = new_kernel(add_source);
    check_add(q, add);
    EXPECT(struck() || ferry_program_describe(ferry_kernel_program(add))->from_binary);
    usage = FERRY_INIT(ferry_cache_usage);
    STEP(ferry_cache_describe(&usage));
    EXPECT(usage.entries == 1 || (usage.entries == 0 && struck()));
}

static void clearing(void) {
    static ferry_cache_usage usage;

    write_file("cache/programs/00112233445566778899aabbccddeeff.bin", "an entry");
    usage = FERRY_INIT(ferry_cache_usage);
    STEP(ferry_cache_describe(&usage));
    EXPECT(usage.entries == 1);
    STEP(ferry_cache_clear());
    STEP(ferry_cache_describe(&usage));
    EXPECT(usage.entries == 0);
}

static void saving(void) {
    ferry_kernel *built = new_kernel(add_source);
    ferry_program *program = NULL;
    ferry_kernel *add = NULL;

    remove("add.ferry");
    STEP(ferry_program_save(ferry_kernel_program(built), "add.ferry"));
    STEP(ferry_program_load(q, "add.ferry", &program));
    STEP(ferry_program_kernel(program, NULL, &add));
    check_add(q, add);
    EXPECT(struck() || ferry_program_describe(program)->from_binary);
    ferry_kernel_release(add);
    ferry_program_release(program);
}

static void building_for_another_device(void) {
    ferry_kernel *add = new_kernel(add_source);
    check_add(new_queue(other_device), add);
}

/* Whole arrays, a slice that is aligned and one that is not, and a pinned array. */
static void launches(void) {
    ferry_kernel *add = new_kernel(add_source);
    ferry_array x = uploaded(q, FERRY_SHAPE(COUNT));
    ferry_array y = new_array(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(COUNT));
    ferry_array pinned = new_array(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(ITEMS));
    ferry_array aligned = ferry_view_slice(y, 0, 512, 512 + ITEMS);
    ferry_array odd = ferry_view_slice(y, 0, 1, 1 + ITEMS);

    STEP(ferry_zero(q, y));
    STEP(ferry_zero(q, pinned));
    STEP(ferry_run(q, add, FERRY_RANGE(ITEMS), x, aligned, 2));
    STEP(ferry_run(q, add, FERRY_RANGE(ITEMS), aligned, odd, 3));
    STEP(ferry_run(q, add, FERRY_RANGE(ITEMS), odd, pinned, 5));
    download(q, pinned);
    EXPECT(holds_multiple(30, 0));
}

static void launches_with_images(void) {
    static const char source[] =
        "typedef struct { int factor; } scale;"
        "kernel void k(read_only image2d_t in, sampler_t how, scale by, local int *room,"
        "              global int *out) {"
        "    room[get_local_id(0)] = read_imagei(in, how, (int2)(get_global_id(0), 0)).x;"
        "    out[get_global_id(0)] = by.factor * room[get_local_id(0)];"
        "}";
    ferry_kernel *kernel = new_kernel(source);
    ferry_array image = new_array(q, FERRY_PLACE_IMAGE, FERRY_I32, FERRY_SHAPE(2, ITEMS));
    struct {
        int factor;
    } by = {7};

    STEP(ferry_copy(q, image, FERRY_IN(input, 2, ITEMS)));
    STEP(ferry_run(q, kernel, FERRY_RANGE(ITEMS), image, FERRY_SAMPLER(0), FERRY_VALUE(by),
                   FERRY_LOCAL(ITEMS), FERRY_OUT(output, ITEMS)));
    EXPECT(holds_multiple(7, 0));
}

static void tuning(void) {
    write_file(tuning_file(), "ferry-tuning 1\n[default]\nreduce.steps = 8\nend\n");
    STEP(ferry_tuning_reload());
    remove(tuning_file());
    ALWAYS(ferry_tuning_reload());
}

const workflow program_workflows[] = {
    {"building", building, 0, NULL},
    {"building_files", building_files, 0, NULL},
    {"building_in_vain", building_in_vain, 0, NULL},
    {"building_for_another_device", building_for_another_device, TWO_DEVICES, NULL},
    {"caching", caching, CACHED, NULL},
    {"clearing", clearing, CACHED | NO_QUEUE, NULL},
    {"saving", saving, 0, NULL},
    {"launches", launches, 0, NULL},
    {"launches_with_images", launches_with_images, IMAGES, NULL},
    {"tuning", tuning, NO_QUEUE, NULL},
    {0},
};
