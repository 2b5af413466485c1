/* Steering the test driver: call these, or put KEY=VALUE;KEY=VALUE in TEST_DRIVER.
 *
 *   fail=NAME N CODE      fail the Nth call from now of a function; N = 0 fails all. "*" is any
 *                         function, but only the first clGetEventInfo about each event
 *   fail_events=N         the next N events end in CL_OUT_OF_RESOURCES
 *   spare_events=N        but only after this many have been spared
 *   memo=on               reuse closed contexts and built programs; see memo.c
 *   platforms=none|bad    list no platform, or a broken and an empty one before the real ones
 *   arg_info=none|source  refuse argument information always, or for programs made from a binary
 *   optimizer=broken      fail builds that lack -cl-opt-disable
 *   memory=BYTES          fail the first use of a buffer that is larger
 *   shadow=mend           tell Oclgrind that every buffer is set; see shadow.c
 *   clock=jitter          misstate when every other command was queued
 *   group_limit=N         report no larger work-group than this, and refuse to launch one
 *   f64=none              leave out cl_khr_fp64, and fail builds that name `double`
 *   extras=none           fail builds that use inline assembly, or clang's builtins for caches
 *   refuse=TEXT           fail builds whose source or flags contain the text
 *   local_limit=BYTES     fail builds in which a kernel declares more local memory
 *
 * These change what every device reports or, with a prefix such as "1.", what one device does:
 *
 *   kind=gpu|integrated   name=  driver=  version=  extensions=  vendor=  units=  pci_bus=
 *   max_allocation=  available=  local_memory=  sm_major=  sm_minor=
 *
 * An empty value undoes a setting. */
#ifndef TEST_DRIVER_H
#define TEST_DRIVER_H

void test_driver_set(const char *key, const char *value);

/* A function's name gives its calls so far. "live" is objects made less those released, "faults"
 * the calls failed, "flags" the latest buffer's, "written" and "read" the bytes transferred,
 * "sources" the different ones that programs were made from, "refused" the builds that failed,
 * "doomed" the events that were made to fail. */
long test_driver_get(const char *key);

#endif
