// From entities to nodes.
//
// Loading makes several entities of one node: see ModelNode. While those extra ones are as they were loaded, the node
// speaks for them. Once one is changed, or an instance is baked, it gets a node of its own like any other entity.
#include "formats/gltf/lighting.h"
#include "formats/gltf/load/hierarchy.h"
#include "formats/gltf/save/light_links.h"
#include "formats/gltf/save/steps.h"
#include "world/deformer.h"

#define INSTANCING "EXT_mesh_gpu_instancing"
#define VISIBILITY "KHR_node_visibility"

typedef enum NodeKind { KIND_PLAIN, KIND_SHEAR, KIND_INSTANCE, KIND_LIGHT_OR_CAMERA } NodeKind;

// One of the model's ModelNodes, as it now stands in the world.
typedef struct SpawnedNode {
    Entity *entity; // Null once it is despawned.
    bool folded;    // It needs no node of its own.
    bool expands;   // Its instances get nodes.
} SpawnedNode;

typedef struct Tree {
    Writer *writer;
    World *world;
    bool is_saved_world;
    bool has_moved_nodes, has_reparented_nodes;         // Among the source's.
    const Entity *main_environment, *main_post_process; // The root has these.
    const Entity *owner;                                // Of the model whose document is the source, or null.
    const ModelNode *originals;
    SpawnedNode *spawned;
    size_t spawned_count;
    Map listed;           // Has the entities that any light or new skeleton lists.
    Map mobility_changed; // Has the entities whose children may inherit another mobility than in the source.
    Map *depth_by_node;
    Map *node_by_light;        // By the light's entity.
    Map parent_node_by_entity; // The node that takes an entity's children. Absent for the scene itself.
    json_t *scene;
    SavedNodes *saved;
} Tree;

static void tree_free(Tree *tree) {
    mem_free(tree->spawned);
    map_free(&tree->listed);
    map_free(&tree->mobility_changed);
    map_free(&tree->parent_node_by_entity);
}

static NodeKind kind_of(const ModelNode *node) {
    if (node->source_node == NO_INDEX) return KIND_SHEAR;
    if (node->source_instance != NO_INDEX) return KIND_INSTANCE;
    return node->has_light || node->has_camera ? KIND_LIGHT_OR_CAMERA : KIND_PLAIN;
}

static uint32_t model_node_of(const Tree *tree, const Entity *entity) {
    const Entity *owner = tree->owner;
    bool ours = owner && entity->origin.asset == owner->model->asset && LX_IS_SAME(entity->origin.owner, owner->id);
    return ours ? entity->origin.node : NO_INDEX;
}

static bool same_numbers(const double *a, const double *b, size_t count) {
    while (count && a[count - 1] == b[count - 1]) count--;
    return !count;
}

static bool poses_match(const Pose *a, const Pose *b) {
    return same_numbers(a->position, b->position, 3) && same_numbers(a->rotation, b->rotation, 4) &&
           same_numbers(a->scale, b->scale, 3);
}

static bool is_visible(const Entity *entity) { return entity->active && (!entity->model || entity->model->enabled); }

// Whether it does nothing to what is on it and below it, but to place that at `pose`.
static bool only_places(const Entity *entity, const Pose *pose) {
    const lx_bake_settings *settings = &entity->settings;
    return is_visible(entity) && poses_match(&entity->pose, pose) && !settings->mobility && !settings->role &&
           settings->density == 0 && !settings->reflection_probe && !*settings->light_group;
}

static bool is_bare(const Entity *entity) { return !entity->renderer && !entity->light && !entity->camera; }

// Whether something names it, or it has state that only a node of its own can hold.
static bool needs_node(const Tree *tree, const Entity *entity) {
    return tree->is_saved_world || entity->key || map_get(&tree->listed, pointer_key(entity)) != MAP_ABSENT ||
           entity->animator || entity->deformer || entity->controlled ||
           has_extra_components(entity, tree->main_environment, tree->main_post_process);
}

