/* Decides how each array argument reaches the kernel. */
#include "base/checked.h"
#include "memory/overlap.h"
#include "run/call.h"

static const ferry_array *array_of(const fy_passenger *passenger) {
    return &passenger->binding.operand.array;
}

static bool has_data(const fy_passenger *passenger) {
    return passenger->binding.is_array && passenger->binding.operand.extent.count;
}

static bool is_host(const fy_passenger *passenger) {
    return array_of(passenger)->place == FERRY_PLACE_HOST;
}

static bool leads(const fy_passenger *passenger) {
    return passenger->leader == passenger;
}

/* Adds one argument's needs to those of its view's leader. */
static void join(const fy_call *call, fy_passenger *passenger) {
    const ferry_parameter *parameter = passenger->binding.parameter;
    const fy_build *build = call->instance->build;
    const fy_operand *operand = &passenger->binding.operand;
    ferry_access access = operand->array.access;
    fy_passenger *leader = call->passengers;

    while (leader < passenger &&
           !(leads(leader) && fy_same_view(array_of(leader), &operand->array)))
        leader++;
    passenger->leader = leader;

    bool constant = parameter->kind == FERRY_PARAMETER_CONSTANT;
    bool may_write = fy_may_write(build, parameter);
    bool writable =
        access != FERRY_READ_ONLY && (!parameter->is_const || operand->extent.contiguous ||
                                      !fy_array_overlaps_itself(&operand->array));
    uint32_t alignment = fy_alignment_for(build, parameter);

    if (alignment > leader->needs.alignment) leader->needs.alignment = alignment;
    leader->needs.constant |= constant;
    leader->needs.input |= !is_host(passenger) || access != FERRY_WRITE_ONLY;
    leader->needs.may_write |= may_write;
    leader->needs.keeps_writes |= may_write && writable;
    leader->needs.is_output |=
        is_host(passenger) ? access != FERRY_READ_ONLY : !parameter->is_const;
}

static fy_passage choose_passage(const fy_call *call, const fy_passenger *leader) {
    const fy_device *device = call->queue->context->device;
    const fy_operand *operand = &leader->binding.operand;
    int64_t base = (int64_t)device->about.alignment;

    if (fy_on_device(operand)) {
        int64_t offset = operand->array.offset;
        bool addressable = !offset || (!device->quirks.fragile_sub_buffers &&
                                       (operand->block->storage.origin + offset) % base == 0);
        if (operand->block->storage.skew % fy_max(1, leader->needs.alignment)) addressable = false;
        return addressable ? FY_PASS_DIRECT : FY_PASS_TEMPORARY;
    }
    /* The temporary is refused, with the sizes. */
    if ((uint64_t)operand->extent.high > device->about.max_allocation) return FY_PASS_TEMPORARY;
    if (!fy_is_host(device) || (leader->needs.may_write && !leader->needs.keeps_writes))
        return FY_PASS_TEMPORARY;

    /* A driver may copy loosely aligned memory when it is wrapped. That is too early for pinned
     * memory, which queued work may have yet to fill, and would write gaps back later. */
    bool strict = !is_host(leader) || !operand->extent.contiguous;
    uintptr_t alignment =
        strict ? (uintptr_t)fy_max(base, leader->needs.alignment) : leader->needs.alignment;
    return (uintptr_t)operand->array.data % alignment ? FY_PASS_TEMPORARY : FY_PASS_IN_PLACE;
}

static ferry_status refuse_overlap(const fy_passenger *a, const fy_passenger *b) {
    const char *first = a->binding.parameter->name;
    const char *second = b->binding.parameter->name;

    if (!fy_on_device(&a->binding.operand))
        return fy_invalid(
            "the arrays for `%s` and `%s` overlap without being the same view, and one "
            "is writable; pass what is only read as FERRY_IN, and write elsewhere",
            first, second);
    return fy_invalid(
        "the arrays for `%s` and `%s` overlap, one is written, and one starts where the "
        "device cannot address it; pass the whole array, and the offsets as numbers",
        first, second);
}

/* Views of one device buffer may overlap as the kernel sees fit, unless one is a copy. Host arrays
 * are copies on a GPU, so the same rule holds for them everywhere. */
static ferry_status settle_pair(fy_passenger *a, fy_passenger *b) {
    bool on_device = fy_on_device(&a->binding.operand);
    bool copied = a->passage == FY_PASS_TEMPORARY || b->passage == FY_PASS_TEMPORARY;

    if (on_device != fy_on_device(&b->binding.operand) || (on_device && !copied)) return FERRY_OK;
    if (fy_operands_overlap(&a->binding.operand, &b->binding.operand)) {
        if (a->needs.is_output || b->needs.is_output) return refuse_overlap(a, b);
        a->needs.keeps_writes = b->needs.keeps_writes = false;
    }

    /* OpenCL leaves it undefined what two wrappers of one stretch of memory do. */
    if (a->passage != FY_PASS_IN_PLACE || b->passage != FY_PASS_IN_PLACE) return FERRY_OK;
    fy_operand first = fy_operand_span(&a->binding.operand);
    fy_operand second = fy_operand_span(&b->binding.operand);
    if (fy_arrays_overlap(&first.array, &second.array)) b->passage = FY_PASS_TEMPORARY;
    return FERRY_OK;
}

/* OpenCL leaves it undefined what a kernel reads from an image that it writes under another name.
 */
static ferry_status check_images(const fy_call *call) {
    for (const fy_passenger *a = call->passengers; a < call->passengers + call->count; a++) {
        if (!a->leader || !fy_is_image(&a->binding.operand)) continue;
        for (const fy_passenger *b = call->passengers; b < a; b++) {
            if (!b->leader || !fy_operands_overlap(&a->binding.operand, &b->binding.operand))
                continue;
            if (a->binding.parameter->is_const && b->binding.parameter->is_const) continue;
            return fy_invalid("`%s` and `%s` are the same image, and one is written; write to "
                              "another image",
                              b->binding.parameter->name, a->binding.parameter->name);
        }
    }
    return FERRY_OK;
}

ferry_status fy_call_plan(fy_call *call) {
    fy_passenger *end = call->passengers + call->count;

    for (fy_passenger *each = call->passengers; each < end; each++) {
        if (has_data(each)) join(call, each);
    }
    for (fy_passenger *each = call->passengers; each < end; each++) {
        if (!leads(each)) continue;
        each->passage = choose_passage(call, each);
        for (fy_passenger *earlier = call->passengers; earlier < each; earlier++) {
            ferry_status status = leads(earlier) ? settle_pair(earlier, each) : FERRY_OK;
            if (status) return status;
        }
    }
    return check_images(call);
}
