// Notices changes to the files that a scene is made from. It polls, which works on network disks too, and whether a
// program writes a file in place, renames another over it or points a link elsewhere.
#pragma once

#include "run.h"

#define WATCH_SECONDS 0.25

typedef struct Watch {
    json_t *named; // From a path to its file_stamp() at the start, for the files that the flags and the scene name.
    json_t *read;  // Likewise for every file that has been read since. It is RunFiles.inputs, and not owned.
    uint64_t last_hash; // Of all the stamps, at the last poll.
    double polled_at;
} Watch;

// It comes before the scene is loaded, so that no change is missed.
void watch_start(Watch *watch, Run *run);
void watch_free(Watch *watch);

// Whether a file has changed, and all have then stayed the same from one poll to the next.
bool watch_finds_change(Watch *watch);
