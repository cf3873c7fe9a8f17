#include "bake/farm/checkpoint.h"

#include "bake/trace/blocks.h"
#include "os/clock.h"

#define SECONDS_BETWEEN_SAVES 5
#define TILES_BETWEEN_TRIMS 16

// Reads records, up to the first that is damaged or is not a block that the bake wants.
static bool read_blocks(Context *cx, Bake *bake, CheckpointFile *file, uint32_t *taken) {
    OWNED Bytes sums = {0};
    if (!finish_placing_probes(cx, bake)) return false;
    for (*taken = 0;; ++*taken) {
        uint64_t start = file->end;
        uint32_t block;
        if (!checkpoint_file_read(cx, file, largest_block_size(bake), &block, &sums)) return false;
        if (block >= bake->block_count || bake->block_states[block] != BLOCK_WANTED ||
            sums.count != block_size(bake, block) || !block_unpack(bake, block, sums.at)) {
            file->end = start;
            return true;
        }
        bake->block_states[block] = BLOCK_SAVED;
        if (*taken % TILES_BETWEEN_TRIMS == 0) spill_trim(&bake->spill);
    }
}

// Two devices agree only within noise, so a bake that another began would not end with the bytes of either.
static uint64_t device_hash(const Bake *bake) {
    const DeviceInfo *device = device_info(bake->device);
    return device->kind == LX_DEVICE_CPU ? 0 : hash_bytes(0, device->name, strlen(device->name));
}

static bool open_checkpoint(Context *cx, Bake *bake) {
    Checkpoint *checkpoint = &bake->checkpoint;
    CheckpointFile *file = &checkpoint->file;
    CheckpointHeader wanted = {
        .device = device_hash(bake), .shard = checkpoint->shard, .shard_count = checkpoint->shard_count};
    if (!checkpoint_file_open_to_write(cx, file, checkpoint->path) || !fingerprint_bake(cx, bake, &wanted.fingerprint))
        return false;

    const CheckpointHeader *found = &file->header;
    Span note = checkpoint->note;
    if (found->fingerprint != wanted.fingerprint || found->device != wanted.device || found->shard != wanted.shard ||
        found->shard_count != wanted.shard_count || found->note_size != note.size ||
        (note.size && memcmp(file->note.at, note.at, note.size) != 0)) {
        if (file->end)
            log_info(cx, "%s is of another scene, other options or another device, so the bake starts afresh",
                     checkpoint->path);
        return checkpoint_file_restart(cx, file, wanted, note);
    }
    uint32_t taken;
    if (!read_blocks(cx, bake, file, &taken)) return false;
    bake->report.resumed_blocks = taken;
    if (taken) log_info(cx, "Going on from %s, which has %u of %u blocks", checkpoint->path, taken, bake->block_count);
    return true;
}

static bool write_blocks(Context *cx, Bake *bake) {
    CheckpointFile *file = &bake->checkpoint.file;
    OWNED uint8_t *sums = NEW(cx, uint8_t, largest_block_size(bake));
    if (!sums || (!os_file_is_open(file->handle) && !open_checkpoint(cx, bake))) return false;
    for (uint32_t block = 0, written = 0; block < bake->block_count; block++) {
        if (bake->block_states[block] != BLOCK_TRACED) continue;
        block_pack(bake, block, sums);
        if (!checkpoint_file_append(cx, file, block, (Span){sums, block_size(bake, block)})) return false;
        bake->block_states[block] = BLOCK_SAVED;
        if (written++ % TILES_BETWEEN_TRIMS == 0) spill_trim(&bake->spill);
    }
    return checkpoint_file_sync(cx, file);
}

// After a failure of an optional checkpoint, the bake goes on with a warning.
static bool drop_checkpoint(Context *cx, Checkpoint *checkpoint) {
    if (checkpoint->essential || cx->error.status == LX_ERROR_OUT_OF_MEMORY) return false;
    log_warning(cx, "%s; the bake goes on with no checkpoint", cx->error.message);
    checkpoint_file_close(&checkpoint->file);
    checkpoint->path = NULL;
    return true;
}

bool checkpoint_resume(Context *cx, Bake *bake) {
    Checkpoint *checkpoint = &bake->checkpoint;
    checkpoint->saved_at = os_clock_seconds();
    if (!checkpoint->path || (!checkpoint->essential && !os_exists(checkpoint->path))) return true;
    if (!open_checkpoint(cx, bake)) return drop_checkpoint(cx, checkpoint);
    return checkpoint->shard_count == 1 ||
           shared_folder_open(cx, checkpoint->path, &checkpoint->file.header, &checkpoint->shared);
}

bool checkpoint_save(Context *cx, Bake *bake) {
    Checkpoint *checkpoint = &bake->checkpoint;
    if (!checkpoint->path || (!checkpoint->essential && !memchr(bake->block_states, BLOCK_TRACED, bake->block_count)))
        return true;
    bool saved = write_blocks(cx, bake) || drop_checkpoint(cx, checkpoint);
    checkpoint->saved_at = os_clock_seconds();
    return saved;
}

