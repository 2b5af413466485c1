/* Turns a ferry_define into a line of source. */
#ifndef FY_PROGRAM_DEFINE_H
#define FY_PROGRAM_DEFINE_H

#include "base/text.h"

#include <ferry/program.h>

ferry_status fy_define_write(const ferry_define *define, fy_text *out);

#endif
