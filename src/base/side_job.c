#include "base/side_job.h"

#include "base/pool.h"

static void run_job(void *user) {
    SideJob *job = user;
    job->failed = !job->run(&job->cx, job->user);
}

void side_job_start(Context *cx, SideJob *job, SideJobFunction run, void *user) {
    *job = (SideJob){.cx = context_fork(cx), .run = run, .user = user};
    if (pool_threads(cx->pool) == 1 || !os_thread_start(&job->thread, run_job, job)) run_job(job);
}

void side_job_wait(SideJob *job) { os_thread_join(&job->thread); }

bool side_job_finish(Context *cx, SideJob *job) {
    side_job_wait(job);
    if (job->failed) cx->error = job->cx.error;
    return !job->failed;
}
