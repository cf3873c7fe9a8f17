// The static initialisers of a pthread mutex and condition variable are all zeros on Linux, as tests/os checks.
#include "os/thread.h"

#include <pthread.h>

_Static_assert(sizeof(pthread_t) <= sizeof(uintptr_t), "OsThread.handle holds a pthread_t");
_Static_assert(sizeof(pthread_mutex_t) <= sizeof(OsMutex), "OsMutex holds a pthread_mutex_t");
_Static_assert(sizeof(pthread_cond_t) <= sizeof(OsCondition), "OsCondition holds a pthread_cond_t");

static void *thread_main(void *argument) {
    const OsThread *thread = argument;
    thread->run(thread->user);
    return NULL;
}

bool os_thread_start(OsThread *thread, void (*run)(void *user), void *user) {
    *thread = (OsThread){.run = run, .user = user};
    pthread_t handle;
    if (pthread_create(&handle, NULL, thread_main, thread) != 0) return false;
    thread->handle = (uintptr_t)handle;
    return true;
}

void os_thread_join(OsThread *thread) {
    if (thread->handle) pthread_join((pthread_t)thread->handle, NULL);
    thread->handle = 0;
}

void os_mutex_lock(OsMutex *mutex) { pthread_mutex_lock((pthread_mutex_t *)mutex); }
void os_mutex_unlock(OsMutex *mutex) { pthread_mutex_unlock((pthread_mutex_t *)mutex); }

void os_condition_wait(OsCondition *condition, OsMutex *mutex) {
    pthread_cond_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex);
}

void os_condition_wake_all(OsCondition *condition) { pthread_cond_broadcast((pthread_cond_t *)condition); }
