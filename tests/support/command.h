// Runs the luxel command as a user would, in the fixture's folder.
#pragma once

#include "support/app.h"
#include "support/files.h"

#include <sys/types.h>

typedef struct Outcome {
    int exit_code;
    char out[8192], err[4096];
} Outcome;

// `line` is split at spaces. One of several words runs on the CPU, unless it says otherwise.
Outcome run_luxel(Fixture *fixture, const char *line);

// The same in two halves. Standard error goes to `terminal`, unless that is -1.
pid_t start_luxel(Fixture *fixture, const char *line, int terminal);
Outcome finish_luxel(Fixture *fixture, pid_t process);

// Fails the test unless the command exits with 0 and nothing on standard error.
Outcome luxel_succeeds(Fixture *fixture, const char *line);

// Fails the test unless the command exits so, with one line on standard error that holds `words`.
void luxel_fails(Fixture *fixture, const char *line, int exit_code, const char *words);

// Reads the start of a file in the folder, ends it with a 0, and returns its length.
size_t read_start(Fixture *fixture, const char *name, char *text, size_t size);
bool file_exists(Fixture *fixture, const char *name);

// The number at a path such as "scene.triangles" in a JSON file, or the length of the list there.
double reported(Fixture *fixture, const char *name, const char *path);

// Of a .pfm, counting from the top left.
lx_vec3 pixel_of(Fixture *fixture, const char *name, int column, int row);
