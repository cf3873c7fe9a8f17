#include "base/pool.h"

#include "base/memory.h"
#include "os/machine.h"
#include "os/thread.h"

// One call of parallel_for. It lives on the caller's stack, and in the pool's list while it has indices to give.
typedef struct Loop {
    struct Loop *next;
    Context *caller;
    Job job;
    void *user;
    size_t count;
    atomic_size_t next_index;
    uint32_t workers;    // That are running it. This and what follows are guarded by the pool's lock.
    size_t failed_index; // `count` while none has failed.
    lx_error error;
} Loop;

struct Pool {
    OsMutex lock;
    OsCondition work_added, worker_left;
    Loop *loops;
    bool closing, is_background;
    uint32_t busy, most_busy; // Of the workers.
    uint32_t worker_count;
    OsThread workers[];
};

static void run_indices(Pool *pool, Loop *loop) {
    Context cx = context_fork(loop->caller);
    for (size_t index; (index = loop->next_index++) < loop->count;) {
        if (loop->job(&cx, loop->user, index)) continue;
        loop->next_index = loop->count;
        os_mutex_lock(&pool->lock);
        if (index < loop->failed_index) {
            loop->failed_index = index;
            loop->error = cx.error;
        }
        os_mutex_unlock(&pool->lock);
    }
}

static void work(void *argument) {
    Pool *pool = argument;
    if (pool->is_background) os_thread_lower_priority();
    os_mutex_lock(&pool->lock);
    while (!pool->closing) {
        Loop *loop = pool->loops;
        while (loop && loop->next_index >= loop->count) loop = loop->next;
        if (!loop || pool->busy >= pool->most_busy) {
            os_condition_wait(&pool->work_added, &pool->lock);
            continue;
        }
        loop->workers++;
        pool->busy++;
        os_mutex_unlock(&pool->lock);
        run_indices(pool, loop);
        os_mutex_lock(&pool->lock);
        pool->busy--;
        if (--loop->workers == 0) os_condition_wake_all(&pool->worker_left);
    }
    os_mutex_unlock(&pool->lock);
}

bool parallel_for(Context *cx, size_t count, Job job, void *user) {
    Pool *pool = cx->pool;
    Loop loop = {.caller = cx, .job = job, .user = user, .count = count, .failed_index = count};
    os_mutex_lock(&pool->lock);
    loop.next = pool->loops;
    pool->loops = &loop;
    if (count > 1) os_condition_wake_all(&pool->work_added);
    os_mutex_unlock(&pool->lock);

    run_indices(pool, &loop);

    os_mutex_lock(&pool->lock);
    Loop **link = &pool->loops;
    while (*link != &loop) link = &(*link)->next;
    *link = loop.next;
    while (loop.workers) os_condition_wait(&pool->worker_left, &pool->lock);
    os_mutex_unlock(&pool->lock);

    if (loop.failed_index < count) cx->error = loop.error;
    return loop.failed_index == count;
}

void pool_use_every_thread(Pool *pool, bool every) {
    uint32_t spared = every ? 0 : (pool_threads(pool) + 3) / 4;
    os_mutex_lock(&pool->lock);
    pool->most_busy = spared < pool->worker_count ? pool->worker_count - spared : 0;
    os_condition_wake_all(&pool->work_added);
    os_mutex_unlock(&pool->lock);
}

static Pool *create(Context *cx, uint32_t threads, bool is_background) {
    uint32_t workers = threads - 1;
    Pool *pool = mem_alloc(cx, 1, sizeof(Pool) + workers * sizeof(OsThread));
    if (!pool) return NULL;
    pool->is_background = is_background;
    for (; pool->worker_count < workers; pool->worker_count++) {
        if (os_thread_start(&pool->workers[pool->worker_count], work, pool)) continue;
        error_set(cx, LX_ERROR_OUT_OF_MEMORY, "could start only %u of %u threads", pool->worker_count + 1, workers + 1);
        pool_destroy(pool);
        return NULL;
    }
    pool_use_every_thread(pool, !is_background);
    return pool;
}

Pool *pool_create(Context *cx, uint32_t threads) { return create(cx, threads ? threads : os_core_count(), false); }
Pool *pool_create_background(Context *cx) { return create(cx, pool_threads(cx->pool), true); }

void pool_destroy(Pool *pool) {
    if (!pool) return;
    os_mutex_lock(&pool->lock);
    pool->closing = true;
    os_condition_wake_all(&pool->work_added);
    os_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->worker_count; i++) os_thread_join(&pool->workers[i]);
    mem_free(pool);
}

uint32_t pool_threads(const Pool *pool) { return pool->worker_count + 1; }
