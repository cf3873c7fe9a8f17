// Work that every shard needs whole, such as filling the irradiance cache. It is cut into pieces, each a file in a
// folder beside the shards. The first shard to lock a piece does it, and the others read it.
//
// A piece has the same bytes whoever does it, so the files only save time. A shard does for itself any piece that it
// cannot read, which lets shards run in any order, at once or one at a time, and on machines that share no folder.
#pragma once

#include "bake/farm/checkpoint_file.h"
#include "bake/scheduler.h"

// All zeros is that of a bake with no shards.
typedef struct SharedFolder {
    char *path;              // From os_path_format().
    CheckpointHeader header; // Of the shard.
    uint32_t next_piece;     // Every shard shares the same work, in the same order.
} SharedFolder;

// Finds the folder of the shard at `path`, which has that header. It is made when it is first needed.
bool shared_folder_open(Context *cx, const char *path, const CheckpointHeader *header, SharedFolder *folder);
void shared_folder_close(SharedFolder *folder);
void shared_folder_remove(Context *cx, const SharedFolder *folder); // As far as it can.

typedef struct SharedWork {
    uint32_t count;      // Of items.
    void *results;       // For each item `size` bytes, which hold only floats.
    size_t size, stride; // The second is from one item's result to the next.
    bool (*run)(Context *cx, void *user, uint32_t first, uint32_t count); // Gives some items their results.
    void *user;
} SharedWork;

// Gives every item its result. It fails only if `run` does, memory runs out or the user cancels.
bool share_work(Context *cx, SharedFolder *folder, Scheduler *scheduler, const SharedWork *work);
