// Implements include/luxel/entity.h.
#include "api/app.h"

Entity *find_entity(lx_app *app, const char *name, lx_entity id) {
    if (!app) return NULL;
    Entity *entity = world_find(app->world, id);
    if (!entity) error_set_stale(&app->cx, name, ID_OF(id));
    return entity;
}

// For an argument where the null id has a meaning.
static bool find_entity_or_null(lx_app *app, const char *name, lx_entity id, Entity **entity) {
    *entity = LX_IS_NULL(id) ? NULL : find_entity(app, name, id);
    return app && (*entity || LX_IS_NULL(id));
}

// For a call that reads one thing into `result`.
static Entity *find_to_read(lx_app *app, lx_entity id, const char *result_name, const void *result) {
    Entity *entity = find_entity(app, "entity", id);
    return entity && check_pointer(&app->cx, result_name, result) ? entity : NULL;
}

lx_entity lx_spawn(lx_app *app, const char *name) {
    return id_or_null(app ? world_spawn(&app->cx, app->world, name) : NULL);
}

lx_status lx_despawn(lx_app *app, lx_entity entity) {
    Entity *found = find_entity(app, "entity", entity);
    if (!found) return status_of(app, false);
    world_despawn(app->world, found);
    return LX_OK;
}

bool lx_is_alive(const lx_app *app, lx_entity entity) { return app && world_find(app->world, entity); }

const char *lx_get_name(lx_app *app, lx_entity entity) {
    const Entity *found = find_entity(app, "entity", entity);
    return found ? found->name : NULL;
}

lx_entity lx_find_entity(lx_app *app, const char *name) {
    if (!app || !CHECK_POINTER(&app->cx, name)) return (lx_entity){0};
    const Entity *entity = world_find_name(app->world, name);
    if (!entity) error_set(&app->cx, LX_ERROR_NOT_FOUND, "no entity is named \"%s\"", name);
    return id_or_null(entity);
}

lx_status lx_set_key(lx_app *app, lx_entity entity, const char *key) {
    Entity *found = find_entity(app, "entity", entity);
    if (!found) return status_of(app, false);
    if (key && !*key) key = NULL;
    const Entity *owner = key ? world_find_key(app->world, key) : NULL;
    if (owner == found) return LX_OK;
    return status_of(
        app, owner ? fail(&app->cx, LX_ERROR_INVALID_ARGUMENT, "\"%s\" has the key \"%s\" already", owner->name, key)
                   : world_set_key(&app->cx, app->world, found, key));
}

const char *lx_get_key(lx_app *app, lx_entity entity) {
    const Entity *found = find_entity(app, "entity", entity);
    return !found ? NULL : found->key ? found->key : "";
}

lx_entity lx_find_by_key(lx_app *app, const char *key) {
    if (!app || !CHECK_POINTER(&app->cx, key)) return (lx_entity){0};
    const Entity *entity = world_find_key(app->world, key);
    if (!entity) error_set(&app->cx, LX_ERROR_NOT_FOUND, "no entity has the key \"%s\"", key);
    return id_or_null(entity);
}

lx_entity lx_next_entity(lx_app *app, lx_entity previous) {
    Entity *found;
    if (!find_entity_or_null(app, "previous", previous, &found)) return (lx_entity){0};
    return id_or_null(found ? found->newer : world_oldest(app->world));
}

lx_status lx_set_parent(lx_app *app, lx_entity child, lx_entity parent) {
    Entity *below = find_entity(app, "child", child), *above;
    if (!below || !find_entity_or_null(app, "parent", parent, &above)) return status_of(app, false);
    if (above && entity_is_within(above, below))
        return status_of(app, fail(&app->cx, LX_ERROR_INVALID_ARGUMENT,
                                   "making \"%s\" the parent of \"%s\" would close a cycle", above->name, below->name));
    world_set_parent(app->world, below, above);
    return LX_OK;
}

lx_status lx_get_parent(lx_app *app, lx_entity child, lx_entity *parent) {
    const Entity *found = find_to_read(app, child, "parent", parent);
    if (found) *parent = id_or_null(found->parent);
    return status_of(app, found);
}

lx_status lx_set_active(lx_app *app, lx_entity entity, bool active) {
    Entity *found = find_entity(app, "entity", entity);
    if (found) world_set_active(app->world, found, active);
    return status_of(app, found);
}

lx_status lx_get_active(lx_app *app, lx_entity entity, bool *active) {
    const Entity *found = find_to_read(app, entity, "active", active);
    if (found) *active = found->active;
    return status_of(app, found);
}

lx_status lx_set_position(lx_app *app, lx_entity entity, lx_vec3 position) {
    Entity *found = find_entity(app, "entity", entity);
    if (!found || !CHECK_VECTOR(&app->cx, position, -LARGEST, LARGEST)) return status_of(app, false);
    world_set_position(app->world, found, position.x, position.y, position.z);
    return LX_OK;
}

lx_status lx_set_precise_position(lx_app *app, lx_entity entity, const double position[3]) {
    Entity *found = find_to_read(app, entity, "position", position);
    if (!found) return status_of(app, false);
    Pose pose = found->pose;
    for (int axis = 0; axis < 3; axis++) {
        if (!check_range(&app->cx, "position", position[axis], -LARGEST, LARGEST)) return status_of(app, false);
        pose.position[axis] = position[axis];
    }
    world_set_pose(app->world, found, &pose);
    return LX_OK;
}

