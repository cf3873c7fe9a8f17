// The --only flag.
#pragma once

#include "run.h"

// Makes `options` those of a partial rebake, if the flag was given. The caller frees `options->only`.
bool choose_only(Run *run, lx_bake_options *options);
