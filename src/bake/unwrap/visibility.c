// Decides which sides of doubleSided triangles get texels, so that the insides of solid things get none.
#include "bake/stages.h"
#include "bake/unwrap/lit_sides.h"

// A side that light barely reaches may be found by one search and missed by the next. So a lightmap is unwrapped again
// only for this many texels, or this share of its surface.
#define SIGNIFICANT_TEXELS 64
#define SIGNIFICANT_SHARE 0.1

void visible_sides_free(VisibleSides *visible) {
    for (size_t i = 0; i < visible->blocks.count; i++) mem_free(visible->blocks.at[i]);
    array_free(&visible->blocks);
    array_free(&visible->of_primitive);
}

static bool has_two_sides_to_light(const MeshInstance *instance, uint32_t index) {
    const Primitive *primitive = &drawn_mesh(instance)->primitives[index];
    return material_shows_back_light(instance->materials[primitive->slot]) &&
           primitive_density(instance, primitive) > 0;
}

// For each triangle of the set's mesh. A triangle that is in no shell needs both sides, unless it is degenerate.
static uint8_t *list_sides(Context *cx, const ShellScene *scene, const ShellSet *set) {
    const Shells *shells = &scene->shells.at[set->shells];
    const MeshInstance *instance = &scene->desc->meshes.at[set->instances.at[0]];
    uint8_t *sides = NEW(cx, uint8_t, shells->first_triangles[shells->mesh->primitive_count]);
    for (uint32_t i = 0; sides && i < shells->mesh->primitive_count; i++) {
        bool blocks = blocks_light(instance, instance->materials[shells->mesh->primitives[i].slot]);
        uint8_t all = 0;
        for (uint32_t t = shells->first_triangles[i]; t < shells->first_triangles[i + 1]; t++) {
            uint32_t front = shells->front_sides[t];
            if (front != NONE)
                all |= sides[t] = (uint8_t)(set->lit[front] * FRONT_BIT | set->lit[front ^ 1] * BACK_BIT);
        }
        for (uint32_t t = shells->first_triangles[i]; t < shells->first_triangles[i + 1]; t++)
            if (shells->front_sides[t] == NONE) sides[t] = blocks && all ? all : FRONT_BIT | BACK_BIT;
    }
    return sides;
}

static bool test_meshes(Context *cx, const Bake *bake, const bool *wanted, VisibleSides *visible) {
    const SceneDesc *desc = &bake->desc;
    bool any = false;
    for (size_t i = 0; i < desc->meshes.count; i++) {
        for (uint32_t k = 0; k < drawn_mesh(&desc->meshes.at[i])->primitive_count; k++) {
            any |= wanted[i] && has_two_sides_to_light(&desc->meshes.at[i], k);
            if (!array_push(cx, &visible->of_primitive, NULL)) return false;
        }
    }
    if (!any) return true;

    SCOPED(shell_scene_free) ShellScene scene = {0};
    if (!shell_scene_build(cx, desc, &scene) || !mark_lit_sides(cx, &scene, bake->options.ray_max) ||
        !array_reserve(cx, &visible->blocks, scene.sets.count))
        return false;
    for (const ShellSet *set = scene.sets.at; set < scene.sets.at + scene.sets.count; set++) {
        const Shells *shells = &scene.shells.at[set->shells];
        uint8_t *sides = list_sides(cx, &scene, set);
        if (!sides) return false;
        visible->blocks.at[visible->blocks.count++] = sides;
        for (const uint32_t *mesh = set->instances.at; mesh < set->instances.at + set->instances.count; mesh++)
            for (uint32_t k = 0; wanted[*mesh] && k < shells->mesh->primitive_count; k++)
                if (has_two_sides_to_light(&desc->meshes.at[*mesh], k))
                    visible->of_primitive.at[scene.first_primitives[*mesh] + k] = sides + shells->first_triangles[k];
    }
    return true;
}

bool find_visible_sides(Context *cx, const Bake *bake, VisibleSides *visible) {
    OWNED bool *wanted = NEW(cx, bool, bake->desc.meshes.count);
    if (!wanted) return false;
    for (size_t i = 0; i < bake->desc.meshes.count; i++) wanted[i] = bake->rebake.items.at[i].action == REBAKE_UNWRAP;
    return test_meshes(cx, bake, wanted, visible);
}

// `sides` has an entry for each of the instance's primitives.
static bool lacks_places(const MeshInstance *instance, const uint8_t *const *sides) {
    const MeshLayout *layout = instance->lightmap->layout;
    double missing = 0, whole = 0;
    for (uint32_t i = 0; i < layout->mesh->primitive_count; i++) {
        const Geometry *geometry = layout->mesh->primitives[i].geometry;
        const AtlasRect *rects = layout->primitives[i].sides;
        int placed = has_place(&rects[SIDE_FRONT]) * FRONT_BIT | has_place(&rects[SIDE_BACK]) * BACK_BIT;
        for (uint32_t t = 0; t < geometry->triangle_count; t++) {
            float area = world_area(geometry, t, &instance->world_from_local);
            whole += area;
            if (sides[i] && sides[i][t] & ~placed) missing += area;
        }
    }
    return missing * square(instance->lightmap->cache_key.texels_per_meter) > SIGNIFICANT_TEXELS ||
           missing > SIGNIFICANT_SHARE * whole;
}

bool find_newly_lit(Context *cx, const Bake *bake, bool *doubted) {
    SCOPED(visible_sides_free) VisibleSides visible = {0};
    if (!test_meshes(cx, bake, doubted, &visible)) return false;
    for (size_t i = 0, first = 0; i < bake->desc.meshes.count; i++) {
        const MeshInstance *instance = &bake->desc.meshes.at[i];
        doubted[i] = doubted[i] && lacks_places(instance, &visible.of_primitive.at[first]);
        first += drawn_mesh(instance)->primitive_count;
    }
    return true;
}
