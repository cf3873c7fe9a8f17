// Shared libraries that are loaded at run time.
#pragma once

typedef struct OsLibrary OsLibrary;

// Loads the library of that file name, for the rest of the process. On failure it is null, and `reason` says why until
// the thread's next call here.
OsLibrary *os_library_load(const char *name, const char **reason);

void *os_library_symbol(OsLibrary *library, const char *name); // Null if it has none of that name.
