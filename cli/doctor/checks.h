/* Running the selected device against known answers. The ops' checks are the cases of `ferry
 * bench`, so a family that has those is checked too. */
#ifndef CLI_DOCTOR_CHECKS_H
#define CLI_DOCTOR_CHECKS_H

#include <stdbool.h>

/* Whether the name picks any check. */
bool checks_include(char *name);

/* With no names, it runs the basic checks and the first case of each op. */
void checks_run(char **names, int name_count);

#endif
