// Skeletons and morph weights. A skeleton is a glTF skin where glTF's rules allow one.
#include "formats/gltf/lighting.h"
#include "formats/gltf/save/steps.h"
#include "world/deformer.h"

#include <float.h>

static uint32_t joint_count(const Entity *entity) {
    return entity->deformer ? entity->deformer->skin_pose.joint_count : 0;
}

bool skeleton_is_unchanged(const World *world, const Entity *entity, const ModelNode *original) {
    const Skin *skin = original->skin;
    if (joint_count(entity) != (skin ? skin->joint_count : 0)) return false;
    const Entity *owner = world_find(world, entity->origin.owner);
    for (uint32_t i = 0; skin && i < skin->joint_count; i++) {
        const Entity *joint = world_find(world, entity->deformer->joints[i]);
        uint32_t node = skin->nodes[i];
        bool same = node == DESPAWNED_JOINT
                        ? !joint
                        : joint && joint == (node == NO_INDEX ? owner : world_find(world, owner->model->nodes[node]));
        if (!same || !same_bits(&skin->joint_from_bound[i], &entity->deformer->joint_from_bound[i], sizeof(Affine)))
            return false;
    }
    return true;
}

// Whether the mesh has a surface, and one of these joints moves each of its vertices.
static bool is_wholly_skinned(const MeshRenderer *renderer, uint32_t joints) {
    uint32_t count = renderer ? drawn_mesh(renderer)->primitive_count : 0;
    for (uint32_t i = 0; i < count; i++) {
        const Rig *rig = drawn_rig(renderer, i);
        if (!rig || rig->joint_count > joints || !bounds_empty(rig->joint_bounds[rig->joint_count])) return false;
    }
    return count > 0;
}

// A skin's joints must be distinct nodes under one root.
static bool joints_suit_skin(Writer *writer, const World *world, const SavedNodes *nodes, const Deformer *deformer) {
    OWNED Map seen = {0};
    const Entity *common_root = NULL;
    for (uint32_t i = 0; i < deformer->skin_pose.joint_count; i++) {
        const Entity *joint = world_find(world, deformer->joints[i]), *root = joint;
        if (!joint || map_get(&seen, pointer_key(joint)) != MAP_ABSENT ||
            !succeeds(writer, map_put(writer->cx, &seen, pointer_key(joint), i)))
            return false;
        for (const Entity *above = joint->parent; above; above = above->parent)
            if (saved_node_of(nodes, above)) root = above;
        if (common_root && root != common_root) return false;
        common_root = root;
    }
    return true;
}

static double within_floats(double value) { return fmin(fmax(value, -FLT_MAX), FLT_MAX); }

// Null for a joint that has gone.
static json_t *list_joints(Writer *writer, const World *world, const SavedNodes *nodes, const Deformer *deformer) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < deformer->skin_pose.joint_count; i++) {
        const SavedNode *joint = saved_node_of(nodes, world_find(world, deformer->joints[i]));
        push(writer, list, joint ? json_integer(joint->index) : json_null());
    }
    return list;
}

// A new value: its index. Meshes that have one skeleton share it.
static json_t *add_skin(Writer *writer, const World *world, const SavedNodes *nodes, const Deformer *deformer,
                        Map *skin_by_hash) {
    uint32_t count = deformer->skin_pose.joint_count;
    uint64_t hash = hash_bytes(hash_bytes(0, deformer->joints, count * sizeof(lx_entity)), deformer->joint_from_bound,
                               count * sizeof(Affine));
    uint32_t known = map_get(skin_by_hash, hash);
    if (known != MAP_ABSENT) return new_index(writer, known);

    OWNED float *columns = NEW(writer->cx, float, 16 * (size_t)count);
    if (!succeeds(writer, columns && map_put(writer->cx, skin_by_hash, hash, count_in(writer, "skins")))) return NULL;
    for (size_t i = 0; i < 16 * (size_t)count; i++)
        columns[i] = i % 4 < 3 ? (float)within_floats(deformer->joint_from_bound[i / 16].m[i % 4][i / 4 % 4])
                               : (float)(i % 16 == 15);
    json_t *skin = json_object(),
           *accessor = json_pack("{sssisi}", "type", "MAT4", "componentType", GLTF_FLOAT, "count", (int)count);
    GltfElements elements = float_elements(columns, count, 16);
    store_elements(writer, accessor, &elements, TARGET_NONE);
    put(writer, skin, "inverseBindMatrices", add_item(writer, "accessors", accessor));
    put(writer, skin, "joints", list_joints(writer, world, nodes, deformer));
    return add_item(writer, "skins", skin);
}

static bool floats_are_exact(const Deformer *deformer) {
    for (size_t i = 0; i < 12 * (size_t)deformer->skin_pose.joint_count; i++) {
        double value = deformer->joint_from_bound[i / 12].m[i / 4 % 3][i % 4];
        if ((float)within_floats(value) != value) return false;
    }
    return true;
}

