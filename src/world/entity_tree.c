#include "world/entity_tree.h"

#include "world/deformer.h"
#include "world/describe.h"
#include "world/internal.h"

#include "shaders/layout/bvh_format.h"

#define ROUNDING 1e-5f // Of a box's size, or of a distance. Hits are found in floats, in an entity's own space.

// Whatever its materials are, since those change without its knowledge.
static Bounds box_of(World *world, Entity *entity) {
    if (!entity) return BOUNDS_EMPTY;
    const Affine *world_from_local = &entity_placement(entity)->world_from_local;
    VolumeInstance volume;
    Bounds box = entity_volume(entity, &volume) ? volume_instance_reach(&volume) : BOUNDS_EMPTY;
    const Mesh *mesh = entity_is_drawn(entity) ? entity->renderer->mesh : NULL;
    // A lightmap keeps a mesh at rest, and a stepped bake brings or takes one without its knowledge.
    const SkinPose *pose = entity_unbaked_pose(world, entity);
    bool may_rest = pose && (entity_lightmap(entity) || entity_next_baked(entity)->lightmap);
    for (uint32_t i = 0; mesh && i < mesh->primitive_count; i++) {
        box = bounds_join(box, primitive_bounds(mesh->primitives[i].geometry, pose, world_from_local));
        if (may_rest) box = bounds_join(box, primitive_bounds(mesh->primitives[i].geometry, NULL, world_from_local));
    }
    if (bounds_empty(box)) return box;
    vec3 limit = splat3(BVH_LARGEST_VALUE / 2);
    box = (Bounds){min3(max3(box.min, -limit), limit), min3(max3(box.max, -limit), limit)};
    float margin = ROUNDING * largest(box.max - box.min);
    return (Bounds){box.min - margin, box.max + margin};
}

// A partial update goes round the list, so that entities which move in every frame do not keep the others waiting.
static void move_next_to_end(EntityTree *tree, Indices *moved, size_t count) {
    for (size_t end = moved->count; end > moved->count - count; end--) {
        tree->cursor = (tree->cursor + 1) % end;
        SWAP(moved->at[tree->cursor], moved->at[end - 1]);
    }
}

bool entity_tree_update(Context *cx, EntityTree *tree, World *world, size_t most) {
    Indices *moved = &world->moved;
    size_t count = moved->count < most ? moved->count : most;
    if (!count) return true;
    if (count < moved->count) move_next_to_end(tree, moved, count);
    InstanceChanges changes = {.dynamic = &moved->at[moved->count - count], .dynamic_count = (uint32_t)count};
    if (!dynamic_tlas_begin(cx, &tree->tlas, &changes)) return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = changes.dynamic[i];
        dynamic_tlas_set(&tree->tlas, index, box_of(world, world_entity_at(world, index)));
        world->listed_in.at[index] &= (uint8_t)~LISTED_AS_MOVED;
    }
    dynamic_tlas_end(&tree->tlas);
    moved->count -= count;
    world->lists_taken++;
    return true;
}

void entity_tree_free(EntityTree *tree) { dynamic_tlas_free(&tree->tlas); }

// A node or a leaf whose box the ray enters.
typedef struct Waiting {
    double enter;
    uint32_t number;
    bool is_leaf;
} Waiting;

// In doubles, since a ray may start far from the world's origin. Infinity for a miss.
static double distance_into(Bounds box, const double origin[3], const double inverse[3]) {
    double enter = 0, leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double a = (box.min[axis] - origin[axis]) * inverse[axis], b = (box.max[axis] - origin[axis]) * inverse[axis];
        double near = a < b ? a : b, far = a < b ? b : a;
        enter = near > enter ? near : enter;
        leave = far < leave ? far : leave;
    }
    enter *= 1 - ROUNDING;
    return enter <= leave ? enter : INFINITY;
}

bool entity_tree_visit(const EntityTree *tree, const World *world, const WorldRay *ray, const double *reach,
                       bool (*visit)(void *user, Entity *entity), void *user) {
    const DynamicTlas *tlas = &tree->tlas;
    if (dynamic_tlas_is_empty(tlas)) return true;
    double inverse[3];
    for (int axis = 0; axis < 3; axis++)
        inverse[axis] = 1 / (ray->direction[axis] != 0 ? ray->direction[axis] : 1e-200);
    Waiting stack[TLAS_STACK + 1];
    stack[0] = (Waiting){0, tlas->root, false};
    for (uint32_t top = 1; top;) {
        Waiting next = stack[--top];
        if (next.enter > *reach) continue;
        if (next.is_leaf) {
            if (!visit(user, world_entity_at(world, tlas->leaves.at[next.number].instance))) return false;
            continue;
        }
        const TlasNode *node = &tlas->nodes.at[next.number];
        for (uint32_t slot = 0, bottom = top; slot < node->count; slot++) {
            double enter = distance_into(node->boxes[slot], ray->origin, inverse);
            if (enter == INFINITY) continue;
            uint32_t at = top++;
            for (; at > bottom && stack[at - 1].enter < enter; at--) stack[at] = stack[at - 1];
            stack[at] = (Waiting){enter, node->children[slot], !node->height};
        }
    }
    return true;
}
