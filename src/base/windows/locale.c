#include "base/locale.h"

#include "base/text.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

ferry_status fy_locale_enter_plain(fy_locale *before) {
    *before = (fy_locale){0};
    if (!strcmp(localeconv()->decimal_point, ".")) return FERRY_OK;

    char *name = fy_string_duplicate(setlocale(LC_NUMERIC, NULL));
    if (!name) return fy_no_host_memory();

    /* The UCRT can give a thread its own locale. MinGW's stand-in for msvcrt.dll refuses. */
    int mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    if (mode != -1) {
        setlocale(LC_NUMERIC, "C");
        *before = (fy_locale){name, mode};
        return FERRY_OK;
    }
    fy_set_message(
        "the locale \"%s\" has no decimal point, and this C runtime cannot change it for "
        "one thread; call setlocale(LC_NUMERIC, \"C\") first",
        name);
    free(name);
    return FERRY_ERROR_UNSUPPORTED;
}

void fy_locale_leave(fy_locale before) {
    if (!before.saved) return;
    setlocale(LC_NUMERIC, before.saved);
    _configthreadlocale(before.mode);
    free(before.saved);
}
