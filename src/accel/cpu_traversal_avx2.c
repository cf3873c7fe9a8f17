// On x86-64, the build compiles this file with AVX2 and FMA.
#include "accel/cpu_traversal.h"

Hit cpu_traverse_avx2(const void *accel, vec3 origin, vec3 direction, float near, float far, uint mask, uint flags) {
    return traverse(accel, (Ray){origin, direction, near, far, mask, flags});
}
