// What the fuzz targets share.
#pragma once

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "broken: %s\n", #condition), abort()))

// A few bytes can be a valid image of gigabytes. This makes them fail for want of memory, which keeps a run fast.
static inline void *allocate_little(void *user, void *block, size_t size) {
    (void)user;
    if (size) return size > 16 << 20 ? NULL : realloc(block, size);
    free(block);
    return NULL;
}

static inline void open_small_context(Context *cx) {
    REQUIRE(context_open(cx, &LX_DESC(lx_app_desc, .threads = 1, .allocate = allocate_little)));
}
