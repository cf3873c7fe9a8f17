// Saving a bake's blocks as they are traced, and reading them back: from a checkpoint, or from shards.
#pragma once

#include "bake/farm/shared_work.h"

typedef struct Bake Bake;

typedef struct Checkpoint {
    const char *path; // Or null for none.
    uint32_t shard, shard_count;
    Span note;
    bool essential; // Whether a failure to write it fails the bake, or is a warning.
    CheckpointFile file;
    double saved_at;
    SharedFolder shared;
} Checkpoint;

// Reads the blocks of the bake's checkpoint, if there is one and it is of this bake.
bool checkpoint_resume(Context *cx, Bake *bake);

// Saves the blocks traced since the last time. checkpoint_save_if_due() does so only every few seconds.
bool checkpoint_save(Context *cx, Bake *bake);
bool checkpoint_save_if_due(Context *cx, Bake *bake);

void checkpoint_close(Checkpoint *checkpoint);

// Refuses any but one whole set of one bake's shards, naming what is missing, doubled or foreign.
bool check_shard_set(Context *cx, const char *const *paths, uint32_t count);
bool read_shards(Context *cx, Bake *bake, const char *const *paths, uint32_t count);
// Removes the work that the shard `replaced` shared, unless the checkpoint, which has taken its `path`, shares it too.
void remove_outdated_work(Context *cx, const Checkpoint *checkpoint, const char *path,
                          const CheckpointHeader *replaced);
// Removes the work that the shards shared, which nothing needs once they have been merged.
void remove_shared_work(Context *cx, const char *const *paths, uint32_t count);