lx_status lx_get_precise_position(lx_app *app, lx_entity entity, double position[3]) {
    const Entity *found = find_to_read(app, entity, "position", position);
    if (found) memcpy(position, found->pose.position, sizeof found->pose.position);
    return status_of(app, found);
}

bool read_rotation(Context *cx, lx_quat rotation, double unit[4]) {
    double q[4] = {rotation.x, rotation.y, rotation.z, rotation.w};
    double norm = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    if (!isnormal(norm))
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "rotation is (%g, %g, %g, %g), and must be finite and not zero",
                    q[0], q[1], q[2], q[3]);
    for (int i = 0; i < 4; i++) unit[i] = q[i] / norm;
    return true;
}

lx_status lx_set_rotation(lx_app *app, lx_entity entity, lx_quat rotation) {
    Entity *found = find_entity(app, "entity", entity);
    if (!found) return status_of(app, false);
    double unit[4];
    if (!read_rotation(&app->cx, rotation, unit)) return status_of(app, false);
    world_set_rotation(app->world, found, unit);
    return LX_OK;
}

lx_status lx_set_scale(lx_app *app, lx_entity entity, lx_vec3 scale) {
    Entity *found = find_entity(app, "entity", entity);
    if (!found || !CHECK_VECTOR(&app->cx, scale, -LARGEST, LARGEST)) return status_of(app, false);
    Pose pose = found->pose;
    widen(scale, pose.scale);
    world_set_pose(app->world, found, &pose);
    return LX_OK;
}

lx_status lx_get_position(lx_app *app, lx_entity entity, lx_vec3 *position) {
    const Entity *found = find_to_read(app, entity, "position", position);
    if (found) *position = narrow(found->pose.position);
    return status_of(app, found);
}

static lx_quat narrow_quat(const double q[4]) { return (lx_quat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]}; }

lx_status lx_get_rotation(lx_app *app, lx_entity entity, lx_quat *rotation) {
    const Entity *found = find_to_read(app, entity, "rotation", rotation);
    if (found) *rotation = narrow_quat(found->pose.rotation);
    return status_of(app, found);
}

lx_status lx_get_scale(lx_app *app, lx_entity entity, lx_vec3 *scale) {
    const Entity *found = find_to_read(app, entity, "scale", scale);
    if (found) *scale = narrow(found->pose.scale);
    return status_of(app, found);
}

static bool look_at(lx_app *app, Entity *entity, lx_vec3 target, lx_vec3 up) {
    Context *cx = &app->cx;
    if (!CHECK_VECTOR(cx, target, -LARGEST, LARGEST) || !CHECK_DIRECTION(cx, up)) return false;
    Affine parent_from_world = AFFINE_IDENTITY;
    if (entity->parent && !affine_invert(&entity_placement(entity->parent)->world_from_local, &parent_from_world))
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "\"%s\" cannot turn: its parent is scaled to nothing", entity->name);

    // The entity's own mirroring comes after its rotation has been undone, so the wanted axes are mirrored first.
    Pose pose = entity->pose;
    const Affine *world_from_local = &entity_placement(entity)->world_from_local;
    double to[3], above[3], distance = 0;
    widen(target, to);
    widen(up, above);
    Affine wanted = {0};
    for (int row = 0; row < 3; row++) {
        wanted.m[row][1] = above[row] * copysign(1, pose.scale[1]);
        wanted.m[row][2] = (to[row] - world_from_local->m[row][3]) * copysign(1, pose.scale[2]);
        distance = hypot(distance, wanted.m[row][2]);
    }
    if (!isnormal(distance)) return fail(cx, LX_ERROR_INVALID_ARGUMENT, "target is where \"%s\" is", entity->name);
    wanted = affine_multiply(&parent_from_world, &wanted);
    wanted = affine_rigid(&wanted);
    memcpy(pose.rotation, pose_from_affine(&wanted).rotation, sizeof pose.rotation);
    world_set_pose(app->world, entity, &pose);
    return true;
}

lx_status lx_look_at(lx_app *app, lx_entity entity, lx_vec3 target, lx_vec3 up) {
    Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && look_at(app, found, target, up));
}

lx_status lx_get_world_matrix(lx_app *app, lx_entity entity, double world_from_local[16]) {
    Entity *found = find_to_read(app, entity, "world_from_local", world_from_local);
    if (!found) return status_of(app, false);
    const Affine *affine = &entity_placement(found)->world_from_local;
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 4; row++)
            world_from_local[4 * column + row] = row < 3 ? affine->m[row][column] : column == 3;
    return LX_OK;
}

lx_status lx_get_bounds(lx_app *app, lx_entity entity, lx_bounds *bounds) {
    Entity *root;
    if (!find_entity_or_null(app, "entity", entity, &root) || !CHECK_POINTER(&app->cx, bounds))
        return status_of(app, false);
    Bounds box = world_bounds(app->world, root);
    if (bounds_empty(box)) return status_of(app, fail(&app->cx, LX_ERROR_NOT_FOUND, "no mesh is drawn there"));
    *bounds = (lx_bounds){public_vec3(pack3(box.min)), public_vec3(pack3(box.max))};
    return LX_OK;
}

lx_quat lx_quat_from_axis(lx_vec3 axis, float degrees) {
    double a[3], half = degrees * (M_PI / 360);
    widen(axis, a);
    double norm = hypot(hypot(a[0], a[1]), a[2]);
    if (norm == 0) return (lx_quat){0, 0, 0, 1};
    double factor = sin(half) / norm;
    return narrow_quat((double[]){a[0] * factor, a[1] * factor, a[2] * factor, cos(half)});
}
