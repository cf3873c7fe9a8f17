// By the divergence theorem, the integral of position times normal over a closed surface, which is a matrix, is the
// volume times the identity. That needs no connectivity, so it holds however the surface is split or cut. A pane, a
// dome or a set of windows is far from it, and a box with no bottom is near.
#include "gpu_scene/solids.h"

#define MOST_DEPARTURE 0.65 // In volumes. The box departs by 0.49, and the dome by 0.82.

static void add_triangles(const Geometry *geometry, vec3 centre, double integral[3][3]) {
    for (const uint32_t *at = geometry->indices; at < geometry->indices + 3 * (size_t)geometry->triangle_count;
         at += 3) {
        vec3 a = unpack3(geometry->positions[at[0]]), ab = unpack3(geometry->positions[at[1]]) - a,
             ac = unpack3(geometry->positions[at[2]]) - a;
        vec3 centroid = a - centre + (ab + ac) / 3, across = cross(ab, ac);
        for (int i = 0; i < 9; i++) integral[i / 3][i % 3] += 0.5 * centroid[i / 3] * across[i % 3];
    }
}

bool bounds_a_solid(const Mesh *mesh, Material *const *materials) {
    const Primitive *end = mesh->primitives + mesh->primitive_count;
    Bounds bounds = BOUNDS_EMPTY;
    for (const Primitive *primitive = mesh->primitives; primitive < end; primitive++)
        if (material_is_thick(materials[primitive->slot])) bounds = bounds_join(bounds, primitive->geometry->bounds);
    double integral[3][3] = {{0}};
    for (const Primitive *primitive = mesh->primitives; primitive < end; primitive++)
        if (material_is_thick(materials[primitive->slot]))
            add_triangles(primitive->geometry, (bounds.min + bounds.max) / 2, integral);

    double volume = (integral[0][0] + integral[1][1] + integral[2][2]) / 3, departure = 0;
    for (int i = 0; i < 9; i++) departure = hypot(departure, integral[i / 3][i % 3] - (i / 3 == i % 3 ? volume : 0));
    return departure < MOST_DEPARTURE * volume;
}
