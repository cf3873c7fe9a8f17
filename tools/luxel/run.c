#include "run.h"

#include <pthread.h>
#include <sys/resource.h>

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

bool run_open(Run *run, const char *command_name, const Options *options, RunFiles *files) {
    *run = (Run){options, files, NULL, seconds_now(), json_object(), json_object(), json_array(), json_array(), false};
    if (!run->report || !run->seconds || !run->notes || !run->warnings) return complain("out of memory");
    lx_error error;
    run->app = lx_app_create(&LX_DESC(lx_app_desc, .device = options->device, .gpu = options->gpu,
                                      .threads = options->threads, .width = options->size.width,
                                      .height = options->size.height, .log = on_log, .log_user = run),
                             &error);
    const char *flag = options->gpu ? "--gpu: " : options->device == LX_DEVICE_GPU ? "--device gpu: " : "";
    if (!run->app) return complain("%s%s", flag, error.message);
    lx_set_file_callback(run->app, files_on_access, files);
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

uint64_t peak_memory_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss * 1024;
}

bool run_finish(Run *run) {
    if (!run->options->report) return true;
    lx_app_info info = LX_DESC(lx_app_info);
    if (!succeeded(run, lx_get_app_info(run->app, &info))) return false;
    report_seconds(run, "total", seconds_now() - run->started_at);
    json_t *closing = json_pack("{s:{s:s, s:o, s:i}, s:O, s:I, s:O, s:O}", "device", "kind",
                                info.device == LX_DEVICE_GPU ? "gpu" : "cpu", "name", json_text(info.device_name),
                                "threads", (int)info.threads, "seconds", run->seconds, "peak_memory_bytes",
                                (json_int_t)peak_memory_bytes(), "notes", run->notes, "warnings", run->warnings);
    if (json_object_update_new(run->report, closing) != 0) return complain("out of memory");
    handle_interrupts(INTERRUPTS_WAIT);
    // Again, since a link to another output leads nowhere until that is written.
    return files_check_clashes(run->files) && write_json(run->report, run->options->report);
}
