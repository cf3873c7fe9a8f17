#include "base/task.h"

#include "base/pool.h"

static void run_task(void *user) {
    Task *task = user;
    task->failed = !task->run(&task->cx, task->user);
}

void task_start(Context *cx, Task *task, TaskFunction run, void *user) {
    *task = (Task){.cx = context_fork(cx), .run = run, .user = user};
    if (pool_threads(cx->pool) == 1 || !os_thread_start(&task->thread, run_task, task)) run_task(task);
}

void task_wait(Task *task) { os_thread_join(&task->thread); }

bool task_finish(Context *cx, Task *task) {
    task_wait(task);
    if (task->failed) cx->error = task->cx.error;
    return !task->failed;
}
