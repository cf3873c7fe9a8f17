// What the command prints, and how it is interrupted.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define MAX_LINE 1024

// Declares `line`, and fills it from the arguments of a function that is PRINTF_LIKE.
#define FORMAT_LINE(line, format)                 \
    char line[MAX_LINE];                          \
    va_list arguments;                            \
    va_start(arguments, format);                  \
    vsnprintf(line, MAX_LINE, format, arguments); \
    va_end(arguments)

void terminal_open(void);

// Replaces control characters and malformed UTF-8 with '?', so that a name from a file stays text.
void make_printable(char *text);

// One printable line, above the progress bar if there is one.
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2);

// The one line of a failure. `return complain(...)` is false.
#define complain(...) (print_complaint(__VA_ARGS__), (bool)false)
void print_complaint(const char *format, ...) PRINTF_LIKE(1);
const char *latest_complaint(void);

// On standard error, and only if that is a terminal.
void progress_show(const char *stage, float fraction);
void progress_hide(void);

// What Ctrl-C does, and SIGTERM and SIGHUP.
typedef enum Interrupts {
    INTERRUPTS_EXIT,    // Nothing is half done, so the process just ends.
    INTERRUPTS_REQUEST, // The work asks interrupted(). A second one exits.
    INTERRUPTS_WAIT,    // A file is being written.
} Interrupts;

void handle_interrupts(Interrupts how);
bool interrupted(void);

// Such as "1.25 million" and "38.1 MiB". They last until the end of the statement.
typedef struct Words {
    char text[32];
} Words;

Words words_for_count(double count);
Words words_for_bytes(double bytes);

double seconds_now(void);
