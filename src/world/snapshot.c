// Taking a snapshot. snapshot_desc.c makes the description.
#include "world/snapshot_entities.h"

#include "asset/voxels.h"
#include "world/deformer.h"
#include "world/describe.h"
#include "world/describe_lights.h"
#include "world/internal.h"
#include "world/reflection_probes.h"

// ---- Assets that are edited in place ----

static bool copy_image(Context *cx, Image **image) {
    HELD Image *copy = *image ? image_snapshot(cx, *image) : NULL;
    if (copy) REPLACE_HELD(*image, copy);
    return copy || !*image;
}

static bool copy_material(Context *cx, Snapshot *snapshot, Material **material) {
    uint32_t place = map_get(&snapshot->copy_by_asset, pointer_key(*material));
    if (place == MAP_ABSENT) {
        HELD Material *copy = material_copy(cx, *material);
        for (int role = 0; copy && role < TEXTURE_ROLES; role++)
            if (!copy_image(cx, &copy->textures[role].image)) return false;
        place = (uint32_t)snapshot->materials.count;
        if (!copy || !map_put(cx, &snapshot->copy_by_asset, pointer_key(*material), place) ||
            !array_push(cx, &snapshot->materials, retain(copy)))
            return false;
    }
    REPLACE_HELD(*material, snapshot->materials.at[place]);
    return true;
}

static bool copy_grid(Context *cx, Snapshot *snapshot, Voxels **voxels) {
    uint32_t place = map_get(&snapshot->copy_by_asset, pointer_key(*voxels));
    if (place == MAP_ABSENT) {
        HELD Voxels *copy = voxels_copy_but_bricks(cx, *voxels);
        place = (uint32_t)snapshot->grids.count;
        if (!copy || !array_push(cx, &snapshot->grids, (GridCopy){retain(*voxels), retain(copy), 0}) ||
            !map_put(cx, &snapshot->copy_by_asset, pointer_key(*voxels), place))
            return false;
    }
    REPLACE_HELD(*voxels, snapshot->grids.at[place].copy);
    return true;
}

// Returns whether it is whole.
static bool copy_bricks(GridCopy *grid, size_t *bytes) {
    if (!grid->original) return true;
    size_t left = grid->copy->bricks.count - grid->copied, most = *bytes / sizeof(Brick),
           count = left < most ? left : most;
    if (count)
        memcpy(&grid->copy->bricks.at[grid->copied], &grid->original->bricks.at[grid->copied], count * sizeof(Brick));
    grid->copied += count;
    *bytes -= count * sizeof(Brick);
    if (count == left) release(TAKE(grid->original));
    return count == left;
}

bool snapshot_copy_bricks(Snapshot *snapshot, size_t *bytes) {
    while (snapshot->next_grid < snapshot->grids.count && copy_bricks(&snapshot->grids.at[snapshot->next_grid], bytes))
        snapshot->next_grid++;
    return snapshot->next_grid == snapshot->grids.count;
}

// The map may have an asset that has gone since, and whose address this one has.
void snapshot_finish_grid(Snapshot *snapshot, const Voxels *voxels) {
    uint32_t place = map_get(&snapshot->copy_by_asset, pointer_key(voxels));
    if (place < snapshot->grids.count) copy_bricks(&snapshot->grids.at[place], &(size_t){SIZE_MAX});
}

// ---- Entities ----

static bool add_mesh(Context *cx, Snapshot *snapshot, World *world, Entity *entity) {
    MeshInstances *meshes = &snapshot->parts.meshes;
    bool is_in_scene = entity_is_in_scene(entity);
    if (!is_in_scene && !(snapshot->parts.has_selection && entity_lightmap(entity))) return true;
    if (!array_push(cx, meshes, (MeshInstance){0})) return false;
    MeshInstance *mesh = &meshes->at[meshes->count - 1];
    if (!describe_mesh(cx, world, entity, mesh)) return false;
    if (is_in_scene) mesh->lod = entity_placement(entity)->lod;
    for (uint32_t slot = 0; snapshot->copies_materials && slot < mesh->material_count; slot++)
        if (mesh->materials[slot] && !copy_material(cx, snapshot, &mesh->materials[slot])) return false;
    return true;
}

static bool add_volume(Context *cx, Snapshot *snapshot, World *world, Entity *entity) {
    VolumeInstances *volumes = &snapshot->parts.volumes;
    VolumeInstance volume;
    if (!entity_volume(entity, &volume) || volume.movable) return true;
    if (is_posed(&volume.pose)) {
        world_update_skin_poses(world);
        return volume_add_parts(cx, &volume, volumes);
    }
    if (!array_push(cx, volumes, volume)) return false;
    retain(volume.voxels);
    return copy_grid(cx, snapshot, &volumes->at[volumes->count - 1].voxels);
}

