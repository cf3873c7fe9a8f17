// Finds which sides of doubleSided triangles light can reach, so that the insides of solid things get no texels.
//
// A side that is wrongly left out would show black, so the search is lopsided: a side is tried more the larger it is,
// and far more once a walk has shown it to open onto something.
#include "bake/stages.h"
#include "bake/unwrap/layout.h"
#include "shaders/bake/find_reachable_sides.h"

#define FIRST_WALKS 3
#define ROOMY_WALKS 48
#define WALKS_A_SQUARE_METRE 32
#define ROOMY_WALKS_A_SQUARE_METRE 512
#define MOST_WALKS 4096

// A side that light barely reaches may be found by one survey and missed by the next. So a lightmap gives up its place
// only for this many square metres, or this share of its surface.
#define TELLING_AREA 0.25
#define TELLING_SHARE 0.1

typedef struct Doubts {
    SideVisibility *sides;
    float *areas;
    uint32_t count;
} Doubts;

static void doubts_free(Doubts *doubts) {
    mem_free(doubts->sides);
    mem_free(doubts->areas);
}

void visible_sides_free(VisibleSides *survey) {
    for (size_t i = 0; i < survey->count; i++) mem_free(survey->at[i]);
    array_free(survey);
}

// A side that has a place is not in doubt.
static bool is_doubted(const PlacedMesh *placed, uint32_t primitive, uint32_t side) {
    return !placed->lightmap || !has_place(&placed->lightmap->primitives[primitive].sides[side]);
}

static bool make_room(Context *cx, const Bake *bake, const bool *wanted, VisibleSides *survey, size_t *side_count) {
    for (size_t i = 0; i < bake->set.meshes.count; i++) {
        const PlacedMesh *placed = &bake->set.meshes.at[i];
        for (uint32_t k = 0; k < drawn_mesh(placed)->primitive_count; k++) {
            const Primitive *primitive = &drawn_mesh(placed)->primitives[k];
            if (!array_push(cx, survey, NULL)) return false;
            if (!wanted[i] || !placed->materials[primitive->slot]->double_sided ||
                primitive_density(placed, primitive) == 0 ||
                (!is_doubted(placed, k, SIDE_FRONT) && !is_doubted(placed, k, SIDE_BACK)))
                continue;
            survey->at[survey->count - 1] = NEW(cx, uint8_t, primitive->geometry->triangle_count);
            if (!survey->at[survey->count - 1]) return false;
            *side_count += (size_t)SIDES * primitive->geometry->triangle_count;
        }
    }
    return *side_count <= UINT32_MAX || fail(cx, LX_ERROR_LIMIT, "there are over 2^31 doubleSided triangles");
}

static void doubt_every_side(const Bake *bake, const VisibleSides *survey, Doubts *doubts) {
    uint32_t instance = 0;
    for (size_t i = 0; i < bake->set.meshes.count; i++) {
        const PlacedMesh *placed = &bake->set.meshes.at[i];
        for (uint32_t k = 0; k < drawn_mesh(placed)->primitive_count; k++, instance++) {
            const Geometry *geometry = drawn_mesh(placed)->primitives[k].geometry;
            for (uint32_t triangle = 0; survey->at[instance] && triangle < geometry->triangle_count; triangle++) {
                float area = world_area(geometry, triangle, &placed->world_from_local);
                for (uint32_t side = 0; area > 0 && side < SIDES; side++) {
                    if (!is_doubted(placed, k, side)) continue;
                    doubts->areas[doubts->count] = area;
                    doubts->sides[doubts->count++] = (SideVisibility){instance, triangle, side, 0};
                }
            }
        }
    }
}

static bool deserves_more(SideVisibility side, float area, uint32_t walks) {
    float deserved = has(side.findings, SIDE_IS_ROOMY) ? ROOMY_WALKS + ROOMY_WALKS_A_SQUARE_METRE * area
                                                       : FIRST_WALKS + WALKS_A_SQUARE_METRE * area;
    return (float)walks + 1 <= minf(deserved, MOST_WALKS);
}

