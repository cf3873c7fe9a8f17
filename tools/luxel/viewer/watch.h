// Notices changes to the files that a scene is made from. Asking the file system now and then works on a network's
// disks too, and whether a program writes a file in place, renames another over it or points a link elsewhere.
#pragma once

#include "flags.h"

#include <jansson.h>

#define WATCH_SECONDS 0.25

typedef struct Watch {
    json_t *paths;
    uint64_t loaded, seen; // Stamps of all the files: as they were read, and at the latest look.
    double seen_at;
} Watch;

// Takes the files as they are now for those that are loaded. It comes before they are read, so no change is missed.
void watch_start(Watch *watch, const Options *options);
void watch_free(Watch *watch);

// Whether they have changed, and have then lain still from one look to the next.
bool watch_finds_change(Watch *watch);
