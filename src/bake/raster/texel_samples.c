// A texel, and each quarter of it, is sampled at the centroid of the largest piece of a triangle that lies in it.
#include "bake/raster/texel_samples.h"

#include <float.h>

#define MAX_PIECE_CORNERS 8
#define PICKS_SIDE (ATLAS_TILE_SIZE + 2) // A texel needs its neighbours' positions.
#define OFF_CENTRE \
    vec2(0.013f, 0.021f) // Walls often run exactly through texel centres, and a sample must be on one side.
#define INSET 0.08f // A centre that lies on its triangle's edge goes this share of the way to the middle of the piece.

// Part of a triangle. A corner holds x and y from the texel's centre, and the weights of the triangle's last two
// corners.
typedef struct Piece {
    vec4 corners[MAX_PIECE_CORNERS];
    int count;
} Piece;

// Keeps what has sign * corner[axis] <= limit.
static void clip(const Piece *piece, int axis, float sign, float limit, Piece *kept) {
    kept->count = 0;
    for (int i = 0; i < piece->count; i++) {
        vec4 from = piece->corners[i], to = piece->corners[i + 1 < piece->count ? i + 1 : 0];
        float from_past = sign * from[axis] - limit, to_past = sign * to[axis] - limit;
        if (from_past <= 0 && kept->count < MAX_PIECE_CORNERS) kept->corners[kept->count++] = from;
        if (from_past * to_past < 0 && kept->count < MAX_PIECE_CORNERS)
            kept->corners[kept->count++] = from + (to - from) * (from_past / (from_past - to_past));
    }
}

typedef struct Pick {
    float score; // 0 until a triangle has been offered.
    TrianglePoint point;
} Pick;

// Measured in the triangle's own weights, so a triangle whose UVs have collapsed is no special case.
static Pick middle_of(const Piece *piece, Pick whole) {
    float share = 0;
    vec4 sum = {0};
    for (int i = 2; i < piece->count; i++) {
        vec4 a = piece->corners[0], ab = piece->corners[i - 1] - a, ac = piece->corners[i] - a;
        float fan = fabsf(ab[2] * ac[3] - ab[3] * ac[2]);
        share += fan;
        sum += (a + (ab + ac) * (1.0f / 3)) * fan;
    }
    whole.score *= share;
    if (share > 0) whole.point.barycentrics = (Float2){sum[2] / share, sum[3] / share};
    return whole;
}

typedef struct TexelPicks {
    Pick center, quarters[4];
    uint32_t side;
    uint16_t position_offset;
} TexelPicks;

static TexelPicks *picks_at(TexelPicks *picks, int x, int y) { return &picks[(y + 1) * PICKS_SIDE + x + 1]; }

static void offer(Pick *best, Pick pick) {
    if (pick.score > best->score) *best = pick;
}

// Not finite for a collapsed triangle.
static vec2 weights_at(const Outline *outline, vec2 point) {
    vec2 ab = outline->corners[1] - outline->corners[0], ac = outline->corners[2] - outline->corners[0],
         ap = point - outline->corners[0];
    return vec2(cross2(ap, ac), cross2(ab, ap)) / cross2(ab, ac);
}

static Pick with_barycentrics(Pick pick, vec2 barycentrics) {
    pick.point.barycentrics = pack2(barycentrics);
    return pick;
}

// Where a triangle only grazes a texel, the texel still needs a point of it.
static vec2 nearest_weights(const Outline *outline, vec2 centre) {
    vec2 best = vec2(1.0f / 3, 1.0f / 3), corner_weights[] = {vec2(0, 0), vec2(1, 0), vec2(0, 1)};
    float least = INFINITY;
    for (int i = 0; i < 3; i++) {
        vec2 edge = outline->corners[(i + 1) % 3] - outline->corners[i], apart = centre - outline->corners[i];
        float t = saturate((apart[0] * edge[0] + apart[1] * edge[1]) / maxf(square(edge[0]) + square(edge[1]), 1e-12f));
        apart -= edge * t;
        if (square(apart[0]) + square(apart[1]) >= least) continue;
        least = square(apart[0]) + square(apart[1]);
        best = corner_weights[i] + (corner_weights[(i + 1) % 3] - corner_weights[i]) * t;
    }
    vec2 size = outline->high - outline->low;
    return best + (1.0f / 3 - best) * (0.05f / (1 + size[0] + size[1]));
}

// `whole` is the triangle's middle, with its area as the score.
static void offer_part_of_texel(TexelPicks *picks, const Outline *outline, vec2 centre, Pick whole) {
    Piece piece = {.count = 3}, cut;
    for (int i = 0; i < 3; i++)
        piece.corners[i] = vec4(outline->corners[i][0] - centre[0], outline->corners[i][1] - centre[1], i == 1, i == 2);
    for (int axis = 0; axis < 2; axis++) {
        clip(&piece, axis, 1, 0.5f, &cut);
        clip(&cut, axis, -1, 0.5f, &piece);
    }

    Pick center = middle_of(&piece, whole);
    vec2 size = outline->high - outline->low;
    if (center.score * square(1 + size[0] + size[1]) < 1e-4f * whole.score && size[0] + size[1] > 1) {
        center = with_barycentrics(center, nearest_weights(outline, centre));
        center.score = FLT_MIN;
        offer(&picks->center, center);
        return;
    }
    vec2 barycentrics = weights_at(outline, centre), middle = unpack2(center.point.barycentrics);
    barycentrics += (middle - barycentrics) * INSET;
    if (barycentrics[0] > 0 && barycentrics[1] > 0 && barycentrics[0] + barycentrics[1] < 1 &&
        fabsf(cross2(outline->corners[1] - outline->corners[0], outline->corners[2] - outline->corners[0])) > 1e-3f) {
        center = with_barycentrics(center, barycentrics);
        center.score *= 4;
    }
    if (!(center.score > 0)) center = (Pick){FLT_MIN, whole.point};
    offer(&picks->center, center);

    for (int row = 0; row < 2; row++) {
        clip(&piece, 1, row ? -1 : 1, 0, &cut);
        for (int column = 0; column < 2; column++) {
            Piece quarter;
            clip(&cut, 0, column ? -1 : 1, 0, &quarter);
            Pick pick = middle_of(&quarter, whole);
            // A scrap that rounding has left over an edge would lie right on that edge.
            if (pick.score > 0.005f * center.score) offer(&picks->quarters[2 * row + column], pick);
        }
    }
}

