#include "world/deformer.h"

#include "world/internal.h"

static Deformer *deformer_for(Context *cx, World *world, Entity *entity) {
    if (entity->deformer) return entity->deformer;
    Deformer *added = NEW(cx, Deformer, 1);
    if (added) *added = (Deformer){.is_allowed = !world->no_skeletons, .outdated.entity = entity};
    return entity->deformer = added;
}

static void drop_skeleton(Deformer *deformer) {
    for (uint32_t i = 0; i < deformer->skin_pose.joint_count; i++) link_remove(&deformer->uses[i].link);
    mem_free(deformer->uses);
    mem_free(deformer->joints);
    mem_free(deformer->joint_from_bound);
    mem_free(deformer->skin_pose.joints);
    mem_free(TAKE(deformer->lent));
}

void entity_remove_deformer(Entity *entity) {
    while (entity->skeletons) link_remove(entity->skeletons);
    if (!entity->deformer) return;
    link_remove(&entity->deformer->outdated.link);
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
    world_capture_entity(world, entity);
    OWNED lx_entity *ids = NEW(cx, lx_entity, count);
    OWNED Affine *binds = ids ? NEW(cx, Affine, count) : NULL;
    OWNED Transform *matrices = binds ? NEW(cx, Transform, count) : NULL;
    OWNED AssetUse *uses = matrices ? NEW(cx, AssetUse, count) : NULL;
    Deformer *deformer = uses ? deformer_for(cx, world, entity) : NULL;
    if (!deformer) return false;
    for (uint32_t i = 0; i < count; i++) {
        ids[i] = joints[i];
        binds[i] = joint_from_bound[i];
        Entity *joint = world_find(world, joints[i]);
        matrices[i] = transform_from(joint ? &AFFINE_IDENTITY : &binds[i]);
        uses[i].entity = entity;
        if (joint) link_insert(&joint->skeletons, &uses[i].link);
    }
    drop_skeleton(deformer);
    deformer->uses = TAKE(uses);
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
        float *room = mem_extend(cx, skin_pose->weights, count, sizeof(float));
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

static void outdate(World *world, Deformer *deformer) {
    if (!deformer->outdated.link.from) link_insert(&world->outdated_deformers, &deformer->outdated.link);
}

void world_outdate_skin_poses(World *world, const Entity *moved) {
    if (moved->deformer) outdate(world, moved->deformer);
    for (const ListLink *use = moved->skeletons; use; use = use->next) {
        const Entity *bent = user_at(use);
        outdate(world, bent->deformer);
        if (bent->volume) world_wake_animators(world, bent); // Its clips pose the joints.
    }
}

void world_update_skin_poses(World *world) {
    while (world->outdated_deformers) {
        ListLink *link = world->outdated_deformers;
        update_skin_pose(world, user_at(link));
        link_remove(link);
    }
}

const SkinPose *entity_unbaked_pose(const World *world, const Entity *entity) {
    if (!entity->deformer) return NULL;
    const SkinPose *skin_pose = &entity->deformer->skin_pose;
    return skin_pose->stamp && !(skin_pose->joint_count && world->no_skeletons) ? skin_pose : NULL;
}

const SkinPose *entity_skin_pose(const World *world, const Entity *entity) {
    return entity_lightmap(entity) ? NULL : entity_unbaked_pose(world, entity);
}

void world_allow_skeletons(World *world, bool allowed) {
    world->no_skeletons = !allowed;
    for (Entity *entity = world->oldest; entity; entity = entity->newer)
        if (entity->deformer) entity->deformer->is_allowed = allowed;
}
