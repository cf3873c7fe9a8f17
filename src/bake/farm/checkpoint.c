#include "bake/farm/checkpoint.h"

#include "bake/trace/blocks.h"

#include <unistd.h>

#define SECONDS_BETWEEN_SAVES 5
#define MOST_BLOCK_BYTES \
    ((size_t)ATLAS_TILE_SIZE * ATLAS_TILE_SIZE * (sizeof(DenoiserFeatures) + BAKE_PASSES * sizeof(Float4)))
#define TILES_BETWEEN_TRIMS 16

// Takes the records that are wanted, up to the first that is not sound.
static bool read_blocks(Context *cx, Bake *bake, Journal *journal, uint32_t *taken) {
    OWNED Bytes sums = {0};
    for (*taken = 0;; ++*taken) {
        uint64_t start = journal->end;
        uint32_t block;
        if (!journal_read(cx, journal, MOST_BLOCK_BYTES, &block, &sums)) return false;
        if (block >= bake->block_count || bake->block_states[block] != BLOCK_WANTED ||
            sums.count != block_size(bake, block) || !block_unpack(bake, block, sums.at)) {
            journal->end = start;
            return true;
        }
        bake->block_states[block] = BLOCK_SAVED;
        if (*taken % TILES_BETWEEN_TRIMS == 0) spill_trim(&bake->scratch);
    }
}

// Two devices agree only within noise, so a bake that another began would not end with the bytes of either.
static uint64_t device_hash(const Bake *bake) {
    const DeviceInfo *device = device_info(bake->device);
    return device->kind == LX_DEVICE_CPU ? 0 : hash_bytes(0, device->name, strlen(device->name));
}

static bool open_journal(Context *cx, Bake *bake) {
    Checkpoint *checkpoint = &bake->checkpoint;
    Journal *journal = &checkpoint->journal;
    JournalHeader wanted = {
        .device = device_hash(bake), .shard = checkpoint->shard, .shard_count = checkpoint->shard_count};
    if (!journal_open_to_write(cx, journal, checkpoint->path) || !fingerprint_bake(cx, bake, &wanted.fingerprint))
        return false;

    const JournalHeader *found = &journal->header;
    Span note = checkpoint->note;
    if (found->fingerprint != wanted.fingerprint || found->device != wanted.device || found->shard != wanted.shard ||
        found->shard_count != wanted.shard_count || found->note_size != note.size ||
        (note.size && memcmp(journal->note.at, note.at, note.size) != 0)) {
        if (journal->end)
            log_info(cx, "%s is of another scene, other options or another device, so the bake starts afresh",
                     checkpoint->path);
        return journal_restart(cx, journal, wanted, note);
    }
    uint32_t taken;
    if (!read_blocks(cx, bake, journal, &taken)) return false;
    bake->report.resumed_blocks = taken;
    if (taken) log_info(cx, "Going on from %s, which has %u of %u blocks", checkpoint->path, taken, bake->block_count);
    return true;
}

static bool write_blocks(Context *cx, Bake *bake) {
    Journal *journal = &bake->checkpoint.journal;
    OWNED uint8_t *sums = NEW(cx, uint8_t, MOST_BLOCK_BYTES);
    if (!sums || (journal->file < 0 && !open_journal(cx, bake))) return false;
    for (uint32_t block = 0, written = 0; block < bake->block_count; block++) {
        if (bake->block_states[block] != BLOCK_TRACED) continue;
        block_pack(bake, block, sums);
        if (!journal_append(cx, journal, block, (Span){sums, block_size(bake, block)})) return false;
        bake->block_states[block] = BLOCK_SAVED;
        if (written++ % TILES_BETWEEN_TRIMS == 0) spill_trim(&bake->scratch);
    }
    return journal_sync(cx, journal);
}

// A bake is worth more than its checkpoint.
static bool do_without(Context *cx, Checkpoint *checkpoint) {
    if (checkpoint->essential || cx->error.status == LX_ERROR_OUT_OF_MEMORY) return false;
    log_warning(cx, "%s; the bake goes on with no checkpoint", cx->error.message);
    journal_close(&checkpoint->journal);
    checkpoint->path = NULL;
    return true;
}

bool checkpoint_resume(Context *cx, Bake *bake) {
    Checkpoint *checkpoint = &bake->checkpoint;
    checkpoint->saved_at = clock_seconds();
    if (!checkpoint->path || (!checkpoint->essential && access(checkpoint->path, F_OK) != 0)) return true;
    return open_journal(cx, bake) || do_without(cx, checkpoint);
}

bool checkpoint_save(Context *cx, Bake *bake) {
    Checkpoint *checkpoint = &bake->checkpoint;
    if (!checkpoint->path || (!checkpoint->essential && !memchr(bake->block_states, BLOCK_TRACED, bake->block_count)))
        return true;
    bool saved = write_blocks(cx, bake) || do_without(cx, checkpoint);
    checkpoint->saved_at = clock_seconds();
    return saved;
}

bool checkpoint_keep_up(Context *cx, Bake *bake) {
    return clock_seconds() - bake->checkpoint.saved_at < SECONDS_BETWEEN_SAVES || checkpoint_save(cx, bake);
}

static bool same_bake(const JournalHeader *a, const JournalHeader *b) {
    return a->fingerprint == b->fingerprint && a->shard_count == b->shard_count;
}

// One of the bake to which most belong.
static uint32_t commonest(const JournalHeader *headers, uint32_t count) {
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
    OWNED JournalHeader *headers = NEW(cx, JournalHeader, count);
    if (!headers) return false;
    for (uint32_t i = 0; i < count; i++) {
        SCOPED(journal_close) Journal journal = JOURNAL_CLOSED;
        if (!journal_open(cx, &journal, paths[i])) return false;
        headers[i] = journal.header;
    }

    uint32_t model = commonest(headers, count), shards = headers[model].shard_count;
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
        SCOPED(journal_close) Journal journal = JOURNAL_CLOSED;
        if (!journal_open(cx, &journal, paths[i])) return false;
        if (journal.header.fingerprint != fingerprint || journal.header.shard_count != count)
            return fail(cx, LX_ERROR_BAD_FILE, "%s: was traced from another scene or other options%s", paths[i],
                        journal.header.device == device_hash(bake) ? ""
                                                                   : ", or its device laid the scene out differently");
        uint32_t taken;
        if (!share_blocks(cx, bake, journal.header.shard, count) || !read_blocks(cx, bake, &journal, &taken))
            return false;
        if (memchr(bake->block_states, BLOCK_WANTED, bake->block_count))
            return fail(cx, LX_ERROR_BAD_FILE, "%s: is cut off or damaged", paths[i]);
    }
    return true;
}