static void offer_whole_texel(TexelPicks *picks, const Outline *outline, vec2 centre, Pick whole) {
    whole.score = INFINITY;
    picks->center = with_barycentrics(whole, weights_at(outline, centre + OFF_CENTRE));
    for (int i = 0; i < 4; i++)
        picks->quarters[i] = with_barycentrics(
            whole, weights_at(outline, centre + vec2(i & 1 ? 0.25f : -0.25f, i & 2 ? 0.25f : -0.25f)));
}

static void offer_triangle(const Atlas *atlas, const Tile *tile, SideTriangle listed, TexelPicks *picks) {
    const PrimitiveSide *side = &atlas->primitive_sides.at[listed.side];
    Outline outline = outline_of(side, listed.triangle, tile_origin(tile));
    Pick whole = {world_area(side->geometry, listed.triangle, &side->placed->world_from_local),
                  {side->instance, listed.triangle, {1.0f / 3, 1.0f / 3}}};
    uint32_t owner = owner_of(side, listed.triangle) | TOUCHED;
    vec2 size = outline.high - outline.low;
    TexelRange under = texels_near(tile->width, tile->height, 1, &outline, 0.5f);
    for (int y = under.top; y < under.bottom; y++) {
        for (int x = under.left; x < under.right; x++) {
            uint32_t texel = texel_at(tile, x, y);
            if (!outline_meets(&outline, x, y, 0.5f) || texel == NONE || atlas->owners[texel] != owner) continue;
            TexelPicks *best = picks_at(picks, x, y);
            vec2 centre = vec2((float)x + 0.5f, (float)y + 0.5f);
            float score = best->center.score;
            if (minf(size[0], size[1]) > 1 && outline_meets(&outline, x, y, -0.5f))
                offer_whole_texel(best, &outline, centre, whole);
            else
                offer_part_of_texel(best, &outline, centre, whole);
            if (best->center.score == score) continue;
            vec2 barycentrics = unpack2(best->center.point.barycentrics), a = outline.corners[0];
            best->position_offset = (uint16_t)pack_offset(a + (outline.corners[1] - a) * barycentrics[0] +
                                                          (outline.corners[2] - a) * barycentrics[1] - centre);
            best->side = listed.side;
        }
    }
}

static TexelSample sample_from(const Atlas *atlas, const Tile *tile, int x, int y, TexelPicks *all) {
    const TexelPicks *picks = picks_at(all, x, y);
    const PrimitiveSide *side = &atlas->primitive_sides.at[picks->side];
    TexelSample sample = {.center = picks->center.point,
                          .index = texel_at(tile, x, y),
                          .flags = (side->back ? TEXEL_BACK : 0) | (side->authored ? TEXEL_AUTHORED : 0),
                          .size = side->texel_size};
    for (int i = 0; i < 4; i++)
        sample.quarters[i] = picks->quarters[i].score > 0 ? picks->quarters[i].point : sample.center;
    for (uint32_t dir = 0; dir < DIRECTIONS; dir++) {
        const TexelPicks *neighbour = picks_at(all, x + direction_x(dir), y + direction_y(dir));
        if (chart_neighbour(atlas, tile, x, y, dir) == NONE || neighbour->center.score == 0) continue;
        sample.neighbours |= 1u << dir;
        sample.neighbour_offsets[dir / 2] |= (uint32_t)neighbour->position_offset << 16 * (dir % 2);
    }
    return sample;
}

static int even_bits(uint32_t bits) {
    int packed = 0;
    for (int i = 0; 1 << i < ATLAS_TILE_SIZE; i++) packed |= (int)(bits >> 2 * i & 1) << i;
    return packed;
}

bool rasterize_tile(Context *cx, const Atlas *atlas, const Tile *tile, TexelSample *samples) {
    OWNED TexelPicks *picks = NEW(cx, TexelPicks, (size_t)PICKS_SIDE * PICKS_SIDE);
    if (!picks) return false;
    for (size_t i = 0; i < tile->triangle_count; i++)
        offer_triangle(atlas, tile, atlas->triangles[tile->first_triangle + i], picks);
    for (uint32_t order = 0; order < ATLAS_TILE_SIZE * ATLAS_TILE_SIZE; order++) {
        int x = even_bits(order), y = even_bits(order >> 1);
        if (picks_at(picks, x, y)->center.score > 0) *samples++ = sample_from(atlas, tile, x, y, picks);
    }
    return true;
}
