// On x86-64, the build compiles this file with AVX2 and FMA.
#include "accel/cpu_traversal.h"

Hit cpu_traverse_avx2(const CpuAccel *tree, const Ray *ray) { return traverse(tree, ray); }
