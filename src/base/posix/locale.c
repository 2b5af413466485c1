#include "base/locale.h"

#include <locale.h>

ferry_status fy_locale_enter_plain(fy_locale *before) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return fy_no_host_memory();

    *before = (fy_locale){.saved = uselocale(plain)};
    return FERRY_OK;
}

void fy_locale_leave(fy_locale before) {
    freelocale(uselocale(before.saved));
}
