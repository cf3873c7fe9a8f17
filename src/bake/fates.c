// Decides which receivers keep their places, and records what a later bake needs in order to decide the same.
#include "asset/provenance.h"
#include "bake/stages.h"

// Numbers are hashed in steps of about a thousandth, which a file's rounding seldom crosses.
static uint64_t hash_roughly(uint64_t hash, double value) {
    return hash_u64(hash + (uint64_t)llround(fmax(fmin(value, 1e15), -1e15) * 1021));
}

static uint64_t hash_place(uint64_t hash, const Affine *place) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) hash = hash_roughly(hash, place->m[row][column]);
    return hash;
}

// Of what the settings and materials ask of each primitive of a laid-out mesh.
static uint64_t hash_settings(const PlacedMesh *placed, const Mesh *mesh) {
    uint64_t hash = 0;
    for (const Primitive *primitive = mesh->primitives; primitive < mesh->primitives + mesh->primitive_count;
         primitive++)
        hash = hash_roughly(hash + placed->materials[primitive->slot]->double_sided,
                            log2f(primitive_density(placed, primitive)));
    return hash;
}

// Of what decides which sides light can reach, whatever its colour and whatever the sky and suns do.
static bool hash_reach(Context *cx, const Bake *bake, MeshHashes *hashes, uint64_t *sum) {
    const Snapshot *set = &bake->set;
    *sum = hash_u64(float_bits(bake->options.ray_max));
    for (size_t i = 0; i < set->meshes.count; i++) {
        const PlacedMesh *placed = &set->meshes.at[i];
        const Mesh *mesh = drawn_mesh(placed);
        MeshHash of_mesh;
        if (!hash_mesh(cx, hashes, mesh, &of_mesh)) return false;
        uint64_t hash = hash_place(of_mesh.shape + placed->cast_shadows, &placed->world_from_local);
        for (uint32_t k = 0; k < mesh->primitive_count; k++) {
            const Material *material = placed->materials[mesh->primitives[k].slot];
            bool sheer = material->alpha_mode != LX_ALPHA_OPAQUE || material->transmission > 0;
            bool glows = largest(unpack3(material->emission_nits)) > 0;
            hash = hash_u64(hash + 4 * (uint64_t)(material->role == LX_ROLE_IGNORE) + 2 * (uint64_t)sheer + glows);
        }
        *sum += hash;
    }
    for (size_t i = 0; i < set->lights.count; i++) {
        const lx_light *light = &set->lights.at[i].light;
        bool dark = !(light->intensity * (light->color.x + light->color.y + light->color.z) > 0);
        if (dark || (light->type == LX_LIGHT_DIRECTIONAL && light->cast_shadows)) continue;
        uint64_t hash = hash_roughly(hash_roughly(light->cast_shadows, light->range), light->spot_degrees);
        *sum += hash_place(hash + set->lights.at[i].listed_count, &set->lights.at[i].world_from_local);
    }
    return true;
}

static bool receives(const PlacedMesh *placed) {
    for (uint32_t k = 0; k < placed->mesh->primitive_count; k++)
        if (primitive_density(placed, &placed->mesh->primitives[k]) > 0) return true;
    return false;
}

bool takes_own_uvs(const Bake *bake, const Share *share) {
    const Mesh *mesh = share->placed->mesh;
    bool had = share->former && share->former->provenance.own_uvs;
    if (!bake->options.keep_uvs && !(bake->rebake.partial && had)) return false;
    for (uint32_t k = 0; k < mesh->primitive_count; k++) {
        const Geometry *geometry = mesh->primitives[k].geometry;
        // The second set of a mesh from a baked file may be that bake's.
        if (primitive_density(share->placed, &mesh->primitives[k]) > 0 &&
            (!geometry->uvs[1] || (geometry->lightmap_uvs && !had)))
            return false;
    }
    return true;
}

