// Makes the two sides of every seam read alike, between charts and between objects, by least squares.
//
// It minimises the sum of change^2 / light over texels, plus STIFFNESS times mismatch^2 / light over points on seams.
// Dividing by the light means that bright texels give way to dark ones, and that black stays black. The solver is
// Gauss-Seidel on the dual, as in Macklin et al., "XPBD", 2016; the idea is Iwanicki's, "Lighting Technology of The
// Last of Us", 2013.
#include "bake/raster/chart_edges.h"
#include "bake/stages.h"
#include "bake/unwrap/layout.h"
#include "base/pool.h"

#define STIFFNESS 25.0f
#define ITERATIONS 24
#define PADDING_MOBILITY 4.0f // The light of padding is only dilated, so it gives way first.
#define SIDES_AT_ONCE 64
#define POINTS_AT_ONCE (1u << 16) // Each run is solved by itself, which bounds the memory.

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

typedef struct System {
    ARRAY(Stitch) stitches;
    ARRAY(Unknown) unknowns;
    Map unknown_by_texel;
    uint32_t *first_texels; // Of the pages.
} System;

static void system_free(System *system) {
    array_free(&system->stitches);
    array_free(&system->unknowns);
    map_free(&system->unknown_by_texel);
    mem_free(system->first_texels);
}

// A texel that has no owner is kept from an earlier bake, and does not give way.
static bool find_unknown(Context *cx, const Bake *bake, System *system, uint32_t page, uint32_t texel,
                         uint32_t *unknown) {
    *unknown = map_get(&system->unknown_by_texel, texel);
    if (*unknown != MAP_ABSENT) return true;
    *unknown = (uint32_t)system->unknowns.count;
    uint32_t owner = bake->atlas.owners[texel];
    float freedom = has(owner, TOUCHED) ? 1 : owner ? PADDING_MOBILITY : 0;
    // A coarse level of detail changes nothing round it.
    if (owner && bake->swaps.current && swap_of(bake, atlas_side_of(&bake->atlas, owner)) != bake->swaps.current)
        freedom = 0;
    return array_push(cx, &system->unknowns, (Unknown){.page = page, .texel = texel, .freedom = freedom}) &&
           map_put(cx, &system->unknown_by_texel, texel, *unknown);
}

// One side of a seam, with the taps that only rounding gives it left out.
typedef struct Fetch {
    vec4 weights;
    uint32_t texels[4], count;
} Fetch;

