/* Repairs to the PTX text that is NVIDIA's program binary. */
#ifndef FY_PROGRAM_PTX_H
#define FY_PROGRAM_PTX_H

#include "base/text.h"

/* For a kernel without parameters, NVIDIA's compiler writes argument information whose lists have a
 * title and no item, and its own assembler refuses them. This appends the text without that
 * information. False if there was none, or if memory ran out. */
bool fy_ptx_drop_empty_lists(const char *ptx, fy_text *mended);

/* The driver compiles for sm_90, which lacks the warpgroup instructions of sm_90a, the same chip.
 * This appends the text with that target. False if it has no use for it, or if memory ran out. */
bool fy_ptx_allow_warpgroups(const char *ptx, fy_text *mended);

#endif
