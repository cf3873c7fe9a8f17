// The files that a run reads and writes. No output may replace an input or another output, by any of its names.
#pragma once

#include "flags.h"
#include "os/path.h"
#include "terminal.h"

#include <jansson.h>

typedef enum OutputKind {
    OUTPUT_REPORT, // The one that the library does not write.
    OUTPUT_BAKE,   // It may replace the scene, since it holds all that the scene did.
    OUTPUT_SHARD,
    OUTPUT_CHECKPOINT,
    OUTPUT_IMAGE,
    OUTPUT_EXPORT,
    OUTPUT_KINDS
} OutputKind;

typedef struct RunFiles {
    Context cx;                  // For the files and the memory that the command handles itself.
    char *outputs[OUTPUT_KINDS]; // Null where the flags name none.
    char *scene;    // Or null. Absolute, as the inputs are, since a merge reads from another folder than it writes to.
    json_t *inputs; // From the path of each input to its file_stamp() from just before it was last read, or to null.
    char refusal[MAX_LINE];
} RunFiles;

// Lists the outputs, and the inputs that flags name. It is to be freed even after a failure.
bool files_open(RunFiles *files, unsigned command, const Options *options);
void files_free(RunFiles *files);

bool files_set_scene(RunFiles *files, const char *path);

// An lx_file_fn, for a RunFiles. It learns of further inputs, and refuses a write that would lose a file.
const char *files_on_access(void *files, lx_file_access access, const char *path);

// Each finds out now what would fail later, and prints why.
bool files_check_clashes(const RunFiles *files);
bool files_check_writable(RunFiles *files);

// Whether they name one regular file, or would once it is written. A null path names none.
bool is_same_file(const char *a, const char *b);

// A number that changes when the file is written, replaced or removed.
json_int_t file_stamp(const char *path);
