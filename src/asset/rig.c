#include "asset/rig.h"

#include "shaders/update/skin_vertices.h"

#define FARTHEST_VERTEX 1e16f

static void rig_clear(void *object) {
    Rig *rig = object;
    void *blocks[] = {rig->bound.positions, rig->bound.normals,    rig->bound.tangents,
                      rig->influences,      rig->displacements.at, rig->displacement_starts,
                      rig->displaced.at,    rig->target_bounds.at, rig->joint_bounds};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) mem_free(blocks[i]);
}

static bool check_count(Context *cx, uint64_t count, const char *what) {
    return count < UINT32_MAX || fail(cx, LX_ERROR_LIMIT, "a mesh may have %u %s", UINT32_MAX - 1, what);
}

Rig *rig_create(Context *cx, const Geometry *geometry, uint32_t influences_each) {
    size_t count = geometry->vertex_count;
    if (!check_count(cx, (uint64_t)count * influences_each, "joint weights")) return NULL;
    HELD Rig *rig = ref_counted_create(cx, sizeof(Rig), rig_clear);
    if (!rig) return NULL;
    rig->vertex_count = geometry->vertex_count;
    rig->influences_each = influences_each;
    if (influences_each) rig->influences = NEW(cx, Influence, count * influences_each);
    rig->bound.positions = COPY(cx, geometry->positions, count);
    if (geometry->normals) rig->bound.normals = COPY(cx, geometry->normals, count);
    if (geometry->tangents) rig->bound.tangents = COPY(cx, geometry->tangents, count);
    bool whole = !influences_each == !rig->influences && rig->bound.positions &&
                 !geometry->normals == !rig->bound.normals && !geometry->tangents == !rig->bound.tangents;
    return whole ? TAKE(rig) : NULL;
}

static Float3 offset_at(const Float3 *offsets, size_t vertex) { return offsets ? offsets[vertex] : (Float3){0}; }

bool rig_add_target(Context *cx, Rig *rig, const Float3 *positions, const Float3 *normals, const Float3 *tangents) {
    Bounds bounds = {0};
    for (uint32_t i = 0; (positions || normals || tangents) && i < rig->vertex_count; i++) {
        Displacement by = {(uint32_t)rig->target_bounds.count, offset_at(positions, i), offset_at(normals, i),
                           offset_at(tangents, i)};
        if (largest(abs3(unpack3(by.position)) + abs3(unpack3(by.normal)) + abs3(unpack3(by.tangent))) == 0) continue;
        bounds = bounds_add(bounds, unpack3(by.position));
        if (!array_push(cx, &rig->displacements, by) || !array_push(cx, &rig->displaced, i)) return false;
    }
    return check_count(cx, rig->displacements.count, "morph offsets") && array_push(cx, &rig->target_bounds, bounds);
}

// A counting sort, so each vertex keeps its targets in order.
static bool sort_displacements(Context *cx, Rig *rig) {
    size_t count = rig->displacements.count;
    if (!count) return true;
    uint32_t *starts = rig->displacement_starts = NEW(cx, uint32_t, (size_t)rig->vertex_count + 1);
    Displacement *sorted = starts ? NEW(cx, Displacement, count) : NULL;
    if (!sorted) return false;
    for (size_t i = 0; i < count; i++) starts[rig->displaced.at[i]]++;
    for (size_t i = 0; i < rig->vertex_count; i++) starts[i + 1] += starts[i];
    for (size_t i = count; i--;) sorted[--starts[rig->displaced.at[i]]] = rig->displacements.at[i];
    mem_free(rig->displacements.at);
    rig->displacements.at = sorted;
    rig->displacements.capacity = count;
    array_free(&rig->displaced);
    return true;
}

static void normalize_influences(Rig *rig, Influence *shares) {
    double sum = 0;
    for (uint32_t i = 0; i < rig->influences_each; i++) sum += shares[i].weight;
    if (sum == 0) shares[0] = (Influence){NONE, 1};
    for (uint32_t i = 0; sum > 0 && i < rig->influences_each; i++) {
        shares[i].weight = (float)(shares[i].weight / sum);
        if (shares[i].weight > 0) rig->joint_count = maxu(rig->joint_count, shares[i].joint + 1);
    }
}

