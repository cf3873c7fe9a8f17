// Two jobs of the pool race on purpose. ThreadSanitizer must report it, under the suppressions that the tests use.
#include "base/pool.h"

#include <sched.h>

static int unguarded;
static atomic_int running;

// The wait puts each job on a thread of its own. It is relaxed, so it orders nothing.
static bool race(Context *cx, void *user, size_t index) {
    (void)cx, (void)user, (void)index;
    atomic_fetch_add_explicit(&running, 1, memory_order_relaxed);
    while (atomic_load_explicit(&running, memory_order_relaxed) < 2) sched_yield();
    unguarded++;
    return true;
}

int main(void) {
    Context cx;
    if (!context_open(&cx, &LX_DESC(lx_app_desc, .threads = 2))) return 1;
    bool ok = parallel_for(&cx, 2, race, NULL);
    context_close(&cx);
    return !ok || !unguarded;
}
