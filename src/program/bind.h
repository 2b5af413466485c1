/* Holds one argument against one parameter. */
#ifndef FY_PROGRAM_BIND_H
#define FY_PROGRAM_BIND_H

#include "memory/operand.h"
#include "program/instance.h"

#include <ferry/argument.h>

typedef struct fy_binding {
    const ferry_parameter *parameter;
    bool is_array;
    fy_operand operand; /* if it is an array */
    uint64_t number;    /* room for a converted number, or a null pointer */
} fy_binding;

/* Opens an array, for the caller to place and close. For anything else, fills in `setting`, which
 * may point into the binding or the argument. */
ferry_status fy_bind(ferry_queue *queue, const ferry_parameter *parameter,
                     const ferry_arg *argument, fy_binding *binding, fy_setting *setting);

#endif
