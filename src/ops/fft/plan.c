/* Makes a pass's program: VkFFT's kernel, reworded so that it runs inside fft_pass.cl. */
#include "ops/fft/plan.h"

#include <stdlib.h>

extern const fy_embedded fy_common_cl, fy_fft_pass_cl;

/* VkFFT has no transform of one point. */
static ferry_status write_kernel(const fy_vkfft_request *request, fy_vkfft_kernel *kernel) {
    if (request->length > 1) return fy_vkfft_write(request, kernel);

    *kernel = (fy_vkfft_kernel){.lines = request->aimed_items, .items = {request->aimed_items, 1}};
    fy_text_print(&kernel->source,
                  "__kernel { uint inoutID = item * %d; outputs[inoutID] = inputs[inoutID]; }",
                  request->columns ? 0 : FY_VKFFT_PITCH);
    return kernel->source.failed ? fy_no_host_memory() : FERRY_OK;
}

void fy_fft_job_types(fy_job *job, bool is_double, bool has_native_roots) {
    fy_job_type(job, "real", is_double ? FERRY_F64 : FERRY_F32);
    fy_job_type(job, "complex", is_double ? FERRY_C128 : FERRY_C64);
    fy_job_define(job, "IS_DOUBLE", is_double);
    fy_job_define(job, "NATIVE_ROOTS", has_native_roots);
    fy_job_define(job, "FRAGILE_VECTORS", job->op->device->quirks.fragile_vectors);
}

static void define_pass(fy_job *job, const fy_fft_key *key, const fy_vkfft_kernel *kernel) {
    /* Only NVIDIA promises the accuracy of its native sine and cosine. */
    fy_fft_job_types(job, key->body.is_double, !key->body.has_table && job->op->device->ptx);
    fy_job_define(job, "MOST_AXES", FY_FFT_MOST_AXES);
    fy_job_define(job, "PITCH", FY_VKFFT_PITCH);
    fy_job_define(job, "LENGTH", key->body.length);
    fy_job_define(job, "LINES", kernel->lines);
    fy_job_define(job, "ITEMS_X", kernel->items[0]);
    fy_job_define(job, "HAS_COLUMNS", key->body.columns != 0);
    fy_job_define(job, "FROM_FORM", key->from_form);
    fy_job_define(job, "TO_FORM", key->to_form);
    fy_job_define(job, "FROM_WEIGHTS", key->from_weights);
    fy_job_define(job, "TO_WEIGHTS", key->to_weights);
    fy_job_define(job, "TO_IS_SHORT", key->to_is_short);
    fy_job_define(job, "TWIDDLES", key->twiddles);
    fy_job_define(job, "HAS_NO_GAPS", key->has_no_gaps);
}

/* Left alone, NVIDIA's compiler spends so many registers on work-items that hold many points that
 * only one group fits a multiprocessor, and its loads overlap no arithmetic. */
static int most_registers(const fy_op *op, const fy_fft_plan *plan) {
    enum { MANY_WORDS = 32, MOST_OF_ITEM = 255, MOST_OF_GROUP = 65536 };
    const fy_vkfft_request *body = &plan->key.body;
    int64_t words = body->length * plan->lines * (body->is_double ? 4 : 2) / plan->group;
    int64_t most = words * plan->key.registers / 100;

    if (!op->device->ptx || body->length & (body->length - 1) || plan->group == plan->lines ||
        words < (body->columns ? MANY_WORDS / 2 : MANY_WORDS))
        return 0;
    return most <= fy_min(MOST_OF_ITEM, MOST_OF_GROUP / plan->group) ? (int)most : 0;
}

/* The whole program is in the prologue, since files are told apart by their addresses. */
static ferry_status build_program(fy_op *op, const fy_vkfft_kernel *kernel, fy_fft_plan *plan) {
    static const fy_embedded *const no_files[] = {NULL};
    static const fy_embedded *const frame[] = {&fy_fft_roots_cl, &fy_fft_pass_cl};
    fy_job job;

    fy_job_begin(&job, op, no_files, plan->group);
    define_pass(&job, &plan->key, kernel);
    job.most_registers = most_registers(op, plan);
    fy_job_define(&job, "LIMITS_REGISTERS", job.most_registers > 0);
    for (size_t i = 0; i < FY_LENGTH(frame); i++)
        fy_text_print(&job.prologue, "\n#line 1 \"%s\"\n%s", frame[i]->name, frame[i]->source);

    /* A refusal of more local memory than the device reports is no error, as the caller can plan
     * again with less. */
    int64_t local_bytes = plan->key.body.local_bytes * (plan->key.to_form == FY_FFT_HALVED ? 2 : 1);
    bool may_refuse = local_bytes >= (int64_t)op->device->about.local_memory;
    ferry_status status = fy_vkfft_reword(&job.prologue, kernel->source.data);
    if (!status) status = fy_job_take(&job, may_refuse, &plan->program);
    fy_job_end(&job);
    return status;
}

/* A table is no larger than a few lines. It is not the pool's, whose blocks keep a context open. */
static ferry_status upload_table(const fy_op *op, const fy_text *table, fy_fft_plan *plan) {
    cl_int error = CL_SUCCESS;

    plan->table =
        fy_cl.CreateBuffer(op->queue->context->handle, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                           table->size, table->data, &error);
    return fy_check(error, "clCreateBuffer");
}

ferry_status fy_fft_plan_build(fy_op *op, fy_fft_plan *plan) {
    fy_vkfft_kernel kernel;

    ferry_status status = write_kernel(&plan->key.body, &kernel);
    plan->lines = kernel.lines;
    plan->group = kernel.items[0] * kernel.items[1];
    if (!status) status = build_program(op, &kernel, plan);
    if (!status && plan->program && kernel.table.size)
        status = upload_table(op, &kernel.table, plan);
    fy_text_free(&kernel.source);
    fy_text_free(&kernel.table);
    return status;
}

/* The driver keeps a kernel and a buffer for as long as queued work needs them. */
void fy_fft_plan_destroy(fy_fft_plan *plan) {
    if (plan->program) fy_builtin_release(plan->program);
    if (plan->table) fy_cl.ReleaseMemObject(plan->table);
    free(plan);
}
