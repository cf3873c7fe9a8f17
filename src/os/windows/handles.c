// From paths to handles, and back.
#include "os/windows/win32.h"

#include <stdlib.h>
#include <wchar.h>

wchar_t *extended_path(const char *path) {
    static const wchar_t local[] = L"\\\\?\\", remote[] = L"\\\\?\\UNC";
    enum { ROOM = 8 }; // For either.
    WIDE wchar_t *given = wide_from_utf8(path);
    if (!given) return NULL;
    DWORD count = GetFullPathNameW(given, 0, NULL, NULL);
    wchar_t *extended = checked(count != 0) ? calloc(ROOM + count, sizeof *extended) : NULL;
    if (!extended) return NULL;
    wchar_t *full = extended + ROOM;
    GetFullPathNameW(given, count, full, NULL);

    bool is_remote = full[0] == L'\\',
         is_device = is_remote && (full[2] == L'?' || full[2] == L'.') && full[3] == L'\\';
    const wchar_t *prefix = is_device ? L"" : is_remote ? remote : local, *rest = full + (is_remote && !is_device);
    wmemmove(extended + wcslen(prefix), rest, wcslen(rest) + 1);
    for (size_t i = 0; prefix[i]; i++) extended[i] = prefix[i];
    return extended;
}

HANDLE open_path(const char *path, DWORD access, DWORD disposition, DWORD flags) {
    WIDE wchar_t *wide = extended_path(path);
    if (!wide) return NULL;
    HANDLE handle = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, disposition,
                                flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
    return checked(handle != INVALID_HANDLE_VALUE) ? handle : NULL; // NOLINT(performance-no-int-to-ptr)
}

void close_handle(HANDLE *handle) {
    if (*handle) CloseHandle(*handle);
    *handle = NULL;
}

char *path_from_extended(wchar_t *wide) {
    for (wchar_t *at = wide; (at = wcschr(at, L'\\'));) *at = L'/';
    if (wcsncmp(wide, L"//?/UNC/", 8) != 0) return utf8_from_wide(wide + 4);
    wide[6] = L'/';
    return utf8_from_wide(wide + 6);
}

char *path_of_handle(HANDLE handle) {
    DWORD count = GetFinalPathNameByHandleW(handle, NULL, 0, 0);
    WIDE wchar_t *wide = checked(count != 0) ? calloc(count + 1, sizeof *wide) : NULL;
    return wide && checked(GetFinalPathNameByHandleW(handle, wide, count + 1, 0) != 0) ? path_from_extended(wide)
                                                                                       : NULL;
}
