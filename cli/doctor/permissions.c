/* The device files that GPU drivers work through. Each is really opened, because a control group
 * can refuse one whose mode allows it. */
#include "doctor/paths.h"
#include "doctor/topics.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static sentence cure_for_mode(const char *path) {
    const mode_t both = S_IRGRP | S_IWGRP;
    struct stat about;

    if (stat(path, &about) || !about.st_gid || (about.st_mode & both) != both)
        return sentence_of(
            "as root, give it to a group that you are in, with mode 660; a udev rule "
            "makes that last");
    const struct group *owner = getgrgid(about.st_gid);
    if (!owner)
        return sentence_of("join group %u; for a container, that is --group-add %u", about.st_gid,
                           about.st_gid);
    return sentence_of("join its group (sudo usermod -a -G %s $USER), and log in again",
                       owner->gr_name);
}

static void examine_node(const char *path) {
    int file = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    int error = errno;

    if (file >= 0) {
        close(file);
        report(VERDICT_OK, path, "it opens for reading and writing", NULL);
        return;
    }
    sentence detail = sentence_of("it cannot be opened: %s", strerror(error));
    if (error == EACCES) report(VERDICT_WARNING, path, detail.text, cure_for_mode(path).text);
    else if (error == EPERM)
        report(VERDICT_WARNING, path, detail.text,
               "if you need this device, ask the container or the job scheduler for it");
    else
        report(VERDICT_WARNING, path, detail.text,
               "load the GPU's kernel module; dmesg says why it does not answer");
}

static bool examine_nodes(const char *folder, const char *pattern) {
    return paths_visit(folder, pattern, examine_node) > 0;
}

void examine_permissions(void) {
    bool nvidia = examine_nodes("/dev", "nvidia[0-9]*");
    bool control = examine_nodes("/dev", "nvidiactl");
    bool memory = examine_nodes("/dev", "nvidia-uvm");

    if (nvidia && !(control && memory))
        report(VERDICT_WARNING, control ? "/dev/nvidia-uvm" : "/dev/nvidiactl",
               "it is missing, and NVIDIA's driver needs it to compute",
               "run nvidia-modprobe -u -c 0; in a container, pass it in");

    bool render = examine_nodes("/dev/dri", "renderD*");
    bool amd = examine_nodes("/dev", "kfd");
    if (!(nvidia || control || memory || render || amd))
        report(VERDICT_OK, "/dev", "it has no GPU's device file", NULL);
}
