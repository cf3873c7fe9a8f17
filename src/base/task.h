// Work that runs beside its caller, while that waits for a device or does something that only one thread can.
#pragma once

#include "base/context.h"
#include "os/thread.h"

typedef bool (*TaskFunction)(Context *cx, void *user);

// All zeros is no task. `SCOPED(task_wait) Task task = {0}` goes after the variables that it uses.
typedef struct Task {
    Context cx;
    OsThread thread;
    TaskFunction run;
    void *user;
    bool failed;
} Task;

// Starts it on a thread of its own, from which it may use the pool. Where the app has one thread, it runs at once.
// `task` must not be running, and must stay where it is until it has ended.
void task_start(Context *cx, Task *task, TaskFunction run, void *user);

void task_wait(Task *task);
bool task_finish(Context *cx, Task *task); // Waits, and fails with the task's error if it has one.
