// Mistakes that exporters and their users often make, and how to mend them.
#pragma once

#include "run.h"

// The asset is in the world. A baked one gets no advice.
bool advise(Run *run, lx_model_asset asset, const lx_world_info *world);
