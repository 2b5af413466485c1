/* For other people's code that prints numbers with printf, and expects a decimal point. */
#ifndef FY_BASE_LOCALE_H
#define FY_BASE_LOCALE_H

#include "base/error.h"

/* What a thread's locale was. */
typedef struct fy_locale {
    void *saved;
    int mode;
} fy_locale;

/* Has the calling thread, and no other, print numbers as the C locale does until it leaves. */
ferry_status fy_locale_enter_plain(fy_locale *before);
void fy_locale_leave(fy_locale before);

#endif