// In these two, a model's own flags count too.
static bool is_unpickable(Entity *entity) {
    return entity->renderer && !(entity->renderer->pickable && entity_placement(entity)->model_pickable);
}

static Shadows shadows_of(Entity *entity) {
    const Placement *placement = entity_placement(entity);
    const MeshRenderer *renderer = entity->renderer;
    return (Shadows){.casts_none = renderer && !(renderer->cast_shadows && placement->model_casts_shadows),
                     .receives_none = renderer && !(renderer->receive_shadows && placement->model_receives_shadows)};
}

static bool is_as_loaded(const Tree *tree, size_t index) {
    const ModelNode *original = &tree->originals[index];
    Entity *entity = tree->spawned[index].entity;
    if (!entity || !only_places(entity, &original->pose) || !renderer_is_unchanged(entity, original)) return false;
    if (needs_node(tree, entity) || is_unpickable(entity) != original->unpickable) return false;
    if (!entity->light != !original->has_light || !entity->camera != !original->has_camera ||
        (entity->light && (!lights_match(&entity->light->settings, &original->light) ||
                           entity->light->profile != original->light_profile)) ||
        (entity->camera && !cameras_match(entity->camera, &original->camera)))
        return false;
    if (kind_of(original) == KIND_SHEAR) { // The node whose matrix it is part of comes next.
        const Entity *inner = tree->spawned[index + 1].entity;
        return inner && entity->first_child == inner && entity->last_child == inner &&
               poses_match(&inner->pose, &original[1].pose);
    }
    Shadows shadows = shadows_of(entity);
    // A disabled light hides its node, which must then have nothing else to show.
    if (entity->light && !entity->light->settings.enabled && entity->parent &&
        (entity->parent->renderer || entity->parent->first_child != entity->parent->last_child))
        return false;
    return !entity->first_child && entity->parent && entity->parent == tree->spawned[original->parent].entity &&
           !shadows.casts_none && !shadows.receives_none;
}

// What the entity was spawned from, if the source has that as a node.
static const ModelNode *source_of(const Tree *tree, const Entity *entity) {
    uint32_t model_node = model_node_of(tree, entity);
    return model_node != NO_INDEX && kind_of(&tree->originals[model_node]) == KIND_PLAIN ? &tree->originals[model_node]
                                                                                         : NULL;
}

static bool has_children(const Entity *entity) { return entity->first_child || entity->light || entity->camera; }

// KHR_node_visibility hides a node's children too.
static bool hides_mesh_in_child(const Tree *tree, const Entity *entity) {
    return !tree->is_saved_world && entity->renderer && !entity->renderer->enabled && has_children(entity);
}

// Loading poses a mesh as its nodes stand, but one that has a lightmap must keep the shape in which it was baked.
static bool would_load_in_another_shape(const Tree *tree, const Entity *entity, const ModelNode *original) {
    if (!entity->deformer || !entity_lightmap(entity)) return false;
    return (original->skin && tree->has_moved_nodes) || !weights_are_unchanged(entity, original);
}

// The model's own entity does not count as a root, since it may get no node.
static bool joints_have_parted(const Tree *tree, const Deformer *deformer) {
    const Entity *first_root = NULL;
    for (uint32_t i = 0; tree->has_reparented_nodes && i < deformer->skin_pose.joint_count; i++) {
        const Entity *root = world_find(tree->world, deformer->joints[i]);
        while (root && root->parent && root->parent != tree->owner) root = root->parent;
        if (i && root != first_root) return true;
        first_root = root;
    }
    return false;
}

