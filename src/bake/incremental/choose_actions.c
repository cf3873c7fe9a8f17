// Decides which receivers keep their rectangles, and records what a later bake needs in order to decide the same.
#include "asset/cache_key.h"
#include "bake/stages.h"

// Numbers are hashed in steps of about a thousandth, which a file's rounding seldom crosses.
static uint64_t hash_roughly(uint64_t hash, double value) {
    return hash_u64(hash + (uint64_t)llround(fmax(fmin(value, 1e15), -1e15) * 1021));
}

static uint64_t hash_transform(uint64_t hash, const Affine *place) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) hash = hash_roughly(hash, place->m[row][column]);
    return hash;
}

// Of what the settings and materials ask of each primitive of a laid-out mesh, and of what may cut it.
static uint64_t hash_settings(const RebakeItem *item, const Mesh *mesh) {
    const MeshInstance *instance = item->instance;
    uint64_t hash = item->surroundings_hash;
    for (const Primitive *primitive = mesh->primitives; primitive < mesh->primitives + mesh->primitive_count;
         primitive++)
        hash = hash_roughly(hash + material_shows_back_light(instance->materials[primitive->slot]),
                            log2f(primitive_density(instance, primitive)));
    return hash;
}

// Of what decides which sides light can reach, whatever its colour and whatever the sky and suns do.
static bool hash_reach(Context *cx, const Bake *bake, MeshHashes *hashes, uint64_t *sum) {
    const SceneDesc *desc = &bake->desc;
    *sum = hash_u64(float_bits(bake->options.ray_max));
    for (size_t i = 0; i < desc->meshes.count; i++) {
        const MeshInstance *instance = &desc->meshes.at[i];
        const Mesh *mesh = drawn_mesh(instance);
        MeshHash of_mesh;
        if (!hash_mesh(cx, hashes, mesh, &of_mesh)) return false;
        uint64_t hash = hash_transform(of_mesh.shape + instance->cast_shadows, &instance->world_from_local);
        for (uint32_t k = 0; k < mesh->primitive_count; k++) {
            const Material *material = instance->materials[mesh->primitives[k].slot];
            bool non_opaque = material->alpha_mode != LX_ALPHA_OPAQUE || material->transmission > 0 ||
                              material_is_translucent(material) || material->hidden_from_diffuse ||
                              material->hidden_from_shadow;
            bool emits = largest(unpack3(material->emission_nits)) > 0;
            hash = hash_u64(hash + 4 * (uint64_t)(material->role == LX_ROLE_IGNORE) + 2 * (uint64_t)non_opaque + emits);
        }
        *sum += hash;
    }
    for (size_t i = 0; i < desc->lights.count; i++) {
        const lx_light *light = &desc->lights.at[i].light;
        bool dark = !(light->intensity * (light->color.x + light->color.y + light->color.z) > 0);
        if (dark || (light->type == LX_LIGHT_DIRECTIONAL && light->cast_shadows)) continue;
        uint64_t hash = hash_roughly(hash_roughly(light->cast_shadows, light->range), light->spot_degrees);
        *sum += hash_transform(hash + desc->lights.at[i].listed_count, &desc->lights.at[i].world_from_local);
    }
    return true;
}

bool is_receiver(const MeshInstance *instance) {
    for (uint32_t k = 0; k < instance->mesh->primitive_count; k++)
        if (primitive_density(instance, &instance->mesh->primitives[k]) > 0) return true;
    return false;
}

bool takes_own_uvs(const Bake *bake, const RebakeItem *item) {
    const Mesh *mesh = item->instance->mesh;
    bool had = item->former && item->former->cache_key.own_uvs;
    if (!bake->options.keep_uvs && !(bake->rebake.partial && had)) return false;
    for (uint32_t k = 0; k < mesh->primitive_count; k++) {
        const Geometry *geometry = mesh->primitives[k].geometry;
        // The second set of a mesh from a baked file may be that bake's.
        if (primitive_density(item->instance, &mesh->primitives[k]) > 0 &&
            (!geometry->uvs[1] || (geometry->lightmap_uvs && !had)))
            return false;
    }
    return true;
}

