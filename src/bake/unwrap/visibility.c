// Finds which sides of doubleSided triangles light can reach, so that the insides of solid things get no texels.
//
// A side that is wrongly left out would show black, so a side gets more random walks the larger it is,
// and far more once one of them has reached open space.
#include "bake/stages.h"
#include "bake/unwrap/layout.h"
#include "shaders/bake/find_reachable_sides.h"

#define FIRST_WALKS 3
#define OPEN_WALKS 48
#define WALKS_A_SQUARE_METRE 32
#define OPEN_WALKS_A_SQUARE_METRE 512
#define MOST_WALKS 4096

// A side that light barely reaches may be found by one search and missed by the next. So a lightmap is unwrapped again
// only for this many square metres, or this share of its surface.
#define SIGNIFICANT_AREA 0.25
#define SIGNIFICANT_SHARE 0.1

typedef struct UndecidedSides {
    SideVisibility *sides;
    float *areas;
    uint32_t count;
} UndecidedSides;

static void undecided_free(UndecidedSides *undecided) {
    mem_free(undecided->sides);
    mem_free(undecided->areas);
}

void visible_sides_free(VisibleSides *visible) {
    for (size_t i = 0; i < visible->count; i++) mem_free(visible->at[i]);
    array_free(visible);
}

// A side that already has texels needs no test.
static bool needs_test(const MeshInstance *placed, uint32_t primitive, uint32_t side) {
    return !placed->lightmap || !has_place(&placed->lightmap->layout->primitives[primitive].sides[side]);
}

static bool allocate_sides(Context *cx, const Bake *bake, const bool *wanted, VisibleSides *visible,
                           size_t *side_count) {
    for (size_t i = 0; i < bake->desc.meshes.count; i++) {
        const MeshInstance *placed = &bake->desc.meshes.at[i];
        for (uint32_t k = 0; k < drawn_mesh(placed)->primitive_count; k++) {
            const Primitive *primitive = &drawn_mesh(placed)->primitives[k];
            if (!array_push(cx, visible, NULL)) return false;
            if (!wanted[i] || !placed->materials[primitive->slot]->double_sided ||
                primitive_density(placed, primitive) == 0 ||
                (!needs_test(placed, k, SIDE_FRONT) && !needs_test(placed, k, SIDE_BACK)))
                continue;
            visible->at[visible->count - 1] = NEW(cx, uint8_t, primitive->geometry->triangle_count);
            if (!visible->at[visible->count - 1]) return false;
            *side_count += (size_t)SIDES * primitive->geometry->triangle_count;
        }
    }
    return *side_count <= UINT32_MAX || fail(cx, LX_ERROR_LIMIT, "there are over 2^31 doubleSided triangles");
}

static void list_undecided(const Bake *bake, const VisibleSides *visible, UndecidedSides *undecided) {
    uint32_t instance = 0;
    for (size_t i = 0; i < bake->desc.meshes.count; i++) {
        const MeshInstance *placed = &bake->desc.meshes.at[i];
        for (uint32_t k = 0; k < drawn_mesh(placed)->primitive_count; k++, instance++) {
            const Geometry *geometry = drawn_mesh(placed)->primitives[k].geometry;
            for (uint32_t triangle = 0; visible->at[instance] && triangle < geometry->triangle_count; triangle++) {
                float area = world_area(geometry, triangle, &placed->world_from_local);
                for (uint32_t side = 0; area > 0 && side < SIDES; side++) {
                    if (!needs_test(placed, k, side)) continue;
                    undecided->areas[undecided->count] = area;
                    undecided->sides[undecided->count++] = (SideVisibility){instance, triangle, side, 0};
                }
            }
        }
    }
}

static bool needs_more_walks(SideVisibility side, float area, uint32_t walks) {
    float wanted = has(side.findings, SIDE_IS_OPEN) ? OPEN_WALKS + OPEN_WALKS_A_SQUARE_METRE * area
                                                    : FIRST_WALKS + WALKS_A_SQUARE_METRE * area;
    return (float)walks + 1 <= minf(wanted, MOST_WALKS);
}

