#include "base/checking.h"

#include "base/settings.h"

#include <string.h>

_Atomic fy_check_mode fy_check_setting;

ferry_status fy_checking_start(void) {
    fy_check_mode unread = FY_CHECK_UNREAD;
    if (atomic_load(&fy_check_setting) != unread) return FERRY_OK;

    const char *value = fy_environment("FERRY_CHECK");
    bool on = value && !strcmp(value, "1");
    if (value && !on && strcmp(value, "0") != 0)
        return fy_invalid("FERRY_CHECK is \"%s\"; it takes 1 to check the program, or 0", value);
    atomic_compare_exchange_strong(&fy_check_setting, &unread, on ? FY_CHECK_ON : FY_CHECK_OFF);
    return FERRY_OK;
}
