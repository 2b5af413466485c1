/* Reads kernels' signatures from a program that was just compiled from source. */
#ifndef FY_PROGRAM_REFLECT_H
#define FY_PROGRAM_REFLECT_H

#include "device/device.h"
#include "program/signature.h"

/* Types that are not built in are left at 0, with their `type_name` set, for the probe. */
ferry_status fy_reflect(const fy_device *device, cl_program program, fy_signatures *all);

#endif
