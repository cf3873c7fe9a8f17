#include "api/load_queue.h"

#include "base/pool.h"
#include "os/thread.h"

typedef enum LoadState { LOAD_WAITING, LOAD_RUNNING, LOAD_DONE } LoadState;

typedef struct Load {
    struct Load *next; // Among those that are waiting.
    _Atomic LoadState state;
    const AssetKind *kind;
    lx_source source;        // The program's, with a path of its own.
    lx_load_options options; // Likewise.
    bool has_read;           // The source, into `file`.
    bool builds_trees;
    Bytes file, companion;
    OsMutex source_lock; // Held while the program's bytes or its callback are in use, and to cancel.
    Task task;
    Context cx;
    void *asset; // Held, or null.
    GeometryTrees trees;
    lx_error error;    // Of a companion that was found and could not be copied.
    bool is_abandoned; // It was cancelled as it ran, so the thread is to free it.
} Load;

struct LoadQueue {
    IdTable ids;
    OsThread thread;
    Pool *pool;   // Its own, so that a frame never waits for a worker that is loading.
    OsMutex lock; // Guards what follows, and the loads' links and changes of state.
    OsCondition changed;
    Load *first, *last;
    bool closing;
};

static Load *load_at(const LoadQueue *queue, Id id) { return queue->ids.slots.at[id.index].object; }

static void load_free(Load *load) {
    geometry_trees_free(&load->trees);
    release(load->asset);
    mem_free((char *)load->source.path);
    mem_free((char *)load->options.settings_path);
    mem_free((char *)load->options.uri_root);
    array_free(&load->file);
    array_free(&load->companion);
    mem_free(load->task.log);
    mem_free(load);
}

static bool read_source(Context *cx, Load *load) {
    return load->has_read = source_read(cx, &load->source, load->kind->limit(load->source.path), &load->file);
}

// Copies what the program finds, since it may cancel the load, and free the bytes, as soon as the lock is open.
static const void *find_companion(void *user, const char *path, uint64_t *size) {
    Load *load = user;
    Context cx = context_fork(&load->cx);
    os_mutex_lock(&load->source_lock);
    lx_source found = {.path = path};
    if (!load->task.cancelled) found.data = load->source.find_file(load->source.find_file_user, path, &found.size);
    load->companion.count = 0;
    bool copied = found.data && source_read(&cx, &found, SIZE_MAX, &load->companion);
    if (found.data && !copied) load->error = cx.error;
    os_mutex_unlock(&load->source_lock);
    *size = load->companion.count;
    return copied ? load->companion.at : NULL;
}

static void run(Load *load) {
    bool borrows = !load->has_read && load->source.data;
    if (borrows) os_mutex_lock(&load->source_lock);
    bool has_read = !load->task.cancelled && (load->has_read || read_source(&load->cx, load));
    if (borrows) os_mutex_unlock(&load->source_lock);
    lx_source source = load->source;
    source.find_file = source.find_file ? find_companion : NULL;
    source.find_file_user = load;
    if (has_read) load->asset = load->kind->decode(&load->cx, &source, &load->file, &load->options);
    if (load->asset && load->builds_trees && !load->kind->build_trees(&load->cx, load->asset, &load->trees))
        release(TAKE(load->asset));
    builder_destroy(TAKE(load->trees.builder));
    array_free(&load->file);
    array_free(&load->companion);
}

static void take_from_queue(LoadQueue *queue, Load *load) {
    Load *before = NULL;
    for (Load *other = queue->first; other != load; other = other->next) before = other;
    *(before ? &before->next : &queue->first) = load->next;
    if (queue->last == load) queue->last = before;
}

static void work(void *user) {
    LoadQueue *queue = user;
    os_thread_lower_priority();
    os_mutex_lock(&queue->lock);
    while (!queue->closing) {
        Load *load = queue->first;
        if (!load) {
            os_condition_wait(&queue->changed, &queue->lock);
            continue;
        }
        take_from_queue(queue, load);
        load->state = LOAD_RUNNING;
        os_mutex_unlock(&queue->lock);
        run(load);
        os_mutex_lock(&queue->lock);
        load->state = LOAD_DONE;
        os_condition_wake_all(&queue->changed);
        if (!load->is_abandoned) continue;
        os_mutex_unlock(&queue->lock);
        load_free(load);
        os_mutex_lock(&queue->lock);
    }
    os_mutex_unlock(&queue->lock);
}

