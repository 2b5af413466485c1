/* Between the test driver's two halves. */
#ifndef TEST_DRIVER_STATE_H
#define TEST_DRIVER_STATE_H

#include "driver/driver.h"

/* Loads the real driver, and fills `table` with its functions or disguises of them. */
void disguise_start(fy_table *table);
void disguise_set(const char *key, const char *value);
long disguise_get(const char *key);

#endif
