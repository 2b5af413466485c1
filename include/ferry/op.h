/* What all ops share.
 *
 * An op is ferry_NAME(queue, out, inputs..., options), and takes arrays in any place, of any device
 * and with any strides. Device arrays stay put. Host arrays are used in place on a CPU device, and
 * otherwise moved, in overlapped chunks where the op can be split. An op that cannot be split, and
 * does not fit, says how much memory it needs.
 *
 * With an ordinary host array among its arguments an op returns when it is done; otherwise its work
 * is only submitted. Bad input is refused before anything is written. An output may not overlap an
 * input, unless the op says so. */
#ifndef FERRY_OP_H
#define FERRY_OP_H

#include <ferry/argument.h>
#include <ferry/queue.h>

FERRY_BEGIN_

/* An axis, for an option named `axes`. A negative one counts from the end, as in NumPy. Join
 * several with `|`. As for every option, `.axes = 0` is the op's default, and so is not axis 0. */
#define FERRY_AXIS(axis) ((axis) >= -8 && (axis) < 8 ? 1u << (((axis) + 8) & 15) : 1u << 31)

/* The arrays and numbers that an expression refers to. `names` has one name for each value, with
 * commas between them. There may be up to FERRY_MAX_INPUTS. The language is in docs/expressions.md.
 * It is passed by value, and never gains a field. */
typedef struct ferry_inputs {
    const char *names;
    const ferry_arg *values;
    size_t count;
} ferry_inputs;

#define FERRY_MAX_INPUTS 16
#define FERRY_NO_INPUTS (FERRY_LITERAL_(ferry_inputs){NULL, NULL, 0})

/* Reads the tuning file again; see docs/tuning.md. Ops read it once by themselves, and pass over a
 * damaged one in silence, so this is also the way to hear of that. A missing file is fine. */
ferry_status ferry_tuning_reload(void);

FERRY_END_

#ifndef __cplusplus

/* FERRY_INPUTS("a, x, y", 2.0, x, FERRY_IN(y, n)). It lasts to the end of the enclosing block. */
#define FERRY_INPUTS(names, ...)                                                                   \
    ((ferry_inputs){(names), (const ferry_arg[]){FERRY_EACH_(FERRY_ARG, __VA_ARGS__)},             \
                    FERRY_COUNT_(__VA_ARGS__)})

#endif

#endif
