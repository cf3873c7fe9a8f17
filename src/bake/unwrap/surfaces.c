// Ground that is connected within a mesh makes a tile. Tiles of about one size that lie side by side make a surface.
#include "bake/unwrap/surfaces.h"

#include "base/map.h"
#include "base/union_find.h"
#include "shaders/layout/math.h"

#define GROUND_COSINE 0.25f // Between its mean normal and the vertical.
#define MOST_GAP 0.125f     // Between two tiles, over the width of the smaller,
#define MOST_OVERLAP 0.34f  // and the share of that one that the other may cover.
#define MOST_RIM 0.0625f    // A rim's depth, over the diameter of its surface.
#define TILES_A_CELL 16     // How many are compared with a newcomer.

// The smooth groups of one mesh that are connected ground.
typedef struct Piece {
    Bounds local_bounds;
    double area;
} Piece;

// One instance of a piece.
typedef struct Tile {
    Bounds box;
    float width;
    uint32_t piece;
    uint32_t next_in_cell;
} Tile;

typedef struct Joiner {
    const Plan *plan;
    Surfaces *surfaces;
    uint32_t count;     // Of smooth groups.
    uint32_t *piece_of; // Disjoint sets of them.
    Piece *pieces;      // At the sets' roots.
    Map ground_at;      // By a point on the border of a primitive, a smooth group of ground that has it.
    ARRAY(Tile) tiles;
    Indices surface_of; // Disjoint sets of tiles.
    Map last_in_cell;
} Joiner;

static void joiner_free(Joiner *joiner) {
    mem_free(joiner->piece_of);
    mem_free(joiner->pieces);
    map_free(&joiner->ground_at);
    array_free(&joiner->tiles);
    array_free(&joiner->surface_of);
    map_free(&joiner->last_in_cell);
}

void surfaces_free(Surfaces *surfaces) {
    mem_free(surfaces->of_smooth_group);
    mem_free(surfaces->firsts);
}

static bool is_level(const SmoothGroup *group) {
    return fabsf(group->normal[1]) * group->mean_flatness > GROUND_COSINE;
}

// The number of the triangle's smooth group if that is level, and else NONE.
static uint32_t ground_of(const Joiner *joiner, const UnwrapMesh *mesh, uint32_t triangle) {
    uint32_t group = mesh->welded.faces[triangle].smooth_group;
    if (group == NONE || !is_level(&mesh->welded.smooth_groups.at[group])) return NONE;
    return joiner->surfaces->firsts[mesh - joiner->plan->meshes.at] + group;
}

static uint64_t point_key(const UnwrapMesh *mesh, uint32_t corner) {
    Float3 point = pack3(corner_point(&mesh->welded, corner) + 0.0f); // The sum turns -0 into 0.
    return hash_bytes(pointer_key(mesh->group), &point, sizeof point);
}

static bool connect_ground(Context *cx, Joiner *joiner, const UnwrapMesh *mesh) {
    for (uint32_t edge = 0; edge < 3 * mesh->geometry->triangle_count; edge++) {
        uint32_t own = ground_of(joiner, mesh, edge / 3), twin = mesh->welded.twins[edge];
        if (own == NONE) continue;
        uint32_t other =
            twin != NONE ? ground_of(joiner, mesh, twin / 3) : map_get(&joiner->ground_at, point_key(mesh, edge));
        if (other != NONE)
            union_find_join(joiner->piece_of, own, other);
        else if (twin == NONE && !map_put(cx, &joiner->ground_at, point_key(mesh, edge), own))
            return false;
    }
    return true;
}

static void measure_pieces(Joiner *joiner, const UnwrapMesh *mesh) {
    for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
        uint32_t own = ground_of(joiner, mesh, t);
        if (own == NONE) continue;
        const Face *face = &mesh->welded.faces[t];
        Piece *piece = &joiner->pieces[union_find_root(joiner->piece_of, own)];
        Bounds bounds = mesh->welded.smooth_groups.at[face->smooth_group].local_bounds;
        piece->local_bounds = piece->area > 0 ? bounds_join(piece->local_bounds, bounds) : bounds;
        piece->area += face->area;
    }
}

