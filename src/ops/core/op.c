#include "ops/core/op.h"

#include "ops/core/job.h"

extern const fy_embedded fy_clear_cl;

ferry_status fy_op_begin(fy_op *op, ferry_queue *queue) {
    op->queue = NULL;
    op->names_host = false;
    op->held_count = 0;

    ferry_status status = fy_queue_check(queue);
    if (status) return status;
    op->queue = queue;
    op->device = queue->context->device;
    op->start = fy_timeline_point(queue->timeline);
    return FERRY_OK;
}

ferry_status fy_op_end(fy_op *op, ferry_status status, const char *function) {
    if (!op->queue) return fy_within(status, function);

    fy_timeline *timeline = op->queue->timeline;
    bool refused = status && fy_timeline_ticket(timeline) == op->start.ticket;
    fy_op_rewind(op, 0);
    if (op->names_host && !refused) status = fy_timeline_conclude(timeline, op->start, status);
    return fy_within(status, function);
}

ferry_status fy_op_keep(fy_op *op, fy_operand *operand) {
    if (!operand->block) return FERRY_OK;
    if (op->held_count < FY_MOST_HELD) {
        op->held[op->held_count++] = operand->block;
        return FERRY_OK;
    }
    fy_operand_close(op->queue, operand);
    return fy_fail(FERRY_ERROR_UNSUPPORTED, "an op holds at most %d arrays", FY_MOST_HELD);
}

void fy_op_rewind(fy_op *op, int mark) {
    while (op->held_count > mark)
        fy_pool_let_go(&op->held[--op->held_count], 1, op->queue->timeline);
}

static ferry_status blame(ferry_status status, const char *name) {
    if (status) fy_prefix_message("`%s`", name);
    return status;
}

ferry_status fy_op_input(fy_op *op, const char *name, ferry_array array, fy_operand *operand) {
    if (fy_tracing()) fy_array_name_by_default(&array, fy_span_name(), name);
    ferry_status status = fy_operand_open(op->queue, &array, operand);
    if (!status) status = fy_op_keep(op, operand);
    op->names_host |= array.place == FERRY_PLACE_HOST;

    /* Some routes read ordinary memory early, and a lock's may have yet to be fetched. */
    if (!status && array.loan) status = fy_timeline_wait(op->queue->timeline);
    return blame(status, name);
}

ferry_status fy_op_output(fy_op *op, const char *name, ferry_array array, fy_operand *operand) {
    ferry_status status = fy_op_input(op, name, array, operand);
    return status ? status : blame(fy_operand_check_writable(operand), name);
}

ferry_status fy_op_room(const fy_op *op, int64_t *bytes) {
    ferry_status status = fy_pool_room(op->queue, bytes);
    *bytes = fy_min(*bytes, (int64_t)op->device->about.max_allocation);
    return status;
}

ferry_status fy_op_scratch(fy_op *op, ferry_type type, ferry_shape shape, fy_operand *operand) {
    ferry_status status = fy_operand_temporary(op->queue, type, shape, operand);
    return status ? status : fy_op_keep(op, operand);
}

ferry_status fy_op_zero(fy_op *op, const fy_operand *operand) {
    enum { GROUP = 256, PER_GROUP = 16384 };
    static const fy_embedded *const files[] = {&fy_clear_cl, NULL};
    fy_job job;

    fy_job_begin(&job, op, files, fy_is_host(op->device) ? 1 : fy_fit_group(op->device, GROUP));
    fy_job_define(&job, "PER_GROUP", PER_GROUP);
    fy_job_array(&job, operand);
    fy_job_long(&job, operand->extent.bytes);
    ferry_status status = fy_job_run(&job, "clear", fy_divide_up(operand->extent.bytes, PER_GROUP));
    fy_job_end(&job);
    return status;
}
