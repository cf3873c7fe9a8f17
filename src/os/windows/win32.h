// What the calls on Windows share: its header, its errors and its UTF-16.
#pragma once

#include "os/path.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

// Returns `succeeded`. If that is false, it sets errno from GetLastError().
bool checked(BOOL succeeded);

// These allocate, or give null and set errno. `WIDE wchar_t *text = ...` frees it with its scope.
void wide_free(wchar_t **text);
#define WIDE __attribute__((cleanup(wide_free)))
wchar_t *wide_from_utf8(const char *text);
char *utf8_from_wide(const wchar_t *text);

// An absolute path in the extended form, to which no limit of 260 characters applies.
wchar_t *extended_path(const char *path);

// Opens a file or a folder, which others may go on reading, writing, renaming and removing. Null on failure.
HANDLE open_path(const char *path, DWORD access, DWORD disposition, DWORD flags);
void close_handle(HANDLE *handle); // Accepts null, and leaves errno alone.
#define CLOSED __attribute__((cleanup(close_handle)))

// These two give a path as os_path_resolve() does. The first changes its argument.
char *path_from_extended(wchar_t *wide);
char *path_of_handle(HANDLE handle);
