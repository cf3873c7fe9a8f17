// Implements include/luxel/animation.h: rigged meshes, skeletons and morph weights.
#include "api/app.h"

#include "world/deformer.h"
#include "world/volumes.h"

enum { MAX_JOINTS_PER_VERTEX = 64, MAX_TARGETS = 1 << 16 };

static bool check_rig(Context *cx, lx_rig_desc rig, size_t vertices) {
    return CHECK_RANGE(cx, rig.joints_per_vertex, 0, MAX_JOINTS_PER_VERTEX) &&
           CHECK_RANGE(cx, rig.target_count, 0, MAX_TARGETS) &&
           (!rig.joints_per_vertex || (CHECK_POINTER(cx, rig.joints) && CHECK_POINTER(cx, rig.joint_weights))) &&
           (!rig.target_count || CHECK_POINTER(cx, rig.target_positions)) &&
           check_array(cx, "rig.joint_weights", rig.joint_weights, vertices * rig.joints_per_vertex, 1, 0, LARGEST) &&
           check_array(cx, "rig.target_positions", rig.target_positions, vertices * rig.target_count, 3, -LARGEST,
                       LARGEST) &&
           check_array(cx, "rig.target_normals", rig.target_normals, vertices * rig.target_count, 3, -LARGEST, LARGEST);
}

static bool add_rig(Context *cx, const lx_rig_desc *given, Geometry *geometry) {
    lx_rig_desc desc;
    size_t vertices = geometry->vertex_count;
    if (!READ_DESCRIPTOR(cx, lx_rig_desc, given, &desc) || !check_rig(cx, desc, vertices)) return false;
    Rig *rig = geometry->rig = rig_create(cx, geometry, desc.joints_per_vertex);
    if (!rig) return false;
    for (size_t i = 0; i < vertices * desc.joints_per_vertex; i++)
        rig->influences[i] = (Influence){desc.joints[i], desc.joint_weights[i]};
    for (size_t i = 0; i < desc.target_count; i++) {
        OWNED Float3 *positions = COPY(cx, desc.target_positions + i * vertices, vertices);
        OWNED Float3 *normals = desc.target_normals ? COPY(cx, desc.target_normals + i * vertices, vertices) : NULL;
        if (!positions || !desc.target_normals != !normals || !rig_add_target(cx, rig, positions, normals, NULL))
            return false;
    }
    return rig_finish(cx, rig);
}

lx_mesh lx_create_rigged_mesh(lx_app *app, const lx_mesh_desc *desc, const lx_rig_desc *rig) {
    lx_mesh_desc whole;
    HELD Geometry *geometry = app ? read_geometry(&app->cx, desc, &whole) : NULL;
    return geometry && add_rig(&app->cx, rig, geometry) ? publish_geometry(app, whole.name, geometry) : (lx_mesh){0};
}

static bool read_bind(Context *cx, const double matrix[16], Affine *joint_from_bound) {
    for (int i = 0; i < 16; i++) {
        if (!check_range(cx, "skeleton.inverse_bind_matrices", matrix[i], -LARGEST, LARGEST)) return false;
        if (i % 4 < 3) joint_from_bound->m[i % 4][i / 4] = matrix[i];
    }
    return true;
}

static bool bind_in_place(Context *cx, Entity *entity, Entity *joint, Affine *joint_from_bound) {
    Affine joint_from_world;
    if (!affine_invert(&entity_placement(joint)->world_from_local, &joint_from_world))
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "the joint \"%s\" is scaled to nothing", joint->name);
    *joint_from_bound = affine_multiply(&joint_from_world, &entity_placement(entity)->world_from_local);
    return true;
}