bool checkpoint_save_if_due(Context *cx, Bake *bake) {
    return os_clock_seconds() - bake->checkpoint.saved_at < SECONDS_BETWEEN_SAVES || checkpoint_save(cx, bake);
}

void checkpoint_close(Checkpoint *checkpoint) {
    checkpoint_file_close(&checkpoint->file);
    shared_folder_close(&checkpoint->shared);
}

static bool same_bake(const CheckpointHeader *a, const CheckpointHeader *b) {
    return a->fingerprint == b->fingerprint && a->shard_count == b->shard_count;
}

// The index of a header of the bake that most shards belong to (Boyer and Moore's majority vote).
static uint32_t find_majority(const CheckpointHeader *headers, uint32_t count) {
    uint32_t candidate = 0, lead = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (lead == 0) candidate = i;
        if (same_bake(&headers[i], &headers[candidate]))
            lead++;
        else
            lead--;
    }
    return candidate;
}

bool check_shard_set(Context *cx, const char *const *paths, uint32_t count) {
    OWNED CheckpointHeader *headers = NEW(cx, CheckpointHeader, count);
    if (!headers) return false;
    for (uint32_t i = 0; i < count; i++) {
        SCOPED(checkpoint_file_close) CheckpointFile file = {0};
        if (!checkpoint_file_open(cx, &file, paths[i])) return false;
        headers[i] = file.header;
    }

    uint32_t model = find_majority(headers, count), shards = headers[model].shard_count;
    OWNED Map path_by_shard = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!same_bake(&headers[i], &headers[model]))
            return fail(cx, LX_ERROR_BAD_FILE,
                        "%s: is a shard of another bake than %s: the scene, the options or the number of shards differ",
                        paths[i], paths[model]);
        uint32_t earlier = map_get(&path_by_shard, headers[i].shard);
        if (earlier != MAP_ABSENT)
            return fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s: is shard %u/%u, and so is %s", paths[i],
                        headers[i].shard + 1, shards, paths[earlier]);
        if (!map_put(cx, &path_by_shard, headers[i].shard, i)) return false;
    }
    if (count == shards) return true;
    uint32_t missing = 0;
    while (map_get(&path_by_shard, missing) != MAP_ABSENT) missing++;
    if (count + 1 == shards) return fail(cx, LX_ERROR_NOT_FOUND, "shard %u/%u is missing", missing + 1, shards);
    return fail(cx, LX_ERROR_NOT_FOUND, "shard %u/%u is missing, and %u more", missing + 1, shards, shards - count - 1);
}

bool read_shards(Context *cx, Bake *bake, const char *const *paths, uint32_t count) {
    uint64_t fingerprint;
    if (!fingerprint_bake(cx, bake, &fingerprint)) return false;
    for (uint32_t i = 0; i < count; i++) {
        SCOPED(checkpoint_file_close) CheckpointFile file = {0};
        if (!checkpoint_file_open(cx, &file, paths[i])) return false;
        if (file.header.fingerprint != fingerprint || file.header.shard_count != count)
            return fail(cx, LX_ERROR_BAD_FILE, "%s: was traced from another scene or other options%s", paths[i],
                        file.header.device == device_hash(bake) ? ""
                                                                : ", or its device unwrapped the scene differently");
        uint32_t taken;
        if (!share_blocks(cx, bake, file.header.shard, count) || !read_blocks(cx, bake, &file, &taken)) return false;
        if (memchr(bake->block_states, BLOCK_WANTED, bake->block_count))
            return fail(cx, LX_ERROR_BAD_FILE, "%s: is cut off or damaged", paths[i]);
    }
    return true;
}

void remove_outdated_work(Context *cx, const Checkpoint *checkpoint, const char *path,
                          const CheckpointHeader *replaced) {
    const CheckpointHeader *own = &checkpoint->file.header;
    if (same_bake(replaced, own) && replaced->device == own->device) return;
    Context attempt = context_fork(cx);
    SCOPED(shared_folder_close) SharedFolder folder = {0};
    if (shared_folder_open(&attempt, path, replaced, &folder)) shared_folder_remove(cx, &folder);
}

void remove_shared_work(Context *cx, const char *const *paths, uint32_t count) {
    Context attempt = context_fork(cx);
    for (uint32_t i = 0; i < count; i++) {
        SCOPED(checkpoint_file_close) CheckpointFile file = {0};
        SCOPED(shared_folder_close) SharedFolder folder = {0};
        if (checkpoint_file_open(&attempt, &file, paths[i]) &&
            shared_folder_open(&attempt, paths[i], &file.header, &folder))
            shared_folder_remove(cx, &folder);
    }
}