static bool rewrites_rig(const Tree *tree, const Entity *entity) {
    const ModelNode *original = source_of(tree, entity);
    if (!original) return entity->deformer && entity->deformer->skin_pose.joint_count;
    SavedNode node = {(Entity *)entity, .original = original};
    return !skeleton_is_unchanged(tree->world, entity, original) ||
           would_load_in_another_shape(tree, entity, original) ||
           (original->skin && (!has_source_mesh(&node) || hides_mesh_in_child(tree, entity) ||
                               joints_have_parted(tree, entity->deformer)));
}

static void note_listed(Tree *tree, const lx_entity *ids, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Entity *listed = world_find(tree->world, ids[i]);
        if (listed) succeeds(tree->writer, map_put(tree->writer->cx, &tree->listed, pointer_key(listed), 0));
    }
}

static const Entity *loaded_parent(const Tree *tree, const ModelNode *original) {
    return original->parent == NO_INDEX ? tree->owner : tree->spawned[original->parent].entity;
}

static void find_entities(Tree *tree) {
    for (Entity *entity = world_oldest(tree->world); entity; entity = entity->newer)
        if (model_node_of(tree, entity) != NO_INDEX) tree->spawned[model_node_of(tree, entity)].entity = entity;
    for (size_t i = 0; i < tree->spawned_count; i++) {
        const Entity *entity = tree->spawned[i].entity;
        const ModelNode *original = &tree->originals[i];
        tree->has_reparented_nodes |= entity && entity->parent != loaded_parent(tree, original);
        tree->has_moved_nodes |= tree->has_reparented_nodes || (entity && !poses_match(&entity->pose, &original->pose));
    }
}

static void find_listed_entities(Tree *tree, World *world) {
    for (const Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        const Light *light = entity->light;
        if (light) note_listed(tree, light->listed, (size_t)light->include_count + light->exclude_count);
        if (entity->deformer && rewrites_rig(tree, entity))
            note_listed(tree, entity->deformer->joints, entity->deformer->skin_pose.joint_count);
    }
}

static void find_folded_nodes(Tree *tree) {
    for (size_t i = 0; i < tree->spawned_count; i++) {
        NodeKind kind = kind_of(&tree->originals[i]);
        tree->spawned[i].folded = kind != KIND_PLAIN && is_as_loaded(tree, i);
        if (kind != KIND_INSTANCE) continue;
        SpawnedNode *parent = &tree->spawned[tree->originals[i].parent];
        parent->expands |= !tree->spawned[i].folded || parent->entity->renderer;
    }
    for (size_t i = 0; i < tree->spawned_count; i++)
        if (kind_of(&tree->originals[i]) == KIND_INSTANCE && tree->spawned[tree->originals[i].parent].expands)
            tree->spawned[i].folded = false;
}

json_t *members_of(Writer *writer, uint32_t node) {
    return extension_in(writer, item_in(writer, "nodes", node), LIGHTMAP_EXTENSION);
}

void keep_mobility(Writer *writer, uint32_t node) {
    put(writer, members_of(writer, node), "autoMovable", json_false());
}

void remove_member(json_t *node, const char *key) {
    json_t *extension = json_object_get(json_object_get(node, "extensions"), LIGHTMAP_EXTENSION);
    json_object_del(extension, key);
    if (!json_object_size(extension)) remove_within(node, "extensions", LIGHTMAP_EXTENSION);
}

static void strip_entity_state(json_t *node) {
    static const char *const KEYS[] = {
        "active",      "meshEnabled",     "stencil",     "boneControl",     "animator",          "rest",
        "environment", "mainEnvironment", "postProcess", "mainPostProcess", "cameraPostProcess", "volume"};
    if (has_field(luxel_extension((Json){node, node}), "active")) remove_within(node, "extensions", VISIBILITY);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) remove_member(node, KEYS[i]);
}

