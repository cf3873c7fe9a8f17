#include "world/parts.h"

#include "asset/voxels.h"
#include "base/map.h"
#include "base/union_find.h"
#include "world/deformer.h"
#include "world/describe.h"

#include "shaders/layout/math.h"

#define LEVEL_COSINE 0.95f
#define MOST_PARTS (1u << 17) // A mesh that would pass this many has a part for each primitive.

// A part in its mesh's space. It is measured once, however many instances the mesh has.
typedef struct Piece {
    Bounds box;
    vec3 projected, vector_area;
    vec3 square_to; // The area of the triangles that are nearly square to each axis.
    float volume;
    uint32_t triangles, primitive;
} Piece;

typedef struct PieceRun {
    size_t first, count;
} PieceRun;

typedef struct Survey {
    World *world;
    Map run_by_mesh;
    ARRAY(PieceRun) runs;
    ARRAY(Piece) pieces;
    Parts *parts;
} Survey;

static void survey_free(Survey *survey) {
    map_free(&survey->run_by_mesh);
    array_free(&survey->runs);
    array_free(&survey->pieces);
}

// Returns disjoint sets of the mesh's vertices, which are numbered through all of its primitives.
static uint32_t *connect_vertices(Context *cx, const Mesh *mesh, size_t count) {
    OWNED uint32_t *parents = NEW(cx, uint32_t, count);
    OWNED Map vertex_by_position = {0};
    for (uint32_t i = 0, first = 0; parents && i < mesh->primitive_count; i++) {
        const Geometry *geometry = mesh->primitives[i].geometry;
        for (uint32_t vertex = 0; vertex < geometry->vertex_count; vertex++) {
            Float3 position = pack3(unpack3(geometry->positions[vertex]) + 0.0f); // Which turns -0 into 0.
            uint64_t key = hash_bytes(0, &position, sizeof position);
            uint32_t twin = map_get(&vertex_by_position, key);
            parents[first + vertex] = twin == MAP_ABSENT ? first + vertex : twin;
            if (twin == MAP_ABSENT && !map_put(cx, &vertex_by_position, key, first + vertex)) return NULL;
        }
        for (size_t corner = 0; corner < 3 * (size_t)geometry->triangle_count; corner++)
            union_find_join(parents, first + geometry->indices[corner - corner % 3], first + geometry->indices[corner]);
        first += geometry->vertex_count;
    }
    return TAKE(parents);
}

// The volume is kept about the middle of the box as that grows, since a far origin would leave it no digits.
static void add_triangle(Piece *piece, vec3 a, vec3 b, vec3 c) {
    Bounds box = bounds_add(bounds_add(bounds_add(piece->box, a), b), c);
    vec3 area = 0.5f * cross(b - a, c - a), center = bounds_center(box);
    if (piece->triangles++) piece->volume += dot(piece->vector_area, bounds_center(piece->box) - center) / 3;
    piece->volume += dot(area, a - center) / 3;
    piece->box = box;
    piece->projected += abs3(area);
    piece->vector_area += area;
    piece->square_to += select3(abs3(area) > LEVEL_COSINE * length(area), abs3(area), splat3(0));
}

static bool measure_mesh(Context *cx, Survey *survey, const Mesh *mesh) {
    size_t count = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) count += mesh->primitives[i].geometry->vertex_count;
    OWNED uint32_t *parents = connect_vertices(cx, mesh, count);
    OWNED uint32_t *piece_after = NEW(cx, uint32_t, count); // By root: one more than its piece's index, or 0.
    if (!parents || !piece_after) return false;
    for (uint32_t i = 0, first = 0; i < mesh->primitive_count; i++) {
        const Geometry *geometry = mesh->primitives[i].geometry;
        for (size_t triangle = 0; triangle < geometry->triangle_count; triangle++) {
            uint32_t *after = &piece_after[union_find_root(parents, first + geometry->indices[3 * triangle])];
            if (!*after) {
                if (!array_push(cx, &survey->pieces, (Piece){BOUNDS_EMPTY, .primitive = i})) return false;
                *after = (uint32_t)survey->pieces.count;
            }
            add_triangle(&survey->pieces.at[*after - 1], corner_position(geometry, triangle, 0),
                         corner_position(geometry, triangle, 1), corner_position(geometry, triangle, 2));
        }
        first += geometry->vertex_count;
    }
    return true;
}