// Takes each side from `walks` to twice that many, and keeps those that are still undecided.
static bool walk_a_round(Context *cx, Bake *bake, const GpuScene *scene, UndecidedSides *undecided, uint32_t *walks,
                         VisibleSides *visible) {
    SCOPED(buffer_free) Buffer sides = {0};
    if (!buffer_upload(cx, bake->device, undecided->sides, undecided->count * sizeof(SideVisibility), &sides))
        return false;
    FindReachableSidesArgs args = {.scene = scene->address, .sides = sides.address, .earlier_walks = *walks};
    uint32_t more = maxu(*walks, FIRST_WALKS),
             rays = VISIBILITY_STEPS * gpu_scene_rays_per_vertex(scene, LIGHT_SAMPLES_INDIRECT);
    if (!schedule_samples(cx, &bake->scheduler, WORK(bake->device, find_reachable_sides, &args, undecided->count, rays),
                          more, &args.first_walk, &args.end_walk) ||
        !buffer_read(cx, &sides, 0, undecided->sides, sides.size))
        return false;

    *walks += more;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < undecided->count; i++) {
        SideVisibility side = undecided->sides[i];
        if (has(side.findings, SIDE_IS_LIT)) {
            visible->at[side.instance][side.triangle] |= side.back ? BACK_BIT : FRONT_BIT;
        } else if (needs_more_walks(side, undecided->areas[i], *walks)) {
            undecided->areas[kept] = undecided->areas[i];
            undecided->sides[kept++] = side;
        }
    }
    undecided->count = kept;
    return true;
}

static bool test_meshes(Context *cx, Bake *bake, const bool *wanted, VisibleSides *visible) {
    size_t side_count = 0;
    if (!allocate_sides(cx, bake, wanted, visible, &side_count)) return false;
    if (!side_count) return true;

    SCOPED(undecided_free)
    UndecidedSides undecided = {NEW(cx, SideVisibility, side_count), NEW(cx, float, side_count), 0};
    SCOPED(gpu_scene_free) GpuScene scene = {0};
    SceneOptions options = scene_options_of(bake);
    if (!undecided.sides || !undecided.areas || !gpu_scene_build(cx, bake->device, &bake->desc, &options, &scene))
        return false;
    list_undecided(bake, visible, &undecided);
    for (uint32_t walks = 0; undecided.count;)
        if (!walk_a_round(cx, bake, &scene, &undecided, &walks, visible)) return false;
    return true;
}

bool find_visible_sides(Context *cx, Bake *bake, VisibleSides *visible) {
    OWNED bool *wanted = NEW(cx, bool, bake->desc.meshes.count);
    if (!wanted) return false;
    for (size_t i = 0; i < bake->desc.meshes.count; i++) wanted[i] = bake->rebake.items.at[i].action == REBAKE_UNWRAP;
    return test_meshes(cx, bake, wanted, visible);
}

bool find_newly_lit(Context *cx, Bake *bake, bool *doubted) {
    SCOPED(visible_sides_free) VisibleSides visible = {0};
    if (!test_meshes(cx, bake, doubted, &visible)) return false;
    for (size_t i = 0, instance = 0; i < bake->desc.meshes.count; i++) {
        const MeshInstance *placed = &bake->desc.meshes.at[i];
        double lit = 0, whole = 0;
        for (uint32_t k = 0; k < drawn_mesh(placed)->primitive_count; k++, instance++) {
            const Geometry *geometry = drawn_mesh(placed)->primitives[k].geometry;
            for (uint32_t triangle = 0; doubted[i] && triangle < geometry->triangle_count; triangle++) {
                float area = world_area(geometry, triangle, &placed->world_from_local);
                whole += area;
                if (visible.at[instance] && visible.at[instance][triangle]) lit += area;
            }
        }
        doubted[i] = lit > fmin(SIGNIFICANT_AREA, SIGNIFICANT_SHARE * whole);
    }
    return true;
}
