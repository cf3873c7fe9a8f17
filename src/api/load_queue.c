#include "api/load_queue.h"

#include "base/pool.h"
#include "os/clock.h"
#include "os/thread.h"

#define IDLE_SECONDS 0.25 // A program that polls for so long, and draws no frame, is waiting for the load alone.

typedef enum LoadState { LOAD_WAITING, LOAD_RUNNING, LOAD_SENDING, LOAD_DONE } LoadState;

typedef struct Load {
    struct Load *next; // Among those that are waiting, or sending.
    _Atomic LoadState state;
    const AssetKind *kind;
    lx_source source;        // The program's, with a path of its own.
    lx_load_options options; // Likewise.
    bool has_read;           // The source, into `file`.
    bool builds_trees, preloads;
    DeviceInfo device; // If it preloads.
    Bytes file, companion;
    OsMutex source_lock; // Held while the program's bytes or its callback are in use, and to cancel.
    Task task;
    Context cx;
    void *asset; // Held, or null.
    GeometryTrees trees;
    Preload *preload;  // Or null.
    lx_error error;    // Of a companion that was found and could not be copied.
    bool is_abandoned; // It was cancelled as it ran, so the thread is to free it.
} Load;

typedef struct LoadList {
    Load *first, *last;
} LoadList;

struct LoadQueue {
    IdTable ids;
    OsThread thread;
    double polled_at; // When a load that is sending was first polled since the latest frame, or 0.
    Pool *pool;       // Its own, so that a frame never waits for a worker that is loading.
    OsMutex lock;     // Guards what follows, and the loads' links and changes of state.
    OsCondition changed;
    LoadList waiting, sending;
    bool closing;
};

static Load *load_at(const LoadQueue *queue, Id id) { return queue->ids.slots.at[id.index].object; }

static void load_free(Load *load) {
    preload_free(load->preload);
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
    if (load->asset && load->preloads && !(load->preload = load->kind->preload(&load->cx, &load->device, load->asset)))
        release(TAKE(load->asset));
}

static void append(LoadList *list, Load *load) {
    load->next = NULL;
    *(list->last ? &list->last->next : &list->first) = load;
    list->last = load;
}

static void take_from(LoadList *list, Load *load) {
    Load *before = NULL;
    for (Load *other = list->first; other != load; other = other->next) before = other;
    *(before ? &before->next : &list->first) = load->next;
    if (list->last == load) list->last = before;
}

static void work(void *user) {
    LoadQueue *queue = user;
    os_thread_lower_priority();
    os_mutex_lock(&queue->lock);
    while (!queue->closing) {
        Load *load = queue->waiting.first;
        if (!load) {
            os_condition_wait(&queue->changed, &queue->lock);
            continue;
        }
        take_from(&queue->waiting, load);
        load->state = LOAD_RUNNING;
        os_mutex_unlock(&queue->lock);
        run(load);
        os_mutex_lock(&queue->lock);
        bool is_abandoned = load->is_abandoned, sends = load->preload && !is_abandoned;
        if (sends) append(&queue->sending, load);
        load->state = sends ? LOAD_SENDING : LOAD_DONE;
        os_condition_wake_all(&queue->changed);
        if (!is_abandoned) continue; // It is the program's now.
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
                const lx_load_options *options, bool builds_trees, const DeviceInfo *device, Id *id) {
    Load *load = NEW(cx, Load, 1);
    if (!load) return false;
    *load = (Load){.kind = kind, .source = *source, .options = *options, .cx = context_fork(cx)};
    load->builds_trees = builds_trees && kind->build_trees;
    load->preloads = device && kind->preload;
    if (device) load->device = *device;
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
    append(&queue->waiting, load);
    os_condition_wake_all(&queue->changed);
    os_mutex_unlock(&queue->lock);
    return true;
}

const AssetKind *load_kind(const LoadQueue *queue, Id id) {
    const Load *load = queue ? id_find(&queue->ids, id) : NULL;
    return load ? load->kind : NULL;
}

bool load_is_done(LoadQueue *queue, Id id, bool has_frames) {
    LoadState state = load_at(queue, id)->state;
    if (state != LOAD_SENDING) return state == LOAD_DONE;
    double now = os_clock_seconds();
    if (queue->polled_at == 0) queue->polled_at = now;
    return !has_frames || now - queue->polled_at > IDLE_SECONDS;
}

static Load *first_sending(LoadQueue *queue) {
    os_mutex_lock(&queue->lock);
    Load *load = queue->sending.first;
    os_mutex_unlock(&queue->lock);
    return load;
}

// Returns whether that is over. `scene` may be null.
static bool send_some(Context *cx, LoadQueue *queue, Load *load, GpuScene *scene, PreloadBudget *budget) {
    Context attempt = context_fork(cx);
    bool is_done;
    if (scene && preload_step(&attempt, load->preload, scene, budget, &is_done) && !is_done) return false;
    preload_free(TAKE(load->preload));
    os_mutex_lock(&queue->lock);
    take_from(&queue->sending, load);
    load->state = LOAD_DONE;
    os_mutex_unlock(&queue->lock);
    return true;
}

void loads_step(Context *cx, LoadQueue *queue, GpuScene *scene) {
    if (!queue) return;
    PreloadBudget budget = preload_budget(scene);
    for (Load *load = first_sending(queue); load && send_some(cx, queue, load, scene, &budget);)
        load = first_sending(queue);
    queue->polled_at = 0;
}

void loads_leave_scene(LoadQueue *queue) {
    Load *load = queue ? first_sending(queue) : NULL; // No other has begun.
    if (load) preload_restart(load->preload);
}

// One that has not begun goes ahead of the others that are waiting.
static void await_thread(LoadQueue *queue, Load *load) {
    pool_use_every_thread(queue->pool, true);
    os_mutex_lock(&queue->lock);
    if (load->state == LOAD_WAITING && load != queue->waiting.first) {
        take_from(&queue->waiting, load);
        load->next = queue->waiting.first;
        queue->waiting.first = load;
    }
    while (load->state < LOAD_SENDING) os_condition_wait(&queue->changed, &queue->lock);
    os_mutex_unlock(&queue->lock);
    pool_use_every_thread(queue->pool, false);
}

void *load_finish(Context *cx, LoadQueue *queue, Id id, GeometryTrees *trees, GpuScene *scene) {
    Load *load = load_at(queue, id);
    id_remove(&queue->ids, id);
    if (load->state < LOAD_SENDING) await_thread(queue, load);
    if (load->state == LOAD_SENDING) send_some(cx, queue, load, scene, &WHOLE_PRELOAD);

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
    if (load->state == LOAD_WAITING) take_from(&queue->waiting, load);
    if (load->state == LOAD_SENDING) take_from(&queue->sending, load);
    os_mutex_unlock(&queue->lock);
    if (!is_running) load_free(load);
}