// Takes off the source's nodes whatever the entities are about to put back, or now have nodes for.
static void strip_source_nodes(const Tree *tree) {
    for (uint32_t i = 0; i < count_in(tree->writer, "nodes"); i++) {
        json_t *node = item_in(tree->writer, "nodes", i);
        remove_member(node, "primitives");
        remove_member(node, "provenance");
    }
    for (size_t i = 0; i < tree->spawned_count; i++) {
        const ModelNode *original = &tree->originals[i];
        json_t *node = item_in(tree->writer, "nodes", original->source_node);
        if (kind_of(original) == KIND_PLAIN) json_array_clear(json_object_get(node, "children"));
        if (kind_of(original) == KIND_PLAIN) strip_entity_state(node);
        if (original->key) remove_member(node, "key");
        if (original->unpickable && (kind_of(original) == KIND_PLAIN || !tree->spawned[i].folded))
            remove_member(node, "pickable");
        if (original->listed) remove_member(node, "lightIncludeOnly"), remove_member(node, "lightExclude");
        if (kind_of(original) == KIND_LIGHT_OR_CAMERA && !tree->spawned[i].folded) {
            if (original->has_light) remove_light(node);
            json_object_del(node, "camera");
            remove_member(node, "lightEnabled"), remove_member(node, "cameraEnabled");
        }
        if (!tree->spawned[i].expands) continue;
        remove_within(node, "extensions", INSTANCING);
        json_object_del(node, "mesh");
        json_object_del(node, "weights");
    }
}

static void write_pose(Writer *writer, json_t *node, const Pose *pose) {
    const Pose none = POSE_IDENTITY;
    static const char *const KEYS[] = {"matrix", "translation", "rotation", "scale"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) json_object_del(node, KEYS[i]);
    if (!same_numbers(pose->position, none.position, 3))
        put(writer, node, "translation", new_doubles(pose->position, 3));
    if (!same_numbers(pose->rotation, none.rotation, 4)) put(writer, node, "rotation", new_doubles(pose->rotation, 4));
    if (!same_numbers(pose->scale, none.scale, 3)) put(writer, node, "scale", new_doubles(pose->scale, 3));
}

static void write_shadows(Writer *writer, json_t *node, Shadows shadows, Shadows former) {
    if (shadows.casts_none != former.casts_none)
        put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "castShadows", json_boolean(!shadows.casts_none));
    if (shadows.receives_none != former.receives_none)
        put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "receiveShadows",
            json_boolean(!shadows.receives_none));
}

static void note_depth(const Tree *tree, uint32_t child, uint32_t parent) {
    Writer *writer = tree->writer;
    uint32_t depth = parent == NO_INDEX ? 1 : map_get(tree->depth_by_node, parent) + 1;
    if (depth > MAX_NODE_DEPTH) // The file would not load.
        succeeds(writer, fail(writer->cx, LX_ERROR_LIMIT, "entities are nested more than %d deep", MAX_NODE_DEPTH));
    succeeds(writer, !writer->failed && map_put(writer->cx, tree->depth_by_node, child, depth));
}

static void attach(const Tree *tree, uint32_t child, uint32_t parent) {
    Writer *writer = tree->writer;
    json_t *list = parent == NO_INDEX ? list_in(writer, tree->scene, "nodes")
                                      : list_in(writer, item_in(writer, "nodes", parent), "children");
    push(writer, list, json_integer(child));
    note_depth(tree, child, parent);
}

static uint32_t add_node(Writer *writer, const char *name, const Pose *pose) {
    uint32_t index = count_in(writer, "nodes");
    json_t *node = push(writer, list_in(writer, writer->root, "nodes"), json_object());
    put_name(writer, node, name);
    write_pose(writer, node, pose);
    return index;
}

// Other programs then show nothing of the node, while Luxel loads it and goes by "active".
static void hide(Writer *writer, json_t *node, bool active) {
    put(writer, extension_in(writer, node, VISIBILITY), "visible", json_false());
    json_t *extension = extension_in(writer, node, LIGHTMAP_EXTENSION);
    if (!json_object_get(extension, "active")) put(writer, extension, "active", json_boolean(active));
}

