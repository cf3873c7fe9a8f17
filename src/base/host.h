// The inside of a Host, for src/base alone.
#pragma once

#include "base/context.h"

#include <pthread.h>

struct Host {
    lx_allocate_fn allocate;
    void *allocate_user;
    atomic_size_t live_bytes;
    atomic_size_t peak_bytes;

    pthread_mutex_t log_lock;
    lx_log_fn log;
    void *log_user;
    atomic_uint warnings;
};
