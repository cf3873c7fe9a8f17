// Skins and morph targets. A geometry takes the shape in which a viewer shows it before any clip plays, and keeps a rig
// that can bend it into others.
#include "formats/gltf/load/loader.h"

#include "asset/rig.h"
#include "formats/gltf/lighting.h"

#include <stdio.h>

// Null `offsets` for an attribute that the target or the geometry lacks.
static bool read_offsets(Context *cx, const GltfPrimitive *primitive, Json target, const char *name,
                         const void *attribute, Float3 **offsets) {
    if (!attribute || !has_field(target, name)) return true;
    *offsets = (Float3 *)gltf_primitive_floats(cx, primitive, target, name, 3);
    return *offsets != NULL;
}

static bool read_target(Context *cx, const GltfPrimitive *primitive, Json target, Rig *rig) {
    OWNED Float3 *positions = NULL;
    OWNED Float3 *normals = NULL;
    OWNED Float3 *tangents = NULL;
    return read_offsets(cx, primitive, target, "POSITION", rig->bound.positions, &positions) &&
           read_offsets(cx, primitive, target, "NORMAL", rig->bound.normals, &normals) &&
           read_offsets(cx, primitive, target, "TANGENT", rig->bound.tangents, &tangents) &&
           rig_add_target(cx, rig, positions, normals, tangents);
}

// Joints that no skin can drive are in attributes of Luxel's own: _JOINTS_0 and _WEIGHTS_0.
static const char *joints_prefix(Json attributes) { return has_field(attributes, "JOINTS_0") ? "" : "_"; }

static uint32_t count_joint_sets(Json attributes) {
    for (uint32_t set = 0;; set++) {
        char name[32];
        snprintf(name, sizeof name, "%sJOINTS_%u", joints_prefix(attributes), set);
        if (!has_field(attributes, name)) return set;
    }
}

static bool read_influences(Context *cx, const GltfPrimitive *primitive, uint32_t set, uint32_t joint_count, Rig *rig) {
    Json attributes = member_of(primitive->json, "attributes");
    char joints_name[32], weights_name[32];
    snprintf(joints_name, sizeof joints_name, "%sJOINTS_%u", joints_prefix(attributes), set);
    snprintf(weights_name, sizeof weights_name, "%sWEIGHTS_%u", joints_prefix(attributes), set);
    OWNED float *joints = gltf_primitive_floats(cx, primitive, attributes, joints_name, 4);
    OWNED float *weights = joints ? gltf_primitive_floats(cx, primitive, attributes, weights_name, 4) : NULL;
    for (size_t i = 0; weights && i < 4 * (size_t)primitive->vertex_count; i++) {
        if (weights[i] <= 0) continue;
        if (joints[i] < 0 || joints[i] >= (float)joint_count)
            return fail_field(cx, attributes, joints_name, LX_ERROR_BAD_FILE, "names joint %g, and the skin has %u",
                              joints[i], joint_count);
        rig->influences[i / 4 * rig->influences_each + 4 * (size_t)set + i % 4] =
            (Influence){(uint32_t)joints[i], weights[i]};
    }
    return weights != NULL;
}

// Its nodes are the file's, until load_deformers() has numbered them as the model's.
static Skin *read_skin(Context *cx, const GltfDocument *document, Json json) {
    Json joints;
    if (!field_indices(cx, json, "joints", gltf_count(document, "nodes"), &joints)) return NULL;
    OWNED GltfElements elements = {0};
    OWNED float *binds = NULL;
    if (has_field(json, "inverseBindMatrices")) {
        if (!gltf_read_first_elements(cx, document, json, "inverseBindMatrices", length_of(joints), &elements))
            return NULL;
        binds = gltf_elements_to_floats(cx, &elements, 16);
        if (!binds) return NULL;
    }
    Skin *skin = skin_create(cx, length_of(joints));
    for (size_t i = 0; skin && i < skin->joint_count; i++) {
        skin->nodes[i] = index_at(joints, i);
        Affine *bind = &skin->joint_from_bound[i];
        *bind = AFFINE_IDENTITY;
        for (size_t k = 0; binds && k < 12; k++) bind->m[k % 3][k / 3] = binds[16 * i + k / 3 * 4 + k % 3];
    }
    return skin;
}

// glTF's joints put a vertex in the world whatever its node's transform, so each matrix ends by undoing that.
static Transform *joints_at_rest(Context *cx, const Loader *loader, Deformation deformation, uint32_t *count) {
    HELD Skin *skin = read_skin(cx, loader->document, gltf_item(loader->document, "skins", deformation.skin));
    Transform *joints = skin ? NEW(cx, Transform, skin->joint_count) : NULL;
    if (!joints) return NULL;
    *count = skin->joint_count;
    const GltfNode *nodes = loader->hierarchy.nodes;
    Affine local_from_world = AFFINE_IDENTITY;
    affine_invert(&nodes[deformation.node].world_from_local, &local_from_world);
    for (size_t i = 0; i < *count; i++) {
        Affine world_from_bound = affine_multiply(&nodes[skin->nodes[i]].world_from_local, &skin->joint_from_bound[i]);
        Affine local_from_bound = affine_multiply(&local_from_world, &world_from_bound);
        joints[i] = transform_from(&local_from_bound);
    }
    return joints;
}

// `list` may be absent, or too short.
static float *weights_at_rest(Context *cx, Json list, uint32_t count) {
    float *weights = NEW(cx, float, count);
    for (uint32_t i = 0; weights && i < count; i++) weights[i] = (float)json_number_value(item_of(list, i).value);
    return weights;
}

