#include "base/home.h"

#include "base/file.h"
#include "base/settings.h"

static fy_home find(const char *own, const char *user, const char *below, const char *variables) {
    const char *folder = fy_environment(own);

    if (folder && fy_path_is_absolute(folder)) return (fy_home){folder, "", variables};
    return (fy_home){fy_environment(user), below, variables};
}

#define FIND(own, user, below) find(own, user, below, own " and " user)

fy_home fy_cache_home(void) {
#ifdef _WIN32
    return FIND("LOCALAPPDATA", "USERPROFILE", "/AppData/Local");
#else
    return FIND("XDG_CACHE_HOME", "HOME", "/.cache");
#endif
}

fy_home fy_config_home(void) {
#ifdef _WIN32
    return FIND("APPDATA", "USERPROFILE", "/AppData/Roaming");
#else
    return FIND("XDG_CONFIG_HOME", "HOME", "/.config");
#endif
}
