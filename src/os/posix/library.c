#include "os/library.h"

#include <dlfcn.h>

OsLibrary *os_library_load(const char *name, const char **reason) {
    OsLibrary *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library) *reason = dlerror();
    return library;
}

void *os_library_symbol(OsLibrary *library, const char *name) { return dlsym(library, name); }
