// Sharing a bake among machines. Each traces a shard of the same world with the same options, and one merges them.
// The result has the bytes of a single bake.
//
// Units: as in bake.h. Sizes are bytes.
// Ownership: shards are files, and yours to remove. Paths and notes are read only during the call.
// Threads: one call at a time on an app, from any thread. Shards may be traced at once by separate apps or processes.
#ifndef LUXEL_FARM_H
#define LUXEL_FARM_H

#include <luxel/bake.h>

// One share of a bake, and its file.
typedef struct lx_shard {
    uint32_t struct_size; // Set by LX_DESC.
    uint32_t index;       // Which share, from 1 to `count`. Default: 1.
    uint32_t count;       // How many shares the bake has, up to 65536. Default: 1.
    uint32_t note_size;   // The size of `note`, in bytes, up to 2^20.
    const void *note;     // Kept in the file for whoever merges: how to rebuild the world, say. May be null.
    const char *path;     // The shard's file.
} lx_shard;
#define lx_shard_DEFAULTS LX_SIZED(lx_shard), .index = 1, .count = 1

// Traces one share of a bake into a file, and leaves the world as it is. Until it is whole the file has ".checkpoint"
// after its name, and the same call goes on from there. It replaces no file but a shard. Shards in one folder share the
// work that all need through a folder that they make there, which merging removes. `options` and `report` may be null.
LX_API lx_status lx_bake_shard(lx_app *app, const lx_bake_options *options, const lx_shard *shard,
                               lx_bake_report *report);

// Sets `index`, `count` and `note_size` from the file at `shard->path`, and copies the note if `capacity` can hold it.
LX_API lx_status lx_read_shard(lx_app *app, lx_shard *shard, void *note, size_t capacity);

// Refuses any but one whole set of one bake's shards, in any order, and names one that is missing, doubled or foreign.
LX_API lx_status lx_check_shards(lx_app *app, const char *const *paths, uint32_t count);

// Combines the shards, filters the result, and lights the world as lx_bake_all() would have. `options` and `report` may
// be null.
LX_API lx_status lx_merge_shards(lx_app *app, const lx_bake_options *options, const char *const *paths, uint32_t count,
                                 lx_bake_report *report);

// Removes the checkpoint of a bake whose result is safe. A file that is missing, is no checkpoint or is being written
// by another bake is left alone, and that is no failure.
LX_API lx_status lx_remove_checkpoint(lx_app *app, const char *path);

#endif
