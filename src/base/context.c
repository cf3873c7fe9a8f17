#include "base/context.h"

#include "base/host.h"
#include "base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *system_allocate(void *user, void *block, size_t size) {
    (void)user;
    if (size) return realloc(block, size);
    free(block);
    return NULL;
}

bool context_open(Context *cx, const lx_app_desc *desc) {
    *cx = (Context){0};
    lx_allocate_fn allocate = desc->allocate ? desc->allocate : system_allocate;
    cx->host = allocate(desc->allocate_user, NULL, sizeof(Host));
    if (!cx->host) return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory");
    *cx->host = (Host){.allocate = allocate,
                       .allocate_user = desc->allocate_user,
                       .callback_lock = PTHREAD_MUTEX_INITIALIZER,
                       .log = desc->log,
                       .log_user = desc->log_user};
    cx->pool = pool_create(cx, desc->threads);
    if (!cx->pool) context_close(cx);
    return cx->pool != NULL;
}

void context_close(Context *cx) {
    pool_destroy(cx->pool);
    if (cx->host) cx->host->allocate(cx->host->allocate_user, cx->host, 0);
    cx->host = NULL;
    cx->pool = NULL;
}

// The length of the printable UTF-8 character at `text`, or 0 if there is none.
static size_t printable_length(const unsigned char *text) {
    if (text[0] < 0x80) return text[0] >= 0x20 && text[0] != 0x7f;
    if (text[0] < 0xc2 || text[0] > 0xf4) return 0;
    size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    uint32_t code = text[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3fu);
    }
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool malformed = code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff);
    bool breaks_or_reorders_line = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return malformed || breaks_or_reorders_line ? 0 : length;
}

static void make_printable(char *line) {
    while (*line) {
        size_t length = printable_length((const unsigned char *)line);
        if (!length) *line = '?';
        line += length ? length : 1;
    }
}

void error_set(Context *cx, lx_status status, const char *format, ...) {
    lx_error error = {.status = status}; // Apart from cx->error, which the arguments may point into.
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

__attribute__((format(printf, 3, 0))) static void log_line(Host *host, lx_log_level level, const char *format,
                                                           va_list arguments) {
    if (!host->log) return;
    char line[512];
    vsnprintf(line, sizeof line, format, arguments);
    make_printable(line);
    pthread_mutex_lock(&host->callback_lock);
    host->log(host->log_user, level, line);
    pthread_mutex_unlock(&host->callback_lock);
}

void log_info(Context *cx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_line(cx->host, LX_LOG_INFO, format, arguments);
    va_end(arguments);
}

void log_warning(Context *cx, const char *format, ...) {
    cx->host->warnings++;
    va_list arguments;
    va_start(arguments, format);
    log_line(cx->host, LX_LOG_WARNING, format, arguments);
    va_end(arguments);
}

uint32_t warning_count(const Context *cx) { return cx->host->warnings; }

void set_file_callback(Context *cx, lx_file_fn callback, void *user) {
    pthread_mutex_lock(&cx->host->callback_lock);
    cx->host->file_callback = callback;
    cx->host->file_user = user;
    pthread_mutex_unlock(&cx->host->callback_lock);
}

bool may_access_file(Context *cx, lx_file_access access, const char *path) {
    Host *host = cx->host;
    pthread_mutex_lock(&host->callback_lock);
    const char *refusal = host->file_callback ? host->file_callback(host->file_user, access, path) : NULL;
    if (refusal) error_set(cx, LX_ERROR_IO, "%s: %s", path, refusal);
    pthread_mutex_unlock(&host->callback_lock);
    return !refusal;
}

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

const char *lx_status_name(lx_status status) {
#define NAME_CASE(name, number, meaning) \
    case name: return #name;
    switch (status) { LX_STATUSES(NAME_CASE) }
    return "an unknown status";
}
