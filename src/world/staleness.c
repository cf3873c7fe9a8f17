#include "world/staleness.h"

#include "scene/baked_environment.h"
#include "world/internal.h"
#include "world/volumes.h"

#define HASH_ASSET(pointer) (hash = hash_u64(hash + pointer_key(pointer)))

// ---- What a bake sees of an entity ----

// To about a float's precision, since a level may be moved as a whole, which rounds its entities' places.
static uint64_t hash_place(Entity *entity, Entity *root) {
    Affine place = entity_placement(entity)->world_from_local, root_from_world;
    if (root && affine_invert(&entity_placement(root)->world_from_local, &root_from_world))
        place = affine_multiply(&root_from_world, &place);
    // It does not matter where a directional light stands, nor which way a plain point light faces.
    const Light *light = entity->renderer || entity->volume ? NULL : entity->light;
    for (int row = 0; light && row < 3; row++) {
        if (light->settings.type == LX_LIGHT_DIRECTIONAL) place.m[row][3] = 0;
        if (light->settings.type == LX_LIGHT_POINT && !light->profile) memset(place.m[row], 0, 3 * sizeof(double));
    }
    double size = 1e-30;
    for (int i = 0; i < 12; i++) size = fmax(size, fabs(place.m[i / 4][i % 4]));
    if (!isfinite(size)) return 0;
    // The odd numbers keep round ones away from the steps.
    int exponent = ilogb(1.1 * size);
    uint64_t hash = (uint64_t)exponent;
    for (int i = 0; i < 12; i++)
        hash = hash_u64(hash + (uint64_t)llround(ldexp(place.m[i / 4][i % 4], 20 - exponent) + 0.0137));
    return hash;
}

static uint64_t hash_material(uint64_t hash, const Material *material) {
    HASH_RUN(material, base_color, unlit);
    for (int role = 0; role < TEXTURE_ROLES; role++) {
        Image *image = material->textures[role].image;
        HASH_ASSET(image);
        if (!image) continue;
        HASH(image->edits);
        image->may_be_baked = true;
    }
    return hash;
}

static uint64_t hash_mesh(World *world, Entity *entity) {
    const MeshRenderer *renderer = entity->renderer;
    if (!renderer || !renderer->enabled) return 0;
    uint64_t hash = renderer->cast_shadows && entity_placement(entity)->model_casts_shadows;
    HASH_ASSET(renderer->mesh);
    HASH(renderer->mesh->revision); // It may have the address of an earlier one.
    for (uint32_t i = 0; i < renderer->mesh->primitive_count; i++) {
        Material *material = world_material(world, renderer, &renderer->mesh->primitives[i]);
        material->may_be_baked = true;
        hash = hash_material(hash, material);
    }
    return hash;
}

static uint64_t hash_light(const Light *light) {
    if (!light || !light->settings.enabled || light->settings.mode == LX_LIGHT_MODE_REALTIME) return 0;
    uint64_t hash = light->settings.cast_shadows;
    HASH_RUN(&light->settings, type, ground_color);
    HASH(light->settings.temperature_kelvin);
    HASH_ASSET(light->profile);
    HASH(light->include_count);
    for (uint32_t i = 0; i < light->include_count + light->exclude_count; i++) HASH(light->listed[i]);
    return hash;
}

static bool has_active_level(const Entity *level) {
    while (level->finer) level = level->finer;
    while (level && (!level->active || level->is_substitute)) level = level->coarser;
    return level != NULL;
}

// Whether it would be shown if `root` were. All levels of detail are baked, so any one of them stands for the rest.
static bool is_there(Entity *entity, const Entity *root) {
    const Placement *placement = entity_placement(entity);
    if (!placement->lod.object) return root ? placement->active_in_model : entity_is_shown(entity);
    for (const Entity *at = entity; at && at != root; at = at->parent)
        if (!has_active_level(at)) return false;
    return root || placement->model_enabled;
}

// 0 for one that a bake leaves out. `root` has the model that it came with, or is null.
static uint64_t hash_entity(World *world, Entity *entity, Entity *root) {
    const Placement *placement = entity_placement(entity);
    if (!is_there(entity, root) || placement->movable || placement->role == LX_ROLE_IGNORE) return 0;
    uint64_t hash = hash_mesh(world, entity) + hash_entity_volume(world, entity) + hash_light(entity->light);
    return hash ? hash_u64(hash + hash_place(entity, root)) | 1 : 0;
}

// ---- Levels ----

// Null if that bake has gone, or did not see the entity.
static BakedLevel *level_of(World *world, const BakedState *seen) {
    if (!seen->hash) return NULL;
    Entity *root = world_find(world, seen->root);
    BakedLevel *next = &world->next_bake.level;
    BakedLevel *level = root ? root->level : seen->serial == next->serial ? next : &world->own_level;
    return level && level->serial == seen->serial ? level : NULL;
}

