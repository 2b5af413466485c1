/* The rows of the summary. */
#ifndef FY_BASE_TALLY_H
#define FY_BASE_TALLY_H

#include "base/names.h"

#include <ferry/summary.h>

enum { FY_MOST_ROWS = 1024 };

/* Names a row until the next fy_tally_clear(), and nothing after it. 0 names none. */
typedef uint64_t fy_row;

/* Counts one launch or transfer. `route` lasts for good. Past FY_MOST_ROWS, each activity has one
 * row for all the others. */
fy_row fy_tally_count(ferry_activity activity, fy_name name, const char *route, uint64_t bytes,
                      uint64_t items);

/* Adds time, and changes the number of commands whose time is missing. */
void fy_tally_time(fy_row row, int64_t nanoseconds, int untimed);

void fy_tally_clear(void);
size_t fy_tally_size(void);

/* False past the last row. */
bool fy_tally_read(size_t index, ferry_summary_row *row);

#endif
