#include "os/terminal.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

char **os_open_terminal(char **arguments) { return arguments; }

uint32_t os_terminal_columns(void) {
    const char *terminal = getenv("TERM");
    struct winsize window = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0 || (terminal && !strcmp(terminal, "dumb"))) return 0;
    return window.ws_col ? window.ws_col : 80;
}

static void (*interrupt_handler)(void);

static void on_signal(int number) {
    (void)number;
    interrupt_handler();
}

void os_handle_interrupts(void (*handler)(void)) {
    interrupt_handler = handler;
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction inherited;
        if (sigaction(signals[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN) continue; // As by nohup.
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

void os_ignore_file_size_signal(void) { signal(SIGXFSZ, SIG_IGN); }

void os_exit_now(const char *message) {
    (void)!write(STDERR_FILENO, message, strlen(message));
    _exit(EXIT_FAILURE);
}
