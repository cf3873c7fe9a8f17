// It minimises the sum of change^2 / light over texels, plus STIFFNESS times mismatch^2 / light over points on seams.
// Dividing by the light means that bright texels give way to dark ones, and that black stays black. The solver is
// Gauss-Seidel on the dual, as in Macklin et al., "XPBD", 2016; the idea is Iwanicki's, "Lighting Technology of The
// Last of Us", 2013.
#include "bake/filter/seam_system.h"

#include "bake/unwrap/layout.h"
#include "base/pool.h"
#include "base/union_find.h"

#define STIFFNESS 25.0f
#define ITERATIONS 24
#define PADDING_MOBILITY 4.0f // The light of padding is only dilated, so it gives way first.

typedef struct Unknown {
    vec4 value, mobility;
    uint32_t page, texel;
    float freedom; // Its mobility, for each unit of its value.
} Unknown;

// The weighted sum of its unknowns should be zero.
typedef struct Stitch {
    vec4 multiplier, inverse_mass;
    uint32_t unknowns[8];
    float weights[8];
    uint32_t count;
} Stitch;

typedef struct Builder {
    const Bake *bake;
    SeamSystem *system;
    Map unknown_by_texel;
} Builder;

static void builder_free(Builder *builder) { map_free(&builder->unknown_by_texel); }

// A texel that has no owner is kept from an earlier bake, and does not give way.
static bool find_unknown(Context *cx, Builder *builder, uint32_t page, uint32_t texel, uint32_t *unknown) {
    const Bake *bake = builder->bake;
    *unknown = map_get(&builder->unknown_by_texel, texel);
    if (*unknown != MAP_ABSENT) return true;
    *unknown = (uint32_t)builder->system->unknowns.count;
    uint32_t owner = bake->atlas.owners[texel];
    float freedom = has(owner, TOUCHED) ? 1 : owner ? PADDING_MOBILITY : 0;
    // A coarse level of detail changes nothing round it.
    if (owner && bake->swaps.current && swap_of(bake, atlas_side_of(&bake->atlas, owner)) != bake->swaps.current)
        freedom = 0;
    return array_push(cx, &builder->system->unknowns, (Unknown){.page = page, .texel = texel, .freedom = freedom}) &&
           map_put(cx, &builder->unknown_by_texel, texel, *unknown);
}

// One side of a seam, with the taps that only rounding gives it left out.
typedef struct Fetch {
    vec4 weights;
    uint32_t texels[4], count;
} Fetch;

static Fetch fetch_at(const Bake *bake, uint32_t page, Float2 at) {
    BilinearTaps taps =
        bilinear_taps(unpack2(at), bake->lighting->pages[page].width, bake->lighting->pages[page].height);
    Fetch fetch = {0};
    float total = 0;
    for (int i = 0; i < 4; i++) {
        if (taps.weights[i] < LAYOUT_ROUNDING) continue;
        uint32_t texel = bake->atlas.first_texels[page] + taps.texels[i];
        fetch.weights[fetch.count] = taps.weights[i];
        fetch.texels[fetch.count++] = texel;
        total += taps.weights[i];
    }
    fetch.weights /= total;
    return fetch;
}

// Whether the normal turns much between a texel that the seam reads and the next one, in its chart or across the seam.
// The two sides then differ because they face different ways. On a wire or a small ball nearly every texel is on a
// seam, and stitching would spread the dark side all round it.
static bool is_tightly_curved(const Bake *bake, const Fetch sides[2]) {
    const DenoiserFeatures *first = NULL;
    for (const Fetch *side = sides; side < sides + 2; side++) {
        for (uint32_t i = 0; i < side->count; i++) {
            const DenoiserFeatures *own = &bake->features[side->texels[i]];
            if (!has(own->flags, TEXEL_TRACED)) continue;
            if (!first) first = own;
            for (uint32_t dir = 0; dir <= AXIS_DIRECTIONS; dir++) {
                uint32_t next = dir < AXIS_DIRECTIONS ? own->neighbors.to[dir] : NONE;
                const DenoiserFeatures *other = next == NONE ? first : &bake->features[next >> 2];
                if (has(other->flags, TEXEL_TRACED) &&
                    dot(unpack_direction(own->normal), unpack_direction(other->normal)) < SMOOTH_COSINE)
                    return true;
            }
        }
    }
    return false;
}

static bool add_stitch(Context *cx, Builder *builder, const Seam *seam) {
    const Bake *bake = builder->bake;
    Fetch sides[2] = {fetch_at(bake, seam->pages[0], seam->at[0]), fetch_at(bake, seam->pages[1], seam->at[1])};
    if (is_tightly_curved(bake, sides)) return true;

    Stitch stitch = {0};
    for (int which = 0; which < 2; which++) {
        for (uint32_t i = 0; i < sides[which].count; i++, stitch.count++) {
            if (!find_unknown(cx, builder, seam->pages[which], sides[which].texels[i], &stitch.unknowns[stitch.count]))
                return false;
            stitch.weights[stitch.count] = which ? -sides[which].weights[i] : sides[which].weights[i];
        }
    }
    return array_push(cx, &builder->system->stitches, stitch);
}