// Takes each side from `walks` to twice that many, and keeps those that are still in doubt.
static bool walk_a_round(Context *cx, Bake *bake, const GpuScene *scene, Doubts *doubts, uint32_t *walks,
                         VisibleSides *survey) {
    SCOPED(buffer_free) Buffer sides = {0};
    if (!buffer_upload(cx, bake->device, doubts->sides, doubts->count * sizeof(SideVisibility), &sides)) return false;
    FindReachableSidesArgs args = {.scene = scene->address, .sides = sides.address, .earlier_walks = *walks};
    uint32_t more = maxu(*walks, FIRST_WALKS),
             rays = VISIBILITY_STEPS * gpu_scene_rays_per_vertex(scene, LIGHT_SAMPLES_INDIRECT);
    if (!schedule_samples(cx, &bake->scheduler, WORK(bake->device, find_reachable_sides, &args, doubts->count, rays),
                          more, &args.first_walk, &args.end_walk) ||
        !buffer_read(cx, &sides, 0, doubts->sides, sides.size))
        return false;

    *walks += more;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < doubts->count; i++) {
        SideVisibility side = doubts->sides[i];
        if (has(side.findings, SIDE_IS_LIT)) {
            survey->at[side.instance][side.triangle] |= side.back ? BACK_BIT : FRONT_BIT;
        } else if (deserves_more(side, doubts->areas[i], *walks)) {
            doubts->areas[kept] = doubts->areas[i];
            doubts->sides[kept++] = side;
        }
    }
    doubts->count = kept;
    return true;
}

static bool survey_meshes(Context *cx, Bake *bake, const bool *wanted, VisibleSides *survey) {
    size_t side_count = 0;
    if (!make_room(cx, bake, wanted, survey, &side_count)) return false;
    if (!side_count) return true;

    SCOPED(doubts_free) Doubts doubts = {NEW(cx, SideVisibility, side_count), NEW(cx, float, side_count), 0};
    SCOPED(gpu_scene_free) GpuScene scene = {0};
    SceneOptions options = scene_options_of(bake);
    if (!doubts.sides || !doubts.areas || !gpu_scene_build(cx, bake->device, &bake->set, &options, &scene))
        return false;
    doubt_every_side(bake, survey, &doubts);
    for (uint32_t walks = 0; doubts.count;)
        if (!walk_a_round(cx, bake, &scene, &doubts, &walks, survey)) return false;
    return true;
}

bool find_visible_sides(Context *cx, Bake *bake, VisibleSides *survey) {
    OWNED bool *wanted = NEW(cx, bool, bake->set.meshes.count);
    if (!wanted) return false;
    for (size_t i = 0; i < bake->set.meshes.count; i++) wanted[i] = bake->rebake.items.at[i].action == REBAKE_UNWRAP;
    return survey_meshes(cx, bake, wanted, survey);
}

bool find_newly_lit(Context *cx, Bake *bake, bool *doubted) {
    SCOPED(visible_sides_free) VisibleSides survey = {0};
    if (!survey_meshes(cx, bake, doubted, &survey)) return false;
    for (size_t i = 0, instance = 0; i < bake->set.meshes.count; i++) {
        const PlacedMesh *placed = &bake->set.meshes.at[i];
        double lit = 0, whole = 0;
        for (uint32_t k = 0; k < drawn_mesh(placed)->primitive_count; k++, instance++) {
            const Geometry *geometry = drawn_mesh(placed)->primitives[k].geometry;
            for (uint32_t triangle = 0; doubted[i] && triangle < geometry->triangle_count; triangle++) {
                float area = world_area(geometry, triangle, &placed->world_from_local);
                whole += area;
                if (survey.at[instance] && survey.at[instance][triangle]) lit += area;
            }
        }
        doubted[i] = lit > fmin(TELLING_AREA, TELLING_SHARE * whole);
    }
    return true;
}