static void write_exact_skeleton(Writer *writer, json_t *json, const World *world, const SavedNodes *nodes,
                                 const Deformer *deformer) {
    put(writer, json, "joints", list_joints(writer, world, nodes, deformer));
    json_t *matrices = list_in(writer, json, "matrices");
    for (uint32_t i = 0; i < deformer->skin_pose.joint_count; i++) {
        Affine matrix = world_find(world, deformer->joints[i]) ? deformer->joint_from_bound[i]
                                                               : affine_from_transform(&deformer->skin_pose.joints[i]);
        for (int k = 0; k < 12; k++) push(writer, matrices, json_real(within_floats(matrix.m[k / 4][k % 4])));
    }
}

// A skin of the source that has lost its last mesh keeps its index. Its joints may have lost their common root, so it
// keeps only one.
static void retire_skins(Writer *writer, const World *world, const Entity *model, const SavedNodes *nodes) {
    uint32_t count = count_in(writer, "skins");
    OWNED bool *retired = NEW(writer->cx, bool, count);
    if (!succeeds(writer, retired)) return;
    for (size_t i = 0; i < model->model->asset->nodes.count; i++) {
        const ModelNode *original = &model->model->asset->nodes.at[i];
        const SavedNode *saved = saved_node_of(nodes, world_find(world, model->model->nodes[i]));
        if (!original->skin || (saved && !saved->rewrites_rig)) continue;
        json_t *node = item_in(writer, "nodes", original->source_node);
        uint32_t skin = index_from(json_object_get(node, "skin"));
        if (skin < count) retired[skin] = true;
        json_object_del(node, "skin");
        remove_member(node, "skeleton");
    }
    for (uint32_t i = 0; i < count_in(writer, "nodes"); i++) {
        uint32_t skin = index_from(json_object_get(item_in(writer, "nodes", i), "skin"));
        if (skin < count) retired[skin] = false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!retired[i]) continue;
        json_t *skin = item_in(writer, "skins", i), *joints = json_object_get(skin, "joints");
        while (json_array_size(joints) > 1) json_array_remove(joints, json_array_size(joints) - 1);
        json_object_del(skin, "inverseBindMatrices");
        json_object_del(skin, "skeleton");
    }
}

void write_skeletons(Writer *writer, const World *world, const Entity *model, SavedNodes *nodes) {
    if (model) retire_skins(writer, world, model, nodes);
    OWNED Map skin_by_hash = {0};
    for (size_t i = 0; i < nodes->count && !writer->failed; i++) {
        SavedNode *node = &nodes->at[i];
        const Deformer *deformer = node->entity->deformer;
        if (!node->rewrites_rig || !joint_count(node->entity)) continue;
        json_t *json = item_in(writer, "nodes", node->mesh_node);
        node->has_skin = is_wholly_skinned(node->entity->renderer, joint_count(node->entity)) &&
                         joints_suit_skin(writer, world, nodes, deformer);
        if (node->has_skin) put(writer, json, "skin", add_skin(writer, world, nodes, deformer, &skin_by_hash));
        if (!node->has_skin || !floats_are_exact(deformer))
            write_exact_skeleton(writer, object_in(writer, extension_in(writer, json, LIGHTMAP_EXTENSION), "skeleton"),
                                 world, nodes, deformer);
        if (node->entity->volume && node->mesh_node != node->index) // The volume has not gone with the mesh.
            write_exact_skeleton(writer, object_in(writer, members_of(writer, node->index), "skeleton"), world, nodes,
                                 deformer);
    }
}

bool weights_are_unchanged(const Entity *entity, const ModelNode *original) {
    uint32_t count = entity->deformer ? entity->deformer->skin_pose.weight_count : 0;
    return count == original->weight_count &&
           (!count || same_bits(entity->deformer->skin_pose.weights, original->weights, count * sizeof(float)));
}

// Whether the source's node has them already.
static bool keeps_its_weights(const SavedNode *node) {
    return has_source_mesh(node) && node->mesh_node == node->index &&
           weights_are_unchanged(node->entity, node->original);
}

void write_morph_weights(Writer *writer, const SavedNodes *nodes) {
    for (size_t i = 0; i < nodes->count && !writer->failed; i++) {
        const SavedNode *node = &nodes->at[i];
        const Entity *entity = node->entity;
        // A node that was loaded with no mesh has one of points or lines, or is hidden.
        if (keeps_its_weights(node) || (!entity->renderer && node->original && !node->original->mesh)) continue;
        json_object_del(item_in(writer, "nodes", node->index), "weights");
        remove_member(item_in(writer, "nodes", node->index), "weightsApplied");

        json_t *json = item_in(writer, "nodes", node->mesh_node);
        uint32_t targets = entity->renderer ? mesh_target_count(entity->renderer->mesh) : 0;
        if ((targets || node->has_skin) && !entity->settings.mobility) keep_mobility(writer, node->mesh_node);
        if (!targets || !entity->deformer) continue;
        const SkinPose *skin_pose = &entity->deformer->skin_pose;
        json_t *weights = list_in(writer, json, "weights");
        for (uint32_t k = 0; k < targets; k++)
            push(writer, weights, json_real(k < skin_pose->weight_count ? skin_pose->weights[k] : 0));
        if (skin_pose->stamp)
            put(writer, extension_in(writer, json, LIGHTMAP_EXTENSION), "weightsApplied", json_true());
    }
}
