#include "world/deformer.h"

#include "world/internal.h"

static Deformer *deformer_for(Context *cx, World *world, Entity *entity) {
    if (entity->deformer) return entity->deformer;
    OWNED Deformer *added = NEW(cx, Deformer, 1);
    if (!added || !array_push(cx, &world->deformers, entity)) return NULL;
    added->is_allowed = !world->no_skeletons;
    return entity->deformer = TAKE(added);
}

static void drop_skeleton(Deformer *deformer) {
    mem_free(deformer->joints);
    mem_free(deformer->joint_from_bound);
    mem_free(deformer->skin_pose.joints);
    mem_free(TAKE(deformer->lent));
}

void world_remove_deformer(World *world, Entity *entity) {
    if (!entity->deformer) return;
    world_unlist(&world->deformers, entity);
    drop_skeleton(entity->deformer);
    mem_free(entity->deformer->skin_pose.weights);
    mem_free(TAKE(entity->deformer));
}

static void restamp(World *world, Entity *entity) {
    entity->deformer->skin_pose.stamp = ++world->skin_poses_made;
    world_mark_dirty(world, entity);
}

bool world_set_skeleton(Context *cx, World *world, Entity *entity, const lx_entity *joints,
                        const Affine *joint_from_bound, uint32_t count) {
    OWNED lx_entity *ids = NEW(cx, lx_entity, count);
    OWNED Affine *binds = ids ? NEW(cx, Affine, count) : NULL;
    OWNED Transform *matrices = binds ? NEW(cx, Transform, count) : NULL;
    Deformer *deformer = matrices ? deformer_for(cx, world, entity) : NULL;
    if (!deformer) return false;
    for (uint32_t i = 0; i < count; i++) {
        ids[i] = joints[i];
        binds[i] = joint_from_bound[i];
        Entity *joint = world_find(world, joints[i]);
        matrices[i] = transform_from(joint ? &AFFINE_IDENTITY : &binds[i]);
        if (joint) joint->is_joint = true;
    }
    drop_skeleton(deformer);
    deformer->joints = TAKE(ids);
    deformer->joint_from_bound = TAKE(binds);
    deformer->skin_pose.joints = TAKE(matrices);
    deformer->skin_pose.joint_count = count;
    restamp(world, entity);
    return true;
}

bool world_set_weights(Context *cx, World *world, Entity *entity, const float *weights, uint32_t count) {
    Deformer *deformer = deformer_for(cx, world, entity);
    if (!deformer) return false;
    SkinPose *skin_pose = &deformer->skin_pose;
    if (count > skin_pose->weight_count) {
        float *room = mem_resize(cx, skin_pose->weights, count, sizeof(float));
        if (!room) return false;
        skin_pose->weights = room;
        skin_pose->weight_count = count;
    }
    for (uint32_t i = 0; i < skin_pose->weight_count; i++) skin_pose->weights[i] = i < count ? weights[i] : 0;
    return true;
}

void world_mark_weights_edited(World *world, Entity *entity) { restamp(world, entity); }

// Joints put a vertex in the world whatever its entity's transform, so each matrix ends by undoing that.
static void update_skin_pose(World *world, Entity *entity) {
    const Deformer *deformer = entity->deformer;
    Affine local_from_world;
    if (!deformer->skin_pose.joint_count ||
        !affine_invert(&entity_placement(entity)->world_from_local, &local_from_world))
        return;
    bool changed = false;
    for (uint32_t i = 0; i < deformer->skin_pose.joint_count; i++) {
        Entity *bone = world_find(world, deformer->joints[i]);
        if (!bone) continue;
        Affine local_from_joint = affine_multiply(&local_from_world, &entity_placement(bone)->world_from_local);
        Affine local_from_bound = affine_multiply(&local_from_joint, &deformer->joint_from_bound[i]);
        Transform joint = transform_from(&local_from_bound);
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a needless change does no harm
        changed |= memcmp(&joint, &deformer->skin_pose.joints[i], sizeof joint) != 0;
        deformer->skin_pose.joints[i] = joint;
    }
    if (changed) restamp(world, entity);
}

void world_update_skin_poses(World *world) {
    if (!world->joints_moved) return;
    for (size_t i = 0; i < world->deformers.count; i++) update_skin_pose(world, world->deformers.at[i]);
    world->joints_moved = false;
}

const SkinPose *entity_skin_pose(const World *world, const Entity *entity) {
    if (!entity->deformer || entity_lightmap(entity)) return NULL;
    const SkinPose *skin_pose = &entity->deformer->skin_pose;
    return skin_pose->stamp && !(skin_pose->joint_count && world->no_skeletons) ? skin_pose : NULL;
}

void world_allow_skeletons(World *world, bool allowed) {
    world->no_skeletons = !allowed;
    for (size_t i = 0; i < world->deformers.count; i++) world->deformers.at[i]->deformer->is_allowed = allowed;
}