// Whether the earlier lightmap has the size that the options ask for. If they name none, a partial rebake accepts any,
// and a whole one only a size that was chosen from the same texel budget.
static bool suits_options(const Bake *bake, const Lightmap *former) {
    const lx_bake_options *now = &bake->options, *then = &former->lighting->options;
    const CacheKey *made = &former->cache_key;
    if (!bake->rebake.partial && now->page_size != then->page_size) return false;
    if (now->resolution) return now->resolution == made->resolution;
    if (now->texels_per_meter > 0)
        return !made->resolution &&
               (now->texels_per_meter == made->asked_density || now->texels_per_meter == made->texels_per_meter);
    return bake->rebake.partial ||
           (!made->resolution && made->asked_density == 0 && now->max_texels == then->max_texels);
}

static bool choose_action(Context *cx, const Bake *bake, MeshHashes *hashes, RebakeItem *item) {
    const Lightmap *former = item->former;
    const MeshInstance *instance = item->instance;
    item->action = !item->selected         ? (former ? REBAKE_KEEP : REBAKE_NONE)
                   : is_receiver(instance) ? REBAKE_UNWRAP
                                           : REBAKE_NONE;
    if (item->action != REBAKE_UNWRAP || !former) return true;
    const CacheKey *made = &former->cache_key;
    MeshHash hash;
    if (!hash_mesh(cx, hashes, former->layout->mesh, &hash)) return false;
    if (made->known && hash.shape == made->shape_hash &&
        hash_settings(item, former->layout->mesh) == made->settings_hash &&
        same_scale(&instance->world_from_local, &made->world_from_local) && suits_options(bake, former) &&
        takes_own_uvs(bake, item) == made->own_uvs)
        item->action = REBAKE_RETRACE;
    return true;
}

// No two charts share a texel, so one point of each primitive tells a lightmap's texels from all others.
static uint64_t hash_allocation(const Lightmap *lightmap) {
    uint64_t hash = pointer_key(lightmap->lighting);
    for (uint32_t i = 0; i < lightmap->layout->mesh->primitive_count; i++) {
        if (!lightmap->layout->primitives[i].baked) continue;
        const Geometry *geometry = lightmap->layout->mesh->primitives[i].geometry;
        hash = hash_bytes(hash, &geometry->lightmap_uvs[geometry->indices[0]], sizeof(Float2));
        for (const AtlasRect *side = lightmap->layout->primitives[i].sides;
             side < lightmap->layout->primitives[i].sides + SIDES; side++)
            hash = hash_bytes(hash_bytes(hash + side->page, &side->scale, sizeof side->scale), &side->offset,
                              sizeof side->offset);
    }
    return hash;
}

// Two copies of a baked model, or of one of its nodes, share their texels. Only one can keep them in a rebake.
static bool unwrap_duplicates(Context *cx, Rebake *rebake) {
    OWNED Map claimed = {0};
    for (RebakeAction action = REBAKE_KEEP; action <= REBAKE_RETRACE; action++) {
        for (size_t i = 0; i < rebake->items.count; i++) {
            RebakeItem *item = &rebake->items.at[i];
            if (item->action != action) continue;
            if (action == REBAKE_RETRACE && map_get(&claimed, hash_allocation(item->former)) != MAP_ABSENT)
                item->action = REBAKE_UNWRAP;
            if (!map_put(cx, &claimed, hash_allocation(item->former), 0)) return false;
        }
    }
    return true;
}

// A whole bake keeps every rectangle or none. Those that partial rebakes added may have outgrown the texel budget.
static void keep_all_or_none(Bake *bake) {
    Rebake *rebake = &bake->rebake;
    uint64_t texels = 0;
    bool all = true;
    for (size_t i = 0; i < rebake->items.count; i++) {
        all &= rebake->items.at[i].action != REBAKE_UNWRAP;
        if (rebake->items.at[i].action == REBAKE_RETRACE) texels += rebake->items.at[i].former->cache_key.texels;
    }
    bool automatic = !bake->options.resolution && bake->options.texels_per_meter == 0;
    if (all && !(automatic && texels > 2 * bake->options.max_texels)) return;
    for (size_t i = 0; i < rebake->items.count; i++)
        if (rebake->items.at[i].action == REBAKE_RETRACE) rebake->items.at[i].action = REBAKE_UNWRAP;
}

