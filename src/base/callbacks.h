// An app's allocator, log and file callbacks, with their counters. For src/base alone.
#pragma once

#include "base/context.h"
#include "os/thread.h"

struct Callbacks {
    lx_allocate_fn allocate;
    void *allocate_user;
    bool is_users_allocator; // Then all memory comes from it.
    atomic_size_t live_bytes;
    atomic_size_t peak_bytes;

    OsMutex lock; // Held while the log or the file callback runs.
    lx_log_fn log;
    void *log_user;
    atomic_uint warnings;
    lx_file_fn file_callback;
    void *file_user;
};
