// What every ray-tracing structure is built with. It outlives them, and one thread uses it at a time.
#pragma once

#include "base/context.h"

typedef struct Builder Builder;

// A build uses as many threads as the pool has.
Builder *builder_create(Context *cx);
void builder_destroy(Builder *builder); // Accepts null.