static bool lie_side_by_side(const Tile *a, const Tile *b) {
    vec3 overlap = min3(a->box.max, b->box.max) - max3(a->box.min, b->box.min);
    vec3 size_a = a->box.max - a->box.min, size_b = b->box.max - b->box.min;
    float width = minf(a->width, b->width), footprint = minf(size_a[0] * size_a[2], size_b[0] * size_b[2]);
    return maxf(a->width, b->width) <= 2.1f * width && largest(-overlap) <= MOST_GAP * width &&
           maxf(overlap[0], 0) * maxf(overlap[2], 0) <= MOST_OVERLAP * footprint;
}

// A cell of a grid whose step is 2 to the power of `octave`, near the one that holds the tile's centre.
static uint64_t cell_key(const Tile *tile, int octave, int x, int z) {
    vec3 centre = (tile->box.min + tile->box.max) / 2;
    double cell[3] = {floor(ldexp(centre[0], -octave)) + x, floor(ldexp(centre[2], -octave)) + z, octave};
    return hash_bytes(0, cell, sizeof cell);
}

static int octave_of(const Tile *tile) { return ilogbf((1 + MOST_GAP) * tile->width) + 1; }

// An instance of a piece that is a small part of its mesh, such as a leaf, is no tile.
static bool add_tiles(Context *cx, Joiner *joiner, const UnwrapMesh *mesh) {
    const Group *group = mesh->group;
    uint32_t first = joiner->surfaces->firsts[mesh - joiner->plan->meshes.at];
    float least = group->instances.count > 1 ? length(mesh->geometry->bounds.max - mesh->geometry->bounds.min) / 4 : 0;
    for (uint32_t i = first; i < first + mesh->welded.smooth_groups.count; i++) {
        const Piece *piece = &joiner->pieces[i];
        if (piece->area == 0 || length(piece->local_bounds.max - piece->local_bounds.min) < least) continue;
        for (size_t k = 0; k < group->instances.count; k++) {
            const Receiver *receiver = &joiner->plan->receivers[group->instances.at[k].receiver];
            Bounds box = affine_bounds(&receiver->world_from_local, piece->local_bounds);
            Tile tile = {box, maxf(box.max[0] - box.min[0], box.max[2] - box.min[2]), i, NONE};
            if (!isnormal(tile.width)) continue;
            uint32_t number = (uint32_t)joiner->tiles.count;
            uint64_t cell = cell_key(&tile, octave_of(&tile), 0, 0);
            tile.next_in_cell = map_get(&joiner->last_in_cell, cell);
            if (!array_push(cx, &joiner->tiles, tile) || !array_push(cx, &joiner->surface_of, number) ||
                !map_put(cx, &joiner->last_in_cell, cell, number))
                return false;
        }
    }
    return true;
}

// With those in the cells round it, on its own grid and on the next coarser one.
static void join_neighbours(Joiner *joiner, uint32_t number) {
    const Tile *tiles = joiner->tiles.at, *tile = &tiles[number];
    for (int i = 0, octave = octave_of(tile); i < 18; i++) {
        uint32_t other = map_get(&joiner->last_in_cell, cell_key(tile, octave + i / 9, i % 3 - 1, i / 3 % 3 - 1));
        for (int tried = 0; other != NONE && tried < TILES_A_CELL; tried++, other = tiles[other].next_in_cell)
            if (lie_side_by_side(tile, &tiles[other])) union_find_join(joiner->surface_of.at, number, other);
    }
}

// A joined surface has the diameter of a square of its area, so that a long row of roofs is not taken for ground.
static bool measure_surfaces(Context *cx, Joiner *joiner) {
    OWNED double *areas = NEW(cx, double, joiner->tiles.count);
    if (!areas) return false;
    for (uint32_t i = 0; i < joiner->tiles.count; i++)
        areas[union_find_root(joiner->surface_of.at, i)] += joiner->pieces[joiner->tiles.at[i].piece].area;
    for (uint32_t i = 0; i < joiner->tiles.count; i++) {
        Piece *piece = &joiner->pieces[joiner->tiles.at[i].piece];
        piece->area = fmax(piece->area, areas[union_find_root(joiner->surface_of.at, i)]);
    }
    for (uint32_t i = 0; i < joiner->count; i++) {
        Surface *surface = &joiner->surfaces->of_smooth_group[i];
        double area = joiner->pieces[union_find_root(joiner->piece_of, i)].area;
        surface->diameter = maxf(surface->diameter, (float)sqrt(2 * area));
    }
    return true;
}