bool rig_finish(Context *cx, Rig *rig) {
    size_t each = rig->influences_each;
    for (size_t i = 0; each && i < rig->vertex_count; i++) normalize_influences(rig, &rig->influences[i * each]);
    rig->joint_bounds = NEW(cx, Bounds, (size_t)rig->joint_count + 1);
    if (!rig->joint_bounds) return false;
    for (size_t joint = 0; joint <= rig->joint_count; joint++) rig->joint_bounds[joint] = BOUNDS_EMPTY;
    for (size_t i = 0; i < rig->vertex_count; i++) {
        for (size_t k = 0; k < maxu(rig->influences_each, 1); k++) {
            Influence share = each ? rig->influences[i * each + k] : (Influence){NONE, 1};
            Bounds *box = &rig->joint_bounds[minu(share.joint, rig->joint_count)];
            if (share.weight > 0) *box = bounds_add(*box, unpack3(rig->bound.positions[i]));
        }
    }
    return sort_displacements(cx, rig);
}

void rig_pose(const Rig *rig, const SkinPose *skin_pose, Vertices deformed) {
    SkinJob job = {
        .rig = {rig->bound, rig->influences, rig->displacements.at, rig->displacement_starts, rig->influences_each, 0},
        .deformed = deformed,
        .joint_count = skin_pose->joint_count,
        .weight_count = skin_pose->weight_count};
    SkinVerticesArgs args = {&job, skin_pose->joints, skin_pose->weights, 1, 0};
    for (uint32_t i = 0; i < rig->vertex_count; i++) skin_vertices(args, i);
}

// A skinned vertex is a mean of the places where its joints put it, so it lies in any box that holds them all.
Bounds rig_bounds(const Rig *rig, const SkinPose *skin_pose) {
    Bounds morph = {0}, whole = BOUNDS_EMPTY;
    vec3 morph_size = splat3(0);
    for (size_t i = 0; i < rig->target_bounds.count && i < skin_pose->weight_count; i++) {
        vec3 a = rig->target_bounds.at[i].min * skin_pose->weights[i];
        vec3 b = rig->target_bounds.at[i].max * skin_pose->weights[i];
        morph = (Bounds){morph.min + min3(a, b), morph.max + max3(a, b)};
        morph_size += abs3(b - a);
    }
    vec3 rounding = splat3(1e-30f); // Near zero, an error is no longer a share of the size.
    for (uint32_t i = 0; i <= rig->joint_count; i++) {
        Bounds box = rig->joint_bounds[i];
        if (bounds_empty(box)) continue;
        vec3 centre = (box.min + morph.min + box.max + morph.max) * 0.5f, reach = box.max + morph.max - centre;
        Transform joint = i < minu(rig->joint_count, skin_pose->joint_count) ? skin_pose->joints[i]
                                                                             : transform_from(&AFFINE_IDENTITY);
        Basis axes = {unpack3(joint.x_axis), unpack3(joint.y_axis), unpack3(joint.z_axis)};
        Basis sizes = {abs3(axes.x), abs3(axes.y), abs3(axes.z)};
        vec3 size = from_basis(sizes, abs3(centre) + reach + morph_size) + abs3(unpack3(joint.origin));
        if (!(size[0] + size[1] + size[2] < FARTHEST_VERTEX)) return BOUNDS_EMPTY;
        centre = from_basis(axes, centre) + unpack3(joint.origin);
        reach = from_basis(sizes, reach);
        whole = bounds_join(whole, (Bounds){centre - reach, centre + reach});
        rounding = max3(rounding, size * 4e-6f);
    }
    return (Bounds){whole.min - rounding, whole.max + rounding};
}

Affine affine_from_transform(const Transform *transform) {
    Float3 x = transform->x_axis, y = transform->y_axis, z = transform->z_axis, at = transform->origin;
    return (Affine){{{x.x, y.x, z.x, at.x}, {x.y, y.y, z.y, at.y}, {x.z, y.z, z.z, at.z}}};
}

Transform transform_from(const Affine *affine) {
    return (Transform){column_of(affine, 0), column_of(affine, 1), column_of(affine, 2), column_of(affine, 3)};
}

uint32_t mesh_target_count(const Mesh *mesh) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const Rig *rig = mesh->primitives[i].geometry->rig;
        if (rig) count = maxu(count, (uint32_t)rig->target_bounds.count);
    }
    return count;
}

static void skin_clear(void *object) {
    Skin *skin = object;
    mem_free(skin->nodes);
    mem_free(skin->joint_from_bound);
}

Skin *skin_create(Context *cx, uint32_t joint_count) {
    HELD Skin *skin = ref_counted_create(cx, sizeof(Skin), skin_clear);
    if (!skin) return NULL;
    skin->joint_count = joint_count;
    skin->nodes = NEW(cx, uint32_t, joint_count);
    skin->joint_from_bound = NEW(cx, Affine, joint_count);
    return skin->nodes && skin->joint_from_bound ? TAKE(skin) : NULL;
}