static bool add_light(Context *cx, Snapshot *snapshot, World *world, Entity *entity) {
    if (!entity_shines(entity)) return true;
    const Light *light = entity->light;
    for (uint32_t i = 0; i < (light->include_count ? light->include_count : light->exclude_count); i++)
        if (!array_push(cx, &snapshot->listed, light->listed[i])) return false;
    return array_push(cx, &snapshot->parts.lights, describe_light(world, entity));
}

static DescCounts counts_of(const Snapshot *snapshot) {
    const SceneDesc *parts = &snapshot->parts;
    return (DescCounts){(uint32_t)parts->meshes.count, (uint32_t)parts->volumes.count, (uint32_t)parts->lights.count,
                        (uint32_t)parts->reflection_probes.count, (uint32_t)snapshot->listed.count};
}

bool snapshot_add(Context *cx, Snapshot *snapshot, World *world, Entity *entity) {
    DescCounts first = counts_of(snapshot);
    OWNED char *name = mem_string(cx, entity->name);
    return name && add_mesh(cx, snapshot, world, entity) && add_volume(cx, snapshot, world, entity) &&
           add_light(cx, snapshot, world, entity) && describe_reflection_probe(cx, entity, &snapshot->parts) &&
           array_push(cx, &snapshot->entities,
                      (SnapshotEntity){.id = entity->id,
                                       .parent = entity->parent ? entity->parent->id : (lx_entity){0},
                                       .serial = entity->serial,
                                       .attached = entity->attached,
                                       .name = TAKE(name),
                                       .identity = identity_source(entity),
                                       .selected = map_get(&snapshot->selected, entity->id.index) != MAP_ABSENT,
                                       .first = first,
                                       .end = counts_of(snapshot)});
}

// ---- The whole ----

// The entities that the options name, with their substitutes.
static bool find_selection(Context *cx, World *world, const lx_bake_options *options, Map *selected) {
    for (uint32_t i = 0; i < options->only_count; i++) {
        Entity *root = world_find(world, options->only[i]);
        if (!root) return fail(cx, LX_ERROR_STALE_ID, "options.only[%zu] is null, or has been despawned", (size_t)i);
        if (entity_placement(root)->movable)
            return fail(cx, LX_ERROR_INVALID_ARGUMENT,
                        "\"%s\" is movable, and only static entities are baked; probes light it, unless its mobility "
                        "is set to static",
                        root->name);
        for (const Entity *level = root; level == root || (level && level->is_substitute); level = level->coarser)
            if (!map_put(cx, selected, level->id.index, 0)) return false;
    }
    return true;
}

Snapshot *snapshot_create(Context *cx, World *world, const lx_bake_options *options, bool copies_materials) {
    Snapshot *snapshot = NEW(cx, Snapshot, 1);
    if (!snapshot) return NULL;
    SceneDesc *parts = &snapshot->parts;
    snapshot->index_limit = world_index_limit(world);
    snapshot->copies_materials = copies_materials;
    parts->has_selection = options->only_count > 0;
    parts->awaits_weather = world->weather.exists;
    describe_environment(world, parts);
    // With room from the start, no step copies these two as they grow.
    if (find_selection(cx, world, options, &snapshot->selected) &&
        (!copies_materials || copy_image(cx, &parts->environment.sky)) &&
        array_reserve(cx, &snapshot->entities, snapshot->index_limit) &&
        array_reserve(cx, &parts->meshes, snapshot->index_limit))
        return snapshot;
    snapshot_free(snapshot);
    return NULL;
}

void snapshot_free(Snapshot *snapshot) {
    if (!snapshot) return;
    for (size_t i = 0; i < snapshot->entities.count; i++) mem_free(snapshot->entities.at[i].name);
    for (size_t i = 0; i < snapshot->materials.count; i++) release(snapshot->materials.at[i]);
    for (size_t i = 0; i < snapshot->grids.count; i++) {
        release(snapshot->grids.at[i].original);
        release(snapshot->grids.at[i].copy);
    }
    array_free(&snapshot->entities);
    scene_desc_free(&snapshot->parts);
    array_free(&snapshot->listed);
    map_free(&snapshot->selected);
    array_free(&snapshot->materials);
    array_free(&snapshot->grids);
    map_free(&snapshot->copy_by_asset);
    mem_free(snapshot);
}

bool world_describe_for_bake(Context *cx, World *world, const lx_bake_options *options, SceneDesc *desc) {
    Snapshot *snapshot = snapshot_create(cx, world, options, false);
    if (!snapshot) return false;
    for (Entity *entity = world->oldest; entity; entity = entity->newer) {
        if (snapshot_add(cx, snapshot, world, entity)) continue;
        snapshot_free(snapshot);
        return false;
    }
    snapshot_copy_bricks(snapshot, &(size_t){SIZE_MAX});
    return snapshot_describe(cx, snapshot, desc);
}
