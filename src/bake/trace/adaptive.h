// Adaptive sampling: a few pilot samples at each texel tell how many it should take.
#pragma once

#include "bake/trace/batch.h"

// Fills the sums of a batch whose samples have been placed, and its `counts`.
bool trace_adaptively(Context *cx, TileBatch *batch);
