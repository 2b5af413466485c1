/* Settings from the caller: structs that start with their size, and environment variables. */
#ifndef FY_BASE_SETTINGS_H
#define FY_BASE_SETTINGS_H

#include "base/error.h"

/* Reads an option struct of any version into this version's. It starts with a uint32_t size. NULL
 * and missing fields give zeros; a non-zero field that this version lacks is an error. */
ferry_status fy_options_read(const void *given, void *known, size_t known_size);

/* Refuses an option that is neither 0 nor 1, so that other values stay free for later use. */
ferry_status fy_option_switch(const char *name, uint64_t value);

/* Writes this version's report into the caller's struct of any version. It starts with a uint64_t
 * size, which is kept. Fields that this version lacks are zeroed. */
ferry_status fy_report_write(void *given, const void *known, size_t known_size);

/* The variable's value, or NULL if it is unset or empty. */
const char *fy_environment(const char *name);

/* Reads "4096", "256M", "1.5GiB": K, M, G and T are powers of 1024. False if it is none such. */
bool fy_parse_size(const char *text, int64_t *bytes);

/* Leaves `bytes` alone if the variable is unset. */
ferry_status fy_environment_size(const char *name, int64_t *bytes);

#endif
