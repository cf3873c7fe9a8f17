// The shape in which a viewer shows a mesh before any animation plays: default morph weights, then the skin's joints.
#include "formats/gltf/load/loader.h"

#include <stdio.h>

// Adds a target's offsets to the first three of every `width` values.
static bool morph_attribute(Context *cx, const GltfPrimitive *primitive, Json target, const char *name, float weight,
                            void *attribute, size_t width) {
    if (!attribute || !has_field(target, name)) return true;
    OWNED float *offsets = gltf_primitive_floats(cx, primitive, target, name, 3);
    float *values = attribute;
    for (size_t i = 0; offsets && i < primitive->vertex_count; i++)
        for (size_t k = 0; k < 3; k++) values[i * width + k] += weight * offsets[3 * i + k];
    return offsets != NULL;
}

static bool morph(Context *cx, const GltfPrimitive *primitive, Json weights, const Geometry *geometry) {
    Json targets;
    if (!field_objects(cx, primitive->json, "targets", &targets)) return false;
    for (uint32_t i = 0; i < length_of(targets); i++) {
        Json target = item_of(targets, i);
        float weight = (float)json_number_value(item_of(weights, i).value);
        if (weight == 0) continue;
        if (!morph_attribute(cx, primitive, target, "POSITION", weight, geometry->positions, 3) ||
            !morph_attribute(cx, primitive, target, "NORMAL", weight, geometry->normals, 3) ||
            !morph_attribute(cx, primitive, target, "TANGENT", weight, geometry->tangents, 4))
            return false;
    }
    return true;
}

// glTF's joints put a vertex in the world whatever its node's transform, so each matrix ends by undoing that.
static Affine *read_joints(Context *cx, const Loader *loader, Deformation deformation, uint32_t *count) {
    const GltfDocument *document = loader->document;
    Json skin = gltf_item(document, "skins", deformation.skin), joints;
    if (!field_indices(cx, skin, "joints", gltf_count(document, "nodes"), &joints)) return NULL;
    *count = length_of(joints);

    OWNED GltfElements elements = {0};
    OWNED float *binds = NULL;
    if (has_field(skin, "inverseBindMatrices")) {
        if (!gltf_read_first_elements(cx, document, skin, "inverseBindMatrices", *count, &elements)) return NULL;
        binds = gltf_elements_to_floats(cx, &elements, 16);
        if (!binds) return NULL;
    }

    const GltfNode *nodes = loader->hierarchy.nodes;
    Affine local_from_world = AFFINE_IDENTITY;
    affine_invert(&nodes[deformation.node].world_from_local, &local_from_world);
    Affine *matrices = NEW(cx, Affine, *count);
    for (size_t i = 0; matrices && i < *count; i++) {
        Affine joint_from_mesh = AFFINE_IDENTITY;
        for (size_t k = 0; binds && k < 12; k++) joint_from_mesh.m[k % 3][k / 3] = binds[16 * i + k / 3 * 4 + k % 3];
        Affine world_from_mesh = affine_multiply(&nodes[index_at(joints, i)].world_from_local, &joint_from_mesh);
        matrices[i] = affine_multiply(&local_from_world, &world_from_mesh);
    }
    return matrices;
}

// The weighted sum of a vertex's joints.
typedef struct Blend {
    float m[3][4];
    float weight;
} Blend;

static bool add_influences(Context *cx, const GltfPrimitive *primitive, const char *joints_name,
                           const char *weights_name, const Affine *matrices, uint32_t count, Blend *blends) {
    Json attributes = member_of(primitive->json, "attributes");
    OWNED float *joints = gltf_primitive_floats(cx, primitive, attributes, joints_name, 4);
    OWNED float *weights = joints ? gltf_primitive_floats(cx, primitive, attributes, weights_name, 4) : NULL;
    for (size_t i = 0; weights && i < 4 * (size_t)primitive->vertex_count; i++) {
        if (weights[i] == 0) continue;
        if (joints[i] < 0 || joints[i] >= (float)count)
            return fail_field(cx, attributes, joints_name, LX_ERROR_BAD_FILE, "names joint %g, and the skin has %u",
                              joints[i], count);
        const Affine *joint = &matrices[(uint32_t)joints[i]];
        Blend *blend = &blends[i / 4];
        for (int k = 0; k < 12; k++) blend->m[k / 4][k % 4] += weights[i] * (float)joint->m[k / 4][k % 4];
        blend->weight += weights[i];
    }
    return weights != NULL;
}

static void apply_blend(const Blend *blend, const Geometry *geometry, size_t vertex) {
    vec3 c[4];
    for (int k = 0; k < 4; k++) c[k] = vec3(blend->m[0][k], blend->m[1][k], blend->m[2][k]) / blend->weight;
    Float3 p = geometry->positions[vertex];
    geometry->positions[vertex] = pack3(c[0] * p.x + c[1] * p.y + c[2] * p.z + c[3]);
    if (geometry->normals) {
        Float3 n = geometry->normals[vertex];
        vec3 normal = cross(c[1], c[2]) * n.x + cross(c[2], c[0]) * n.y + cross(c[0], c[1]) * n.z;
        geometry->normals[vertex] = pack3(normal / dot(cross(c[0], c[1]), c[2]));
    }
    if (geometry->tangents) {
        Float4 t = geometry->tangents[vertex];
        vec3 tangent = c[0] * t.x + c[1] * t.y + c[2] * t.z;
        geometry->tangents[vertex] = (Float4){tangent[0], tangent[1], tangent[2], t.w};
    }
}

static bool skin(Context *cx, const Loader *loader, const GltfPrimitive *primitive, Deformation deformation,
                 const Geometry *geometry) {
    uint32_t count = 0;
    OWNED Affine *matrices = read_joints(cx, loader, deformation, &count);
    OWNED Blend *blends = matrices ? NEW(cx, Blend, geometry->vertex_count) : NULL;
    if (!blends) return false;
    for (int set = 0;; set++) {
        char joints[32], weights[32];
        snprintf(joints, sizeof joints, "JOINTS_%d", set);
        snprintf(weights, sizeof weights, "WEIGHTS_%d", set);
        if (!has_field(member_of(primitive->json, "attributes"), joints)) break;
        if (!add_influences(cx, primitive, joints, weights, matrices, count, blends)) return false;
    }
    for (size_t i = 0; i < geometry->vertex_count; i++)
        if (blends[i].weight > 0) apply_blend(&blends[i], geometry, i);
    return true;
}

bool deform_geometry(Context *cx, const Loader *loader, const GltfPrimitive *primitive, Deformation deformation,
                     Geometry *geometry) {
    return (!deformation.weights.value || morph(cx, primitive, deformation.weights, geometry)) &&
           (deformation.skin == NO_INDEX || skin(cx, loader, primitive, deformation, geometry));
}
