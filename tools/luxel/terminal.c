#include "terminal.h"

#include "os/terminal.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#define ERASE_LINE "\r\033[K"

// A signal handler can reach nothing but globals.
static atomic_int interrupt_handling;
static atomic_bool interrupt_seen;
static atomic_bool bar_shown;

static void on_interrupt(void) {
    bool again = atomic_exchange(&interrupt_seen, true);
    if (interrupt_handling == INTERRUPTS_WAIT || (interrupt_handling == INTERRUPTS_REQUEST && !again)) return;
    os_exit_now(bar_shown ? ERASE_LINE "luxel: interrupted\n" : "luxel: interrupted\n");
}

char **terminal_open(char **arguments) {
    os_ignore_file_size_signal();
    os_handle_interrupts(on_interrupt);
    return os_open_terminal(arguments);
}

void handle_interrupts(Interrupts how) { interrupt_handling = (int)how; }
bool interrupted(void) { return interrupt_seen; }

void print_line(FILE *stream, const char *format, ...) {
    FORMAT_LINE(line, format);
    make_printable(line);
    progress_hide();
    fprintf(stream, "%s\n", line);
    fflush(stream);
}

static char error_line[MAX_LINE];

void print_error(const char *format, ...) {
    FORMAT_LINE(line, format);
    memcpy(error_line, line, sizeof error_line);
    print_line(stderr, "luxel: %s", line);
}

const char *last_error(void) { return error_line; }

void progress_show(const char *stage, float fraction) {
    static double shown_at;
    if (bar_shown && os_clock_seconds() - shown_at < 0.1) return;
    uint32_t columns = os_terminal_columns();
    if (!columns) return;
    shown_at = os_clock_seconds();

    // A line that wrapped could not be erased.
    enum { BAR = 30 };
    char bar[BAR + 1] = {0}, line[128];
    for (int i = 0; i < BAR; i++) bar[i] = (float)i + 0.5f < fraction * BAR ? '#' : '-';
    snprintf(line, sizeof line, "%3.0f%% [%s] %s", 100 * fraction, bar, stage);
    bar_shown = true;
    fprintf(stderr, ERASE_LINE "%.*s", (int)columns - 1, line);
    fflush(stderr);
}

void progress_print(const char *stage, float fraction) {
    static double printed_at;
    if (printed_at > 0 && os_clock_seconds() - printed_at < 0.1) return;
    printed_at = os_clock_seconds();
    print_line(stderr, "progress %.3f %s", fraction, stage);
}

void progress_hide(void) {
    if (!atomic_exchange(&bar_shown, false)) return;
    fputs(ERASE_LINE, stderr);
    fflush(stderr);
}

NumberText format_count(double count) {
    NumberText number;
    if (count < 999500)
        snprintf(number.text, sizeof number.text, "%.0f", count);
    else if (count < 999.5e6)
        snprintf(number.text, sizeof number.text, "%.3g million", count / 1e6);
    else
        snprintf(number.text, sizeof number.text, "%.1f billion", count / 1e9);
    return number;
}

NumberText format_bytes(double bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit + 1 < COUNT_OF(units); bytes /= 1024) unit++;
    NumberText number;
    snprintf(number.text, sizeof number.text, "%.1f %s", bytes, units[unit]);
    return number;
}

NumberText format_duration(double seconds) {
    NumberText number;
    if (seconds < 100)
        snprintf(number.text, sizeof number.text, "%.0f seconds", 5 * ceil(seconds / 5));
    else if (seconds < 100 * 60)
        snprintf(number.text, sizeof number.text, "%.0f minutes", seconds / 60);
    else
        snprintf(number.text, sizeof number.text, "%.1f hours", seconds / 3600);
    return number;
}
