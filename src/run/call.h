/* One call of a kernel, as it passes from checking, through placing, to running. */
#ifndef FY_RUN_CALL_H
#define FY_RUN_CALL_H

#include "program/bind.h"

/* How an array reaches the kernel. */
typedef enum fy_passage {
    FY_PASS_NOTHING,   /* it is empty, or the same view as an earlier argument */
    FY_PASS_DIRECT,    /* its own buffer, or a part of that */
    FY_PASS_IN_PLACE,  /* host memory, wrapped for a CPU device */
    FY_PASS_TEMPORARY, /* a copy */
} fy_passage;

typedef struct fy_needs {
    uint32_t alignment; /* what the kernel assumes of the pointer */
    bool constant;      /* a parameter is in constant memory */
    bool input;         /* the kernel may read what the array holds now */
    bool may_write;     /* the kernel may write through a pointer to it */
    bool keeps_writes;  /* and the caller wants those writes */
    bool is_output;     /* the caller or the signature says that it is written */
} fy_needs;

/* One argument. The first argument of each array view leads, and speaks for all that share it. */
typedef struct fy_passenger {
    fy_binding binding;
    struct fy_passenger *leader; /* NULL unless it is an array with elements */
    fy_passage passage;
    fy_needs needs;
    cl_mem buffer;
    bool owns_buffer; /* it was made for this call, and is not a block's */
    bool isolated;    /* it has a temporary only because of FERRY_CHECK */
    fy_operand temporary;
} fy_passenger;

/* Field by field, because clearing the two operands as well would be a third of a launch's cost. */
static inline void fy_passenger_init(fy_passenger *passenger) {
    passenger->leader = NULL;
    passenger->passage = FY_PASS_NOTHING;
    passenger->needs = (fy_needs){0};
    passenger->owns_buffer = false;
    passenger->isolated = false;
    passenger->temporary.block = NULL;
}

/* The operand whose block the kernel gets, if it gets one. */
static inline const fy_operand *fy_passenger_on_device(const fy_passenger *leader) {
    return leader->passage == FY_PASS_TEMPORARY ? &leader->temporary : &leader->binding.operand;
}

typedef struct fy_call {
    ferry_queue *queue;
    fy_instance *instance;
    size_t count; /* of the passengers that are bound so far */
    fy_passenger *passengers;
    fy_setting *settings;
    bool names_host; /* an argument is ordinary host memory */
} fy_call;

/* Decides each array's passage, and refuses overlaps that would make devices disagree. Nothing is
 * allocated or queued. */
ferry_status fy_call_plan(fy_call *call);

/* Makes the buffers, and completes the settings. It comes before any copy, so that a shortage shows
 * before anything has moved. */
ferry_status fy_call_make_buffers(fy_call *call);

/* Which arguments to carry. A copy of ordinary host memory may wait for the queue. */
typedef enum fy_cargo {
    FY_ORDINARY_MEMORY = 1,
    FY_BLOCKS = 2,
    FY_ALL_CARGO = FY_ORDINARY_MEMORY | FY_BLOCKS
} fy_cargo;

/* Queue the copies in, and back. */
ferry_status fy_call_carry_in(fy_call *call, fy_cargo cargo);
ferry_status fy_call_carry_out(fy_call *call, fy_cargo cargo);

/* Lets go of all that the call holds, at whatever stage it stopped. */
void fy_call_close(fy_call *call);

#endif