// The world's own bake counts before that of its model.
static BakedState *state_of(World *world, const Entity *entity) {
    BakedState *own = &entity_baked(entity)->seen;
    return world->next_bake.is_previewed || level_of(world, own) ? own : (BakedState *)&entity->seen_in_model;
}

bool entity_is_in_bake(World *world, const Entity *entity) { return level_of(world, state_of(world, entity)) != NULL; }

void level_free(BakedLevel *level) {
    release(level->lighting);
    release(level->other_sky);
    *level = (BakedLevel){0};
}

static void level_set_lighting(BakedLevel *level, const BakedLighting *lighting) {
    if (lighting && (lighting->page_count || has_probes(lighting))) level->lighting = retain(lighting);
    if (!level->root && lighting && lighting->environment.sky) level->sky_edits = lighting->environment.sky->edits;
}

static void level_begin(World *world, BakedLevel *level, Entity *root, const BakedLighting *lighting) {
    level_free(level);
    *level = (BakedLevel){.serial = ++world->levels_made, .root = root};
    level_set_lighting(level, lighting);
}

static void compare_with_level(World *world, Entity *entity, BakedState *seen) {
    BakedLevel *level = level_of(world, seen);
    if (!level) return;
    bool changed = hash_entity(world, entity, level->root) != seen->hash;
    level->changed += (uint32_t)(changed - seen->changed);
    seen->changed = changed;
}

// That keeps the next bake's level up to date too, so a preview has nothing to look at.
static void look_again(World *world, Entity *entity) {
    if (!entity || world->next_bake.is_previewed) return;
    compare_with_level(world, entity, state_of(world, entity));
    compare_with_level(world, entity, &entity_next_baked(entity)->seen);
}

static void look_again_at_users(World *world, const Material *material) {
    for (const ListLink *use = material->may_be_baked ? material->users : NULL; use; use = use->next)
        look_again(world, user_at(use));
}

// No edit undoes another, so only the first since a bake has to find the image's users.
void world_note_image_edit(World *world, Image *image) {
    if (!image->may_be_baked || image->stale_in_levels == world->levels_made) return;
    image->stale_in_levels = world->levels_made;
    for (const ListLink *link = world->materials_in_use; link; link = link->next) {
        const Material *material = LINKED(link, Material, in_use);
        for (int role = 0; role < TEXTURE_ROLES; role++)
            if (material->textures[role].image == image) look_again_at_users(world, material);
    }
}

// The entity is in no other level of that kind.
static void level_add(World *world, BakedLevel *level, Entity *entity, BakedState *seen) {
    uint64_t hash = hash_entity(world, entity, level->root);
    *seen = (BakedState){hash, level->root ? level->root->id : (lx_entity){0}, level->serial, false};
    level->has_lamps |= hash && entity->light && entity->light->settings.type != LX_LIGHT_DIRECTIONAL;
}

void world_note_baked_model(World *world, Entity *root, BakedLevel *level) {
    const ModelAsset *asset = root->model->asset;
    root->level = level;
    world->baked_models.at[world->baked_models.count++] = root;
    level_begin(world, level, root, asset->lighting);
    level->is_lost = asset->bake_is_stale;
    for (size_t i = 0; i < asset->nodes.count; i++) {
        Entity *entity = world_find(world, root->model->nodes[i]);
        if (entity && level->lighting) level_add(world, level, entity, &entity->seen_in_model);
    }
}

void world_remove_level(World *world, Entity *root) {
    if (!root->level) return;
    world_unlist(&world->baked_models, root);
    level_free(root->level);
    mem_free(TAKE(root->level));
}

void world_note_loss(World *world, Entity *entity) {
    BakedLevel *level = level_of(world, state_of(world, entity)),
               *next = level_of(world, &entity_next_baked(entity)->seen);
    if (level) level->is_lost = true;
    if (next) next->is_lost = true;
}

bool level_is_shown(const BakedLevel *level) {
    return level->lighting && (!level->root || (entity_is_shown(level->root) && level->root->model->enabled));
}

void world_begin_own_bake(World *world) { level_begin(world, &world->own_level, NULL, world->lighting); }

void world_add_to_bake(World *world, Entity *entity) {
    if (world->own_level.lighting && !entity_is_in_bake(world, entity))
        level_add(world, &world->own_level, entity, &entity_baked(entity)->seen);
}

void world_forget_levels(World *world, bool shown_only) {
    for (size_t i = world->baked_models.count; i--;)
        if (!shown_only || level_is_shown(world->baked_models.at[i]->level))
            world_remove_level(world, world->baked_models.at[i]);
}