static bool set_skeleton(lx_app *app, Entity *entity, const lx_skeleton *given) {
    Context *cx = &app->cx;
    lx_skeleton skeleton;
    if (!given) return !entity->deformer || world_set_skeleton(cx, app->world, entity, NULL, NULL, 0);
    if (!READ_DESCRIPTOR(cx, lx_skeleton, given, &skeleton) || !CHECK_RANGE(cx, skeleton.joint_count, 1, MAX_JOINTS) ||
        !CHECK_POINTER(cx, skeleton.joints))
        return false;
    OWNED Affine *binds = NEW(cx, Affine, skeleton.joint_count);
    if (!binds) return false;
    for (size_t i = 0; i < skeleton.joint_count; i++) {
        Entity *joint = find_entity(app, "skeleton.joints", skeleton.joints[i]);
        const double *matrices = skeleton.inverse_bind_matrices;
        if (!joint ||
            !(matrices ? read_bind(cx, matrices + 16 * i, &binds[i]) : bind_in_place(cx, entity, joint, &binds[i])))
            return false;
    }
    return (!entity->volume ||
            world_bind_grid(cx, app->world, entity->volume, skeleton.joints, binds, skeleton.joint_count)) &&
           world_set_skeleton(cx, app->world, entity, skeleton.joints, binds, skeleton.joint_count);
}

lx_status lx_set_skeleton(lx_app *app, lx_entity entity, const lx_skeleton *skeleton) {
    Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && set_skeleton(app, found, skeleton));
}

static bool get_skeleton(Context *cx, const Entity *entity, lx_skeleton *skeleton) {
    Deformer *deformer = entity->deformer;
    uint32_t count = deformer ? deformer->skin_pose.joint_count : 0;
    if (!count) return fail(cx, LX_ERROR_NOT_FOUND, "\"%s\" has no skeleton", entity->name);
    if (!deformer->lent) deformer->lent = NEW(cx, double, 16 * (size_t)count);
    double *matrices = deformer->lent;
    if (!matrices) return false;
    for (size_t i = 0; i < 16 * (size_t)count; i++)
        matrices[i] = i % 4 < 3 ? deformer->joint_from_bound[i / 16].m[i % 4][i / 4 % 4] : i % 16 == 15;
    lx_skeleton whole = {.joint_count = count, .joints = deformer->joints, .inverse_bind_matrices = matrices};
    return WRITE_RESULT(cx, lx_skeleton, &whole, skeleton);
}

lx_status lx_get_skeleton(lx_app *app, lx_entity entity, lx_skeleton *skeleton) {
    const Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && get_skeleton(&app->cx, found, skeleton));
}

static uint32_t targets_of(const Entity *entity) {
    return entity->renderer ? mesh_target_count(entity->renderer->mesh) : 0;
}

static bool set_weights(lx_app *app, Entity *entity, const float *weights, uint32_t count) {
    Context *cx = &app->cx;
    if (count > targets_of(entity))
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "count is %u, and \"%s\" has %u morph targets", count, entity->name,
                    targets_of(entity));
    if ((count && !CHECK_POINTER(cx, weights)) || !check_array(cx, "weights", weights, count, 1, -LARGEST, LARGEST) ||
        !world_set_weights(cx, app->world, entity, weights, count))
        return false;
    world_mark_weights_edited(app->world, entity);
    return true;
}

lx_status lx_set_morph_weights(lx_app *app, lx_entity entity, const float *weights, uint32_t count) {
    Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && set_weights(app, found, weights, count));
}

lx_status lx_get_morph_weights(lx_app *app, lx_entity entity, float *weights, uint32_t capacity, uint32_t *count) {
    const Entity *found = find_entity(app, "entity", entity);
    if (!found || !CHECK_POINTER(&app->cx, count) || (capacity && !CHECK_POINTER(&app->cx, weights)))
        return status_of(app, false);
    const SkinPose *skin_pose = found->deformer ? &found->deformer->skin_pose : &(SkinPose){0};
    *count = targets_of(found);
    for (uint32_t i = 0; i < minu(capacity, *count); i++)
        weights[i] = i < skin_pose->weight_count ? skin_pose->weights[i] : 0;
    return LX_OK;
}
