// Multiple importance sampling (MIS).
//
// Veach and Guibas, "Optimally Combining Sampling Techniques for Monte Carlo Rendering", 1995.
#ifndef SHADERS_SAMPLING_MIS_H
#define SHADERS_SAMPLING_MIS_H

#include "shaders/layout/math.h"

// The power heuristic: the weight of a sample that was drawn with `pdf`, and that the other technique has `other_pdf`
// for.
FN float mis_weight(float pdf, float other_pdf) { return 1.0f / (1.0f + square(minf(other_pdf / pdf, 1e15f))); }

#endif
