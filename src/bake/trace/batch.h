// A batch: the texels of some tiles, or a run of cache entries, with their sums on the host and the device.
#pragma once

#include "bake/trace/allocation.h"
#include "bake/trace/blocks.h"
#include "base/pool.h"
#include "os/thread.h"

#define PART_SAMPLES 32u // A texel that takes more is traced in parts.
#define MOST_PARTS_A_TEXEL (MOST_ADAPTIVE_SAMPLES / PART_SAMPLES)

typedef struct BatchedTile {
    uint32_t block;
    uint32_t first, count; // Of the batch's texels.
    bool finishes;         // No later swap has texels in it.
} BatchedTile;

// Two threads may each work on a batch. One at a time has this lock, and with it the device and all that changes in the
// bake. It gives the lock up while it works on its own tiles, so a GPU has the other's batch to trace meanwhile.
typedef struct BatchLock {
    OsMutex mutex;
    lx_progress_fn progress; // The scheduler's, which only the caller's thread may run.
} BatchLock;

typedef struct TileBatch {
    Bake *bake;
    BatchLock *lock;
    bool on_side_thread;
    uint32_t capacity; // In texels.
    Buffer texels, features, disks, sums;
    TexelSample *host_texels;
    DenoiserFeatures *host_features;
    Float4 *host_sums;

    ARRAY(BatchedTile) tiles;
    uint32_t texel_count;

    // Only an adaptive bake has these.
    SampleCounts counts;
    uint32_t part_capacity;
    TexelPart *host_parts;
    Buffer parts, part_sums;
} TileBatch;

// `batch` starts as all zeros, and is to be freed even after a failure.
bool batch_open(Context *cx, TileBatch *batch, Bake *bake);
void batch_free(TileBatch *batch);
uint64_t batch_bytes(const TileBatch *batch); // On the host and the device.

void batch_lock(const TileBatch *batch);
void batch_unlock(const TileBatch *batch);
bool for_each_batched_tile(Context *cx, TileBatch *batch, Job job); // On all threads, and without the lock.

// The sums of a batch lie in layers, each with BAKE_PASSES for a texel: all light, each light group, each shadowmask,
// and then ambient occlusion.
static inline uint32_t light_layers(const Bake *bake) { return 1 + light_group_count(bake); }
static inline uint32_t group_layer(const Bake *bake, uint32_t group) { return light_group_count(bake) ? 1 + group : 0; }
static inline uint32_t shadowmask_layer(const Bake *bake, uint32_t index) { return light_layers(bake) + index; }
static inline uint32_t occlusion_layer(const Bake *bake) { return shadowmask_layer(bake, bake->shadowmask_count); }

// Where a texel's sums start, in a batch of `count`.
static inline size_t sums_at(uint32_t layer, size_t count, size_t texel) {
    return BAKE_PASSES * (layer * count + texel);
}

bool send_texels(Context *cx, const TileBatch *batch, size_t count); // Also clears their sums.
bool fetch_features(Context *cx, const TileBatch *batch, size_t count);
bool fetch_sums(Context *cx, const TileBatch *batch, size_t count); // And the features.

TexelArgs args_for(const TileBatch *batch, uint32_t count, uint32_t layer);

// Each runs a kernel for `samples` samples, which may be none. The work's arguments are TexelArgs.
bool trace_samples(Context *cx, Bake *bake, const Work *work, uint32_t samples);
bool bake_direct(Context *cx, Bake *bake, TexelArgs *args, uint32_t count, uint32_t samples);
bool bake_indirect(Context *cx, Bake *bake, TexelArgs *args, uint32_t count, uint32_t samples);

// What is to be traced, in units of a texel's path.
typedef struct Progress {
    double done, total;
} Progress;

#define PLACING_COST 8 // Of a texel or a cache entry.

static inline bool announce(Context *cx, Bake *bake, Progress progress) {
    return scheduler_announce(cx, &bake->scheduler, "trace",
                              lerp(0.03f, 0.88f, (float)(progress.done / progress.total)));
}
