// Traces the light of the irradiance cache's entries.
#pragma once

#include "bake/trace/batch.h"

double cache_cost(const Bake *bake); // As Progress counts it.
bool fill_cache(Context *cx, const TileBatch *batch, Progress *progress);
