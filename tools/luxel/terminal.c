#include "terminal.h"

#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#define ERASE_LINE "\r\033[K"

// A signal handler can reach nothing but globals.
static atomic_int interrupt_handling;
static atomic_bool interrupt_seen;
static atomic_bool bar_shown;

static void on_interrupt(int signal_number) {
    (void)signal_number;
    bool again = atomic_exchange(&interrupt_seen, true);
    if (interrupt_handling == INTERRUPTS_WAIT || (interrupt_handling == INTERRUPTS_REQUEST && !again)) return;
    static const char line[] = ERASE_LINE "luxel: interrupted\n";
    size_t skipped = bar_shown ? 0 : sizeof ERASE_LINE - 1;
    (void)!write(STDERR_FILENO, line + skipped, sizeof line - 1 - skipped);
    _exit(EXIT_FAILURE);
}

void terminal_open(void) {
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGXFSZ, SIG_IGN); // A file that grows too large is then an error like a full disk.
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction inherited;
        if (sigaction(signals[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN) continue; // As by nohup.
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, NULL);
    }
}

void handle_interrupts(Interrupts how) { interrupt_handling = (int)how; }
bool interrupted(void) { return interrupt_seen; }

void make_printable(char *text) {
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t code = 0;
        size_t left = (size_t)(end - text), length = mbrtowc(&code, text, left, &(mbstate_t){0});
        bool reorders_line = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
        if (length <= left && iswprint((wint_t)code) && !reorders_line)
            text += length;
        else
            *text++ = '?';
    }
}

void print_line(FILE *stream, const char *format, ...) {
    FORMAT_LINE(line, format);
    make_printable(line);
    progress_hide();
    fprintf(stream, "%s\n", line);
    fflush(stream);
}

static char complaint[MAX_LINE];

void print_complaint(const char *format, ...) {
    FORMAT_LINE(line, format);
    memcpy(complaint, line, sizeof complaint);
    print_line(stderr, "luxel: %s", line);
}

const char *latest_complaint(void) { return complaint; }

void progress_show(const char *stage, float fraction) {
    static double shown_at;
    if (bar_shown && seconds_now() - shown_at < 0.1) return;
    const char *terminal = getenv("TERM");
    struct winsize window = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0 || (terminal && !strcmp(terminal, "dumb"))) return;
    shown_at = seconds_now();

    // A line that wrapped could not be erased.
    enum { BAR = 30 };
    char bar[BAR + 1] = {0}, line[128];
    for (int i = 0; i < BAR; i++) bar[i] = (float)i + 0.5f < fraction * BAR ? '#' : '-';
    snprintf(line, sizeof line, "%3.0f%% [%s] %s", 100 * fraction, bar, stage);
    bar_shown = true;
    fprintf(stderr, ERASE_LINE "%.*s", window.ws_col ? window.ws_col - 1 : 79, line);
}

void progress_hide(void) {
    if (atomic_exchange(&bar_shown, false)) fputs(ERASE_LINE, stderr);
}

Words words_for_count(double count) {
    Words words;
    if (count < 999500)
        snprintf(words.text, sizeof words.text, "%.0f", count);
    else if (count < 999.5e6)
        snprintf(words.text, sizeof words.text, "%.3g million", count / 1e6);
    else
        snprintf(words.text, sizeof words.text, "%.1f billion", count / 1e9);
    return words;
}

Words words_for_bytes(double bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (bytes /= 1024; bytes >= 1024 && unit + 1 < COUNT_OF(units); bytes /= 1024) unit++;
    Words words;
    snprintf(words.text, sizeof words.text, "%.1f %s", bytes, units[unit]);
    return words;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
