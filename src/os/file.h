// Files and folders. Paths are UTF-8, and files are binary. A function that returns false has set errno.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// All zeros is a closed file. No child process inherits an open one.
typedef struct OsFile {
    uintptr_t handle;
} OsFile;

typedef enum OsOpenMode {
    OS_OPEN_READ, // These three never wait, not even for the other end of a named pipe.
    OS_OPEN_UPDATE,
    OS_OPEN_UPDATE_OR_CREATE,
    OS_OPEN_CREATE_NEW, // For writing. It fails with EEXIST if the path is taken.
    OS_OPEN_STREAM,     // For writing to a device or a pipe.
} OsOpenMode;

bool os_file_open(OsFile *file, const char *path, OsOpenMode mode);
void os_file_close(OsFile *file); // Accepts a closed file, and leaves errno alone.
static inline bool os_file_is_open(OsFile file) { return file.handle != 0; }

// `read_size` is less than `size` only at the end of the file. It may move the position of writes.
bool os_file_read_at(OsFile file, uint64_t offset, void *data, size_t size, size_t *read_size);

bool os_file_seek(OsFile file, uint64_t offset);
bool os_file_write(OsFile file, const void *data, size_t size); // All of it, at the current position.
bool os_file_truncate(OsFile file, uint64_t size);
bool os_file_sync(OsFile file); // Waits until what was written is on the disk.

// An exclusive lock, which lasts until the file is closed. False only if another open file has it, so a file system
// that has no locks refuses nobody.
bool os_file_try_lock(OsFile file);

typedef enum OsFileKind { OS_FILE_REGULAR, OS_FILE_FOLDER, OS_FILE_SPECIAL } OsFileKind;

typedef struct OsFileInfo {
    OsFileKind kind;
    uint32_t permissions; // Only for os_file_set_permissions().
    uint64_t size;
    uint64_t volume, id;  // Together they identify the file, by whichever name or link it was reached.
    uint64_t change_time; // Of its content or attributes, in the system's own unit.
} OsFileInfo;

bool os_file_info(OsFile file, OsFileInfo *info);
bool os_path_info(const char *path, OsFileInfo *info); // Follows symbolic links.
bool os_file_set_permissions(OsFile file, uint32_t permissions);

bool os_exists(const char *path);
bool os_is_writable(const char *path); // A missing file fails with ENOENT.

// Replaces any file at `to` in one step, though on Windows not one that is open. These two also move or remove a file
// that this process has open.
bool os_rename(const char *from, const char *to);
bool os_remove_file(const char *path);

bool os_make_folder(const char *path);   // Fails with EEXIST if the path is taken.
bool os_remove_folder(const char *path); // Only an empty one.

// Changes the process's working folder, and opens the former one so that os_leave_folder() can go back to it.
bool os_enter_folder(const char *path, OsFile *former);
bool os_leave_folder(OsFile *former); // Closes it.

typedef struct OsErrorText {
    char text[128];
} OsErrorText;

// The system's words for a value of errno. Safe on any thread.
OsErrorText os_error_text(int code);
