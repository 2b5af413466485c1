/* Between the test driver's parts. */
#ifndef TEST_DRIVER_STATE_H
#define TEST_DRIVER_STATE_H

#include "driver/driver.h"

/* Loads the real driver, and fills `table` with its functions or disguises of them. */
void disguise_start(fy_table *table);
void disguise_set(const char *key, const char *value);
long disguise_get(const char *key);
fy_phrase disguise_setting(const char *key);

/* Lays the settings `group_limit` and `f64` over the functions in `table`. */
void limits_start(fy_table *table);

/* Likewise for `refuse`, `local_limit`, `extras`, and the builds that `f64` fails. */
void refusals_start(fy_table *table);
long refusals_so_far(void);

/* Likewise for the setting `shadow`. */
void shadow_start(fy_table *table);

/* Likewise for the setting `clock`. */
void clock_start(fy_table *table);

/* Likewise for the setting `memo`. */
void memo_start(fy_table *table);

#endif