void world_note_bake(World *world, bool partial) {
    world_forget_levels(world, partial);
    world_begin_own_bake(world);
    for (Entity *entity = world->oldest; entity; entity = entity->newer) world_add_to_bake(world, entity);
}

void world_mark_bake_stale(World *world) { world->own_level.is_lost = true; }

// ---- Staleness ----

// Whether the image that it keeps of its sky has been edited.
static bool has_lost_its_sky(const BakedLevel *level) {
    const Image *baked = level->lighting ? level->lighting->environment.sky : NULL;
    return baked && baked->edits != level->sky_edits;
}

// Two levels that were baked under one sky each bring a copy of it.
static bool has_sky_image(BakedLevel *level, const Image *sky) {
    const Image *baked = level->lighting->environment.sky;
    if (has_lost_its_sky(level)) return false;
    if (!sky || !baked || sky == baked) return sky == baked;
    if (sky != level->other_sky || sky->edits != level->other_sky_edits) {
        REPLACE_HELD(level->other_sky, sky);
        level->other_sky_edits = sky->edits;
        level->other_sky_is_equal = sky->width == baked->width && sky->height == baked->height &&
                                    sky->format == baked->format &&
                                    memcmp(sky->pixels, baked->pixels, image_size(sky)) == 0;
    }
    return level->other_sky_is_equal;
}

static bool level_is_stale(BakedLevel *level, const Environment *environment) {
    if (!level_is_shown(level) || bake_is_scaled(level->lighting)) return false;
    if (level->is_lost || level->changed) return true;
    Affine world_from_bake = level->lighting->scene_from_bake;
    if (level->root)
        world_from_bake = affine_multiply(&entity_placement(level->root)->world_from_local, &world_from_bake);
    bool is_scaled = fabs(cbrt(fabs(affine_determinant(&world_from_bake))) - 1) > SAME_LIGHT;
    return (is_scaled && level->has_lamps) ||
           (!level->lighting->options.has_sky && !has_sky_image(level, environment->sky)) ||
           !bake_has_environment(level->lighting, &world_from_bake, environment);
}

bool world_update_staleness(World *world, const SceneChanges *changes, const Environment *environment) {
    for (Entity *entity = changes->all ? world->oldest : NULL; entity; entity = entity->newer)
        look_again(world, entity);
    for (size_t i = 0; i < changes->edited_materials.count; i++)
        look_again_at_users(world, changes->edited_materials.at[i]);
    for (size_t i = 0; i < changes->meshes.count; i++) look_again(world, world_entity_at(world, changes->meshes.at[i]));
    for (size_t i = 0; i < changes->volumes.count; i++)
        look_again(world, world_entity_at(world, changes->volumes.at[i]));

    for (size_t i = 0; i < world->baked_models.count; i++)
        if (level_is_stale(world->baked_models.at[i]->level, environment)) return true;
    return level_is_stale(&world->own_level, environment);
}

static void compare_with_bakes(World *world, Entity *entity, BakeComparison *comparison) {
    look_again(world, entity);
    const BakedState *seen = state_of(world, entity);
    const BakedLevel *level = level_of(world, seen);
    comparison->any_is_baked |= level != NULL;
    comparison->any_differs |= level ? level->is_lost || seen->changed : hash_entity(world, entity, NULL) != 0;
}

static bool matches_bakes(const World *world, BakeComparison entities) {
    bool differs = entities.any_differs || world->own_level.is_lost || has_lost_its_sky(&world->own_level);
    for (size_t i = 0; i < world->baked_models.count; i++)
        differs |= has_lost_its_sky(world->baked_models.at[i]->level);
    return !entities.any_is_baked || !differs;
}

bool world_is_as_baked(World *world) {
    BakeComparison comparison = {0};
    for (Entity *entity = world->oldest; entity; entity = entity->newer) compare_with_bakes(world, entity, &comparison);
    return matches_bakes(world, comparison);
}

// ---- The next bake ----

void world_begin_next_level(World *world) {
    level_begin(world, &world->next_bake.level, NULL, NULL);
    world->next_bake.at_start = (BakeComparison){0};
}

void world_add_to_next_level(World *world, Entity *entity) {
    NextBake *next = &world->next_bake;
    if (next->result.partial) compare_with_bakes(world, entity, &next->at_start);
    level_add(world, &next->level, entity, &entity_next_baked(entity)->seen);
}

// One that holds no light has no entities.
void world_light_next_level(World *world, const BakedLighting *lighting) {
    BakedLevel *level = &world->next_bake.level;
    level_set_lighting(level, lighting);
    if (!level->lighting) level_begin(world, level, NULL, lighting);
}

bool world_was_stale(World *world, const BakedLighting *lighting) {
    return !matches_bakes(world, world->next_bake.at_start) ||
           world_update_staleness(world, &(SceneChanges){0}, &lighting->environment);
}
