#include "support/command.h"

#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int create(const char *name) { return open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600); }

pid_t start_luxel(Fixture *fixture, const char *line, int terminal) {
    char text[1024], *words[64] = {LUXEL_COMMAND}, *rest = text;
    snprintf(text, sizeof text, "%s", line);
    size_t count = 1;
    for (char *word; *line && (word = strsep(&rest, " "));) {
        words[count++] = word;
        if (count > 2 || !rest) continue;
        words[count++] = "--device=cpu";
        words[count++] = "--threads=2";
    }
    pid_t process = fork();
    assert_true(process >= 0);
    if (process) return process;
    signal(SIGINT, SIG_DFL); // A shell has what it runs in the background ignore this.
    if (chdir(fixture->folder) == 0 && dup2(create("stdout"), STDOUT_FILENO) >= 0 &&
        dup2(create("stderr"), STDERR_FILENO) >= 0 && (terminal < 0 || dup2(terminal, STDERR_FILENO) >= 0))
        execv(LUXEL_COMMAND, words);
    _exit(127);
}

Outcome finish_luxel(Fixture *fixture, pid_t process) {
    int status;
    assert_int_equal(waitpid(process, &status, 0), process);
    Outcome outcome = {.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
    read_start(fixture, "stdout", outcome.out, sizeof outcome.out);
    read_start(fixture, "stderr", outcome.err, sizeof outcome.err);
    return outcome;
}

Outcome run_luxel(Fixture *fixture, const char *line) { return finish_luxel(fixture, start_luxel(fixture, line, -1)); }

Outcome luxel_succeeds(Fixture *fixture, const char *line) {
    Outcome outcome = run_luxel(fixture, line);
    if (outcome.exit_code || *outcome.err)
        fail_msg("luxel %s: exit %d, and \"%s\"", line, outcome.exit_code, outcome.err);
    return outcome;
}

void luxel_fails(Fixture *fixture, const char *line, int exit_code, const char *words) {
    Outcome outcome = run_luxel(fixture, line);
    const char *end = strchr(outcome.err, '\n');
    if (outcome.exit_code != exit_code || !end || end[1] || !strstr(outcome.err, words))
        fail_msg("luxel %s: exit %d, and \"%s\"; right is %d, and one line with \"%s\"", line, outcome.exit_code,
                 outcome.err, exit_code, words);
}

size_t read_start(Fixture *fixture, const char *name, char *text, size_t size) {
    FILE *file = fopen(fixture_path(fixture, name), "rb");
    if (!file) fail_msg("%s is not there", name);
    size_t length = fread(text, 1, size - 1, file);
    text[length] = 0;
    fclose(file);
    return length;
}

bool file_exists(Fixture *fixture, const char *name) { return access(fixture_path(fixture, name), F_OK) == 0; }

double reported(Fixture *fixture, const char *name, const char *path) {
    json_t *root = json_load_file(fixture_path(fixture, name), 0, NULL), *at = root;
    for (const char *key = path; *key; key += *key == '.') {
        size_t length = strcspn(key, ".");
        at = json_object_getn(at, key, length);
        key += length;
    }
    double number = json_is_number(at) ? json_number_value(at) : json_is_array(at) ? (double)json_array_size(at) : NAN;
    json_decref(root);
    if (isnan(number)) fail_msg("%s has no %s", name, path);
    return number;
}

lx_vec3 pixel_of(Fixture *fixture, const char *name, int column, int row) {
    char file[1 << 16], *end;
    long size = (long)read_start(fixture, name, file, sizeof file), width = strtol(file + 2, &end, 10);
    assert_true(size + 1 < (long)sizeof file && column < width && row < strtol(end, NULL, 10));
    lx_vec3 pixel; // The top row comes last.
    memcpy(&pixel, file + size + (column - (row + 1) * width) * (long)sizeof pixel, sizeof pixel);
    return pixel;
}