LoadQueue *load_queue_create(Context *cx) {
    OWNED LoadQueue *queue = NEW(cx, LoadQueue, 1);
    if (!queue || !(queue->pool = pool_create_background(cx))) return NULL;
    if (os_thread_start(&queue->thread, work, queue)) return TAKE(queue);
    pool_destroy(queue->pool);
    error_set(cx, LX_ERROR_OUT_OF_MEMORY, "could not start a thread to load on");
    return NULL;
}

void load_queue_destroy(LoadQueue *queue) {
    if (!queue) return;
    os_mutex_lock(&queue->lock);
    queue->closing = true;
    os_condition_wake_all(&queue->changed);
    os_mutex_unlock(&queue->lock);
    for (uint32_t i = 0; i < queue->ids.slots.count; i++)
        if (queue->ids.slots.at[i].object) load_cancel(queue, (Id){i, queue->ids.slots.at[i].generation});
    os_thread_join(&queue->thread);
    pool_destroy(queue->pool);
    array_free(&queue->ids.slots);
    mem_free(queue);
}

// Null stays null.
static bool copy_string(Context *cx, const char *text, const char **copy) {
    return !text || (*copy = mem_string(cx, text));
}

bool load_start(Context *cx, LoadQueue *queue, const AssetKind *kind, const lx_source *source,
                const lx_load_options *options, bool builds_trees, Id *id) {
    Load *load = NEW(cx, Load, 1);
    if (!load) return false;
    *load = (Load){.kind = kind, .source = *source, .options = *options, .cx = context_fork(cx)};
    load->builds_trees = builds_trees && kind->build_trees;
    load->cx.pool = queue->pool;
    load->cx.task = &load->task;
    load->source.path = load->options.settings_path = load->options.uri_root = NULL;
    if (!copy_string(cx, source->path, &load->source.path) ||
        !copy_string(cx, options->settings_path, &load->options.settings_path) ||
        !copy_string(cx, options->uri_root, &load->options.uri_root) ||
        (source->data && !source->borrowed && !read_source(cx, load)) || !id_add(cx, &queue->ids, load, id)) {
        load_free(load);
        return false;
    }
    os_mutex_lock(&queue->lock);
    *(queue->last ? &queue->last->next : &queue->first) = load;
    queue->last = load;
    os_condition_wake_all(&queue->changed);
    os_mutex_unlock(&queue->lock);
    return true;
}

const AssetKind *load_kind(const LoadQueue *queue, Id id) {
    const Load *load = queue ? id_find(&queue->ids, id) : NULL;
    return load ? load->kind : NULL;
}

bool load_is_done(const LoadQueue *queue, Id id) { return load_at(queue, id)->state == LOAD_DONE; }

// One that has not begun goes ahead of the others that are waiting.
void *load_finish(Context *cx, LoadQueue *queue, Id id, GeometryTrees *trees) {
    Load *load = load_at(queue, id);
    id_remove(&queue->ids, id);
    bool waits = load->state != LOAD_DONE;
    if (waits) pool_use_every_thread(queue->pool, true);
    os_mutex_lock(&queue->lock);
    if (load->state == LOAD_WAITING && load != queue->first) {
        take_from_queue(queue, load);
        load->next = queue->first;
        queue->first = load;
    }
    while (load->state != LOAD_DONE) os_condition_wait(&queue->changed, &queue->lock);
    os_mutex_unlock(&queue->lock);
    if (waits) pool_use_every_thread(queue->pool, false);

    log_task(cx, &load->task);
    void *asset = load->error.status ? NULL : TAKE(load->asset);
    if (!asset) cx->error = load->error.status ? load->error : load->cx.error;
    if (asset && load->builds_trees && !geometry_trees_take(cx, trees, &load->trees)) release(TAKE(asset));
    load_free(load);
    return asset;
}

void load_cancel(LoadQueue *queue, Id id) {
    Load *load = load_at(queue, id);
    id_remove(&queue->ids, id);
    os_mutex_lock(&load->source_lock);
    load->task.cancelled = true;
    os_mutex_unlock(&load->source_lock);
    os_mutex_lock(&queue->lock);
    bool is_running = load->is_abandoned = load->state == LOAD_RUNNING;
    if (load->state == LOAD_WAITING) take_from_queue(queue, load);
    os_mutex_unlock(&queue->lock);
    if (!is_running) load_free(load);
}
