// A slim lock and a condition variable are each a pointer, which starts as null.
#include "os/thread.h"

#include "os/windows/win32.h"

#include <process.h>

static unsigned WINAPI thread_main(void *argument) {
    const OsThread *thread = argument;
    thread->run(thread->user);
    return 0;
}

bool os_thread_start(OsThread *thread, void (*run)(void *user), void *user) {
    *thread = (OsThread){.run = run, .user = user};
    thread->handle = _beginthreadex(NULL, OS_STACK_BYTES, thread_main, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle != 0;
}

void os_thread_join(OsThread *thread) {
    CLOSED HANDLE handle = (HANDLE)thread->handle; // NOLINT(performance-no-int-to-ptr)
    if (handle) WaitForSingleObject(handle, INFINITE);
    thread->handle = 0;
}

void os_thread_lower_priority(void) { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL); }

void os_mutex_lock(OsMutex *mutex) { AcquireSRWLockExclusive((SRWLOCK *)mutex); }
void os_mutex_unlock(OsMutex *mutex) { ReleaseSRWLockExclusive((SRWLOCK *)mutex); }

void os_condition_wait(OsCondition *condition, OsMutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void os_condition_wake_all(OsCondition *condition) { WakeAllConditionVariable((CONDITION_VARIABLE *)condition); }
