// From a ray's hit on a triangle or a voxel to a SurfaceInteraction: its position, its normals, and the offset that
// keeps new rays from hitting it again.
#ifndef SHADERS_GEOMETRY_SURFACE_H
#define SHADERS_GEOMETRY_SURFACE_H

#include "shaders/geometry/trace_scene.h"
#include "shaders/layout/math.h"
#include "shaders/layout/scene.h"

// A point on a triangle, by the indices of its vertices: enough to read any attribute. On a voxel volume, `a` is the
// hit's element.
STRUCT(SurfacePoint) {
    uint instance;
    uint a, b, c;
    vec2 barycentrics;
};

FN SurfacePoint surface_point(SceneAddress scene, uint instance, uint triangle, vec2 barycentrics) {
    SurfacePoint on_cell = {instance, triangle, 0u, 0u, barycentrics};
    if (is_volume(scene, instance)) return on_cell;
    UintTable indices = INSTANCE(scene, instance).indices;
    uint first = 3u * triangle;
    SurfacePoint at = {instance, AT(indices, first), AT(indices, first + 1u), AT(indices, first + 2u), barycentrics};
    return at;
}

// An array's value at the point. `unpack` is unpack2, unpack3 or unpack4.
#define INTERPOLATE(unpack, array, point)                                                      \
    (unpack(AT(array, (point).a)) +                                                            \
     (unpack(AT(array, (point).b)) - unpack(AT(array, (point).a))) * (point).barycentrics[0] + \
     (unpack(AT(array, (point).c)) - unpack(AT(array, (point).a))) * (point).barycentrics[1])

FN vec3 transformed(Transform transform, vec3 point) {
    return from_basis(axes_from(transform), point) + unpack3(transform.origin);
}
FN Basis axes_of(SceneAddress scene, uint instance) { return axes_from(INSTANCE(scene, instance).scene_from_local); }

FN float handedness(SceneAddress scene, uint instance) {
    return has(INSTANCE(scene, instance).flags, INSTANCE_MIRRORED) ? -1.0f : 1.0f;
}

// Not of unit length.
FN vec3 world_normal(SceneAddress scene, uint instance, vec3 local_normal) {
    Basis axes = axes_of(scene, instance);
    Basis cofactors = {cross(axes.y, axes.z), cross(axes.z, axes.x), cross(axes.x, axes.y)};
    return from_basis(cofactors, local_normal) * handedness(scene, instance);
}

STRUCT(SurfaceInteraction) {
    SurfacePoint at;
    vec3 position;
    vec3 ab, ac; // The triangle's edges.
    // The triangle's normal and the interpolated shading normal, both on the side that is looked at.
    vec3 geometric_normal, normal;
    float area;
    float offset; // How far along the geometric normal a ray must start, to be clear of rounding errors.
    bool back;
};

FN bool is_posed_part(SceneAddress scene, uint instance) {
    return is_volume(scene, instance) && VOLUME(scene, INSTANCE(scene, instance).material).part_size > 0.0f;
}

// A cell's face is a parallelogram with the edges `ab` and `ac`.
FN SurfaceInteraction surface_on_cell(SceneAddress scene, SurfacePoint at) {
    Basis axes = axes_of(scene, at.instance), sizes = {abs3(axes.x), abs3(axes.y), abs3(axes.z)};
    vec3 origin = unpack3(INSTANCE(scene, at.instance).scene_from_local.origin),
         local = point_on_face(at.a, at.barycentrics, 0.0f);
    uint face = face_of(at.a);
    SurfaceInteraction surface;
    surface.at = at;
    surface.position = origin + from_basis(axes, local);
    surface.ab = from_basis(axes, from_face_axes(face, vec3(0.0f, 1.0f, 0.0f)));
    surface.ac = from_basis(axes, from_face_axes(face, vec3(0.0f, 0.0f, 1.0f)));
    vec3 across = cross(surface.ab, surface.ac) * (has(face, 1u) ? -1.0f : 1.0f) * handedness(scene, at.instance);
    surface.area = length(across);
    surface.geometric_normal = surface.normal = across * (1.0f / surface.area);
    surface.offset = THE(scene).least_offset +
                     1e-6f * dot(abs3(surface.geometric_normal), abs3(origin) + from_basis(sizes, abs3(local)));
    surface.back = false;
    return surface;
}

// Grass and leaf cards are given normals that point up, so that they shade like the ground. Both sides of such a card
// keep that normal.
FN bool has_card_normal(vec3 normal, vec3 geometric_normal) {
    return normal[1] > 0.7f && fabsf(dot(normal, geometric_normal)) < 0.65f;
}

// The front side.
HOT_FN SurfaceInteraction surface_at(SceneAddress scene, uint instance, uint triangle, vec2 barycentrics) {
    SurfaceInteraction surface;
    surface.at = surface_point(scene, instance, triangle, barycentrics);
    Float3Table positions = INSTANCE(scene, instance).positions;
    Basis axes = axes_of(scene, instance);
    vec3 origin = unpack3(INSTANCE(scene, instance).scene_from_local.origin), a = unpack3(AT(positions, surface.at.a));
    surface.ab = from_basis(axes, unpack3(AT(positions, surface.at.b)) - a);
    surface.ac = from_basis(axes, unpack3(AT(positions, surface.at.c)) - a);
    surface.position = origin + (from_basis(axes, a) + surface.ab * barycentrics[0] + surface.ac * barycentrics[1]);
    surface.back = false;

    vec3 across = cross(surface.ab, surface.ac) * handedness(scene, instance);
    surface.area = 0.5f * length(across);
    surface.geometric_normal = surface.area > 0.0f ? across * (0.5f / surface.area) : vec3(0.0f, 1.0f, 0.0f);
    surface.normal = surface.geometric_normal;
    Float3Table normals = INSTANCE(scene, instance).normals;
    if (!is_null(normals)) {
        vec3 normal =
            unit_or(world_normal(scene, instance, INTERPOLATE(unpack3, normals, surface.at)), surface.geometric_normal);
        bool inverted =
            dot(normal, surface.geometric_normal) < 0.0f && !has_card_normal(normal, surface.geometric_normal);
        surface.normal = inverted ? -normal : normal;
    }

    // Rounding errors grow with every number that went into the position, and with the triangle's size.
    Basis sizes = {abs3(axes.x), abs3(axes.y), abs3(axes.z)};
    float magnitude = dot(abs3(surface.geometric_normal), abs3(origin) + from_basis(sizes, abs3(a)));
    surface.offset = THE(scene).least_offset + 5e-7f * (magnitude + largest(abs3(surface.ab) + abs3(surface.ac)));
    return surface;
}

FN SurfaceInteraction turned_over(SurfaceInteraction surface) {
    surface.geometric_normal = -surface.geometric_normal;
    if (!has_card_normal(surface.normal, surface.geometric_normal)) surface.normal = -surface.normal;
    surface.back = !surface.back;
    return surface;
}

// The side that a ray along `direction` meets.
HOT_FN SurfaceInteraction surface_hit(SceneAddress scene, Hit hit, vec3 direction) {
    SurfaceInteraction surface =
        is_volume(scene, hit.instance)
            ? surface_on_cell(scene, surface_point(scene, hit.instance, hit.element, hit.barycentrics))
            : surface_at(scene, hit.instance, hit.element, hit.barycentrics);
    if (dot(surface.geometric_normal, direction) > 0.0f) surface = turned_over(surface);
    return surface;
}

FN vec3 offset_ray_origin(SurfaceInteraction surface) {
    return surface.position + surface.geometric_normal * surface.offset;
}

#endif
