#include "bake/incremental/rebake.h"

#include "asset/cache_key.h"
#include "world/identity.h"

// Marks the entities that the options name, with their descendants.
static bool choose(Context *cx, World *world, const lx_bake_options *options, Map *chosen) {
    for (uint32_t i = 0; i < options->only_count; i++) {
        Entity *root = world_find(world, options->only[i]);
        if (!root) return fail(cx, LX_ERROR_STALE_ID, "options.only[%zu] is null, or has been despawned", (size_t)i);
        if (entity_placement(root)->movable)
            return fail(cx, LX_ERROR_INVALID_ARGUMENT,
                        "\"%s\" is movable, and only static entities are baked; probes light it, unless its mobility "
                        "is set to static",
                        root->name);
        for (const Entity *entity = root; entity; entity = entity_next_within(entity, root))
            if (!map_put(cx, chosen, pointer_key(entity), 0)) return false;
    }
    return true;
}

static bool list_absent(Context *cx, Rebake *rebake, World *world, const Map *present) {
    for (const Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        const MeshRenderer *renderer = entity->renderer;
        if (!renderer || !renderer->lightmap || map_get(present, pointer_key(entity)) != MAP_ABSENT) continue;
        if (!array_push(cx, &rebake->absent.meshes, (PlacedMesh){.entity = entity->id, .mesh = renderer->mesh}))
            return false;
        retain(renderer->mesh);
    }
    return true;
}

static bool add_items(Context *cx, Rebake *rebake, World *world, Snapshot *set, const Identities *identities,
                      const Map *chosen) {
    for (size_t i = 0; i < set->meshes.count; i++) {
        const Entity *entity = world_find(world, set->meshes.at[i].entity);
        RebakeItem item = {.placed = &set->meshes.at[i],
                           .former = entity->renderer->lightmap,
                           .identity = identity_of(identities, entity),
                           .chosen =
                               chosen && (!rebake->partial || map_get(chosen, pointer_key(entity)) != MAP_ABSENT)};
        if (!array_push(cx, &rebake->items, item)) return false;
        retain(item.former);
    }
    return true;
}

bool rebake_open(Context *cx, Rebake *rebake, World *world, Snapshot *set, const lx_bake_options *options) {
    Affine world_from_bake;
    rebake->started = clock_seconds();
    rebake->partial = options->only_count > 0;
    rebake->former = retain(world_leading_lighting(world, &world_from_bake));
    rebake->former_has_moved = !same_place(&world_from_bake, &AFFINE_IDENTITY);

    OWNED Map chosen = {0};
    SCOPED(identities_free) Identities identities = {0};
    if (!identities_find(cx, world, &identities) || !choose(cx, world, options, &chosen) ||
        !add_items(cx, rebake, world, set, &identities, &chosen))
        return false;
    if (!rebake->partial) return true;
    OWNED Map present = {0};
    for (size_t i = 0; i < set->meshes.count; i++)
        if (!map_put(cx, &present, pointer_key(world_find(world, set->meshes.at[i].entity)), 0)) return false;
    return list_absent(cx, rebake, world, &present) && add_items(cx, rebake, world, &rebake->absent, &identities, NULL);
}

void rebake_free(Rebake *rebake) {
    for (size_t i = 0; i < rebake->items.count; i++) release(rebake->items.at[i].former);
    array_free(&rebake->items);
    snapshot_free(&rebake->absent);
    release(TAKE(rebake->former));
    release(TAKE(rebake->held));
}

vec3 held_light(const Rebake *rebake, uint32_t page, uint32_t within) {
    const LightmapPage *held = &rebake->held->pages[page];
    if (!held->light) return vec3(0, 0, 0);
    const uint16_t *halves = &held->light[4 * (size_t)within];
    return vec3(half_to_float(halves[0]), half_to_float(halves[1]), half_to_float(halves[2])) * held->scale;
}

static bool copy_probes(Context *cx, const ProbeVolume *from, ProbeVolume *to) {
    *to = *from;
    to->probes = COPY(cx, from->probes, from->probe_count);
    to->cells = COPY(cx, from->cells, from->cell_count);
    return to->probes && to->cells;
}

static bool keep_dark_sides(Context *cx, const RebakeItem *item, BakedLighting *lighting) {
    const MeshLayout *layout = item->placed->lightmap->layout;
    FOR_EACH_RECT(layout) {
        const AtlasRect *former =
            &item->former->layout->primitives[primitive].sides[rect - layout->primitives[primitive].sides];
        if (!rect_is_lit(item->former->lighting, former) && !mark_rect_dark(cx, lighting, rect)) return false;
    }
    return true;
}

bool rebake_close(Context *cx, Rebake *rebake, Snapshot *set, BakedLighting *lighting) {
    for (size_t i = 0; i < rebake->items.count; i++)
        if (rebake->items.at[i].action == REBAKE_KEEP && !keep_dark_sides(cx, &rebake->items.at[i], lighting))
            return false;
    const BakedLighting *former = rebake->partial && !rebake->former_has_moved ? rebake->former : NULL;
    if (former && former->probes.probe_count && !lighting->probes.probes &&
        !copy_probes(cx, &former->probes, &lighting->probes))
        return false;
    if (rebake->absent.meshes.count &&
        !array_reserve(cx, &set->meshes, set->meshes.count + rebake->absent.meshes.count))
        return false;
    for (size_t i = 0; i < rebake->absent.meshes.count; i++)
        set->meshes.at[set->meshes.count++] = rebake->absent.meshes.at[i];
    rebake->absent.meshes.count = 0;
    return true;
}
