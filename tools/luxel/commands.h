// What each command does, once its flags and outputs have been checked.
#pragma once

#include "base/time_left.h"
#include "run.h"

bool run_bake(Run *run);
bool run_merge(Run *run);
bool run_render(Run *run);
bool run_view(Run *run);
bool run_export(Run *run);
bool run_info(Run *run);
bool run_demo(Run *run);

bool check_export_usage(const Options *options);

// Writes a file, says so, and reports the time as `stage`. Interrupts wait from then on.
bool save_file(Run *run, lx_status (*write_file)(lx_app *, const char *), const char *path, const char *stage);

// Updates the estimate from a bake's progress. Negative while it is not known.
double bake_seconds_left(TimeLeft *estimate, double now, const char *stage, float fraction);

// Each adds a section to the report.
bool report_world(Run *run, lx_world_info *world);
void report_bake(Run *run, const lx_bake_options *options, const lx_bake_report *bake);
