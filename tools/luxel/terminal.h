// What the command prints, and how it is interrupted.
#pragma once

#include "base/context.h"
#include "base/text.h"
#include "os/clock.h"

#include <stdarg.h>
#include <stdio.h>

#define MAX_LINE 1024

// Declares `line`, and fills it from the arguments of a function that is PRINTF_LIKE.
#define FORMAT_LINE(line, format)                 \
    char line[MAX_LINE];                          \
    va_list arguments;                            \
    va_start(arguments, format);                  \
    vsnprintf(line, MAX_LINE, format, arguments); \
    va_end(arguments)

char **terminal_open(char **arguments); // As os_open_terminal().

// One printable line, above the progress bar if there is one.
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2);

// Prints the one line that explains a failure. `return fail_with(...)` is false.
#define fail_with(...) (print_error(__VA_ARGS__), (bool)false)
void print_error(const char *format, ...) PRINTF_LIKE(1);
const char *last_error(void);

// On standard error, and only if that is a terminal.
void progress_show(const char *stage, float fraction);
void progress_hide(void);

// The same as a line, up to ten times a second, whether or not standard error is a terminal.
void progress_print(const char *stage, float fraction);

// What Ctrl-C does, and SIGTERM and SIGHUP.
typedef enum Interrupts {
    INTERRUPTS_EXIT,    // Nothing is half done, so the process just ends.
    INTERRUPTS_REQUEST, // The work asks interrupted(). A second one exits.
    INTERRUPTS_WAIT,    // A file is being written.
} Interrupts;

void handle_interrupts(Interrupts how);
bool interrupted(void);

// Such as "1.25 million", "38.1 MiB" and "12 minutes". They last until the end of the statement.
typedef struct NumberText {
    char text[32];
} NumberText;

NumberText format_count(double count);
NumberText format_bytes(double bytes);
NumberText format_duration(double seconds); // Rounded, as suits an estimate.
