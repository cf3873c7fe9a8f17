#include "bake/trace/blocks.h"

static bool bends_normals(const Atlas *atlas) {
    for (size_t i = 0; i < atlas->primitive_sides.count; i++) {
        const MeshInstance *placed = atlas->primitive_sides.at[i].placed;
        for (uint32_t slot = 0; slot < placed->material_count; slot++)
            if (placed->materials[slot] && placed->materials[slot]->textures[TEXTURE_NORMAL].image) return true;
    }
    return false;
}

static bool create_passes(Context *cx, Bake *bake) {
    const Scene *scene = &bake->scene.root;
    bool lights = scene->light_count > 0,
         emission = bake->options.samples &&
                    (scene->emitters || has(scene->flags, SCENE_HAS_EMISSIVE_VOXELS) ||
                     largest(unpack3(scene->environment.tint) + unpack3(scene->environment.ground)) > 0);
    bool paths = bake->options.samples && (lights || emission),
         directional = bake->options.directional && bends_normals(&bake->atlas);
    bool wanted[BAKE_PASSES] = {[PASS_DIRECT] = lights,
                                [PASS_EMISSION] = emission,
                                [PASS_INDIRECT] = paths,
                                [PASS_DIRECT_DIRECTION] = lights && directional,
                                [PASS_OTHER_DIRECTION] = paths && directional};
    for (uint32_t pass = 0; pass < BAKE_PASSES; pass++) {
        if (wanted[pass]) bake->passes[pass] = NEW_TEXELS(cx, bake, Float4);
        if (wanted[pass] && !bake->passes[pass]) return false;
    }
    return true;
}

bool create_blocks(Context *cx, Bake *bake) {
    bake->report.texels = atlas_texel_count(&bake->atlas);
    if (!place_probes(cx, bake) || !create_passes(cx, bake)) return false;
    bake->features = NEW_TEXELS(cx, bake, DenoiserFeatures);
    bake->block_count = probe_block(bake, bake->report.probes + PROBES_A_BLOCK - 1);
    bake->block_states = NEW(cx, uint8_t, bake->block_count);
    return bake->features && bake->block_states;
}

static const Tile *tile_of(const Bake *bake, uint32_t block) {
    return block < bake->atlas.tiles.count ? &bake->atlas.tiles.at[block] : NULL;
}
static uint32_t first_probe(const Bake *bake, uint32_t block) {
    return (block - probe_block(bake, 0)) * PROBES_A_BLOCK;
}
static uint32_t probes_in(const Bake *bake, uint32_t block) {
    return minu(bake->report.probes - first_probe(bake, block), PROBES_A_BLOCK);
}

// Each block goes to the share that has least so far. Neighbours cost much the same, and so go to different shares.
bool share_blocks(Context *cx, Bake *bake, uint32_t shard, uint32_t count) {
    OWNED uint64_t *loads = NEW(cx, uint64_t, count);
    if (!loads) return false;
    for (uint32_t block = bake->block_count; block-- > 0;) {
        uint32_t lightest = 0;
        for (uint32_t i = 1; i < count; i++)
            if (loads[i] < loads[lightest]) lightest = i;
        loads[lightest] +=
            tile_of(bake, block) ? tile_of(bake, block)->touched_count : PATHS_A_TEXEL_PATH * probes_in(bake, block);
        bake->block_states[block] = lightest == shard ? BLOCK_WANTED : BLOCK_ELSEWHERE;
    }
    return true;
}

size_t block_size(const Bake *bake, uint32_t block) {
    if (!tile_of(bake, block)) return probes_in(bake, block) * sizeof(ProbeSums);
    size_t size = sizeof(DenoiserFeatures);
    for (uint32_t pass = 0; pass < BAKE_PASSES; pass++) size += bake->passes[pass] ? sizeof(Float4) : 0;
    return size * tile_of(bake, block)->touched_count;
}

static uint8_t *write_bytes(uint8_t *bytes, const void *data, size_t size) {
    memcpy(bytes, data, size);
    return bytes + size;
}

void block_pack(const Bake *bake, uint32_t block, uint8_t *bytes) {
    const Tile *tile = tile_of(bake, block);
    if (!tile) {
        memcpy(bytes, &bake->probe_sums[first_probe(bake, block)], block_size(bake, block));
        return;
    }
    FOR_EACH_TEXEL(tile) {
        if (!is_to_trace(&bake->atlas, texel)) continue;
        bytes = write_bytes(bytes, &bake->features[texel], sizeof(DenoiserFeatures));
        for (uint32_t pass = 0; pass < BAKE_PASSES; pass++)
            if (bake->passes[pass]) bytes = write_bytes(bytes, &bake->passes[pass][texel], sizeof(Float4));
    }
}

static const uint8_t *read_sums(Float4 *sums, const uint8_t *bytes, bool *sound) {
    memcpy(sums, bytes, sizeof *sums);
    *sound &= isfinite(sums->x + sums->y + sums->z + sums->w);
    return bytes + sizeof *sums;
}

bool block_unpack(Bake *bake, uint32_t block, const uint8_t *bytes) {
    const Tile *tile = tile_of(bake, block);
    bool sound = true;
    if (!tile) {
        for (uint32_t i = 0; i < probes_in(bake, block); i++) {
            ProbeSums *probe = &bake->probe_sums[first_probe(bake, block) + i];
            bytes = read_sums(&probe->place, bytes, &sound);
            for (int k = 0; k < SH_COEFFICIENTS; k++) bytes = read_sums(&probe->light[k], bytes, &sound);
            for (uint32_t k = 0; k < PROBE_LOBES; k++) {
                bytes = read_sums(&probe->lobes[k].light, bytes, &sound);
                bytes = read_sums(&probe->lobes[k].direction, bytes, &sound);
            }
        }
        return sound;
    }
    FOR_EACH_TEXEL(tile) {
        if (!is_to_trace(&bake->atlas, texel)) continue;
        DenoiserFeatures *feature = memcpy(&bake->features[texel], bytes, sizeof *feature);
        bytes += sizeof *feature;
        for (uint32_t dir = 0; dir < AXIS_DIRECTIONS; dir++)
            sound &= feature->neighbors.to[dir] == NONE || feature->neighbors.to[dir] >> 2 < bake->atlas.texel_count;
        for (uint32_t pass = 0; pass < BAKE_PASSES; pass++)
            if (bake->passes[pass]) bytes = read_sums(&bake->passes[pass][texel], bytes, &sound);
    }
    return sound;
}