static bool read_rig(Context *cx, const GltfPrimitive *primitive, Json targets, uint32_t joint_count, uint32_t sets,
                     Geometry *geometry) {
    Rig *rig = geometry->rig = rig_create(cx, geometry, 4 * sets);
    if (!rig) return false;
    for (uint32_t set = 0; set < sets; set++)
        if (!read_influences(cx, primitive, set, joint_count, rig)) return false;
    for (uint32_t i = 0; i < length_of(targets); i++)
        if (!read_target(cx, primitive, item_of(targets, i), rig)) return false;
    return rig_finish(cx, rig);
}

// Overwrites an array that the geometry has, if the primitive has that attribute.
static bool read_rest_attribute(Context *cx, const GltfPrimitive *primitive, const char *name, uint32_t width,
                                void *array) {
    Json attributes = member_of(primitive->json, "attributes");
    if (!array || !has_field(attributes, name)) return true;
    OWNED float *values = gltf_primitive_floats(cx, primitive, attributes, name, width);
    if (values) memcpy(array, values, sizeof *values * width * primitive->vertex_count);
    return values != NULL;
}

// A rig that Luxel wrote needs no skin, and has its shape at rest with it, since its nodes may have been saved in any
// pose.
static bool read_saved_rig(Context *cx, const GltfPrimitive *primitive, Json targets, Geometry *geometry) {
    uint32_t joint_count = 0;
    return field_uint(cx, luxel_extension(primitive->json), "jointCount", MAX_JOINTS, &joint_count) &&
           read_rig(cx, primitive, targets, joint_count, count_joint_sets(member_of(primitive->json, "attributes")),
                    geometry) &&
           read_rest_attribute(cx, primitive, "_REST_POSITION", 3, geometry->positions) &&
           read_rest_attribute(cx, primitive, "_REST_NORMAL", 3, geometry->normals) &&
           read_rest_attribute(cx, primitive, "_REST_TANGENT", 4, geometry->tangents);
}

bool deform_geometry(Context *cx, const Loader *loader, const GltfPrimitive *primitive, Deformation deformation,
                     Geometry *geometry) {
    Json targets, attributes = member_of(primitive->json, "attributes");
    if (!field_objects(cx, primitive->json, "targets", &targets)) return false;
    if (has_field(luxel_extension(primitive->json), "jointCount"))
        return read_saved_rig(cx, primitive, targets, geometry);
    bool skinned = deformation.skin != NO_INDEX;
    if (!skinned && !length_of(targets)) return true;

    uint32_t joint_count = 0, sets = skinned && has_field(attributes, "JOINTS_0") ? count_joint_sets(attributes) : 0;
    OWNED Transform *joints = skinned ? joints_at_rest(cx, loader, deformation, &joint_count) : NULL;
    if (skinned && !joints) return false;
    OWNED float *weights = weights_at_rest(cx, deformation.weights, length_of(targets));
    if (!weights || !read_rig(cx, primitive, targets, joint_count, sets, geometry)) return false;
    if (skinned || deformation.weights.value)
        rig_pose(geometry->rig, &(SkinPose){joints, weights, joint_count, length_of(targets), 0},
                 (Vertices){geometry->positions, geometry->normals, geometry->tangents});
    return true;
}

// A joint that is not in the scene stays where the file has it, so it hangs from the model's root.
static Skin *skin_for_model(Context *cx, const Loader *loader, uint32_t index, const uint32_t *model_nodes) {
    Skin *skin = read_skin(cx, loader->document, gltf_item(loader->document, "skins", index));
    for (uint32_t i = 0; skin && i < skin->joint_count; i++) {
        const Affine *root_from_joint = &loader->hierarchy.nodes[skin->nodes[i]].world_from_local;
        skin->nodes[i] = model_nodes[skin->nodes[i]];
        if (skin->nodes[i] == NO_INDEX)
            skin->joint_from_bound[i] = affine_multiply(root_from_joint, &skin->joint_from_bound[i]);
    }
    return skin;
}

bool load_deformers(Context *cx, Loader *loader, const uint32_t *model_nodes) {
    const GltfDocument *document = loader->document;
    OWNED Skin **skins = NEW(cx, Skin *, gltf_count(document, "skins")); // The nodes hold them.
    for (size_t i = 0; skins && i < loader->model->nodes.count; i++) {
        ModelNode *node = &loader->model->nodes.at[i];
        if (!node->mesh || node->source_instance != NO_INDEX) continue;
        Json json = gltf_item(document, "nodes", node->source_node);
        uint32_t mesh, skin, targets = mesh_target_count(node->mesh);
        if (!gltf_reference(cx, document, json, "mesh", "meshes", &mesh) ||
            !gltf_reference(cx, document, json, "skin", "skins", &skin))
            return false;
        if (skin != NO_INDEX) {
            node->skin = skins[skin] =
                skins[skin] ? retain(skins[skin]) : skin_for_model(cx, loader, skin, model_nodes);
            if (!node->skin) return false;
        }
        if (!targets) continue;
        if (!plan_bytes(cx, loader, json, 2.0 * sizeof(float) * targets)) return false;
        Json holder = has_field(json, "weights") ? json : gltf_item(document, "meshes", mesh);
        node->weights = weights_at_rest(cx, member_of(holder, "weights"), targets);
        if (!node->weights) return false;
        node->weight_count = targets;
    }
    return skins != NULL;
}
