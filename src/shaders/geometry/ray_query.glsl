// trace() on a GPU that has VK_KHR_ray_query.
//
// Of hits at one distance a driver keeps whichever it meets first, and its trees may differ from run to run. So a first
// query finds the distance, with nothing to interrupt the hardware. A second lists all that lies about that far away,
// and the lowest id wins. Meeting a triangle twice changes nothing, so the driver is free to split triangles.
#include "shaders/layout/bvh_format.h"
#include "shaders/layout/ray_query_format.h"
#include "shaders/layout/ray.h"

#extension GL_EXT_ray_query : require

#define BITS_OF_INFINITY 0x7f800000u
#define BITS_OF_LAST_SUBNORMAL 0x007fffff

// Far more than the distances to a triangle and to its box can differ by rounding.
float query_slack(float distance) { return 0.001 * (1.0 + distance); }

bool query_in_range(vec3 v) {
    return all(lessThan(floatBitsToUint(v) & 0x7fffffffu, uvec3(floatBitsToUint(BVH_LARGEST_VALUE))));
}

Hit query_hit(QueryRoot root, uint label, uint triangle, float distance, vec2 barycentrics) {
    if (label >= root.group_count) return Hit(label - root.group_count, triangle, distance, barycentrics);
    Owner owner = AT(AT(root.groups, label).owners, triangle);
    bool mirrored = (owner.element & OWNER_MIRRORED) != 0u;
    return Hit(owner.instance, owner.element & ~OWNER_MIRRORED, distance, mirrored ? barycentrics.yx : barycentrics);
}

// Macros, since `committed` must be a constant.
#define QUERY_LABEL(query, committed) uint(rayQueryGetIntersectionInstanceCustomIndexEXT(query, committed))
#define QUERY_HIT(root, query, committed)                                                                            \
    query_hit(root, QUERY_LABEL(query, committed), uint(rayQueryGetIntersectionPrimitiveIndexEXT(query, committed)), \
              rayQueryGetIntersectionTEXT(query, committed), rayQueryGetIntersectionBarycentricsEXT(query, committed))

// The driver tests an instance's mask, which for a group has the bits of all its instances.
bool query_is_masked(QueryRoot root, uint label, uint instance, uint mask) {
    return label < root.group_count && (AT(root.masks, instance >> 2) >> 8u * (instance & 3u) & mask & 0xffu) == 0u;
}

Hit trace(AccelAddress accel, Ray ray) {
    Hit hit = Hit(NONE, NONE, min(ray.far, 3e38), vec2(0.0));
    // A query's behaviour is undefined for a ray that is not valid. Comparing bits catches NaN on any compiler.
    uint start = uint(max(floatBitsToInt(ray.near), BITS_OF_LAST_SUBNORMAL)) + 1u, end = floatBitsToUint(hit.distance);
    bool has_length = floatBitsToUint(ray.far) <= BITS_OF_INFINITY && start <= end && ray.direction != vec3(0.0);
    if (!has_length || !query_in_range(ray.origin) || !query_in_range(ray.direction)) return hit;
    // Read only after a branch: lavapipe 26 can reach this function with no lane active, and no address.
    QueryRoot root = AT(QueryRootAddress(accel), 0);
    if (is_null(root.structure)) return hit;

    bool any_hit = (ray.flags & RAY_ANY_HIT) != 0u;
    float near = uintBitsToFloat(start);
    float far = any_hit ? uintBitsToFloat(end + 1u) : hit.distance + query_slack(hit.distance);
    uint flags = (any_hit ? gl_RayFlagsTerminateOnFirstHitEXT : 0u) |
                 ((ray.flags & RAY_CULL_BACKS) != 0u ? gl_RayFlagsCullBackFacingTrianglesEXT : 0u);
    rayQueryEXT query;
    for (bool listing = false;; listing = true) {
        rayQueryInitializeEXT(query, accelerationStructureEXT(uvec2(root.structure)),
                              flags | (listing ? gl_RayFlagsNoOpaqueEXT : 0u), ray.mask, ray.origin, near,
                              ray.direction, far);
        while (rayQueryProceedEXT(query)) {
            Hit met = QUERY_HIT(root, query, false);
            if (query_is_masked(root, QUERY_LABEL(query, false), met.instance, ray.mask)) continue;
            bool wins_tie = met.instance < hit.instance || (met.instance == hit.instance && met.element < hit.element);
            if (!listing) rayQueryConfirmIntersectionEXT(query);
            else if (met.distance < hit.distance || (met.distance == hit.distance && wins_tie)) hit = met;
        }
        if (listing || rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT) break;
        if (any_hit) {
            hit.instance = 0u;
            break;
        }
        Hit found = QUERY_HIT(root, query, true);
        if (found.distance <= hit.distance) hit = found;
        near = max(near, found.distance - query_slack(found.distance));
        far = max(near, found.distance + query_slack(found.distance));
    }
    return hit;
}
