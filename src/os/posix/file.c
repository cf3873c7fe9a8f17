#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_ctim st_ctimespec
#define O_PATH O_RDONLY
#endif

// A handle is the descriptor plus 1.
static int descriptor_of(OsFile file) { return (int)file.handle - 1; }

static bool open_with(OsFile *file, const char *path, int flags) {
    int descriptor = open(path, flags | O_CLOEXEC, 0666);
    file->handle = descriptor < 0 ? 0 : (uintptr_t)descriptor + 1;
    return descriptor >= 0;
}

bool os_file_open(OsFile *file, const char *path, OsOpenMode mode) {
    static const int flags[] = {[OS_OPEN_READ] = O_RDONLY | O_NONBLOCK,
                                [OS_OPEN_UPDATE] = O_RDWR | O_NONBLOCK,
                                [OS_OPEN_UPDATE_OR_CREATE] = O_RDWR | O_CREAT | O_NONBLOCK,
                                [OS_OPEN_CREATE_NEW] = O_WRONLY | O_CREAT | O_EXCL,
                                [OS_OPEN_STREAM] = O_WRONLY};
    return open_with(file, path, flags[mode]);
}

void os_file_close(OsFile *file) {
    int cause = errno;
    if (file->handle) close(descriptor_of(*file));
    file->handle = 0;
    errno = cause;
}

bool os_file_read_at(OsFile file, uint64_t offset, void *data, size_t size, size_t *read_size) {
    for (*read_size = 0; *read_size < size;) {
        ssize_t got =
            pread(descriptor_of(file), (char *)data + *read_size, size - *read_size, (off_t)(offset + *read_size));
        if (got == 0) break;
        if (got < 0 && errno != EINTR) return false;
        if (got > 0) *read_size += (size_t)got;
    }
    return true;
}

bool os_file_seek(OsFile file, uint64_t offset) { return lseek(descriptor_of(file), (off_t)offset, SEEK_SET) >= 0; }

bool os_file_write(OsFile file, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t put = write(descriptor_of(file), (const char *)data + done, size - done);
        if (put < 0 && errno != EINTR) return false;
        if (put > 0) done += (size_t)put;
    }
    return true;
}

bool os_file_truncate(OsFile file, uint64_t size) { return ftruncate(descriptor_of(file), (off_t)size) == 0; }
bool os_file_sync(OsFile file) { return fsync(descriptor_of(file)) == 0; }
bool os_file_try_lock(OsFile file) {
    return flock(descriptor_of(file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static OsFileInfo info_from(const struct stat *status) {
    return (OsFileInfo){.kind = S_ISREG(status->st_mode)   ? OS_FILE_REGULAR
                                : S_ISDIR(status->st_mode) ? OS_FILE_FOLDER
                                                           : OS_FILE_SPECIAL,
                        .permissions = status->st_mode & 0777,
                        .size = (uint64_t)status->st_size,
                        .volume = status->st_dev,
                        .id = status->st_ino,
                        .change_time =
                            (uint64_t)status->st_ctim.tv_sec * 1000000000 + (uint64_t)status->st_ctim.tv_nsec};
}

bool os_file_info(OsFile file, OsFileInfo *info) {
    struct stat status;
    if (fstat(descriptor_of(file), &status) != 0) return false;
    *info = info_from(&status);
    return true;
}

bool os_path_info(const char *path, OsFileInfo *info) {
    struct stat status;
    if (stat(path, &status) != 0) return false;
    *info = info_from(&status);
    return true;
}

bool os_file_set_permissions(OsFile file, uint32_t permissions) {
    return fchmod(descriptor_of(file), permissions) == 0;
}

bool os_exists(const char *path) { return access(path, F_OK) == 0; }
bool os_is_writable(const char *path) { return access(path, W_OK) == 0; }
bool os_rename(const char *from, const char *to) { return rename(from, to) == 0; }
bool os_remove_file(const char *path) { return unlink(path) == 0; }
bool os_make_folder(const char *path) { return mkdir(path, 0777) == 0; }
bool os_remove_folder(const char *path) { return rmdir(path) == 0; }

bool os_enter_folder(const char *path, OsFile *former) {
    if (open_with(former, ".", O_PATH) && chdir(path) == 0) return true;
    os_file_close(former);
    return false;
}

bool os_leave_folder(OsFile *former) {
    bool back = fchdir(descriptor_of(*former)) == 0;
    os_file_close(former);
    return back;
}

OsErrorText os_error_text(int code) {
    OsErrorText words = {0};
#ifdef __GLIBC__ // Its strerror_r() may leave the buffer alone.
    char buffer[sizeof words.text];
    snprintf(words.text, sizeof words.text, "%s", strerror_r(code, buffer, sizeof buffer));
#else
    strerror_r(code, words.text, sizeof words.text);
#endif
    return words;
}
