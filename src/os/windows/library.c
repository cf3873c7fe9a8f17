#include "os/library.h"

#include "os/windows/win32.h"

// The working folder is not searched: it may be that of a stranger's scene.
OsLibrary *os_library_load(const char *name, const char **reason) {
    HMODULE library = LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    if (!library)
        *reason = GetLastError() == ERROR_MOD_NOT_FOUND ? "it is not beside the program" : "it cannot be loaded";
    return (OsLibrary *)library;
}

void *os_library_symbol(OsLibrary *library, const char *name) { return (void *)GetProcAddress((HMODULE)library, name); }
