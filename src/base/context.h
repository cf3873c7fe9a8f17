// What nearly every function needs: somewhere to allocate, log, run jobs and leave an error.
//
// A function that can fail takes `Context *cx` first, and returns false or null with cx->error set.
#pragma once

#include "os/text.h"

#include <luxel/app.h>

#include <stdatomic.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) OS_PRINTF(format_index, (format_index) + 1)

typedef struct Callbacks Callbacks; // The allocator and the log, shared by all of an app's threads.
typedef struct Pool Pool;

// Work in the background, whose log is held back for the program's own thread. All zeros is a new one.
typedef struct Task {
    atomic_bool cancelled; // Its allocations then fail, so that it unwinds as it would if memory had run out.
    char *log;             // Owned, or null. Each line is its level as a byte, and then a string.
    size_t log_size;
} Task;

// One for each running thread, since each may fail for its own reason.
typedef struct Context {
    Callbacks *callbacks;
    Pool *pool;
    Task *task;               // Or null.
    const atomic_bool *muted; // Or null. Once it is set, nothing is logged.
    lx_error error;
} Context;

// Takes the allocator, the log and the thread count from `desc`. On failure there is nothing to close.
bool context_open(Context *cx, const lx_app_desc *desc);
void context_close(Context *cx);

// A context for another thread, with all the same but its error.
static inline Context context_fork(const Context *cx) {
    return (Context){.callbacks = cx->callbacks, .pool = cx->pool, .task = cx->task, .muted = cx->muted};
}

// Control characters and malformed UTF-8 in a message become '?', so names from a file are safe to pass.
void error_set(Context *cx, lx_status status, const char *format, ...) PRINTF_LIKE(3);
void error_prefix(Context *cx, const char *format, ...) PRINTF_LIKE(2);

// `return fail(...)` records an error, and `return fail_within(...)` puts "place: " before the one recorded.
#define fail(cx, ...) (error_set(cx, __VA_ARGS__), (bool)false)
#define fail_within(cx, ...) (error_prefix(cx, __VA_ARGS__), (bool)false)

void log_info(Context *cx, const char *format, ...) PRINTF_LIKE(2);
void log_warning(Context *cx, const char *format, ...) PRINTF_LIKE(2);
uint32_t warning_count(const Context *cx);
void log_task(Context *cx, const Task *task); // All that a task held back, once it has ended.

// Code that opens a file calls may_access_file() first, which asks the program's callback.
void set_file_callback(Context *cx, lx_file_fn callback, void *user);
bool may_access_file(Context *cx, lx_file_access access, const char *path);
