#include "outputs.h"

#include "terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Path path_from(const char *start, const char *ending) {
    Path path;
    if (snprintf(path.text, sizeof path.text, "%s%s", start, ending) >= PATH_MAX)
        memset(path.text, '?', PATH_MAX - 1); // Cut short it could name another file, and this names none.
    return path;
}

bool has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), wanted = strlen(extension);
    return length >= wanted && !strcasecmp(path + length - wanted, extension);
}

Path absolute_path(const char *path) {
    Path whole, folder = path_from(path, "");
    if (realpath(path, whole.text)) return whole;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (!realpath(dirname(folder.text), whole.text)) return path_from(path, "");
    return path_from(whole.text, path_from("/", name).text);
}

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    if (!*a || !*b) return false;
    if (stat(a, &first) != 0) return !strcmp(absolute_path(a).text, absolute_path(b).text);
    return S_ISREG(first.st_mode) && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool cannot_write(const char *path) { return complain("%s: cannot write: %s", path, strerror(errno)); }

// A device or a pipe is written to, where a file is replaced.
static bool is_special(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

typedef struct Draft {
    char target[PATH_MAX]; // Past any symbolic link.
    char path[PATH_MAX + 32];
} Draft;

// Opens a new file beside the one that it is to replace.
static int open_draft(const char *path, Draft *draft) {
    if (!realpath(path, draft->target)) snprintf(draft->target, sizeof draft->target, "%s", path);
    const char *slash = strrchr(draft->target, '/');
    snprintf(draft->path, sizeof draft->path, "%.*s.luxel-%d.part", slash ? (int)(slash + 1 - draft->target) : 0,
             draft->target, getpid());
    unlink(draft->path); // An earlier process of this number was killed.
    return open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

bool check_writable(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) return complain("%s: cannot write: it is a folder", path);
    if (access(path, W_OK) != 0 && errno != ENOENT) return cannot_write(path);
    if (is_special(path)) return true;
    Draft draft;
    int file = open_draft(path, &draft);
    if (file < 0) return cannot_write(path);
    close(file);
    unlink(draft.path);
    return true;
}

bool write_json(const json_t *json, const char *path) {
    Draft draft;
    bool special = is_special(path);
    int file = special ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : open_draft(path, &draft);
    if (file < 0) return cannot_write(path);
    bool written = json_dumpfd(json, file, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7)) == 0 &&
                   write(file, "\n", 1) == 1;
    written &= close(file) == 0;
    if (written && (special || rename(draft.path, draft.target) == 0)) return true;
    cannot_write(path);
    if (!special) unlink(draft.path);
    return false;
}
