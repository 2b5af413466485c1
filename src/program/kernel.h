/* A program's kernel, with an instance for each context that it has been used on. */
#ifndef FY_PROGRAM_KERNEL_H
#define FY_PROGRAM_KERNEL_H

#include "program/instance.h"
#include "program/program.h"

struct ferry_kernel {
    ferry_program *program;
    const fy_signature *signature;    /* of the program's first build */
    fy_mutex lock;                    /* for adding an instance */
    _Atomic(fy_instance *) instances; /* only ever grows, at its head */
};

/* Builds the program for the context if need be. */
ferry_status fy_kernel_instance(ferry_kernel *kernel, fy_context *context, fy_instance **instance);

#endif
