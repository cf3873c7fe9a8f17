#include "os/file.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_separator(char c) { return c == '/' || c == '\\'; }
static size_t drive_size(const char *path) {
    return (path[0] | 32) >= 'a' && (path[0] | 32) <= 'z' && path[1] == ':' ? 2 : 0;
}

const char *os_path_name(const char *path) {
    const char *name = path + strlen(path), *first = path + drive_size(path);
    while (name > first && !is_separator(name[-1])) name--;
    return name;
}

char *os_path_folder(const char *path) {
    size_t size = (size_t)(os_path_name(path) - path);
    while (size > drive_size(path) + 1 && is_separator(path[size - 1])) size--;
    return size ? os_path_format("%.*s", (int)size, path) : os_path_format(".");
}

bool os_path_is_absolute(const char *path) { return is_separator(path[drive_size(path)]); }

char *os_path_resolve(const char *path) {
    CLOSED HANDLE handle = open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
    char *resolved = handle ? path_of_handle(handle) : NULL;
    if (resolved || !handle) return resolved;
    // A RAM disk's driver cannot name a handle, and nor can Wine if the name is long.
    WIDE wchar_t *wide = GetFileType(handle) == FILE_TYPE_DISK ? extended_path(path) : NULL;
    return wide ? path_from_extended(wide) : NULL;
}

// Case never matters here. A name on another machine is not looked for, since Windows would log in to that.
char *os_path_find_file(const char *folder, const char *name, bool any_case) {
    (void)any_case;
    OS_PATH char *path = os_path_is_absolute(name) ? os_path_format("%s", name) : os_path_format("%s/%s", folder, name);
    OsFileInfo info;
    bool is_remote = is_separator(name[0]) && is_separator(name[1]);
    if (path && !is_remote && os_path_info(path, &info) && info.kind == OS_FILE_REGULAR) return os_path_resolve(path);
    errno = path ? ENOENT : ENOMEM;
    return NULL;
}

char *os_working_folder(void) { return os_path_resolve("."); }

static BOOL CALLBACK find_temporary_folder(INIT_ONCE *once, void *folder, void **unused) {
    (void)once, (void)unused;
    wchar_t wide[MAX_PATH + 1];
    if (GetTempPathW(MAX_PATH + 1, wide))
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, folder, 3 * MAX_PATH + 1, NULL, NULL);
    return TRUE;
}

const char *os_temporary_folder(void) {
    static INIT_ONCE once;
    static char folder[3 * MAX_PATH + 1] = ".";
    InitOnceExecuteOnce(&once, find_temporary_folder, folder, NULL);
    return folder;
}