// Options that leave the size open suit any place in a partial rebake, and in a whole one a place that they chose.
static bool suits_options(const Bake *bake, const Lightmap *former) {
    const lx_bake_options *now = &bake->options, *then = &former->lighting->options;
    const Provenance *made = &former->provenance;
    if (!bake->rebake.partial && now->page_size != then->page_size) return false;
    if (now->resolution) return now->resolution == made->resolution;
    if (now->texels_per_meter > 0)
        return !made->resolution &&
               (now->texels_per_meter == made->asked_density || now->texels_per_meter == made->texels_per_meter);
    return bake->rebake.partial ||
           (!made->resolution && made->asked_density == 0 && now->max_texels == then->max_texels);
}

static bool choose_fate(Context *cx, const Bake *bake, MeshHashes *hashes, Share *share) {
    const Lightmap *former = share->former;
    const PlacedMesh *placed = share->placed;
    share->fate = !share->chosen ? (former ? FATE_HELD : FATE_NONE) : receives(placed) ? FATE_NEW : FATE_NONE;
    if (share->fate != FATE_NEW || !former) return true;
    const Provenance *made = &former->provenance;
    MeshHash hash;
    if (!hash_mesh(cx, hashes, former->mesh, &hash)) return false;
    if (made->known && hash.shape == made->shape_hash && hash_settings(placed, former->mesh) == made->settings_hash &&
        same_scale(&placed->world_from_local, &made->world_from_local) && suits_options(bake, former) &&
        takes_own_uvs(bake, share) == made->own_uvs)
        share->fate = FATE_RELIT;
    return true;
}

// No two charts share a texel, so one point of each primitive tells a place from all others.
static uint64_t hash_claim(const Lightmap *lightmap) {
    uint64_t hash = pointer_key(lightmap->lighting);
    for (uint32_t i = 0; i < lightmap->mesh->primitive_count; i++) {
        if (!lightmap->primitives[i].baked) continue;
        const Geometry *geometry = lightmap->mesh->primitives[i].geometry;
        hash = hash_bytes(hash, &geometry->lightmap_uvs[geometry->indices[0]], sizeof(Float2));
        for (const Region *side = lightmap->primitives[i].sides; side < lightmap->primitives[i].sides + SIDES; side++)
            hash = hash_bytes(hash_bytes(hash + side->page, &side->scale, sizeof side->scale), &side->offset,
                              sizeof side->offset);
    }
    return hash;
}

// Two copies of a baked model or of one of its nodes begin with one place between them, and a place has room for the
// light of one.
static bool settle_claims(Context *cx, Rebake *rebake) {
    OWNED Map claimed = {0};
    for (Fate fate = FATE_HELD; fate <= FATE_RELIT; fate++) {
        for (size_t i = 0; i < rebake->shares.count; i++) {
            Share *share = &rebake->shares.at[i];
            if (share->fate != fate) continue;
            if (fate == FATE_RELIT && map_get(&claimed, hash_claim(share->former)) != MAP_ABSENT)
                share->fate = FATE_NEW;
            if (!map_put(cx, &claimed, hash_claim(share->former), 0)) return false;
        }
    }
    return true;
}

// A whole bake keeps every place or none. Places that were found a few at a time may have outgrown the budget.
static void keep_all_or_none(Bake *bake) {
    Rebake *rebake = &bake->rebake;
    uint64_t texels = 0;
    bool all = true;
    for (size_t i = 0; i < rebake->shares.count; i++) {
        all &= rebake->shares.at[i].fate != FATE_NEW;
        if (rebake->shares.at[i].fate == FATE_RELIT) texels += rebake->shares.at[i].former->provenance.texels;
    }
    bool automatic = !bake->options.resolution && bake->options.texels_per_meter == 0;
    if (all && !(automatic && texels > 2 * bake->options.max_texels)) return;
    for (size_t i = 0; i < rebake->shares.count; i++)
        if (rebake->shares.at[i].fate == FATE_RELIT) rebake->shares.at[i].fate = FATE_NEW;
}

