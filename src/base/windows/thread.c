#include "base/thread.h"

#include "base/checked.h"

#include <windows.h>

/* The thread runs Ferry's code, which must therefore outlive a FreeLibrary. */
bool fy_thread_start(fy_thread *thread, void *(*run)(void *), void *argument) {
    static const char inside_ferry = 0;
    HMODULE module = NULL;

    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       &inside_ferry, &module);
    return !pthread_create(thread, NULL, run, argument);
}

/* The mask is empty for a process that spans several groups of processors. */
int fy_processor_count(void) {
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;

    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed)
        return __builtin_popcountll(allowed);
    return (int)fy_max(1, GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

/* Windows has no fork. */

void fy_watch_forks(void) {
}

bool fy_forked(void) {
    return false;
}

ferry_status fy_check_process(void) {
    return FERRY_OK;
}