static void note_light_and_camera(const Tree *tree, Entity *entity, uint32_t node) {
    Writer *writer = tree->writer;
    if (entity->camera) succeeds(writer, map_put(writer->cx, &tree->saved->node_by_camera, pointer_key(entity), node));
    if (!entity->light) return;
    if (!entity->light->settings.enabled) hide(writer, item_in(writer, "nodes", node), true);
    succeeds(writer, map_put(writer->cx, tree->node_by_light, pointer_key(entity), node));
    write_light_links(writer, entity, node);
    if (entity_baked(entity)->baked_in)
        push(writer, list_in(writer, extension_in(writer, writer->root, LIGHTMAP_EXTENSION), "bakedLights"),
             json_integer(node));
}

// They point along an entity's +Z and a node's -Z, so they go on a child that is turned half round.
static void write_light_and_camera(const Tree *tree, Entity *entity, uint32_t parent) {
    Writer *writer = tree->writer;
    if (!entity->light && !entity->camera) return;
    uint32_t index = add_node(writer, entity->name, &(Pose){{0, 0, 0}, {0, 1, 0, 0}, {1, 1, 1}});
    attach(tree, index, parent);
    if (entity->camera) write_camera(writer, item_in(writer, "nodes", index), entity->camera);
    if (entity->light)
        write_light(writer, item_in(writer, "nodes", index), &entity->light->settings, entity->light->profile);
    note_light_and_camera(tree, entity, index);
}

static void write_instance(Writer *writer, json_t *node, const ModelNode *original) {
    Json source = gltf_item(writer->source, "nodes", original->source_node);
    put(writer, node, "mesh", json_copy(member_of(source, "mesh").value));
    if (has_field(source, "weights")) put(writer, node, "weights", json_deep_copy(member_of(source, "weights").value));
}

// An application's own attributes, such as ids, go into the instances' extras.
static void write_instance_extras(const Tree *tree, size_t parent) {
    Writer *writer = tree->writer;
    Json source = gltf_item(writer->source, "nodes", tree->originals[parent].source_node);
    Json attributes = member_of(member_of(member_of(source, "extensions"), INSTANCING), "attributes");
    const char *name;
    json_t *accessor;
    json_object_foreach(attributes.value, name, accessor) {
        OWNED GltfElements elements = {0};
        if (name[0] != '_' ||
            !succeeds(writer, gltf_read_accessor(writer->cx, writer->source, attributes, name, &elements)))
            continue;
        OWNED float *values = gltf_elements_to_floats(writer->cx, &elements, elements.width);
        if (!succeeds(writer, values)) return;
        for (size_t i = 0; i < elements.count; i++) { // A node's instances come right after it.
            const Entity *entity = tree->spawned[parent + 1 + i].entity;
            json_t *node = item_in(writer, "nodes", map_get(&tree->parent_node_by_entity, pointer_key(entity)));
            if (node)
                put(writer, object_in(writer, node, "extras"), name,
                    new_floats(values + i * elements.width, elements.width));
        }
    }
}

// Loading makes a node movable if it is animated or bends, and inherits no mobility. This is whether the program's
// edits may have changed what it would make of the entity's node.
static bool mobility_may_differ(const Tree *tree, const Entity *entity) {
    const ModelNode *original = source_of(tree, entity);
    if (map_get(&tree->mobility_changed, pointer_key(entity->parent)) != MAP_ABSENT) return true;
    if (!original) return entity->settings.mobility;
    return entity->parent != loaded_parent(tree, original) ||
           entity->settings.mobility != original->settings.mobility ||
           (entity->renderer ? entity->renderer->mesh : NULL) != original->mesh || hides_mesh_in_child(tree, entity) ||
           rewrites_rig(tree, entity);
}

