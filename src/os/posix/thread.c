// The static initialisers of a pthread mutex and condition variable are all zeros on Linux, as tests/os checks.
#include "os/thread.h"

#include <pthread.h>
#include <unistd.h>

_Static_assert(sizeof(pthread_t) <= sizeof(uintptr_t), "OsThread.handle holds a pthread_t");
_Static_assert(sizeof(pthread_mutex_t) <= sizeof(OsMutex), "OsMutex holds a pthread_mutex_t");
_Static_assert(sizeof(pthread_cond_t) <= sizeof(OsCondition), "OsCondition holds a pthread_cond_t");

// On macOS they differ from zeros in a signature alone, which is written at first use.
#ifdef __APPLE__
#define SIGNED(type, object, signature) \
    (__sync_bool_compare_and_swap(&((type *)(object))->__sig, 0, signature), (type *)(object))
#else
#define SIGNED(type, object, signature) ((type *)(object))
#endif
#define MUTEX(mutex) SIGNED(pthread_mutex_t, mutex, _PTHREAD_MUTEX_SIG_init)
#define CONDITION(condition) SIGNED(pthread_cond_t, condition, _PTHREAD_COND_SIG_init)

static void *thread_main(void *argument) {
    const OsThread *thread = argument;
    thread->run(thread->user);
    return NULL;
}

bool os_thread_start(OsThread *thread, void (*run)(void *user), void *user) {
    *thread = (OsThread){.run = run, .user = user};
    pthread_t handle;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    bool started = pthread_attr_setstacksize(&attributes, OS_STACK_BYTES) == 0 &&
                   pthread_create(&handle, &attributes, thread_main, thread) == 0;
    pthread_attr_destroy(&attributes);
    if (started) thread->handle = (uintptr_t)handle;
    return started;
}

void os_thread_join(OsThread *thread) {
    if (thread->handle) pthread_join((pthread_t)thread->handle, NULL);
    thread->handle = 0;
}

void os_thread_lower_priority(void) {
#ifdef __APPLE__
    pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
#else
    (void)!nice(10); // On Linux, each thread has its own.
#endif
}

void os_mutex_lock(OsMutex *mutex) { pthread_mutex_lock(MUTEX(mutex)); }
void os_mutex_unlock(OsMutex *mutex) { pthread_mutex_unlock(MUTEX(mutex)); }

void os_condition_wait(OsCondition *condition, OsMutex *mutex) {
    pthread_cond_wait(CONDITION(condition), MUTEX(mutex));
}

void os_condition_wake_all(OsCondition *condition) { pthread_cond_broadcast(CONDITION(condition)); }
