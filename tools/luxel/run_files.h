// The files that a run reads and writes. No output may replace an input or another output, by any of its names.
#pragma once

#include "flags.h"
#include "outputs.h"
#include "terminal.h"

typedef enum OutputKind {
    OUTPUT_REPORT, // The one that the library does not write.
    OUTPUT_BAKE,   // It may replace the scene, since it holds all that the scene did.
    OUTPUT_SHARD,
    OUTPUT_CHECKPOINT,
    OUTPUT_PICTURE,
    OUTPUT_EXPORT,
    OUTPUT_KINDS
} OutputKind;

typedef struct RunFiles {
    Path outputs[OUTPUT_KINDS]; // Empty where the flags name none.
    Path scene;     // Absolute, as the inputs are, since a merge reads from another folder than it writes to.
    json_t *inputs; // Its keys are the paths of all that has been read.
    char refusal[MAX_LINE];
} RunFiles;

// Lists the outputs, and the inputs that flags name. It is to be freed even after a failure.
bool files_open(RunFiles *files, unsigned command, const Options *options);
void files_free(RunFiles *files);

void files_set_scene(RunFiles *files, const char *path);

// An lx_file_fn, for a RunFiles. It learns of further inputs, and refuses a write that would lose a file.
const char *files_on_access(void *files, lx_file_access access, const char *path);

// Each finds out now what would fail later, and prints why.
bool files_check_clashes(const RunFiles *files);
bool files_check_writable(const RunFiles *files);

Path checkpoint_path(const Options *options);
Path demo_path(const Options *options, const char *extension); // `extension` has its dot.
