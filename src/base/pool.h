// The thread pool, and a parallel loop on it.
#pragma once

#include "base/context.h"

// `threads` counts the caller's own; 0 is one for each core that the process may use.
Pool *pool_create(Context *cx, uint32_t threads);
// For work beside a program's frames. Its threads have a low priority, and leave a quarter of those of `cx` their
// cores.
Pool *pool_create_background(Context *cx);
void pool_use_every_thread(Pool *pool, bool every); // Of a background pool, for when the program waits for it.
void pool_destroy(Pool *pool);
uint32_t pool_threads(const Pool *pool);

typedef bool (*Job)(Context *cx, void *user, size_t index);

// Runs `job` for each index below `count`, and returns when all are done. After a failure no further index starts,
// and the error is that of the lowest index that failed. Jobs may call it in turn, and so may several threads at once.
bool parallel_for(Context *cx, size_t count, Job job, void *user);
