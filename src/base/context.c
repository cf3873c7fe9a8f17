#include "base/context.h"

#include "base/callbacks.h"
#include "base/memory.h"
#include "base/pool.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void *system_allocate(void *user, void *block, size_t size) {
    (void)user;
    if (size) return realloc(block, size);
    free(block);
    return NULL;
}

bool context_open(Context *cx, const lx_app_desc *desc) {
    *cx = (Context){0};
    lx_allocate_fn allocate = desc->allocate ? desc->allocate : system_allocate;
    cx->callbacks = allocate(desc->allocate_user, NULL, sizeof(Callbacks));
    if (!cx->callbacks) return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory");
    *cx->callbacks = (Callbacks){.allocate = allocate,
                                 .allocate_user = desc->allocate_user,
                                 .is_users_allocator = desc->allocate != NULL,
                                 .log = desc->log,
                                 .log_user = desc->log_user};
    cx->pool = pool_create(cx, desc->threads);
    if (!cx->pool) context_close(cx);
    return cx->pool != NULL;
}

void context_close(Context *cx) {
    pool_destroy(cx->pool);
    if (cx->callbacks) cx->callbacks->allocate(cx->callbacks->allocate_user, cx->callbacks, 0);
    cx->callbacks = NULL;
    cx->pool = NULL;
}

void error_set(Context *cx, lx_status status, const char *format, ...) {
    lx_error error = {.status = status}; // Not written in place, since the arguments may point into cx->error.
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    make_printable(error.message);
    cx->error = error;
}

void error_prefix(Context *cx, const char *format, ...) {
    char place[sizeof cx->error.message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    error_set(cx, cx->error.status, "%s: %s", place, cx->error.message);
}

static bool hold_back(Context *cx, lx_log_level level, const char *line) {
    Task *task = cx->task;
    size_t size = 1 + strlen(line) + 1;
    char *log = mem_extend(&(Context){.callbacks = cx->callbacks}, task->log, task->log_size + size, 1);
    if (!log) return false;
    log[task->log_size] = (char)level;
    memcpy(log + task->log_size + 1, line, size - 1);
    task->log = log;
    task->log_size += size;
    return true;
}

static void log_line(Context *cx, lx_log_level level, const char *line) {
    if (cx->muted && *cx->muted) return;
    Callbacks *callbacks = cx->callbacks;
    os_mutex_lock(&callbacks->lock);
    if (!cx->task || !hold_back(cx, level, line)) {
        callbacks->warnings += level == LX_LOG_WARNING;
        if (callbacks->log) callbacks->log(callbacks->log_user, level, line);
    }
    os_mutex_unlock(&callbacks->lock);
}

OS_PRINTF(3, 0) static void log_format(Context *cx, lx_log_level level, const char *format, va_list arguments) {
    char line[512];
    vsnprintf(line, sizeof line, format, arguments);
    make_printable(line);
    log_line(cx, level, line);
}

void log_info(Context *cx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_format(cx, LX_LOG_INFO, format, arguments);
    va_end(arguments);
}

void log_warning(Context *cx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_format(cx, LX_LOG_WARNING, format, arguments);
    va_end(arguments);
}

void log_task(Context *cx, const Task *task) {
    for (size_t at = 0; at < task->log_size; at += 1 + strlen(task->log + at + 1) + 1)
        log_line(cx, (lx_log_level)task->log[at], task->log + at + 1);
}

uint32_t warning_count(const Context *cx) { return cx->callbacks->warnings; }

void set_file_callback(Context *cx, lx_file_fn callback, void *user) {
    os_mutex_lock(&cx->callbacks->lock);
    cx->callbacks->file_callback = callback;
    cx->callbacks->file_user = user;
    os_mutex_unlock(&cx->callbacks->lock);
}

bool may_access_file(Context *cx, lx_file_access access, const char *path) {
    Callbacks *callbacks = cx->callbacks;
    os_mutex_lock(&callbacks->lock);
    const char *refusal =
        callbacks->file_callback ? callbacks->file_callback(callbacks->file_user, access, path) : NULL;
    if (refusal) error_set(cx, LX_ERROR_IO, "%s: %s", path, refusal);
    os_mutex_unlock(&callbacks->lock);
    return !refusal;
}
