/* Building programs and kernels.
 *
 * A program is built for its queue's device, and again on demand for any other device that one of
 * its kernels is run on. Builds are cached on disk; see cache.h.
 *
 * `#include "name"` looks beside the including file, then in the include paths, then in the current
 * folder. `#include <name>` skips the first of these. */
#ifndef FERRY_PROGRAM_H
#define FERRY_PROGRAM_H

#include <ferry/queue.h>
#include <ferry/type.h>

FERRY_BEGIN_

typedef struct ferry_program ferry_program;
typedef struct ferry_kernel ferry_kernel;

/* A macro for the source. Ferry writes numbers itself, so the locale cannot put a comma in one.
 * A number keeps its type, so only an int has no suffix and can be pasted into a name such as
 * float4. The fields are Ferry's own, and the strings are borrowed. */
typedef struct ferry_define {
    const char *name;
    const char *text;
    uint64_t bits;
    uint64_t type;
} ferry_define;

ferry_define ferry_define_text(const char *name, const char *text);
ferry_define ferry_define_int(const char *name, int32_t number);
ferry_define ferry_define_uint(const char *name, uint32_t number);
ferry_define ferry_define_long(const char *name, int64_t number);
ferry_define ferry_define_ulong(const char *name, uint64_t number);
ferry_define ferry_define_float(const char *name, float number);
ferry_define ferry_define_double(const char *name, double number);

typedef struct ferry_build_options {
    uint32_t struct_size;
    /* 1: if the build fails, try once more with -cl-opt-disable. ferry_program_info says whether
     * that happened. */
    uint32_t retry_unoptimized;
    const ferry_define *defines;
    size_t define_count;
    const char *const *include_paths;
    size_t include_path_count;
    const char *flags; /* for the compiler, as "-cl-fast-relaxed-math -DN=4" */
    const char *name;  /* what messages call a source string; "<source>" by default */
    uint64_t no_cache; /* 1: neither read nor write the disk cache */
} ferry_build_options;

/* Builds a source and takes one kernel from it. `name` may be NULL if there is only one. A build
 * error's message has the compiler's log, with your file names and line numbers. */
ferry_status ferry_compile(ferry_queue *queue, const char *source, const char *name,
                           const ferry_build_options *options, ferry_kernel **kernel);
ferry_status ferry_compile_file(ferry_queue *queue, const char *path, const char *name,
                                const ferry_build_options *options, ferry_kernel **kernel);
void ferry_kernel_release(ferry_kernel *kernel);

/* For several kernels: build once, then take each. Kernels keep their program alive. */
ferry_status ferry_program_build(ferry_queue *queue, const char *source,
                                 const ferry_build_options *options, ferry_program **program);
ferry_status ferry_program_build_file(ferry_queue *queue, const char *path,
                                      const ferry_build_options *options, ferry_program **program);
ferry_status ferry_program_kernel(ferry_program *program, const char *name, ferry_kernel **kernel);
void ferry_program_release(ferry_program *program);

/* The program that a kernel came from. Borrowed: do not release it. */
ferry_program *ferry_kernel_program(const ferry_kernel *kernel);

/* Saves the device's binary with its source, included files, options and signatures, atomically.
 * Loading uses the binary on the same device and driver, and rebuilds from the source elsewhere. */
ferry_status ferry_program_save(const ferry_program *program, const char *path);
ferry_status ferry_program_load(ferry_queue *queue, const char *path, ferry_program **program);

/* The next three structs belong to their program, describe it on the device that it was first
 * built for, and grow at the end in later versions. */

typedef enum ferry_parameter_kind {
    FERRY_PARAMETER_UNKNOWN = 0, /* the driver did not say */
    FERRY_PARAMETER_VALUE = 1,
    FERRY_PARAMETER_GLOBAL = 2,
    FERRY_PARAMETER_CONSTANT = 3,
    FERRY_PARAMETER_LOCAL = 4,
    FERRY_PARAMETER_IMAGE = 5,
    FERRY_PARAMETER_SAMPLER = 6
} ferry_parameter_kind;

/* `type`, `lanes`, `size` and `alignment` are of the value or of what the pointer points to, with
 * typedefs resolved. `type` is 0 where Ferry could not classify it. */
typedef struct ferry_parameter {
    const char *name;
    const char *declaration; /* as "global const float *x" */
    ferry_parameter_kind kind;
    ferry_type type;
    uint32_t lanes; /* 4 for a float4; 1 for a scalar or struct */
    uint32_t size;
    uint32_t alignment;
    bool is_const;
} ferry_parameter;

typedef struct ferry_signature {
    const char *name;
    const char *declaration; /* as "scale(global float *x, float a)" */
    size_t parameter_count;
    const ferry_parameter *const *parameters;
    uint64_t required_local_size[3]; /* from reqd_work_group_size, else zeros */
} ferry_signature;

typedef struct ferry_program_info {
    size_t kernel_count;
    const ferry_signature *const *kernels; /* sorted by name */
    const char *log;                       /* the compiler's warnings */
    bool from_binary; /* nothing was compiled: a cached or saved binary served */
    bool unoptimized; /* it built only with -cl-opt-disable; `log` says why */
} ferry_program_info;

const ferry_program_info *ferry_program_describe(const ferry_program *program);
const ferry_signature *ferry_kernel_signature(const ferry_kernel *kernel);

/* A kernel's needs on one device. */
typedef struct ferry_kernel_limits {
    uint64_t struct_size;
    uint64_t max_group_size; /* groups up to this size fit; NVIDIA often runs larger ones too */
    uint64_t group_multiple; /* the device prefers multiples of this */
    uint64_t local_memory;   /* bytes that the kernel declares, before FERRY_LOCAL arguments */
    uint64_t private_memory; /* bytes for each work-item */
} ferry_kernel_limits;

/* Fills in a struct made with FERRY_INIT(ferry_kernel_limits). */
ferry_status ferry_kernel_describe(ferry_queue *queue, ferry_kernel *kernel,
                                   ferry_kernel_limits *limits);

FERRY_END_

#ifndef __cplusplus
/* FERRY_DEFINE("TILE", 16), FERRY_DEFINE("SCALE", 0.5f), FERRY_DEFINE("real", "double") */
/* clang-format off */
#define FERRY_DEFINE(name, value) _Generic((value),                                       \
    char *: ferry_define_text, const char *: ferry_define_text,                           \
    float: ferry_define_float, double: ferry_define_double, long double: ferry_define_double, \
    long: ferry_define_long, long long: ferry_define_long, unsigned: ferry_define_uint,   \
    unsigned long: ferry_define_ulong, unsigned long long: ferry_define_ulong,            \
    default: ferry_define_int)((name), (value))
/* clang-format on */
#endif

#endif
