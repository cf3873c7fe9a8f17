// Work that runs beside its caller, while that waits for a device or does something that only one thread can.
#pragma once

#include "base/context.h"
#include "os/thread.h"

typedef bool (*SideJobFunction)(Context *cx, void *user);

// All zeros is no job. `SCOPED(side_job_wait) SideJob job = {0}` goes after the variables that it uses.
typedef struct SideJob {
    Context cx;
    OsThread thread;
    SideJobFunction run;
    void *user;
    bool failed;
} SideJob;

// Starts it on a thread of its own, from which it may use the pool. Where the app has one thread, it runs at once.
// `job` must not be running, and must stay where it is until it has ended.
void side_job_start(Context *cx, SideJob *job, SideJobFunction run, void *user);

void side_job_wait(SideJob *job);
bool side_job_finish(Context *cx, SideJob *job); // Waits, and fails with the job's error if it has one.
