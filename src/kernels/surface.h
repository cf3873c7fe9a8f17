// From a point on a triangle or a voxel to its place, its normals and its colours.
#ifndef KERNELS_SURFACE_H
#define KERNELS_SURFACE_H

#include "kernels/cast.h"
#include "kernels/texture.h"

// A point on a triangle, by the numbers of its vertices: enough to read any attribute. On a volume, `a` is the
// hit's element.
STRUCT(Corners) {
    uint part;
    uint a, b, c;
    vec2 where;
};

FN Corners corners_of(SceneAddress scene, uint part, uint triangle, vec2 where) {
    Corners on_cell = {part, triangle, 0u, 0u, where};
    if (is_volume(scene, part)) return on_cell;
    UintTable indices = PART(scene, part).indices;
    uint first = 3u * triangle;
    Corners at = {part, AT(indices, first), AT(indices, first + 1u), AT(indices, first + 2u), where};
    return at;
}

// An array's value at the point. `unpack` is unpack2, unpack3 or unpack4.
#define INTERPOLATE(unpack, array, point)                                                                              \
    (unpack(AT(array, (point).a)) + (unpack(AT(array, (point).b)) - unpack(AT(array, (point).a))) * (point).where[0] + \
     (unpack(AT(array, (point).c)) - unpack(AT(array, (point).a))) * (point).where[1])

FN vec3 transformed(Transform transform, vec3 point) {
    return from_basis(axes_from(transform), point) + unpack3(transform.origin);
}
FN Basis axes_of(SceneAddress scene, uint part) { return axes_from(PART(scene, part).place); }

FN float handedness(SceneAddress scene, uint part) {
    return has(PART(scene, part).flags, PART_MIRRORED) ? -1.0f : 1.0f;
}

// Not of unit length.
FN vec3 world_normal(SceneAddress scene, uint part, vec3 local_normal) {
    Basis axes = axes_of(scene, part);
    Basis cofactors = {cross(axes.y, axes.z), cross(axes.z, axes.x), cross(axes.x, axes.y)};
    return from_basis(cofactors, local_normal) * handedness(scene, part);
}

STRUCT(Surface) {
    Corners at;
    vec3 position;
    vec3 ab, ac;       // The triangle's edges.
    vec3 face, normal; // The triangle's normal and the interpolated one, both on the side that is looked at.
    float area;
    float offset; // How far along `face` a ray must start to be clear of rounding errors.
    bool back;
};

// A cell's face is a parallelogram with the edges `ab` and `ac`.
FN Surface surface_on_cell(SceneAddress scene, Corners at) {
    Basis axes = axes_of(scene, at.part), sizes = {abs3(axes.x), abs3(axes.y), abs3(axes.z)};
    vec3 origin = unpack3(PART(scene, at.part).place.origin), local = point_on_face(at.a, at.where, 0.0f);
    uint face = face_of(at.a);
    Surface surface;
    surface.at = at;
    surface.position = origin + from_basis(axes, local);
    surface.ab = from_basis(axes, from_face_axes(face, vec3(0.0f, 1.0f, 0.0f)));
    surface.ac = from_basis(axes, from_face_axes(face, vec3(0.0f, 0.0f, 1.0f)));
    vec3 across = cross(surface.ab, surface.ac) * (has(face, 1u) ? -1.0f : 1.0f) * handedness(scene, at.part);
    surface.area = length(across);
    surface.face = surface.normal = across * (1.0f / surface.area);
    surface.offset =
        THE(scene).least_offset + 1e-6f * dot(abs3(surface.face), abs3(origin) + from_basis(sizes, abs3(local)));
    surface.back = false;
    return surface;
}

// The front side.
HOT_FN Surface surface_at(SceneAddress scene, uint part, uint triangle, vec2 where) {
    Surface surface;
    surface.at = corners_of(scene, part, triangle, where);
    Float3Table positions = PART(scene, part).positions;
    Basis axes = axes_of(scene, part);
    vec3 origin = unpack3(PART(scene, part).place.origin), a = unpack3(AT(positions, surface.at.a));
    surface.ab = from_basis(axes, unpack3(AT(positions, surface.at.b)) - a);
    surface.ac = from_basis(axes, unpack3(AT(positions, surface.at.c)) - a);
    surface.position = origin + (from_basis(axes, a) + surface.ab * where[0] + surface.ac * where[1]);
    surface.back = false;

    vec3 across = cross(surface.ab, surface.ac) * handedness(scene, part);
    surface.area = 0.5f * length(across);
    surface.face = surface.area > 0.0f ? across * (0.5f / surface.area) : vec3(0.0f, 1.0f, 0.0f);
    surface.normal = surface.face;
    Float3Table normals = PART(scene, part).normals;
    if (!is_null(normals)) {
        vec3 normal = unit_or(world_normal(scene, part, INTERPOLATE(unpack3, normals, surface.at)), surface.face);
        surface.normal = dot(normal, surface.face) < 0.0f ? -normal : normal;
    }

    // Rounding errors grow with every number that went into the position, and with the triangle's size.
    Basis sizes = {abs3(axes.x), abs3(axes.y), abs3(axes.z)};
    float magnitude = dot(abs3(surface.face), abs3(origin) + from_basis(sizes, abs3(a)));
    surface.offset = THE(scene).least_offset + 5e-7f * (magnitude + largest(abs3(surface.ab) + abs3(surface.ac)));
    return surface;
}