// A lamp that has moved may shine on a side for which the earlier layout saw no need.
static bool check_reach(Context *cx, Bake *bake, MeshHashes *hashes) {
    Share *shares = bake->rebake.shares.at;
    size_t count = bake->set.meshes.count;
    for (size_t i = 0; i < count; i++)
        if (keeps_its_place(&shares[i])) shares[i].placed->lightmap = retain(shares[i].former);
    uint64_t reach;
    OWNED bool *doubted = NEW(cx, bool, count);
    if (!doubted || !hash_reach(cx, bake, hashes, &reach)) return false;
    for (size_t i = 0; i < count; i++)
        doubted[i] = shares[i].fate == FATE_RELIT && shares[i].former->provenance.reach_hash != reach;
    if (!find_newly_lit(cx, bake, doubted)) return false;
    for (size_t i = 0; i < count; i++) {
        if (doubted[i]) shares[i].fate = FATE_NEW;
        release(TAKE(shares[i].placed->lightmap));
    }
    return true;
}

bool choose_fates(Context *cx, Bake *bake) {
    Rebake *rebake = &bake->rebake;
    SCOPED(mesh_hashes_free) MeshHashes hashes = {0};
    bool any = false;
    for (size_t i = 0; i < rebake->shares.count; i++) {
        Share *share = &rebake->shares.at[i];
        if (!choose_fate(cx, bake, &hashes, share)) return false;
        any |= share->fate >= FATE_RELIT;
    }
    if (rebake->partial && !any)
        return fail(cx, LX_ERROR_NOTHING_TO_DO,
                    "nothing that was chosen gets a lightmap: a receiver has a mesh, is shown and static, and is "
                    "neither an occluder nor unlit");
    if (!settle_claims(cx, rebake)) return false;
    if (!rebake->partial) keep_all_or_none(bake);
    for (size_t i = 0; i < rebake->shares.count; i++)
        if (rebake->shares.at[i].fate == FATE_RELIT) return check_reach(cx, bake, &hashes);
    return true;
}

// The mesh that a lightmap was first made from stays its ancestor, however often a baked file is laid out again.
static bool trace_ancestry(Context *cx, MeshHashes *hashes, const Share *share, Lightmap *lightmap) {
    const Lightmap *former = share->former;
    MeshHash own, formers = {0};
    if (!hash_mesh(cx, hashes, share->placed->mesh, &own) || (former && !hash_mesh(cx, hashes, former->mesh, &formers)))
        return false;
    bool inherits = former && former->provenance.known && formers.shape == former->provenance.shape_hash;
    lightmap->provenance.ancestor_hash = inherits ? former->provenance.ancestor_hash : own.whole;
    for (uint32_t i = 0, k = 0; i < lightmap->mesh->primitive_count; i++) {
        PrimitiveLightmap *primitive = &lightmap->primitives[i];
        while (inherits && k + 1 < former->mesh->primitive_count && former->primitives[k].source < primitive->source)
            k++;
        primitive->ancestor = inherits ? former->primitives[k].ancestor : primitive->source;
    }
    return true;
}

bool record_provenance(Context *cx, Bake *bake) {
    SCOPED(mesh_hashes_free) MeshHashes hashes = {0};
    uint64_t reach;
    if (!hash_reach(cx, bake, &hashes, &reach)) return false;
    for (size_t i = 0; i < bake->set.meshes.count; i++) {
        const Share *share = &bake->rebake.shares.at[i];
        Lightmap *lightmap = share->placed->lightmap;
        MeshHash hash;
        if (share->fate < FATE_RELIT) continue;
        if (!hash_mesh(cx, &hashes, lightmap->mesh, &hash) ||
            (share->fate == FATE_NEW && !trace_ancestry(cx, &hashes, share, lightmap)))
            return false;
        Provenance *made = &lightmap->provenance;
        made->known = true;
        made->key_hash = share->identity;
        made->shape_hash = hash.shape;
        made->settings_hash = hash_settings(share->placed, lightmap->mesh);
        made->reach_hash = reach;
        made->world_from_local = share->placed->world_from_local;
    }
    return true;
}