// The areas are exact where the transform keeps the axes, and near enough elsewhere.
static Part placed(const Piece *piece, const Affine *level_from_local) {
    float determinant = (float)affine_determinant(level_from_local);
    Part part = {affine_bounds(level_from_local, piece->box), .volume = piece->volume * fabsf(determinant),
                 .triangles = piece->triangles};
    for (int axis = 0; axis < 3; axis++) {
        vec3 cofactor = copysignf(1, determinant) * cross(unpack3(column_of(level_from_local, (axis + 1) % 3)),
                                                          unpack3(column_of(level_from_local, (axis + 2) % 3)));
        part.projected += abs3(cofactor) * piece->projected[axis];
        part.vector_area += cofactor * piece->vector_area[axis];
        part.level_area += fabsf(cofactor[1]) * piece->square_to[axis];
    }
    return part;
}

static bool add_part(Context *cx, Parts *parts, Part part, const Material *material) {
    if (material->role == LX_ROLE_IGNORE) return true;
    part.double_sided = material->double_sided;
    part.unlit = material->unlit;
    part.emits = largest(unpack3(material->emission_nits)) > 0;
    part.transparent = material->transmission > 0 || material->alpha_mode == LX_ALPHA_BLEND;
    return array_push(cx, parts, part);
}

// A part that is known by its box alone.
static Part solid(Bounds box, uint32_t triangles) {
    vec3 size = box.max - box.min;
    return (Part){box, 2 * yzx(size) * yzx(yzx(size)), .level_area = 2 * size[0] * size[2],
                  .volume = size[0] * size[1] * size[2], .triangles = triangles};
}

static bool is_bent(const Mesh *mesh, const SkinPose *skin_pose) {
    for (uint32_t i = 0; skin_pose && i < mesh->primitive_count; i++)
        if (mesh->primitives[i].geometry->rig) return true;
    return false;
}

static bool add_primitives(Context *cx, Survey *survey, Entity *entity, const Affine *level_from_local) {
    const Mesh *mesh = entity->renderer->mesh;
    const SkinPose *skin_pose = entity_skin_pose(survey->world, entity);
    for (const Primitive *at = mesh->primitives; at < mesh->primitives + mesh->primitive_count; at++) {
        Part part = solid(primitive_bounds(at->geometry, skin_pose, level_from_local), at->geometry->triangle_count);
        if (!add_part(cx, survey->parts, part, world_material(survey->world, entity->renderer, at))) return false;
    }
    return true;
}

static bool add_mesh(Context *cx, Survey *survey, Entity *entity, const Affine *level_from_local) {
    const Mesh *mesh = entity->renderer->mesh;
    if (is_bent(mesh, entity_skin_pose(survey->world, entity)))
        return add_primitives(cx, survey, entity, level_from_local);
    uint32_t index = map_get(&survey->run_by_mesh, pointer_key(mesh));
    if (index == MAP_ABSENT) {
        size_t first = survey->pieces.count;
        index = (uint32_t)survey->runs.count;
        if (!measure_mesh(cx, survey, mesh) || !map_put(cx, &survey->run_by_mesh, pointer_key(mesh), index) ||
            !array_push(cx, &survey->runs, (PieceRun){first, survey->pieces.count - first}))
            return false;
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the map holds only indices of runs
    PieceRun run = survey->runs.at[index];
    if (run.count > mesh->primitive_count && survey->parts->count + run.count > MOST_PARTS)
        return add_primitives(cx, survey, entity, level_from_local);
    for (size_t i = run.first; i < run.first + run.count; i++) {
        const Piece *piece = &survey->pieces.at[i];
        if (!add_part(cx, survey->parts, placed(piece, level_from_local),
                      world_material(survey->world, entity->renderer, &mesh->primitives[piece->primitive])))
            return false;
    }
    return true;
}

// It counts as two triangles for each cell on the faces of its box.
static Part volume_part(const VolumeInstance *volume, const Affine *level_from_world) {
    Affine level_from_cell = affine_multiply(level_from_world, &volume->world_from_cell);
    Bounds cells = voxels_bounds(volume->voxels);
    return solid(affine_bounds(&level_from_cell, cells), (uint32_t)minf(4 * half_area(cells), 1e9f));
}

bool world_find_parts(Context *cx, World *world, const Affine *level_from_world, Parts *parts) {
    SCOPED(survey_free) Survey survey = {.world = world, .parts = parts};
    world_update_skin_poses(world);
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        VolumeInstance volume;
        if (entity_volume(entity, &volume) && !array_push(cx, parts, volume_part(&volume, level_from_world)))
            return false;
        if (!entity_is_drawn(entity)) continue;
        Affine level_from_local = affine_multiply(level_from_world, &entity_placement(entity)->world_from_local);
        if (!add_mesh(cx, &survey, entity, &level_from_local)) return false;
    }
    return true;
}
