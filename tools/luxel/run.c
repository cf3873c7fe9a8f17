#include "run.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

json_t *json_text(const char *text) {
    char line[MAX_LINE];
    snprintf(line, sizeof line, "%s", text);
    make_printable(line);
    return json_string(line);
}

// Of the notes and the warnings, to which a bake in the background adds from a thread of its own.
static pthread_mutex_t lines_lock = PTHREAD_MUTEX_INITIALIZER;

static void keep_line(json_t *lines, const char *line) {
    pthread_mutex_lock(&lines_lock);
    json_array_append_new(lines, json_text(line));
    pthread_mutex_unlock(&lines_lock);
}

void note(Run *run, const char *format, ...) {
    FORMAT_LINE(line, format);
    keep_line(run->notes, line);
    if (!run->options->quiet) print_line(stdout, "%s", line);
}

// Under --strict it waits to become the line of the failure.
void warn(Run *run, const char *format, ...) {
    FORMAT_LINE(line, format);
    keep_line(run->warnings, line);
    if (!run->options->quiet && !run->options->strict) print_line(stderr, "luxel: warning: %s", line);
}

static void on_log(void *user, lx_log_level level, const char *line) {
    Run *run = user;
    if (run->muted) return;
    if (level == LX_LOG_WARNING)
        warn(run, "%s", line);
    else
        note(run, "%s", line);
}

void report_seconds(Run *run, const char *stage, double seconds) {
    json_object_set_new(run->seconds, stage, json_real(seconds));
}

bool run_open(Run *run, const char *command_name, const Options *options) {
    *run = (Run){options, NULL, seconds_now(), json_object(), json_object(), json_array(), json_array(), false};
    if (!run->report || !run->seconds || !run->notes || !run->warnings) return complain("out of memory");
    lx_error error;
    run->app = lx_app_create(&LX_DESC(lx_app_desc, .device = options->device, .threads = options->threads,
                                      .width = options->size.width, .height = options->size.height, .log = on_log,
                                      .log_user = run),
                             &error);
    if (!run->app) return complain("%s%s", options->device == LX_DEVICE_GPU ? "--device gpu: " : "", error.message);
    report_seconds(run, "start", seconds_now() - run->started_at);
    json_object_set_new(run->report, "version", json_string(LX_VERSION));
    json_object_set_new(run->report, "command", json_string(command_name));
    return true;
}

void run_close(Run *run) {
    lx_app_destroy(run->app);
    json_decref(run->report);
    json_decref(run->seconds);
    json_decref(run->notes);
    json_decref(run->warnings);
}

bool succeeded(Run *run, lx_status status) {
    if (status == LX_OK) return true;
    if (status == LX_ERROR_CANCELLED && !may_go_on(run)) return false;
    return complain("%s", lx_last_error(run->app)->message);
}

bool may_go_on(Run *run) {
    if (interrupted()) return complain("interrupted");
    pthread_mutex_lock(&lines_lock);
    size_t warnings = json_array_size(run->warnings);
    const char *first = json_string_value(json_array_get(run->warnings, 0));
    pthread_mutex_unlock(&lines_lock);
    if (!run->options->strict || !warnings) return true;
    return warnings == 1 ? complain("--strict: %s", first)
                         : complain("--strict: %s (the first of %zu warnings)", first, warnings);
}

bool run_progress(void *user, const char *stage, float fraction) {
    Run *run = user;
    if (!run->options->quiet) progress_show(stage, fraction);
    // The list of warnings belongs to the log, which a worker thread may be writing.
    lx_app_info info = LX_DESC(lx_app_info);
    bool refused = run->options->strict && lx_get_app_info(run->app, &info) == LX_OK && info.warnings;
    return !refused && !interrupted();
}

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return a && b &&
           (!strcmp(a, b) || (stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
                              first.st_ino == second.st_ino));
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

static bool write_json(const json_t *json, const char *path) {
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

bool run_finish(Run *run) {
    if (!run->options->report) return true;
    lx_app_info info = LX_DESC(lx_app_info);
    if (!succeeded(run, lx_get_app_info(run->app, &info))) return false;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    report_seconds(run, "total", seconds_now() - run->started_at);
    json_t *closing = json_pack("{s:{s:s, s:o, s:i}, s:O, s:I, s:O, s:O}", "device", "kind",
                                info.device == LX_DEVICE_GPU ? "gpu" : "cpu", "name", json_text(info.device_name),
                                "threads", (int)info.threads, "seconds", run->seconds, "peak_memory_bytes",
                                (json_int_t)usage.ru_maxrss * 1024, "notes", run->notes, "warnings", run->warnings);
    if (json_object_update_new(run->report, closing) != 0) return complain("out of memory");
    handle_interrupts(INTERRUPTS_WAIT);
    return write_json(run->report, run->options->report);
}
