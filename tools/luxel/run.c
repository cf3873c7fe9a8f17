#include "run.h"

#include "base/file.h"
#include "os/machine.h"
#include "os/thread.h"

#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *text) {
    char line[MAX_LINE];
    snprintf(line, sizeof line, "%s", text);
    make_printable(line);
    return json_string(line);
}

// Guards the notes and the warnings, to which a stepped bake adds from its own thread.
static OsMutex lines_lock;

static void keep_line(json_t *lines, const char *line) {
    os_mutex_lock(&lines_lock);
    json_array_append_new(lines, json_text(line));
    os_mutex_unlock(&lines_lock);
}

void note(Run *run, const char *format, ...) {
    FORMAT_LINE(line, format);
    keep_line(run->notes, line);
    if (!run->options->quiet) print_line(stdout, "%s", line);
}

// Under --strict it is not printed here, since it becomes the error.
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

static const char *device_flag(const Options *options) {
    return options->gpu ? "--gpu: " : options->device == LX_DEVICE_GPU ? "--device gpu: " : "";
}

bool run_open(Run *run, const char *command_name, const Options *options, RunFiles *files) {
    *run = (Run){options,      files,        NULL, os_clock_seconds(), json_object(), json_object(),
                 json_array(), json_array(), false};
    if (!run->report || !run->seconds || !run->notes || !run->warnings) return fail_with("out of memory");
    lx_error error;
    bool bakes = !strcmp(command_name, "bake");
    run->app =
        lx_app_create(&LX_DESC(lx_app_desc, .device = options->device, .gpu = options->gpu, .threads = options->threads,
                               .width = options->size.width, .height = options->size.height, .log = on_log,
                               .log_user = run, .async_device = bakes),
                      &error);
    if (!run->app) return fail_with("%s%s", device_flag(options), error.message);
    lx_set_file_callback(run->app, files_on_access, files);
    report_seconds(run, "start", os_clock_seconds() - run->started_at);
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
    if (status == LX_ERROR_CANCELLED && !may_continue(run)) return false;
    return fail_with("%s%s", status == LX_ERROR_NO_DEVICE ? device_flag(run->options) : "",
                     lx_last_error(run->app)->message);
}

bool may_continue(Run *run) {
    if (interrupted()) return fail_with("interrupted");
    os_mutex_lock(&lines_lock);
    size_t warnings = json_array_size(run->warnings);
    const char *first = json_string_value(json_array_get(run->warnings, 0));
    os_mutex_unlock(&lines_lock);
    if (!run->options->strict || !warnings) return true;
    return warnings == 1 ? fail_with("--strict: %s", first)
                         : fail_with("--strict: %s (the first of %zu warnings)", first, warnings);
}

bool run_progress(void *user, const char *stage, float fraction) {
    Run *run = user;
    if (run->options->progress)
        progress_print(stage, fraction);
    else if (!run->options->quiet)
        progress_show(stage, fraction);
    // The list of warnings belongs to the log, which a worker thread may be writing.
    lx_app_info info = LX_DESC(lx_app_info);
    bool refused = run->options->strict && lx_get_app_info(run->app, &info) == LX_OK && info.warnings;
    return !refused && !interrupted();
}

static bool write_report(Run *run) {
    char *text = json_dumps(run->report, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7));
    if (!text) return fail_with("out of memory");
    Context *cx = &run->files->cx;
    const Span pieces[] = {{(const uint8_t *)text, strlen(text)}, {(const uint8_t *)"\n", 1}};
    bool written = file_write(cx, run->options->report, pieces, COUNT_OF(pieces)) || fail_with("%s", cx->error.message);
    free(text);
    return written;
}

bool run_finish(Run *run) {
    if (!run->options->report) return true;
    lx_app_info info = LX_DESC(lx_app_info);
    if (!succeeded(run, lx_get_app_info(run->app, &info))) return false;
    report_seconds(run, "total", os_clock_seconds() - run->started_at);
    json_t *closing = json_pack("{s:{s:s, s:o, s:i}, s:O, s:I, s:O, s:O}", "device", "kind",
                                info.device == LX_DEVICE_GPU ? "gpu" : "cpu", "name", json_text(info.device_name),
                                "threads", (int)info.threads, "seconds", run->seconds, "peak_memory_bytes",
                                (json_int_t)os_peak_memory(), "notes", run->notes, "warnings", run->warnings);
    if (json_object_update_new(run->report, closing) != 0) return fail_with("out of memory");
    handle_interrupts(INTERRUPTS_WAIT);
    // Checked again, since a link to another output cannot be followed until that has been written.
    return files_check_clashes(run->files) && write_report(run);
}
