#include "bake/farm/shared_work.h"

#include "base/map.h"
#include "os/clock.h"
#include "os/path.h"

#include <inttypes.h>

#define PIECES_A_SHARD 4 // So that shards which start together end together.
#define MOST_PIECES 256
#define FEWEST_ITEMS_ON_CPU (1u << 10)
#define FEWEST_ITEMS_ON_GPU (1u << 16)
#define POLL_SECONDS 0.05
// A shard that holds a piece may have been suspended. It is given this long, and this many times what a piece takes.
#define PATIENCE_SECONDS 10
#define PATIENCE_PIECES 4

// Its name is hidden, so that `shards/*` matches only shards.
bool shared_folder_open(Context *cx, const char *path, const CheckpointHeader *header, SharedFolder *folder) {
    const uint64_t key[] = {header->fingerprint, header->device, header->shard_count, header->build};
    *folder =
        (SharedFolder){.path = os_path_format("%.*s.luxel-%016" PRIx64 ".shared", (int)(os_path_name(path) - path),
                                              path, hash_bytes(0, key, sizeof key)),
                       .header = *header};
    return folder->path || fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory");
}

void shared_folder_close(SharedFolder *folder) { os_path_free(&folder->path); }

static char *piece_path(const SharedFolder *folder, uint32_t piece) {
    return os_path_format("%s/%u", folder->path, piece);
}

void shared_folder_remove(Context *cx, const SharedFolder *folder) {
    Context attempt = context_fork(cx);
    if (!os_exists(folder->path) || !may_access_file(&attempt, LX_FILE_WRITE, folder->path)) return;
    for (uint32_t piece = 0;; piece++) {
        OS_PATH char *path = piece_path(folder, piece);
        if (!path || !os_exists(path)) break;
        checkpoint_file_remove(&attempt, path);
    }
    os_remove_folder(folder->path);
}

typedef struct Piece {
    uint32_t number, first, count;
} Piece;

static uint8_t *result_of(const SharedWork *work, uint32_t item) {
    return (uint8_t *)work->results + item * work->stride;
}

// A piece's file is a checkpoint file with one record.
static bool read_piece(Context *cx, const SharedFolder *folder, const SharedWork *work, Piece piece,
                       CheckpointFile *file) {
    OWNED Bytes bytes = {0};
    size_t size = piece.count * work->size;
    uint32_t number;
    if (file->header.fingerprint != folder->header.fingerprint || file->header.device != folder->header.device ||
        !checkpoint_file_read(cx, file, size, &number, &bytes) || number != piece.number || bytes.count != size)
        return false;
    for (uint32_t i = 0; i < piece.count; i++)
        memcpy(result_of(work, piece.first + i), &bytes.at[i * work->size], work->size);
    return true;
}

static bool write_piece(Context *cx, const SharedFolder *folder, const SharedWork *work, Piece piece,
                        CheckpointFile *file) {
    OWNED uint8_t *bytes = mem_alloc(cx, piece.count, work->size);
    for (uint32_t i = 0; bytes && i < piece.count; i++)
        memcpy(&bytes[i * work->size], result_of(work, piece.first + i), work->size);
    return bytes && checkpoint_file_restart(cx, file, folder->header, (Span){0}) &&
           checkpoint_file_append(cx, file, piece.number, (Span){bytes, piece.count * work->size});
}

typedef struct Sharing {
    const SharedFolder *folder;
    const SharedWork *work;
    double advanced_at, longest_piece; // Seconds.
} Sharing;

// Leaves `done` false if another shard is at work on the piece.
static bool get_piece(Context *cx, Sharing *sharing, Piece piece, bool *done) {
    const SharedWork *work = sharing->work;
    double start = os_clock_seconds();
    Context attempt = context_fork(cx);
    OS_PATH char *path = piece_path(sharing->folder, piece.number);
    SCOPED(checkpoint_file_close) CheckpointFile file = {0};
    bool busy = false, locked = path && checkpoint_file_try_to_write(&attempt, &file, path, &busy);
    if (busy && start - sharing->advanced_at < PATIENCE_SECONDS + PATIENCE_PIECES * sharing->longest_piece) return true;
    *done = true;
    if (!locked || !read_piece(&attempt, sharing->folder, work, piece, &file)) {
        if (!work->run(cx, work->user, piece.first, piece.count)) return false;
        if (locked) write_piece(&attempt, sharing->folder, work, piece, &file);
        sharing->longest_piece = fmax(sharing->longest_piece, os_clock_seconds() - start);
    }
    if (!busy) sharing->advanced_at = os_clock_seconds();
    return true;
}

static uint32_t piece_count(const CheckpointHeader *header, uint32_t items) {
    uint32_t fewest = header->device ? FEWEST_ITEMS_ON_GPU : FEWEST_ITEMS_ON_CPU;
    return minu(minu(PIECES_A_SHARD * header->shard_count, MOST_PIECES), (items + fewest - 1) / fewest);
}

bool share_work(Context *cx, SharedFolder *folder, Scheduler *scheduler, const SharedWork *work) {
    Context attempt = context_fork(cx);
    if (!work->count) return true;
    if (!folder->path || !may_access_file(&attempt, LX_FILE_WRITE, folder->path))
        return work->run(cx, work->user, 0, work->count);
    os_make_folder(folder->path);

    uint32_t pieces = piece_count(&folder->header, work->count), first_piece = folder->next_piece;
    uint32_t own = folder->header.shard * pieces / folder->header.shard_count;
    folder->next_piece += pieces;
    Sharing sharing = {folder, work, os_clock_seconds(), 0};
    for (bool done[MOST_PIECES] = {0};; os_sleep(POLL_SECONDS)) {
        for (uint32_t turn = 0; turn < pieces; turn++) {
            uint64_t i = (own + turn) % pieces;
            uint32_t first = (uint32_t)(i * work->count / pieces), end = (uint32_t)((i + 1) * work->count / pieces);
            if (!done[i] && !get_piece(cx, &sharing, (Piece){first_piece + (uint32_t)i, first, end - first}, &done[i]))
                return false;
        }
        if (!memchr(done, false, pieces)) return true;
        if (!scheduler_go_on(cx, scheduler)) return false;
    }
}