// A light that has moved may shine on a side for which the earlier layout saw no need.
static bool check_reach(Context *cx, Bake *bake, MeshHashes *hashes) {
    RebakeItem *items = bake->rebake.items.at;
    size_t count = bake->desc.meshes.count;
    for (size_t i = 0; i < count; i++)
        if (keeps_its_place(&items[i])) items[i].instance->lightmap = retain(items[i].former);
    uint64_t reach;
    OWNED bool *may_be_stale = NEW(cx, bool, count);
    if (!may_be_stale || !hash_reach(cx, bake, hashes, &reach)) return false;
    for (size_t i = 0; i < count; i++)
        may_be_stale[i] = items[i].action == REBAKE_RETRACE && items[i].former->cache_key.reach_hash != reach;
    if (!find_newly_lit(cx, bake, may_be_stale)) return false;
    for (size_t i = 0; i < count; i++) {
        if (may_be_stale[i]) items[i].action = REBAKE_UNWRAP;
        release(TAKE(items[i].instance->lightmap));
    }
    return true;
}

bool choose_actions(Context *cx, Bake *bake) {
    Rebake *rebake = &bake->rebake;
    SCOPED(mesh_hashes_free) MeshHashes hashes = {0};
    if (!hash_surroundings(cx, bake)) return false;
    bool any = false;
    for (size_t i = 0; i < rebake->items.count; i++) {
        RebakeItem *item = &rebake->items.at[i];
        if (!choose_action(cx, bake, &hashes, item)) return false;
        any |= item->action >= REBAKE_RETRACE;
    }
    if (rebake->partial && !any)
        return fail(cx, LX_ERROR_NOTHING_TO_DO,
                    "nothing that was chosen gets a lightmap: a receiver has a mesh, is shown and static, and is "
                    "neither an occluder nor unlit");
    if (!unwrap_duplicates(cx, rebake)) return false;
    if (!rebake->partial) keep_all_or_none(bake);
    for (size_t i = 0; i < rebake->items.count; i++)
        if (rebake->items.at[i].action == REBAKE_RETRACE) return check_reach(cx, bake, &hashes);
    return true;
}

// The mesh that a lightmap was first made from stays its ancestor, however often a baked file is laid out again.
static bool record_ancestors(Context *cx, MeshHashes *hashes, const RebakeItem *item, Lightmap *lightmap) {
    const Lightmap *former = item->former;
    MeshHash own, formers = {0};
    if (!hash_mesh(cx, hashes, item->instance->mesh, &own) ||
        (former && !hash_mesh(cx, hashes, former->layout->mesh, &formers)))
        return false;
    bool inherits = former && former->cache_key.known && formers.shape == former->cache_key.shape_hash;
    lightmap->cache_key.ancestor_hash = inherits ? former->cache_key.ancestor_hash : own.whole;
    for (uint32_t i = 0, k = 0; i < lightmap->layout->mesh->primitive_count; i++) {
        PrimitiveLayout *primitive = &lightmap->layout->primitives[i];
        while (inherits && k + 1 < former->layout->mesh->primitive_count &&
               former->layout->primitives[k].source < primitive->source)
            k++;
        primitive->ancestor = inherits ? former->layout->primitives[k].ancestor : primitive->source;
    }
    return true;
}

bool record_cache_keys(Context *cx, Bake *bake) {
    SCOPED(mesh_hashes_free) MeshHashes hashes = {0};
    uint64_t reach;
    if (!hash_reach(cx, bake, &hashes, &reach)) return false;
    for (size_t i = 0; i < bake->desc.meshes.count; i++) {
        const RebakeItem *item = &bake->rebake.items.at[i];
        Lightmap *lightmap = item->instance->lightmap;
        MeshHash hash;
        if (item->action < REBAKE_RETRACE) continue;
        if (!hash_mesh(cx, &hashes, lightmap->layout->mesh, &hash) ||
            (item->action == REBAKE_UNWRAP && !record_ancestors(cx, &hashes, item, lightmap)))
            return false;
        CacheKey *made = &lightmap->cache_key;
        made->known = true;
        made->key_hash = item->instance->identity;
        made->shape_hash = hash.shape;
        made->settings_hash = hash_settings(item, lightmap->layout->mesh);
        made->reach_hash = reach;
        made->world_from_local = item->instance->world_from_local;
    }
    return true;
}
