/* Where the system has programs keep a user's files. */
#ifndef FY_BASE_HOME_H
#define FY_BASE_HOME_H

/* The folder is `base` followed by `below`. */
typedef struct fy_home {
    const char *base; /* NULL if the environment names no place */
    const char *below;
    const char *variables; /* those that could, for a message: "A and B" */
} fy_home;

fy_home fy_cache_home(void);
fy_home fy_config_home(void);

#endif
