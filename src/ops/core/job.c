#include "ops/core/job.h"

#include <inttypes.h>
#include <string.h>

extern const fy_embedded fy_common_cl;

static char *put(char *at, const char *text) {
    while (*text)
        *at++ = *text++;
    return at;
}

/* This runs many times in each call of an op, where printf would be most of the time. */
static void define(fy_job *job, const char *name, const char *suffix, const char *value) {
    char line[128];
    char *end = put(put(put(put(line, "#define "), name), suffix), value);

    *end++ = '\n';
    fy_text_append(&job->prologue, line, (size_t)(end - line));
}

void fy_job_define(fy_job *job, const char *name, int64_t value) {
    char digits[24];
    char *first = digits + sizeof digits;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;

    *--first = '\0';
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    define(job, name, value < 0 ? " -" : " ", first);
}

void fy_job_type(fy_job *job, const char *name, ferry_type type) {
    define(job, name, "_t ", fy_c_type(type));
}

static bool has_fast_paths(const fy_device *device) {
    return device->ptx || fy_is_host(device);
}

void fy_job_begin(fy_job *job, fy_op *op, const fy_embedded *const *files, int64_t group) {
    job->op = op;
    job->files = files;
    job->group = group;
    job->prologue = (fy_text){0};
    job->has_formula = false;
    job->most_registers = 0;
    job->tried = NULL;
    job->count = 0;

    fy_job_define(job, "FAST_PATHS", has_fast_paths(op->device));
    fy_job_define(job, "PTX", op->device->ptx);
    job->portable_at = job->prologue.size;
    fy_job_define(job, "HAS_F64", op->device->about.has_f64);
    fy_job_define(job, "GROUP", group);
    fy_job_define(job, "ON_CPU", fy_is_host(op->device));
    job->common_at = job->prologue.size;
}

void fy_job_end(fy_job *job) {
    fy_builtin_release(job->tried);
    job->tried = NULL;
    fy_text_free(&job->prologue);
}

static void add(fy_job *job, fy_setting setting) {
    if (job->count < FY_MOST_ARGUMENTS) job->settings[job->count] = setting;
    job->count++;
}

void fy_job_bytes(fy_job *job, const void *bytes, size_t size) {
    add(job, (fy_setting){.size = size, .bytes = bytes});
}

void fy_job_long(fy_job *job, int64_t number) {
    int64_t *room = job->numbers[job->count % FY_MOST_ARGUMENTS];

    *room = number;
    add(job, (fy_setting){sizeof *room, room, {FY_STAMP_BYTES, (uint64_t)number}, 0});
}

void fy_job_value(fy_job *job, const void *bytes, size_t size) {
    fy_job_bytes(job, memcpy(job->numbers[job->count % FY_MOST_ARGUMENTS], bytes, size), size);
}

void fy_job_block(fy_job *job, const fy_block *block, int64_t bytes) {
    static void *const none = NULL;

    if (block)
        add(job,
            (fy_setting){
                sizeof(cl_mem), &block->storage.buffer, {FY_STAMP_BLOCK, block->serial}, bytes});
    else fy_job_bytes(job, &none, sizeof(cl_mem));
}

void fy_job_buffer(fy_job *job, const fy_operand *operand) {
    fy_job_block(job, operand ? operand->block : NULL, operand ? fy_distinct_bytes(operand) : 0);
}

void fy_job_array(fy_job *job, const fy_operand *operand) {
    fy_job_buffer(job, operand);
    fy_job_long(job, operand && operand->block ? operand->array.offset : 0);
}

static fy_builtin_source source_of(const fy_job *job) {
    return (fy_builtin_source){
        .prologue = &job->prologue,
        .files = job->files,
        .head = &fy_common_cl,
        .head_at = job->common_at,
        .divides_exactly = job->has_formula,
        .most_registers = job->op->device->ptx ? job->most_registers : 0,
    };
}

ferry_status fy_job_try(fy_job *job, bool *built) {
    fy_builtin_source source = source_of(job);

    fy_builtin_release(job->tried);
    ferry_status status = fy_builtin_try(job->op->queue->context, &source, &job->tried);
    *built = job->tried != NULL;
    return status;
}

static ferry_status take_portable(const fy_job *job, bool may_refuse, fy_builtin **program) {
    static const char defines[] = "#define FAST_PATHS 0\n#define PTX 0\n";
    fy_builtin_source source = source_of(job);
    fy_text prologue = {0};

    fy_text_append(&prologue, defines, strlen(defines));
    fy_text_append(&prologue, job->prologue.data + job->portable_at,
                   job->prologue.size - job->portable_at);
    source.prologue = &prologue;
    source.head_at = strlen(defines) + job->common_at - job->portable_at;
    source.most_registers = 0;
    ferry_status status =
        (may_refuse ? fy_builtin_try : fy_builtin_take)(job->op->queue->context, &source, program);
    fy_text_free(&prologue);
    return status;
}

ferry_status fy_job_take(fy_job *job, bool may_refuse, fy_builtin **program) {
    fy_context *context = job->op->queue->context;
    fy_builtin_source source = source_of(job);

    *program = job->tried;
    job->tried = NULL;
    if (*program) return FERRY_OK;
    if (!has_fast_paths(job->op->device))
        return (may_refuse ? fy_builtin_try : fy_builtin_take)(context, &source, program);

    ferry_status status = fy_builtin_try(context, &source, program);
    return status || *program ? status : take_portable(job, may_refuse, program);
}

ferry_status fy_job_run(fy_job *job, const char *kernel, int64_t groups) {
    fy_builtin *program = NULL;
    int count = job->count;

    job->count = 0;
    if (count > FY_MOST_ARGUMENTS || groups > INT32_MAX)
        return fy_fail(FERRY_ERROR_UNSUPPORTED,
                       "%" PRId64 " work-groups with %d arguments are too many for one launch",
                       groups, count);
    if (!groups) return FERRY_OK;

    ferry_status status = fy_job_take(job, false, &program);
    if (!status)
        status = fy_builtin_launch(job->op->queue, program, kernel, groups * job->group, job->group,
                                   job->settings);
    fy_builtin_release(program);
    return status;
}

const char *fy_c_type(ferry_type type) {
    switch (type) {
    case FERRY_I8: return "char";
    case FERRY_I16: return "short";
    case FERRY_I32: return "int";
    case FERRY_I64: return "long";
    case FERRY_U8: return "uchar";
    case FERRY_U16: return "ushort";
    case FERRY_U32: return "uint";
    case FERRY_U64: return "ulong";
    case FERRY_F16:
    case FERRY_F32: return "float";
    case FERRY_F64: return "double";
    case FERRY_C64: return "float2";
    case FERRY_C128: return "double2";
    default: return fy_type_bytes(type) == 16 ? "long2" : "void";
    }
}

int64_t fy_fit_group(const fy_device *device, int64_t wanted) {
    const ferry_device *about = &device->about;
    int64_t most =
        fy_min(wanted, fy_min((int64_t)about->max_group_size, (int64_t)about->max_local_size[0]));
    int64_t group = 1;

    while (2 * group <= most)
        group *= 2;
    return group;
}

int64_t fy_share_rounds(const fy_device *device, int64_t tiles, int64_t wanted) {
    int64_t groups = fy_max(1, device->about.compute_units) * (fy_is_host(device) ? 4 : 16);
    return fy_max(1, fy_min(wanted, tiles / groups));
}
