#include "bake/trace/blocks.h"

static bool bends_normals(const Atlas *atlas) {
    for (size_t i = 0; i < atlas->primitive_sides.count; i++) {
        const MeshInstance *placed = atlas->primitive_sides.at[i].placed;
        for (uint32_t slot = 0; slot < placed->material_count; slot++)
            if (placed->materials[slot] && placed->materials[slot]->textures[TEXTURE_NORMAL].image) return true;
    }
    return false;
}

static bool create_texels(Context *cx, Bake *bake, bool wanted, Float4 **texels) {
    if (wanted) *texels = NEW_TEXELS(cx, bake, Float4);
    return !wanted || *texels;
}

static bool create_passes(Context *cx, Bake *bake, bool directional, GroupTexels *group) {
    bool lights = group->has_baked_lights, emission = bake->options.samples && group->has_emission;
    bool paths = bake->options.samples && (bake->scene.root.light_count > 0 || emission);
    bool wanted[BAKE_PASSES] = {[PASS_DIRECT] = lights,
                                [PASS_EMISSION] = emission,
                                [PASS_INDIRECT] = paths,
                                [PASS_DIRECT_DIRECTION] = lights && directional,
                                [PASS_OTHER_DIRECTION] = paths && directional};
    for (uint32_t pass = 0; pass < BAKE_PASSES; pass++)
        if (!create_texels(cx, bake, wanted[pass], &group->passes[pass])) return false;
    return true;
}

static bool create_all_texels(Context *cx, Bake *bake) {
    bool directional = bake->options.directional && bends_normals(&bake->atlas);
    FOR_EACH_GROUP(bake) if (!create_passes(cx, bake, directional, group)) return false;
    for (uint32_t i = 0; i < bake->shadowmask_count; i++)
        if (!create_texels(cx, bake, true, &bake->shadowmasks[i])) return false;
    return create_texels(cx, bake, bake->options.occlusion_distance > 0, &bake->occlusion);
}

bool create_blocks(Context *cx, Bake *bake) {
    bake->report.texels = atlas_texel_count(&bake->atlas);
    uint32_t most_probes = start_placing_probes(cx, bake);
    if (!create_all_texels(cx, bake)) return false;
    bake->features = NEW_TEXELS(cx, bake, DenoiserFeatures);
    bake->block_count = probe_block(bake, most_probes + PROBES_A_BLOCK - 1);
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

// The arrays that the trace fills, in the order in which a block has a texel's entries.
typedef struct TracedArrays {
    Float4 *at[MAX_LIGHT_GROUPS * BAKE_PASSES + MAX_SHADOWMASKS + 1];
    uint32_t count;
} TracedArrays;

static TracedArrays traced_arrays(const Bake *bake) {
    TracedArrays arrays = {0};
    FOR_EACH_GROUP(bake) {
        for (uint32_t pass = 0; pass < BAKE_PASSES; pass++)
            if (group->passes[pass]) arrays.at[arrays.count++] = group->passes[pass];
    }
    for (uint32_t i = 0; i < bake->shadowmask_count; i++) arrays.at[arrays.count++] = bake->shadowmasks[i];
    if (bake->occlusion) arrays.at[arrays.count++] = bake->occlusion;
    return arrays;
}

static size_t texel_size(const Bake *bake) {
    return sizeof(DenoiserFeatures) + traced_arrays(bake).count * sizeof(Float4);
}
static size_t probe_sums_size(const Bake *bake) { return (1 + light_group_count(bake)) * sizeof(ProbeSums); }
static size_t probe_size(const Bake *bake) { return probe_sums_size(bake) + bake->shadowmask_count * sizeof(Float4); }

size_t block_size(const Bake *bake, uint32_t block) {
    const Tile *tile = tile_of(bake, block);
    return tile ? tile->touched_count * texel_size(bake) : probes_in(bake, block) * probe_size(bake);
}

size_t largest_block_size(const Bake *bake) {
    size_t tile = (size_t)ATLAS_TILE_SIZE * ATLAS_TILE_SIZE * texel_size(bake),
           probes = PROBES_A_BLOCK * probe_size(bake);
    return tile > probes ? tile : probes;
}

static uint8_t *write_bytes(uint8_t *bytes, const void *data, size_t size) {
    memcpy(bytes, data, size);
    return bytes + size;
}

static Float4 *shadowmasks_of_probe(const Bake *bake, uint32_t probe) {
    return &bake->probe_shadowmasks[(size_t)probe * bake->shadowmask_count];
}

void block_pack(const Bake *bake, uint32_t block, uint8_t *bytes) {
    const Tile *tile = tile_of(bake, block);
    if (!tile) {
        size_t count = probes_in(bake, block);
        bytes = write_bytes(bytes, sums_of_probe(bake, first_probe(bake, block)), count * probe_sums_size(bake));
        write_bytes(bytes, shadowmasks_of_probe(bake, first_probe(bake, block)),
                    count * bake->shadowmask_count * sizeof(Float4));
        return;
    }
    TracedArrays arrays = traced_arrays(bake);
    FOR_EACH_TEXEL(tile) {
        if (!is_to_trace(&bake->atlas, texel)) continue;
        bytes = write_bytes(bytes, &bake->features[texel], sizeof(DenoiserFeatures));
        for (uint32_t i = 0; i < arrays.count; i++) bytes = write_bytes(bytes, &arrays.at[i][texel], sizeof(Float4));
    }
}

// `sums` is made of Float4s.
static const uint8_t *read_sums(void *sums, size_t size, const uint8_t *bytes, bool *sound) {
    const Float4 *values = memcpy(sums, bytes, size);
    for (size_t i = 0; i < size / sizeof *values; i++)
        *sound &= isfinite(values[i].x + values[i].y + values[i].z + values[i].w);
    return bytes + size;
}

bool block_unpack(Bake *bake, uint32_t block, const uint8_t *bytes) {
    const Tile *tile = tile_of(bake, block);
    bool sound = true;
    if (!tile) {
        size_t count = probes_in(bake, block);
        bytes = read_sums(sums_of_probe(bake, first_probe(bake, block)), count * probe_sums_size(bake), bytes, &sound);
        read_sums(shadowmasks_of_probe(bake, first_probe(bake, block)), count * bake->shadowmask_count * sizeof(Float4),
                  bytes, &sound);
        return sound;
    }
    TracedArrays arrays = traced_arrays(bake);
    FOR_EACH_TEXEL(tile) {
        if (!is_to_trace(&bake->atlas, texel)) continue;
        DenoiserFeatures *feature = memcpy(&bake->features[texel], bytes, sizeof *feature);
        bytes += sizeof *feature;
        for (uint32_t dir = 0; dir < AXIS_DIRECTIONS; dir++)
            sound &= feature->neighbors.to[dir] == NONE || feature->neighbors.to[dir] >> 2 < bake->atlas.texel_count;
        for (uint32_t i = 0; i < arrays.count; i++)
            bytes = read_sums(&arrays.at[i][texel], sizeof(Float4), bytes, &sound);
    }
    return sound;
}