static uint32_t update_source_node(const Tree *tree, Entity *entity, uint32_t model_node) {
    Writer *writer = tree->writer;
    const ModelNode *original = &tree->originals[model_node];
    json_t *node = item_in(writer, "nodes", original->source_node);
    bool lost_shear = original->parent != NO_INDEX && kind_of(&tree->originals[original->parent]) == KIND_SHEAR &&
                      !tree->spawned[original->parent].folded;
    if (strcmp(entity->name, original->name) != 0) put_name(writer, node, entity->name);
    if (lost_shear || !poses_match(&entity->pose, &original->pose)) write_pose(writer, node, &entity->pose);
    lx_bake_settings former = original->settings;
    if (former.mobility && map_get(&tree->mobility_changed, pointer_key(entity)) != MAP_ABSENT) {
        if (entity->settings.mobility)
            former.mobility = LX_MOBILITY_INHERIT; // So that it is written, whatever it was.
        else
            keep_mobility(writer, original->source_node);
    }
    write_bake_settings(writer, node, true, &entity->settings, &former);
    write_shadows(writer, node, shadows_of(entity), original->shadows);
    return original->source_node;
}

// Returns the node that takes the entity's mesh.
static uint32_t write_renderer_flags(const Tree *tree, Entity *entity, uint32_t index) {
    Writer *writer = tree->writer;
    if (hides_mesh_in_child(tree, entity)) {
        uint32_t parent = index;
        index = add_node(writer, entity->name, &POSE_IDENTITY);
        attach(tree, index, parent);
        write_shadows(writer, item_in(writer, "nodes", index), shadows_of(entity), (Shadows){0});
    }
    json_t *node = item_in(writer, "nodes", index);
    if (is_unpickable(entity)) put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "pickable", json_false());
    if (entity->renderer && !entity->renderer->enabled) {
        put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "meshEnabled", json_false());
        if (!tree->is_saved_world || !has_children(entity)) hide(writer, node, true);
    }
    return index;
}

// Returns the node that takes the entity's children.
static uint32_t write_entity(const Tree *tree, Entity *entity, uint32_t parent) {
    Writer *writer = tree->writer;
    uint32_t model_node = model_node_of(tree, entity);
    const ModelNode *original = model_node == NO_INDEX ? NULL : &tree->originals[model_node];
    if (original && tree->spawned[model_node].folded) {
        note_light_and_camera(tree, entity, parent);
        return parent;
    }
    // Nodes for these would pile up, as a file is baked again and again.
    if ((entity == tree->owner || entity->environment || entity->post_process) && !original && is_bare(entity) &&
        !needs_node(tree, entity) && (only_places(entity, &POSE_IDENTITY) || !entity->first_child))
        return parent;

    bool in_source = original && kind_of(original) == KIND_PLAIN;
    bool is_instance = original && kind_of(original) == KIND_INSTANCE;
    uint32_t index =
        in_source ? update_source_node(tree, entity, model_node) : add_node(writer, entity->name, &entity->pose);
    json_t *node = item_in(writer, "nodes", index);
    if (is_instance) write_instance(writer, node, original);
    if (!in_source) {
        write_bake_settings(writer, node, true, &entity->settings, &LX_DESC(lx_bake_settings));
        write_shadows(writer, node, shadows_of(entity), (Shadows){0});
    }
    if (entity->key) put(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "key", new_text(entity->key));
    if (!is_visible(entity)) hide(writer, node, false);
    (entity->is_substitute ? note_depth : attach)(tree, index, parent);
    write_light_and_camera(tree, entity, index);
    SavedNode saved = {entity, index, in_source || is_instance ? original : NULL,
                       write_renderer_flags(tree, entity, index), .rewrites_rig = rewrites_rig(tree, entity)};
    succeeds(writer, map_put(writer->cx, &tree->saved->by_entity, pointer_key(entity), (uint32_t)tree->saved->count) &&
                         array_push(writer->cx, tree->saved, saved));
    return index;
}