// The sides of slabs and the skirts of tiles run down from an edge of the ground. A wall runs up from one.
static void add_rims(const Joiner *joiner, const UnwrapMesh *mesh) {
    const WeldedMesh *welded = &mesh->welded;
    Surface *surfaces = joiner->surfaces->of_smooth_group;
    for (uint32_t edge = 0; edge < 3 * mesh->geometry->triangle_count; edge++) {
        const Face *face = &welded->faces[edge / 3];
        if (face->smooth_group == NONE || ground_of(joiner, mesh, edge / 3) != NONE) continue;
        uint32_t twin = welded->twins[edge];
        uint32_t ground =
            twin != NONE ? ground_of(joiner, mesh, twin / 3) : map_get(&joiner->ground_at, point_key(mesh, edge));
        if (ground == NONE) continue;
        if (twin == NONE && map_get(&joiner->ground_at, point_key(mesh, next_corner(edge))) == NONE) continue;
        vec3 along = normalize(edge_vector(welded, edge)), to_apex = edge_vector(welded, next_corner(edge));
        vec3 away = to_apex - along * dot(to_apex, along);
        if (away[1] >= 0 || length(away) > MOST_RIM * surfaces[ground].diameter) continue;
        Surface *rim = &surfaces[joiner->surfaces->firsts[mesh - joiner->plan->meshes.at] + face->smooth_group];
        *rim = (Surface){maxf(rim->diameter, surfaces[ground].diameter), true};
    }
}

static bool begin_surfaces(Context *cx, Joiner *joiner) {
    const Plan *plan = joiner->plan;
    Surfaces *surfaces = joiner->surfaces;
    surfaces->firsts = NEW(cx, uint32_t, plan->meshes.count);
    if (!surfaces->firsts) return false;
    for (size_t i = 0; i < plan->meshes.count; i++) {
        surfaces->firsts[i] = joiner->count;
        joiner->count += (uint32_t)plan->meshes.at[i].welded.smooth_groups.count;
    }
    surfaces->of_smooth_group = NEW(cx, Surface, joiner->count);
    joiner->piece_of = NEW(cx, uint32_t, joiner->count);
    joiner->pieces = NEW(cx, Piece, joiner->count);
    if (!surfaces->of_smooth_group || !joiner->piece_of || !joiner->pieces) return false;
    for (uint32_t i = 0, number = 0; i < plan->meshes.count; i++) {
        const WeldedMesh *welded = &plan->meshes.at[i].welded;
        for (size_t k = 0; k < welded->smooth_groups.count; k++, number++) {
            const SmoothGroup *group = &welded->smooth_groups.at[k];
            surfaces->of_smooth_group[number] = (Surface){group->diameter, is_level(group)};
            joiner->piece_of[number] = number;
        }
    }
    return true;
}

bool surfaces_find(Context *cx, const Plan *plan, Surfaces *surfaces) {
    _Static_assert(MAP_ABSENT == NONE, "what a map lacks is no smooth group, and no tile");
    SCOPED(joiner_free) Joiner joiner = {.plan = plan, .surfaces = surfaces};
    if (!begin_surfaces(cx, &joiner)) return false;
    for (size_t i = 0; i < plan->meshes.count; i++)
        if (!connect_ground(cx, &joiner, &plan->meshes.at[i])) return false;
    for (size_t i = 0; i < plan->meshes.count; i++) measure_pieces(&joiner, &plan->meshes.at[i]);
    for (size_t i = 0; i < plan->meshes.count; i++)
        if (!add_tiles(cx, &joiner, &plan->meshes.at[i])) return false;
    for (uint32_t i = 0; i < joiner.tiles.count; i++) join_neighbours(&joiner, i);
    if (!measure_surfaces(cx, &joiner)) return false;
    for (size_t i = 0; i < plan->meshes.count; i++) add_rims(&joiner, &plan->meshes.at[i]);
    return true;
}
