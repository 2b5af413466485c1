/* Which work-item ids a kernel asks for. */
#ifndef FY_PROGRAM_IDS_H
#define FY_PROGRAM_IDS_H

#include "program/kernel.h"

/* True only if it asks for ids, and it is plain from its text that all are in dimension 0. */
bool fy_uses_only_first_ids(const ferry_kernel *kernel);

#endif
