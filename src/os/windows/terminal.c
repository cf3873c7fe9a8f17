#include "os/terminal.h"

#include "os/windows/win32.h"

#include <shellapi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static UINT former_code_page; // The console outlives the process.

static void restore_console(void) {
    fflush(NULL);
    SetConsoleOutputCP(former_code_page);
}

char **os_open_terminal(char **arguments) {
    former_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
    // Unbuffered, they would write a byte at a time, and a console would not join those of one character.
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    setvbuf(stderr, NULL, _IOFBF, BUFSIZ);

    int count; // main() has them in the system's code page, which lacks most characters.
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    static char **utf8;
    arguments = utf8 = wide ? calloc((size_t)count + 1, sizeof *utf8) : NULL;
    for (int i = 0; arguments && i < count; i++)
        if (!(utf8[i] = utf8_from_wide(wide[i]))) arguments = NULL;
    LocalFree(wide);
    return arguments;
}

uint32_t os_terminal_columns(void) {
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    CONSOLE_SCREEN_BUFFER_INFO screen;
    DWORD mode;
    bool erases = GetConsoleScreenBufferInfo(console, &screen) && GetConsoleMode(console, &mode) &&
                  SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    return erases ? (uint32_t)(screen.srWindow.Right - screen.srWindow.Left + 1) : 0;
}

static void (*interrupt_handler)(void);

// It has a thread of its own. When the console is closing, the process ends as soon as this returns, or else after 5 s.
static BOOL WINAPI on_event(DWORD event) {
    interrupt_handler();
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return TRUE;
}

void os_handle_interrupts(void (*handler)(void)) {
    interrupt_handler = handler;
    SetConsoleCtrlHandler(on_event, TRUE);
}

void os_ignore_file_size_signal(void) {} // There is none.

void os_exit_now(const char *message) {
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), message, (DWORD)strlen(message), &(DWORD){0}, NULL);
    SetConsoleOutputCP(former_code_page);
    TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
    __builtin_unreachable();
}
