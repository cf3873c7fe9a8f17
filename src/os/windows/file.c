#include "os/file.h"

#include "os/windows/win32.h"

#include <errno.h>
#include <string.h>

#define MOST_BYTES_A_CALL (1u << 30)

static HANDLE handle_of(OsFile file) { return (HANDLE)file.handle; } // NOLINT(performance-no-int-to-ptr)
static DWORD piece_of(size_t size) { return size < MOST_BYTES_A_CALL ? (DWORD)size : MOST_BYTES_A_CALL; }
static uint64_t joined(DWORD high, DWORD low) { return (uint64_t)high << 32 | low; }
static OVERLAPPED at_offset(uint64_t offset) {
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = offset >> 32};
}

bool os_file_open(OsFile *file, const char *path, OsOpenMode mode) {
    static const struct {
        DWORD access, disposition;
    } modes[] = {[OS_OPEN_READ] = {GENERIC_READ, OPEN_EXISTING},
                 [OS_OPEN_UPDATE] = {GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING},
                 [OS_OPEN_UPDATE_OR_CREATE] = {GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS},
                 [OS_OPEN_CREATE_NEW] = {GENERIC_WRITE | FILE_READ_ATTRIBUTES, CREATE_NEW},
                 [OS_OPEN_STREAM] = {GENERIC_WRITE, OPEN_EXISTING}};
    file->handle = (uintptr_t)open_path(path, modes[mode].access, modes[mode].disposition, 0);
    return file->handle != 0;
}

void os_file_close(OsFile *file) {
    close_handle(&(HANDLE){handle_of(*file)});
    file->handle = 0;
}

bool os_file_read_at(OsFile file, uint64_t offset, void *data, size_t size, size_t *read_size) {
    DWORD got = 1;
    for (*read_size = 0; *read_size < size && got; *read_size += got) {
        OVERLAPPED place = at_offset(offset + *read_size);
        if (!ReadFile(handle_of(file), (char *)data + *read_size, piece_of(size - *read_size), &got, &place))
            return checked(GetLastError() == ERROR_HANDLE_EOF);
    }
    return true;
}

bool os_file_seek(OsFile file, uint64_t offset) {
    return checked(SetFilePointerEx(handle_of(file), (LARGE_INTEGER){.QuadPart = (LONGLONG)offset}, NULL, FILE_BEGIN));
}

bool os_file_write(OsFile file, const void *data, size_t size) {
    DWORD put;
    for (size_t done = 0; done < size; done += put)
        if (!checked(WriteFile(handle_of(file), (const char *)data + done, piece_of(size - done), &put, NULL)))
            return false;
    return true;
}

bool os_file_truncate(OsFile file, uint64_t size) {
    FILE_END_OF_FILE_INFO end = {{.QuadPart = (LONGLONG)size}};
    return checked(SetFileInformationByHandle(handle_of(file), FileEndOfFileInfo, &end, sizeof end));
}

bool os_file_sync(OsFile file) { return checked(FlushFileBuffers(handle_of(file))); }

// A lock here keeps readers out too, so it is on a byte that no file has.
bool os_file_try_lock(OsFile file) {
    OVERLAPPED place = at_offset(1ull << 62);
    return LockFileEx(handle_of(file), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

bool os_file_info(OsFile file, OsFileInfo *info) {
    *info = (OsFileInfo){.kind = OS_FILE_SPECIAL};
    if (GetFileType(handle_of(file)) != FILE_TYPE_DISK) return true;
    BY_HANDLE_FILE_INFORMATION status;
    FILE_BASIC_INFO basic = {0};
    if (!checked(GetFileInformationByHandle(handle_of(file), &status) &&
                 GetFileInformationByHandleEx(handle_of(file), FileBasicInfo, &basic, sizeof basic)))
        return false;
    *info = (OsFileInfo){.kind = status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FILE_FOLDER : OS_FILE_REGULAR,
                         .permissions = status.dwFileAttributes & (FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_ARCHIVE),
                         .size = joined(status.nFileSizeHigh, status.nFileSizeLow),
                         .volume = status.dwVolumeSerialNumber,
                         .id = joined(status.nFileIndexHigh, status.nFileIndexLow),
                         .change_time = (uint64_t)(basic.ChangeTime.QuadPart + basic.LastWriteTime.QuadPart)};
    return true;
}

bool os_path_info(const char *path, OsFileInfo *info) {
    CLOSED HANDLE handle = open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
    return handle && os_file_info((OsFile){(uintptr_t)handle}, info);
}

bool os_file_set_permissions(OsFile file, uint32_t permissions) {
    FILE_BASIC_INFO basic = {.FileAttributes = permissions};
    return checked(SetFileInformationByHandle(handle_of(file), FileBasicInfo, &basic, sizeof basic));
}

static bool can_open(const char *path, DWORD access) {
    CLOSED HANDLE handle = open_path(path, access, OPEN_EXISTING, 0);
    return handle != NULL;
}

bool os_exists(const char *path) { return can_open(path, FILE_READ_ATTRIBUTES); }
bool os_is_writable(const char *path) { return can_open(path, FILE_WRITE_DATA); }

bool os_rename(const char *from, const char *to) {
    WIDE wchar_t *wide_from = extended_path(from);
    WIDE wchar_t *wide_to = wide_from ? extended_path(to) : NULL;
    return wide_to && checked(MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING));
}

static bool call_with_path(BOOL(WINAPI *call)(LPCWSTR path), const char *path) {
    WIDE wchar_t *wide = extended_path(path);
    return wide && checked(call(wide));
}

static BOOL WINAPI create_folder(LPCWSTR path) { return CreateDirectoryW(path, NULL); }

bool os_remove_file(const char *path) { return call_with_path(DeleteFileW, path); }
bool os_make_folder(const char *path) { return call_with_path(create_folder, path); }
bool os_remove_folder(const char *path) { return call_with_path(RemoveDirectoryW, path); }

// Relative paths could not climb out of a folder that was named in the extended form.
static bool set_working_folder(const char *path) {
    WIDE wchar_t *wide = path ? wide_from_utf8(path) : NULL;
    return wide && checked(SetCurrentDirectoryW(wide));
}

bool os_enter_folder(const char *path, OsFile *former) {
    if (os_file_open(former, ".", OS_OPEN_READ) && set_working_folder(path)) return true;
    os_file_close(former);
    return false;
}

bool os_leave_folder(OsFile *former) {
    OS_PATH char *path = path_of_handle(handle_of(*former));
    os_file_close(former);
    return set_working_folder(path);
}

OsErrorText os_error_text(int code) {
    OsErrorText words;
    strerror_s(words.text, sizeof words.text, code);
    return words;
}
