/* Copies within host memory, on several threads when they are large. */
#ifndef FY_TRANSFER_HOST_COPY_H
#define FY_TRANSFER_HOST_COPY_H

#include "base/team.h"
#include "transfer/layout.h"

/* `to` and `from` are the first elements, and must not overlap. */
void fy_host_copy(fy_team *team, const fy_layout *layout, char *to, const char *from);

#endif
