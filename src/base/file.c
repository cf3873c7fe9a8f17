#include "base/file.h"

#include "os/machine.h"
#include "os/path.h"

#include <errno.h>

bool fail_from_errno(Context *cx, lx_status status, const char *path, const char *action) {
    return fail(cx, status, "%s: cannot %s: %s", path, action, os_error_text(errno).text);
}

static bool fail_to_write(Context *cx, const char *path) { return fail_from_errno(cx, LX_ERROR_IO, path, "write"); }

static bool open_regular(Context *cx, OsFile *file, const char *path, OsOpenMode mode, OsFileInfo *info) {
    bool reading = mode == OS_OPEN_READ;
    if (!may_access_file(cx, reading ? LX_FILE_READ : LX_FILE_WRITE, path)) return false;
    if (!os_file_open(file, path, mode) || !os_file_info(*file, info)) {
        fail_from_errno(cx, errno == ENOENT ? LX_ERROR_NOT_FOUND : LX_ERROR_IO, path, reading ? "read" : "write");
        return false;
    }
    return info->kind == OS_FILE_REGULAR ||
           fail(cx, LX_ERROR_IO, "%s: is %s", path, info->kind == OS_FILE_FOLDER ? "a folder" : "not a regular file");
}

bool file_open(Context *cx, OsFile *file, const char *path, OsOpenMode mode) {
    OsFileInfo info;
    return open_regular(cx, file, path, mode, &info);
}

bool file_read(Context *cx, const char *path, size_t limit, Bytes *bytes) {
    SCOPED(os_file_close) OsFile file = {0};
    OsFileInfo info;
    if (!open_regular(cx, &file, path, OS_OPEN_READ, &info)) return false;
    size_t size = info.size, read_size;
    if (size > limit) return fail(cx, LX_ERROR_LIMIT, "%s: has %zu bytes, and the limit is %zu", path, size, limit);
    if (!array_reserve(cx, bytes, bytes->count + size + 1)) return false;
    if (!os_file_read_at(file, 0, bytes->at + bytes->count, size, &read_size))
        return fail_from_errno(cx, LX_ERROR_IO, path, "read");
    bytes->count += read_size;
    return true;
}

bool write_pieces(OsFile file, const Span *pieces, size_t piece_count) {
    for (size_t i = 0; i < piece_count; i++)
        if (!os_file_write(file, pieces[i].at, pieces[i].size)) return false;
    return true;
}

// A file that is to replace another. All zeros is none.
typedef struct TemporaryFile {
    char *target; // What it replaces, past any symbolic link.
    char *path;   // Null unless the file exists.
} TemporaryFile;

// Removes the file, unless it has been committed.
static void temporary_free(TemporaryFile *temporary) {
    if (temporary->path) os_remove_file(temporary->path);
    os_path_free(&temporary->path);
    os_path_free(&temporary->target);
}

// Creates it in the target's folder, since a rename cannot leave its file system.
static bool create_beside_target(TemporaryFile *temporary, OsFile *file) {
    const char *target = temporary->target;
    int folder_size = (int)(os_path_name(target) - target);
    for (int attempt = 0;; attempt++) {
        temporary->path = os_path_format("%.*s.luxel-%u-%d.part", folder_size, target, os_process_id(), attempt);
        if (temporary->path && os_file_open(file, temporary->path, OS_OPEN_CREATE_NEW)) return true;
        os_path_free(&temporary->path);
        if (errno != EEXIST) return false;
    }
}

static bool temporary_open(Context *cx, TemporaryFile *temporary, const char *path, OsFile *file) {
    OsFileInfo earlier;
    bool exists = os_path_info(path, &earlier);
    if (exists && earlier.kind == OS_FILE_FOLDER)
        return fail(cx, LX_ERROR_IO, "%s: cannot write: it is a folder", path);
    if (exists ? !os_is_writable(path) : errno != ENOENT) return fail_to_write(cx, path);
    if (exists && earlier.kind != OS_FILE_REGULAR) return fail(cx, LX_ERROR_IO, "%s: is not a regular file", path);
    if (exists) temporary->target = os_path_resolve(path); // A symbolic link stays one.
    if (!temporary->target) temporary->target = os_path_format("%s", path);
    if (!temporary->target || !create_beside_target(temporary, file)) return fail_to_write(cx, path);
    if (exists) os_file_set_permissions(*file, earlier.permissions);
    return true;
}

static bool temporary_write(Context *cx, TemporaryFile *temporary, const char *path, const Span *pieces, size_t count) {
    SCOPED(os_file_close) OsFile file = {0};
    return temporary_open(cx, temporary, path, &file) &&
           ((write_pieces(file, pieces, count) && os_file_sync(file)) || fail_to_write(cx, path));
}

static bool temporary_commit(Context *cx, TemporaryFile *temporary, const char *path) {
    if (!os_rename(temporary->path, temporary->target)) return fail_to_write(cx, path);
    os_path_free(&temporary->path);
    return true;
}

static bool is_special(const char *path) {
    OsFileInfo info;
    return os_path_info(path, &info) && info.kind == OS_FILE_SPECIAL;
}

bool file_write(Context *cx, const char *path, const Span *pieces, size_t piece_count) {
    if (!may_access_file(cx, LX_FILE_WRITE, path)) return false;
    if (is_special(path)) {
        SCOPED(os_file_close) OsFile file = {0};
        return (os_file_open(&file, path, OS_OPEN_STREAM) && write_pieces(file, pieces, piece_count)) ||
               fail_to_write(cx, path);
    }
    SCOPED(temporary_free) TemporaryFile temporary = {0};
    return temporary_write(cx, &temporary, path, pieces, piece_count) && temporary_commit(cx, &temporary, path);
}

bool file_check_writable(Context *cx, const char *path) {
    if (is_special(path)) return os_is_writable(path) || fail_to_write(cx, path);
    SCOPED(temporary_free) TemporaryFile temporary = {0};
    SCOPED(os_file_close) OsFile file = {0};
    return temporary_open(cx, &temporary, path, &file);
}

bool folder_write(Context *cx, const char *folder, const FolderFile *files, size_t count) {
    OWNED TemporaryFile *temporaries = NEW(cx, TemporaryFile, count);
    if (!temporaries) return false;
    bool made = os_make_folder(folder);
    if (!made && errno != EEXIST) return fail_to_write(cx, folder);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        OS_PATH char *path = os_path_format("%s/%s", folder, files[i].name);
        ok = (path || fail_to_write(cx, folder)) && may_access_file(cx, LX_FILE_WRITE, path) &&
             temporary_write(cx, &temporaries[i], path, &files[i].bytes, 1);
    }
    for (size_t i = 0; i < count; i++) {
        ok = ok && temporary_commit(cx, &temporaries[i], temporaries[i].target);
        temporary_free(&temporaries[i]);
    }
    if (!ok && made) os_remove_folder(folder);
    return ok;
}