static Fetch fetch_at(const Bake *bake, const System *system, uint32_t page, Float2 at) {
    BilinearTaps taps =
        bilinear_taps(unpack2(at), bake->lighting->pages[page].width, bake->lighting->pages[page].height);
    Fetch fetch = {0};
    float total = 0;
    for (int i = 0; i < 4; i++) {
        if (taps.weights[i] < LAYOUT_ROUNDING) continue;
        uint32_t texel = system->first_texels[page] + taps.texels[i];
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

static bool add_stitch(Context *cx, const Bake *bake, System *system, const Seam *seam) {
    Fetch sides[2] = {fetch_at(bake, system, seam->pages[0], seam->at[0]),
                      fetch_at(bake, system, seam->pages[1], seam->at[1])};
    if (is_tightly_curved(bake, sides)) return true;

    Stitch stitch = {0};
    for (int which = 0; which < 2; which++) {
        for (uint32_t i = 0; i < sides[which].count; i++, stitch.count++) {
            if (!find_unknown(cx, bake, system, seam->pages[which], sides[which].texels[i],
                              &stitch.unknowns[stitch.count]))
                return false;
            stitch.weights[stitch.count] = which ? -sides[which].weights[i] : sides[which].weights[i];
        }
    }
    return array_push(cx, &system->stitches, stitch);
}

static void load_layer(const Bake *bake, const Layer *layer, System *system) {
    for (size_t i = 0; i < system->unknowns.count; i++) {
        Unknown *unknown = &system->unknowns.at[i];
        unknown->value =
            bake->atlas.owners[unknown->texel]
                ? unpack4((*layer->values)[unknown->texel])
                : held_value(bake, layer, unknown->page, unknown->texel - system->first_texels[unknown->page]);
        unknown->mobility = unknown->value * unknown->freedom;
    }
    for (size_t k = 0; k < system->stitches.count; k++) {
        Stitch *stitch = &system->stitches.at[k];
        vec4 mass = stitch->multiplier = (vec4){0};
        for (uint32_t i = 0; i < stitch->count; i++)
            mass += system->unknowns.at[stitch->unknowns[i]].mobility * square(stitch->weights[i]);
        stitch->inverse_mass = 1 / (mass + 1e-30f);
    }
}

static void solve(System *system) {
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        for (size_t k = 0; k < system->stitches.count; k++) {
            Stitch *stitch = &system->stitches.at[k];
            vec4 mismatch = {0};
            for (uint32_t i = 0; i < stitch->count; i++)
                mismatch += system->unknowns.at[stitch->unknowns[i]].value * stitch->weights[i];
            vec4 pull = -(mismatch * stitch->inverse_mass * STIFFNESS + stitch->multiplier) / (STIFFNESS + 1);
            stitch->multiplier += pull;
            for (uint32_t i = 0; i < stitch->count; i++) {
                Unknown *unknown = &system->unknowns.at[stitch->unknowns[i]];
                unknown->value += unknown->mobility * pull * stitch->weights[i];
            }
        }
    }
}

static void stitch_layers(Bake *bake, System *system) {
    Layers layers = list_layers(bake);
    for (const Layer *layer = layers.at; layer < layers.at + layers.count; layer++) {
        if (layer->kind == LAYER_DIRECTION) continue;
        load_layer(bake, layer, system);
        solve(system);
        for (size_t i = 0; i < system->unknowns.count; i++) {
            const Unknown *unknown = &system->unknowns.at[i];
            if (bake->atlas.owners[unknown->texel])
                (*layer->values)[unknown->texel] = pack4(max3(unknown->value, splat3(0)));
        }
        spill_trim(&bake->spill);
    }
}

static bool stitch_points(Context *cx, Bake *bake, System *system, const EdgePoint *points, uint32_t count) {
    SCOPED(buffer_free) Buffer edges = {0};
    SCOPED(buffer_free) Buffer found = {0};
    OWNED Seam *seams = NEW(cx, Seam, count);
    if (!seams || !buffer_borrow(cx, bake->device, points, count * sizeof *points, &edges) ||
        !buffer_create(cx, bake->device, count * sizeof *seams, &found))
        return false;
    FindSeamsArgs args = {bake->scene.address, edges.address, found.address};
    if (!schedule(cx, &bake->scheduler, WORK(bake->device, find_seams, &args, count, SEAM_RAYS)) ||
        !buffer_read(cx, &found, 0, seams, found.size))
        return false;

    system->stitches.count = system->unknowns.count = 0;
    map_free(&system->unknown_by_texel);
    for (uint32_t i = 0; i < count; i++)
        if (seams[i].pages[1] != NONE && !add_stitch(cx, bake, system, &seams[i])) return false;
    stitch_layers(bake, system);

    spill_count(&bake->spill, 2 * (edges.size + found.size) + system->stitches.capacity * sizeof(Stitch) +
                                  system->unknowns.capacity * sizeof(Unknown) +
                                  system->unknown_by_texel.capacity * 2 * sizeof(uint64_t));
    return true;
}

typedef struct Edges {
    const Bake *bake;
    const PrimitiveSide *primitive_sides;
    Indices of_side[SIDES_AT_ONCE];
} Edges;

static void edges_free(Edges *edges) {
    for (int i = 0; i < SIDES_AT_ONCE; i++) array_free(&edges->of_side[i]);
}

static bool list_edges(Context *cx, void *user, size_t index) {
    Edges *edges = user;
    edges->of_side[index].count = 0;
    const PrimitiveSide *side = &edges->primitive_sides[index];
    return swap_of(edges->bake, side) != edges->bake->swaps.current ||
           list_chart_edges(cx, side, &edges->of_side[index]);
}

static bool stitch_current_swap(Context *cx, Bake *bake) {
    const Atlas *atlas = &bake->atlas;
    SCOPED(system_free) System system = {.first_texels = NEW(cx, uint32_t, bake->lighting->page_count)};
    SCOPED(edges_free) Edges edges = {.bake = bake};
    OWNED EdgePoint *points = NEW(cx, EdgePoint, POINTS_AT_ONCE);
    if (!system.first_texels || !points) return false;
    for (size_t i = 0; i < atlas->tiles.count; i++)
        system.first_texels[atlas->tiles.at[i].page] = atlas->tiles.at[i].first_texel;

    uint32_t count = 0;
    for (size_t i = 0; i < atlas->primitive_sides.count; i++) {
        if (i % SIDES_AT_ONCE == 0) {
            edges.primitive_sides = &atlas->primitive_sides.at[i];
            if (!parallel_for(cx, minu((uint32_t)(atlas->primitive_sides.count - i), SIDES_AT_ONCE), list_edges,
                              &edges))
                return false;
        }
        for (EdgeWalk walk = {.side = &atlas->primitive_sides.at[i], .edges = &edges.of_side[i % SIDES_AT_ONCE]};
             next_edge_point(&walk, &points[count]);) {
            if (++count < POINTS_AT_ONCE) continue;
            if (!stitch_points(cx, bake, &system, points, count)) return false;
            count = 0;
        }
    }
    return stitch_points(cx, bake, &system, points, count);
}

bool stitch_seams(Context *cx, Bake *bake) {
    for (uint32_t swap = 0; swap < bake->swaps.count; swap++)
        if (!show_swap(cx, bake, swap) || !stitch_current_swap(cx, bake)) return false;
    return show_swap(cx, bake, 0);
}
