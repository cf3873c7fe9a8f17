// One run of a command: its app, its log and its report. What returns false has printed the one line that says why.
#pragma once

#include "run_files.h"

#include <jansson.h>
#include <stdatomic.h>

typedef struct Run {
    const Options *options;
    RunFiles *files;
    lx_app *app;
    double started_at;
    json_t *report;
    json_t *seconds, *notes, *warnings; // Parts of the report.
    atomic_bool muted;                  // The library's log is dropped.
} Run;

// It is to be closed even after a failure.
bool run_open(Run *run, const char *command_name, const Options *options, RunFiles *files);
void run_close(Run *run);

// Whether a call to the library succeeded.
bool succeeded(Run *run, lx_status status);
#define CREATED(run, id) succeeded(run, LX_IS_NULL(id) ? lx_last_error((run)->app)->status : LX_OK)

void note(Run *run, const char *format, ...) PRINTF_LIKE(2);
void warn(Run *run, const char *format, ...) PRINTF_LIKE(2);

// False after an interrupt, or a warning under --strict. It comes before long work, and before a file is written.
bool may_continue(Run *run);

// An lx_progress_fn, for a Run. It cancels what may not go on.
bool run_progress(void *run, const char *stage, float fraction);

void report_seconds(Run *run, const char *stage, double seconds);
json_t *json_text(const char *text); // Takes any bytes.

// Writes the report, if one was asked for.
bool run_finish(Run *run);
