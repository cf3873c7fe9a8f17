// The pilot samples are thrown away. To keep them would darken whatever is lit by rare paths, since a texel that had
// missed those would stop early.
#include "bake/trace/adaptive.h"

#include "shaders/bake/join_parts.h"

#define PILOT_PART_SAMPLES 4u // Few texels take more, and dispatches of their own would leave a GPU idle.

// One kernel's samples of a batch.
typedef struct Round {
    const TileBatch *batch;
    TexelPurpose purpose;
    bool of_paths; // Or else of the analytic lights.
} Round;

static bool run_parts(Context *cx, Round round, uint32_t count, uint32_t samples) {
    const TileBatch *batch = round.batch;
    Bake *bake = batch->bake;
    TexelArgs args = args_for(batch, count, 0);
    args.purpose = round.purpose;
    args.parts = batch->parts.address;
    args.sums = batch->part_sums.address;
    if (round.purpose == FOR_PILOT) args.seed = ~hash32(args.seed);
    JoinArgs join = {.parts = args.parts,
                     .part_sums = args.sums,
                     .sums = batch->sums.address,
                     .texels = args.texels,
                     .part_count = count,
                     .texel_count = batch->texel_count,
                     .layers = light_layers(bake),
                     .of_paths = round.of_paths};
    if (round.of_paths) bake->report.paths += (uint64_t)count * samples;
    return buffer_write(cx, &batch->parts, 0, batch->host_parts, count * sizeof(TexelPart)) &&
           (round.of_paths ? bake_indirect : bake_direct)(cx, bake, &args, count, samples) &&
           schedule(cx, &bake->scheduler, WORK(bake->device, join_parts, &join, count, 1));
}

// Parts are listed without the lock.
static bool trace_parts(Context *cx, Round round, uint32_t count, uint32_t samples) {
    if (!count) return true;
    batch_lock(round.batch);
    bool traced = run_parts(cx, round, count, samples);
    batch_unlock(round.batch);
    return traced;
}

// A GPU's lanes wait for each other, so all parts that are traced together have the same number of samples.
static bool trace_round(Context *cx, Round round) {
    const TileBatch *batch = round.batch;
    const uint32_t *counts = round.of_paths ? batch->counts.paths : batch->counts.direct;
    if (!has_pass(batch->bake, round.of_paths ? PASS_INDIRECT : PASS_DIRECT)) return true;
    uint32_t largest = round.purpose == FOR_PILOT ? PILOT_PART_SAMPLES : PART_SAMPLES;
    uint32_t sizes = 0; // A bit for each, as they are powers of two.
    for (uint32_t texel = 0; texel < batch->texel_count; texel++) sizes |= minu(counts[texel], largest);
    for (uint32_t size = 1; size <= largest; size *= 2) {
        uint32_t parts = 0;
        for (uint32_t texel = 0; has(sizes, size) && texel < batch->texel_count; texel++) {
            if (minu(counts[texel], largest) != size) continue;
            if (parts + counts[texel] / size > batch->part_capacity) {
                if (!trace_parts(cx, round, parts, size)) return false;
                parts = 0;
            }
            for (uint32_t first = 0; first < counts[texel]; first += size)
                batch->host_parts[parts++] = (TexelPart){texel, counts[texel] | first};
        }
        if (!trace_parts(cx, round, parts, size)) return false;
    }
    return true;
}

static bool trace_counts(Context *cx, const TileBatch *batch, TexelPurpose purpose) {
    batch_unlock(batch);
    bool traced = trace_round(cx, (Round){batch, purpose, false}) && trace_round(cx, (Round){batch, purpose, true});
    batch_lock(batch);
    return traced;
}

static TileEvidence evidence_of(const TileBatch *batch, size_t index) {
    BatchedTile tile = batch->tiles.at[index];
    return (TileEvidence){.bake = batch->bake,
                          .tile = &batch->bake->atlas.tiles.at[tile.block],
                          .count = tile.count,
                          .texels = &batch->host_texels[tile.first],
                          .features = &batch->host_features[tile.first],
                          .sums = &batch->host_sums[sums_at(0, batch->texel_count, tile.first)],
                          .layer_size = sums_at(1, batch->texel_count, 0),
                          .counts = {&batch->counts.direct[tile.first], &batch->counts.paths[tile.first]}};
}

static bool allocate_pilots_job(Context *cx, void *batch, size_t index) {
    return allocate_pilots(cx, evidence_of(batch, index));
}

static bool allocate_samples_job(Context *cx, void *batch, size_t index) {
    return allocate_samples(cx, evidence_of(batch, index));
}

bool trace_adaptively(Context *cx, TileBatch *batch) {
    size_t light_size = sums_at(light_layers(batch->bake), batch->texel_count, 0) * sizeof(Float4);
    return fetch_features(cx, batch, batch->texel_count) && for_each_batched_tile(cx, batch, allocate_pilots_job) &&
           trace_counts(cx, batch, FOR_PILOT) && buffer_read(cx, &batch->sums, 0, batch->host_sums, light_size) &&
           buffer_clear(cx, &batch->sums) && for_each_batched_tile(cx, batch, allocate_samples_job) &&
           trace_counts(cx, batch, FOR_TEXEL);
}
