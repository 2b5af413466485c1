/* plugin_host PLUGIN ROUNDS loads, runs and unloads a plugin. After each round it prints the
 * result, whether the plugin is still loaded, and how many threads the process has. Then it forks,
 * which would call a handler that was left behind. */
#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = -2;

    while (tasks && readdir(tasks))
        count++;
    if (tasks) closedir(tasks);
    return count;
}

int main(int argc, char **argv) {
    int outcome = 0;

    for (long round = 0; argc == 3 && round < strtol(argv[2], NULL, 10); round++) {
        void *plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
        if (!plugin) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        int result = ((int (*)(int))dlsym(plugin, "plugin_run"))((int)round);
        dlclose(plugin);

        /* Time for a thread that was left asleep in the plugin's code to wake. */
        usleep(20000);
        printf("%d %d %d\n", result, dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != NULL,
               count_threads());
    }

    fflush(stdout);
    pid_t child = fork();
    if (!child) _exit(0);
    return waitpid(child, &outcome, 0) != child || outcome;
}
