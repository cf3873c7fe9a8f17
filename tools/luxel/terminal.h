// What the command prints, and how it is interrupted.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define MAX_LINE 1024

void terminal_open(void);

// Replaces control characters and malformed UTF-8 with '?', so that a name from a file stays text.
void make_printable(char *text);

// One printable line, above the progress bar if there is one.
void print_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2);

// The one line of a failure. `return complain(...)` is false.
#define complain(...) (print_line(stderr, "luxel: " __VA_ARGS__), (bool)false)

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
