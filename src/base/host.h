// The inside of a Host, for src/base alone.
#pragma once

#include "base/context.h"

#include <pthread.h>

struct Host {
    lx_allocate_fn allocate;
    void *allocate_user;
    atomic_size_t live_bytes;
    atomic_size_t peak_bytes;

    pthread_mutex_t callback_lock; // Of the log and the file callback.
    lx_log_fn log;
    void *log_user;
    atomic_uint warnings;
    lx_file_fn file_callback;
    void *file_user;
};