FN Surface turned_over(Surface surface) {
    surface.face = -surface.face;
    surface.normal = -surface.normal;
    surface.back = !surface.back;
    return surface;
}

// The side that a ray along `direction` meets.
HOT_FN Surface surface_hit(SceneAddress scene, Hit hit, vec3 direction) {
    Surface surface = is_volume(scene, hit.part)
                          ? surface_on_cell(scene, corners_of(scene, hit.part, hit.element, hit.where))
                          : surface_at(scene, hit.part, hit.element, hit.where);
    if (dot(surface.face, direction) > 0.0f) surface = turned_over(surface);
    return surface;
}

FN vec3 just_above(Surface surface) { return surface.position + surface.face * surface.offset; }

// How far above a facet lies the curved surface that its vertex normals describe. Shadow rays that start there do not
// draw the facets along the terminator. Hanika, "Hacking the Shadow Terminator", 2021.
FN float bulge_of(SceneAddress scene, Surface surface) {
    Float3Table normals = PART(scene, surface.at.part).normals;
    if (is_null(normals)) return 0.0f;
    vec2 where = surface.at.where;
    vec3 from_a = surface.ab * where[0] + surface.ac * where[1];
    float bulge = 0.0f;
    for (int i = 0; i < 3; i++) {
        uint vertex = i == 0 ? surface.at.a : i == 1 ? surface.at.b : surface.at.c;
        vec3 normal = unit_or(world_normal(scene, surface.at.part, unpack3(AT(normals, vertex))), surface.face);
        float cosine = dot(normal, surface.face);
        if (fabsf(cosine) < 0.7f) return 0.0f; // These normals smooth a sharp edge; they describe no curve.
        vec3 from_corner = i == 0 ? from_a : from_a - (i == 1 ? surface.ab : surface.ac);
        float weight = i == 0 ? 1.0f - where[0] - where[1] : where[i - 1];
        bulge += weight * maxf(-dot(from_corner, normal) / cosine, 0.0f);
    }
    return bulge;
}

// `detail` is the share of the triangle that a lookup stands for. 0 reads the sharpest level.
STRUCT(Lookup) {
    Corners at;
    float detail;
    bool blend;
};

FN Lookup sharp_lookup(Corners at) {
    Lookup lookup = {at, 0.0f, true};
    return lookup;
}

FN vec4 read_map(SceneAddress scene, uint index, Lookup lookup) {
    Texture map = AT(THE(scene).textures, index);
    Float2Table uvs = PART(scene, lookup.at.part).uvs[map.uv_set];
    vec2 uv = vec2(0.0f, 0.0f);
    float uv_area = 0.0f;
    if (!is_null(uvs)) {
        vec2 a = unpack2(AT(uvs, lookup.at.a));
        uv_area = 0.5f * fabsf(cross2(unpack2(AT(uvs, lookup.at.b)) - a, unpack2(AT(uvs, lookup.at.c)) - a));
        uv = INTERPOLATE(unpack2, uvs, lookup.at);
    }
    return read_texture(map, uv, uv_area * lookup.detail, lookup.blend);
}

FN uint finish_at(SceneAddress scene, Corners at) {
    uint finish = PART(scene, at.part).finish;
    return is_volume(scene, at.part) ? AT(VOLUME(scene, finish).palette, slot_of(at.a)).finish : finish;
}
#define FINISH_AT(scene, corners) FINISH(scene, finish_at(scene, corners))

// What a material's maps hold at a point. White where it has none, or it was not asked for.
STRUCT(Maps) { vec4 of[PATH_MAP_ROLES]; };

#define MAP_BIT(role) (1u << (role))

FN Maps white_maps(void) {
    Maps maps;
    for (int role = 0; role < PATH_MAP_ROLES; role++) maps.of[role] = vec4(1.0f, 1.0f, 1.0f, 1.0f);
    return maps;
}

// One loop reads them all, since a shader holds a copy of the filter for every place that calls it.
HOT_FN Maps read_maps(SceneAddress scene, Lookup lookup, uint wanted) {
    Maps maps = white_maps();
    for (wanted &= FINISH_AT(scene, lookup.at).flags >> FINISH_MAPS_SHIFT; wanted != 0u; wanted &= wanted - 1u) {
        int role = lowest_bit(wanted);
        maps.of[role] = read_map(scene, FINISH_AT(scene, lookup.at).maps[role], lookup);
    }
    return maps;
}

FN vec4 base_color_at(SceneAddress scene, Corners at, Maps maps) {
    vec4 color = unpack4(FINISH_AT(scene, at).base_color) * maps.of[MAP_BASE_COLOR];
    Float4Table colors = PART(scene, at.part).colors;
    return is_null(colors) ? color : color * INTERPOLATE(unpack4, colors, at);
}

FN vec3 emission_at(SceneAddress scene, Corners at, Maps maps) {
    return unpack3(FINISH_AT(scene, at).emission) * xyz(maps.of[MAP_EMISSION]);
}

FN bool shows(SceneAddress scene, Surface surface) {
    return !surface.back || has(FINISH_AT(scene, surface.at).flags, FINISH_DOUBLE_SIDED);
}

#endif