// A connected set goes by its first unknown, so a part's unknowns lie mostly together in memory.
static bool split_into_parts(Context *cx, SeamSystem *system) {
    uint32_t unknown_count = (uint32_t)system->unknowns.count, stitch_count = (uint32_t)system->stitches.count;
    OWNED uint32_t *parents = NEW(cx, uint32_t, unknown_count);
    OWNED uint32_t *of_unknown = NEW(cx, uint32_t, unknown_count);
    OWNED uint32_t *of_stitch = NEW(cx, uint32_t, stitch_count);
    if (!parents || !of_unknown || !of_stitch) return false;
    for (uint32_t i = 0; i < unknown_count; i++) parents[i] = i;
    for (uint32_t k = 0; k < stitch_count; k++) {
        const Stitch *stitch = &system->stitches.at[k];
        for (uint32_t i = 1; i < stitch->count; i++) union_find_join(parents, stitch->unknowns[0], stitch->unknowns[i]);
    }
    for (uint32_t i = 0; i < unknown_count; i++)
        of_unknown[i] = union_find_root(parents, i) * SEAM_PARTS / unknown_count;
    for (uint32_t k = 0; k < stitch_count; k++) of_stitch[k] = of_unknown[system->stitches.at[k].unknowns[0]];
    return buckets_fill(cx, of_unknown, unknown_count, SEAM_PARTS, &system->unknowns_by_part) &&
           buckets_fill(cx, of_stitch, stitch_count, SEAM_PARTS, &system->stitches_by_part);
}

bool seam_system_build(Context *cx, const Bake *bake, const Seam *seams, uint32_t count, SeamSystem *system) {
    SCOPED(builder_free) Builder builder = {bake, system, {0}};
    for (uint32_t i = 0; i < count; i++)
        if (seams[i].pages[1] != NONE && !add_stitch(cx, &builder, &seams[i])) return false;
    system->peak_bytes = system->stitches.capacity * sizeof(Stitch) + system->unknowns.capacity * sizeof(Unknown) +
                         builder.unknown_by_texel.capacity * 2 * sizeof(uint64_t);
    map_free(&builder.unknown_by_texel);
    return split_into_parts(cx, system);
}

void seam_system_free(SeamSystem *system) {
    array_free(&system->stitches);
    array_free(&system->unknowns);
    buckets_free(&system->stitches_by_part);
    buckets_free(&system->unknowns_by_part);
}

static Unknown *unknown_in(const SeamSystem *system, size_t part, uint32_t index) {
    return &system->unknowns.at[bucket_items(&system->unknowns_by_part, part)[index]];
}

static Stitch *stitch_in(const SeamSystem *system, size_t part, uint32_t index) {
    return &system->stitches.at[bucket_items(&system->stitches_by_part, part)[index]];
}

static void load_layer(const Bake *bake, const Layer *layer, const SeamSystem *system, size_t part) {
    for (uint32_t k = 0; k < bucket_size(&system->unknowns_by_part, part); k++) {
        Unknown *unknown = unknown_in(system, part, k);
        unknown->value =
            bake->atlas.owners[unknown->texel]
                ? unpack4((*layer->values)[unknown->texel])
                : held_value(bake, layer, unknown->page, unknown->texel - bake->atlas.first_texels[unknown->page]);
        unknown->mobility = unknown->value * unknown->freedom;
    }
    for (uint32_t k = 0; k < bucket_size(&system->stitches_by_part, part); k++) {
        Stitch *stitch = stitch_in(system, part, k);
        vec4 mass = stitch->multiplier = (vec4){0};
        for (uint32_t i = 0; i < stitch->count; i++)
            mass += system->unknowns.at[stitch->unknowns[i]].mobility * square(stitch->weights[i]);
        stitch->inverse_mass = 1 / (mass + 1e-30f);
    }
}

static void relax(Stitch *stitch, Unknown *unknowns) {
    vec4 mismatch = {0};
    for (uint32_t i = 0; i < stitch->count; i++) mismatch += unknowns[stitch->unknowns[i]].value * stitch->weights[i];
    vec4 pull = -(mismatch * stitch->inverse_mass * STIFFNESS + stitch->multiplier) / (STIFFNESS + 1);
    stitch->multiplier += pull;
    for (uint32_t i = 0; i < stitch->count; i++) {
        Unknown *unknown = &unknowns[stitch->unknowns[i]];
        unknown->value += unknown->mobility * pull * stitch->weights[i];
    }
}

typedef struct Solver {
    const Bake *bake;
    const SeamSystem *system;
    const Layer *layer;
} Solver;

static bool solve_part(Context *cx, void *user, size_t part) {
    (void)cx;
    const Solver *solver = user;
    const SeamSystem *system = solver->system;
    load_layer(solver->bake, solver->layer, system, part);
    for (int iteration = 0; iteration < ITERATIONS; iteration++)
        for (uint32_t k = 0; k < bucket_size(&system->stitches_by_part, part); k++)
            relax(stitch_in(system, part, k), system->unknowns.at);
    for (uint32_t k = 0; k < bucket_size(&system->unknowns_by_part, part); k++) {
        Unknown *unknown = unknown_in(system, part, k);
        if (solver->bake->atlas.owners[unknown->texel])
            (*solver->layer->values)[unknown->texel] = pack4(max3(unknown->value, splat3(0)));
    }
    return true;
}

bool seam_system_solve(Context *cx, Bake *bake, SeamSystem *system) {
    Layers layers = list_layers(bake);
    for (const Layer *layer = layers.at; layer < layers.at + layers.count; layer++) {
        if (layer->kind == LAYER_DIRECTION) continue;
        if (!parallel_for(cx, SEAM_PARTS, solve_part, &(Solver){bake, system, layer})) return false;
        spill_trim(&bake->spill);
    }
    return true;
}
