#include "base/pool.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>

// One call of parallel_for. It lives on the caller's stack, and in the pool's list while it has indices to give.
typedef struct Loop {
    struct Loop *next;
    Context *caller;
    Job job;
    void *user;
    size_t count;
    atomic_size_t next_index;
    uint32_t helpers;    // This and what follows are guarded by the pool's lock.
    size_t failed_index; // `count` while none has failed.
    lx_error error;
} Loop;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t work_added, helper_left;
    Loop *loops;
    bool closing;
    uint32_t worker_count;
    pthread_t workers[];
};

static void run_indices(Pool *pool, Loop *loop) {
    Context cx = context_fork(loop->caller);
    for (size_t index; (index = loop->next_index++) < loop->count;) {
        if (loop->job(&cx, loop->user, index)) continue;
        loop->next_index = loop->count;
        pthread_mutex_lock(&pool->lock);
        if (index < loop->failed_index) {
            loop->failed_index = index;
            loop->error = cx.error;
        }
        pthread_mutex_unlock(&pool->lock);
    }
}

static void *work(void *argument) {
    Pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        Loop *loop = pool->loops;
        while (loop && loop->next_index >= loop->count) loop = loop->next;
        if (!loop) {
            pthread_cond_wait(&pool->work_added, &pool->lock);
            continue;
        }
        loop->helpers++;
        pthread_mutex_unlock(&pool->lock);
        run_indices(pool, loop);
        pthread_mutex_lock(&pool->lock);
        if (--loop->helpers == 0) pthread_cond_broadcast(&pool->helper_left);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

bool parallel_for(Context *cx, size_t count, Job job, void *user) {
    Pool *pool = cx->pool;
    Loop loop = {.caller = cx, .job = job, .user = user, .count = count, .failed_index = count};
    pthread_mutex_lock(&pool->lock);
    loop.next = pool->loops;
    pool->loops = &loop;
    if (count > 1) pthread_cond_broadcast(&pool->work_added);
    pthread_mutex_unlock(&pool->lock);

    run_indices(pool, &loop);

    pthread_mutex_lock(&pool->lock);
    Loop **link = &pool->loops;
    while (*link != &loop) link = &(*link)->next;
    *link = loop.next;
    while (loop.helpers) pthread_cond_wait(&pool->helper_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);

    if (loop.failed_index < count) cx->error = loop.error;
    return loop.failed_index == count;
}

static uint32_t usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

Pool *pool_create(Context *cx, uint32_t threads) {
    uint32_t workers = (threads ? threads : usable_cores()) - 1;
    Pool *pool = mem_alloc(cx, 1, sizeof(Pool) + workers * sizeof(pthread_t));
    if (!pool) return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_added, NULL);
    pthread_cond_init(&pool->helper_left, NULL);
    for (; pool->worker_count < workers; pool->worker_count++) {
        if (pthread_create(&pool->workers[pool->worker_count], NULL, work, pool) == 0) continue;
        error_set(cx, LX_ERROR_OUT_OF_MEMORY, "could start only %u of %u threads", pool->worker_count + 1, workers + 1);
        pool_destroy(pool);
        return NULL;
    }
    return pool;
}

void pool_destroy(Pool *pool) {
    if (!pool) return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_added);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->worker_count; i++) pthread_join(pool->workers[i], NULL);
    pthread_cond_destroy(&pool->helper_left);
    pthread_cond_destroy(&pool->work_added);
    pthread_mutex_destroy(&pool->lock);
    mem_free(pool);
}

uint32_t pool_threads(const Pool *pool) { return pool->worker_count + 1; }
