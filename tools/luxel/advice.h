// Mistakes that exporters and their users often make, and how to mend them.
#pragma once

#include "run.h"

// The asset is the model of `root`, and all newer entities are its. A baked one gets no advice.
bool advise(Run *run, lx_entity root, lx_model_asset asset, const lx_world_info *world);
