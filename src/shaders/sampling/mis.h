// Multiple importance sampling.
#ifndef SHADERS_SAMPLING_MIS_H
#define SHADERS_SAMPLING_MIS_H

#include "shaders/layout/math.h"

// Veach's power heuristic: the share of a sample that was drawn with density `chosen` and could have been with `other`.
FN float mis_weight(float chosen, float other) { return 1.0f / (1.0f + square(minf(other / chosen, 1e15f))); }

#endif
