// The --only flag, which chooses the nodes of a partial rebake.
#pragma once

#include "run.h"

// Makes `options` those of a partial rebake, if the flag was given. The caller frees `options->only`.
bool choose_partial_rebake(Run *run, lx_bake_options *options);
