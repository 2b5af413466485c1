/* Checks and reads the offsets of messages, wherever they lie. */
#include "ops/digest/digest.h"
#include "ops/digest/survey.h"
#include "transfer/copy.h"

#include <stdlib.h>

extern const fy_embedded fy_digest_offsets_cl;

enum { GPU_GROUP = 256, GPU_RUN = 16, CPU_RUN = 1 << 16, DOWNLOAD_LENGTH = 1 << 18 };

/* Copies a part with one axis into `memory`, and describes that in `*copy`. */
static ferry_status download(fy_op *op, fy_operand part, void *memory, ferry_array *copy) {
    *copy = ferry_wrap(memory, part.array.type, FERRY_SHAPE(part.array.shape[0]), NULL,
                       FERRY_READ_WRITE);
    fy_operand to = fy_operand_of_host(*copy);
    return fy_copy(op->queue, &to, &part);
}

/* Each part starts with the last offset of the one before. */
static ferry_status download_and_survey(fy_op *op, const fy_operand *offsets,
                                        fy_offset_bounds allowed) {
    int64_t count = offsets->extent.count;
    void *memory = malloc((size_t)fy_min(count, DOWNLOAD_LENGTH) * sizeof(int64_t));
    ferry_status status = memory ? FERRY_OK : fy_no_host_memory();

    for (int64_t first = 0; first < count && !status; first += DOWNLOAD_LENGTH - 1) {
        int64_t stop = fy_min(count, first + DOWNLOAD_LENGTH);
        ferry_array part;

        status = download(op, fy_digest_slice(offsets, first, stop), memory, &part);
        if (!status) status = fy_offsets_survey(&part, first, allowed);
    }
    free(memory);
    return status;
}

static ferry_status launch_check(fy_op *op, const fy_operand *flag, const fy_operand *offsets,
                                 fy_offset_bounds allowed) {
    static const fy_embedded *const files[] = {&fy_digest_offsets_cl, NULL};
    int64_t count = offsets->extent.count - 1;
    int64_t group = fy_is_host(op->device) ? 1 : fy_fit_group(op->device, GPU_GROUP);
    int64_t run = fy_is_host(op->device) ? CPU_RUN : GPU_RUN;
    fy_job job;

    fy_job_begin(&job, op, files, group);
    fy_job_array(&job, flag);
    fy_job_array(&job, offsets);
    fy_job_long(&job, offsets->array.strides[0]);
    fy_job_long(&job, fy_type_bytes(offsets->array.type));
    fy_job_long(&job, offsets->array.type == FERRY_I32);
    fy_job_long(&job, count);
    fy_job_long(&job, run);
    fy_job_long(&job, allowed.limit);
    fy_job_long(&job, allowed.longest);

    ferry_status status = fy_job_run(&job, "check_offsets", fy_divide_up(count, run * group));
    fy_job_end(&job);
    return status;
}

static ferry_status check_on_device(fy_op *op, const fy_use_of *offsets, fy_offset_bounds allowed,
                                    uint32_t *wrong) {
    int mark = op->held_count;
    fy_operand reached;
    fy_operand flag;
    ferry_array copy;

    ferry_status status = fy_op_bring(op, offsets, 1, &reached);
    if (!status) status = fy_op_scratch(op, FERRY_U32, FERRY_SHAPE(1), &flag);
    if (!status) status = fy_op_zero(op, &flag);
    if (!status) status = launch_check(op, &flag, &reached, allowed);
    if (!status) status = download(op, flag, wrong, &copy);
    fy_op_rewind(op, mark);
    return status;
}

ferry_status fy_offsets_check(fy_op *op, const fy_operand *offsets, int64_t limit,
                              int64_t longest) {
    fy_use_of use = {*offsets, FY_READS};
    fy_offset_bounds allowed = {limit, longest};
    ferry_status status = FERRY_OK;
    uint32_t wrong = 1;

    if (!fy_on_device(offsets)) {
        if (offsets->array.place == FERRY_PLACE_PINNED) status = ferry_finish(op->queue);
        return status ? status : fy_offsets_survey(&offsets->array, 0, allowed);
    }
    if (offsets->extent.count > 1 && !fy_op_bytes_to_copy(op, &use, 1))
        status = check_on_device(op, &use, allowed, &wrong);
    return status || !wrong ? status : download_and_survey(op, offsets, allowed);
}

ferry_status fy_offsets_read(fy_op *op, const fy_operand *offsets, int64_t index, int64_t *value) {
    int64_t memory = 0;
    ferry_array copy;

    if (!fy_on_device(offsets)) {
        *value = fy_offset_at(&offsets->array, index);
        return FERRY_OK;
    }
    ferry_status status = download(op, fy_digest_slice(offsets, index, index + 1), &memory, &copy);
    *value = fy_offset_at(&copy, 0);
    return status;
}
