#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool fail_from_errno(Context *cx, lx_status status, const char *path, const char *action) {
    char buffer[128];
    const char *reason = strerror_r(errno, buffer, sizeof buffer);
    return fail(cx, status, "%s: cannot %s: %s", path, action, reason);
}

void close_variable(const int *file) {
    if (*file >= 0) close(*file);
}

bool file_read(Context *cx, const char *path, size_t limit, Bytes *bytes) {
    if (!may_access_file(cx, LX_FILE_READ, path)) return false;
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    SCOPED(close_variable) int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0 || fstat(file, &status))
        return fail_from_errno(cx, errno == ENOENT ? LX_ERROR_NOT_FOUND : LX_ERROR_IO, path, "read");
    if (!S_ISREG(status.st_mode))
        return fail(cx, LX_ERROR_IO, "%s: is %s", path, S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    size_t left = (size_t)status.st_size;
    if (left > limit) return fail(cx, LX_ERROR_LIMIT, "%s: has %zu bytes, and the limit is %zu", path, left, limit);
    if (!array_reserve(cx, bytes, bytes->count + left + 1)) return false;

    while (left) {
        ssize_t got = read(file, bytes->at + bytes->count, left);
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return fail_from_errno(cx, LX_ERROR_IO, path, "read");
        if (got == 0) break;
        bytes->count += (size_t)got;
        left -= (size_t)got;
    }
    return true;
}

bool write_pieces(int file, const Span *pieces, size_t piece_count) {
    for (size_t i = 0; i < piece_count; i++)
        for (size_t done = 0; done < pieces[i].size;) {
            ssize_t put = write(file, pieces[i].at + done, pieces[i].size - done);
            if (put < 0 && errno != EINTR) return false;
            if (put > 0) done += (size_t)put;
        }
    return true;
}

// Opens a new file in the folder of `path`, and leaves its name in `draft`.
static int create_draft(const char *path, char *draft, size_t size) {
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    for (int attempt = 0;; attempt++) {
        snprintf(draft, size, "%.*s.luxel-%d-%d.part", folder_length, path, getpid(), attempt);
        int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0 || errno != EEXIST) return file;
    }
}

typedef struct Draft {
    char target[PATH_MAX + 64], path[PATH_MAX + 128];
} Draft;

// Writes a new file beside the one that it is to replace. A failure leaves none.
static bool write_draft(Context *cx, const char *path, const Span *pieces, size_t piece_count, Draft *draft) {
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    if (exists && S_ISDIR(earlier.st_mode)) errno = EISDIR;
    if (exists ? S_ISDIR(earlier.st_mode) || access(path, W_OK) : errno == ENAMETOOLONG)
        return fail_from_errno(cx, LX_ERROR_IO, path, "write");
    if (exists && !S_ISREG(earlier.st_mode)) return fail(cx, LX_ERROR_IO, "%s: is not a regular file", path);
    if (!exists || !realpath(path, draft->target)) // A symbolic link stays one.
        snprintf(draft->target, sizeof draft->target, "%s", path);
    SCOPED(close_variable) int file = create_draft(draft->target, draft->path, sizeof draft->path);
    if (file < 0) return fail_from_errno(cx, LX_ERROR_IO, path, "write");
    if (exists) fchmod(file, earlier.st_mode & 0777);
    if (write_pieces(file, pieces, piece_count) && fsync(file) == 0) return true;
    fail_from_errno(cx, LX_ERROR_IO, path, "write");
    unlink(draft->path);
    return false;
}

static bool commit_draft(Context *cx, const char *path, const Draft *draft) {
    if (rename(draft->path, draft->target) == 0) return true;
    fail_from_errno(cx, LX_ERROR_IO, path, "write");
    unlink(draft->path);
    return false;
}

bool file_write(Context *cx, const char *path, const Span *pieces, size_t piece_count) {
    if (!may_access_file(cx, LX_FILE_WRITE, path)) return false;
    struct stat earlier;
    if (stat(path, &earlier) == 0 && !S_ISREG(earlier.st_mode)) { // A device or a pipe is written to, not replaced.
        SCOPED(close_variable) int file = open(path, O_WRONLY | O_CLOEXEC);
        return (file >= 0 && write_pieces(file, pieces, piece_count)) ||
               fail_from_errno(cx, LX_ERROR_IO, path, "write");
    }
    Draft draft;
    return write_draft(cx, path, pieces, piece_count, &draft) && commit_draft(cx, path, &draft);
}

bool folder_write(Context *cx, const char *folder, const FolderFile *files, size_t count) {
    OWNED Draft *drafts = NEW(cx, Draft, count);
    if (!drafts) return false;
    bool made = mkdir(folder, 0777) == 0;
    if (!made && errno != EEXIST) return fail_from_errno(cx, LX_ERROR_IO, folder, "write");
    size_t written = 0;
    for (; written < count; written++) {
        char path[PATH_MAX + sizeof files->name];
        snprintf(path, sizeof path, "%s/%s", folder, files[written].name);
        if (!may_access_file(cx, LX_FILE_WRITE, path) ||
            !write_draft(cx, path, &files[written].bytes, 1, &drafts[written]))
            break;
    }
    bool ok = written == count;
    for (size_t i = 0; i < written; i++)
        if (ok)
            ok = commit_draft(cx, drafts[i].target, &drafts[i]);
        else
            unlink(drafts[i].path);
    if (!ok && made) rmdir(folder);
    return ok;
}
