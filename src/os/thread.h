// Threads, mutexes and condition variables. All zeros is a valid value of each type, and none needs to be destroyed.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct OsThread {
    uintptr_t handle; // 0 unless it has been started and not yet joined.
    void (*run)(void *user);
    void *user;
} OsThread;

#define OS_STACK_BYTES (8u << 20) // A thread's. Some systems would give it far less.

// Calls `run` on a new thread. `thread` must stay where it is until it has been joined.
bool os_thread_start(OsThread *thread, void (*run)(void *user), void *user);
void os_thread_join(OsThread *thread); // Does nothing if it was not started.

void os_thread_lower_priority(void); // From now on the calling thread gives way to others.

// Not recursive.
typedef struct OsMutex {
    uint64_t storage[8];
} OsMutex;

void os_mutex_lock(OsMutex *mutex);
void os_mutex_unlock(OsMutex *mutex);

typedef struct OsCondition {
    uint64_t storage[8];
} OsCondition;

// `mutex` is locked before and after. It may return without a wake, so it belongs in a loop.
void os_condition_wait(OsCondition *condition, OsMutex *mutex);
void os_condition_wake_all(OsCondition *condition);
