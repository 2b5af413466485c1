/* A progress bar on standard error, if that is a terminal and the work has lasted over a second. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

/* `fraction` is negative where it is not known. A NULL label ends the bar. */
void progress_update(const char *label, double fraction);

/* Call around other output, which then has the line to itself. */
void progress_hide(void);
void progress_show(void);

#endif
