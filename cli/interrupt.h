/* Puts off Ctrl-C and SIGTERM, so that a command can bring its output to an end. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <stdbool.h>

/* Another that comes a second or two after the first ends the command at once. */
void interrupt_catch(void);

bool interrupt_caught(void);

/* Ends the command by the signal that was caught, if any, so that a shell's loop stops too. */
void interrupt_obey(void);

#endif
