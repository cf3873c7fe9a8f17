#include "accel/cpu_traversal.h"

Hit cpu_traverse(const void *accel, vec3 origin, vec3 direction, float near, float far, uint mask, uint flags) {
    return traverse(accel, (Ray){origin, direction, near, far, mask, flags});
}
