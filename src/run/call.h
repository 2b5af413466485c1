/* One call of a kernel, as it passes from checking, through placing, to running. */
#ifndef FY_RUN_CALL_H
#define FY_RUN_CALL_H

#include "program/bind.h"

/* How an array reaches the kernel. */
typedef enum fy_passage {
    FY_PASS_NOTHING,   /* it is empty, or the same view as an earlier argument */
    FY_PASS_WHOLE,     /* its own buffer */
    FY_PASS_PART,      /* a sub-buffer of that */
    FY_PASS_IN_PLACE,  /* host memory, wrapped for a CPU device */
    FY_PASS_TEMPORARY, /* a copy */
} fy_passage;

typedef struct fy_passenger {
    fy_binding binding;

    /* For an array. The first argument of each view speaks for all that share it. */
    struct fy_passenger *leader;
    fy_passage passage;
    uint32_t alignment; /* what the kernel assumes of the pointer */
    bool constant;      /* a parameter is in constant memory */
    bool needs_input;   /* the kernel may read what the array holds now */
    bool may_write;     /* the kernel may write through a pointer to it */
    bool keeps_writes;  /* and the caller wants those writes */
    bool is_output;     /* a parameter says so by not being const */
    cl_mem buffer;
    fy_operand temporary;
} fy_passenger;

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

/* Makes the buffers, queues the copies in, and completes the settings. */
ferry_status fy_call_carry_in(fy_call *call);

/* Queues the copies back. */
ferry_status fy_call_carry_out(fy_call *call);

/* Lets go of all that the call holds, at whatever stage it stopped. */
void fy_call_close(fy_call *call);

#endif
