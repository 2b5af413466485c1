/* Questions about files and folders that change nothing. */
#ifndef CLI_DOCTOR_PATHS_H
#define CLI_DOCTOR_PATHS_H

/* Calls `visit` with the path of each entry whose name fits the shell pattern, in alphabetical
 * order. Gives how many there were, or -1 with errno set. */
int paths_visit(const char *folder, const char *pattern, void (*visit)(const char *path));

/* These two give 0, or the errno value that the attempt would end in. */
int path_try_writing(const char *file);
int path_try_making(const char *folder); /* with its parents, and then a file in it */

#endif