static void write_entities(Tree *tree, World *world) {
    Writer *writer = tree->writer;
    for (Entity *root = world_oldest(world); root; root = root->newer) {
        if (root->parent) continue;
        for (Entity *entity = root; entity && !writer->failed; entity = entity_next_within(entity, root)) {
            if (tree->owner && mobility_may_differ(tree, entity))
                succeeds(writer, map_put(writer->cx, &tree->mobility_changed, pointer_key(entity), 0));
            uint32_t node =
                write_entity(tree, entity, map_get(&tree->parent_node_by_entity, pointer_key(entity->parent)));
            if (node != NO_INDEX)
                succeeds(writer, map_put(writer->cx, &tree->parent_node_by_entity, pointer_key(entity), node));
        }
    }
    for (size_t i = 0; i < tree->spawned_count; i++)
        if (tree->spawned[i].expands) write_instance_extras(tree, i);
}

// A list whose entities have all gone is still there, and empty.
static void write_light_lists(const Tree *tree, World *world, const Entity *entity) {
    Writer *writer = tree->writer;
    json_t *node = item_in(writer, "nodes", map_get(tree->node_by_light, pointer_key(entity)));
    const Light *light = entity->light;
    for (size_t i = 0; node && i < (size_t)light->include_count + light->exclude_count; i++) {
        json_t *list = list_in(writer, extension_in(writer, node, LIGHTMAP_EXTENSION),
                               i < light->include_count ? "lightIncludeOnly" : "lightExclude");
        uint32_t listed = map_get(&tree->parent_node_by_entity, pointer_key(world_find(world, light->listed[i])));
        if (listed != NO_INDEX) push(writer, list, json_integer(listed));
    }
}

// A node of the source has the list already, unless the program has despawned a level.
static void write_substitutes(const Tree *tree, const Entity *finest) {
    Writer *writer = tree->writer;
    const SavedNode *saved = saved_node_of(tree->saved, finest);
    json_t *ids = json_array();
    bool any = false;
    for (const Entity *level = finest->coarser; level; level = level->coarser) {
        any |= level->is_substitute;
        if (saved_node_of(tree->saved, level))
            push(writer, ids, json_integer(saved_node_of(tree->saved, level)->index));
    }
    if (saved && any)
        put(writer, extension_in(writer, item_in(writer, "nodes", saved->index), "MSFT_lod"), "ids", json_incref(ids));
    json_decref(ids);
}

void write_nodes(Writer *writer, World *world, const Entity *model, bool is_saved_world, SavedNodes *nodes) {
    _Static_assert(MAP_ABSENT == NO_INDEX, "an entity with no node leaves its children to the scene");
    const ModelAsset *asset = model ? model->model->asset : NULL;
    OWNED Map depth_by_node = {0};
    OWNED Map node_by_light = {0};
    SCOPED(tree_free)
    Tree tree = {.writer = writer,
                 .world = world,
                 .is_saved_world = is_saved_world,
                 .main_environment = world_active_environment(world),
                 .main_post_process = world_default_post_process(world),
                 .owner = model,
                 .originals = asset ? asset->nodes.at : NULL,
                 .spawned_count = asset ? asset->nodes.count : 0,
                 .depth_by_node = &depth_by_node,
                 .node_by_light = &node_by_light,
                 .scene = empty_default_scene(writer),
                 .saved = nodes};
    tree.spawned = NEW(writer->cx, SpawnedNode, tree.spawned_count);
    if (!succeeds(writer, tree.spawned)) return;
    find_entities(&tree);
    find_listed_entities(&tree, world);
    find_folded_nodes(&tree);
    strip_source_nodes(&tree);
    write_entities(&tree, world);
    for (const Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        if (entity->light) write_light_lists(&tree, world, entity);
        if (entity->coarser && !entity->finer && !entity->is_substitute) write_substitutes(&tree, entity);
    }
    repair_scenes(writer, tree.scene, map_get(&tree.parent_node_by_entity, pointer_key(model)));
}
