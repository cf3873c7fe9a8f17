#include "accel/cpu_traversal.h"

Hit cpu_traverse(const CpuAccel *tree, const Ray *ray) { return traverse(tree, ray); }
