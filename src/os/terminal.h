// The terminal and signals. These affect the whole process, so they are linked into the command and not the library.
#pragma once

#include <stdint.h>

// Makes the standard streams take UTF-8. Returns the command's `arguments` in UTF-8, or null if there is no memory.
char **os_open_terminal(char **arguments);

// The width of the terminal that standard error goes to. 0 if there is none, or it cannot erase a line.
uint32_t os_terminal_columns(void);

// Calls `handler` on Ctrl-C and on a request to end, unless the parent process has asked that they be ignored. It may
// run in the middle of any code, so it may use only atomics and os_exit_now().
void os_handle_interrupts(void (*handler)(void));

// Makes a write that passes the limit on file sizes fail, as on a full disk, rather than end the process.
void os_ignore_file_size_signal(void);

// Writes `message` to standard error, and ends the process at once with a failure.
_Noreturn void os_exit_now(const char *message);
