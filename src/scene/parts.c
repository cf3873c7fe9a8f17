// Parts: a primitive, placed, with its material and its share of a lightmap.
#include "scene/store.h"

static size_t light_size(const LightmapPage *page) { return 8 * (size_t)page->width * page->height; }
static size_t direction_size(const LightmapPage *page) { return 4 * (size_t)page->width * page->height; }

static bool add_loan(Context *cx, Loans *loans, Loan loan) { return !loan.data || array_push(cx, loans, loan); }

bool loans_add_lighting(Context *cx, Loans *loans, const BakedLighting *lighting) {
    for (const LightmapPage *page = lighting->pages; page < lighting->pages + lighting->page_count; page++)
        if (!add_loan(cx, loans, (Loan){lighting, page->light, light_size(page)}) ||
            !add_loan(cx, loans, (Loan){lighting, page->direction, direction_size(page)}))
            return false;
    const ProbeField *field = &lighting->probes;
    return add_loan(cx, loans, (Loan){lighting, field->probes, field->probe_count * sizeof(Probe)}) &&
           add_loan(cx, loans, (Loan){lighting, field->cells, field->cell_count * sizeof(ProbeCell)});
}

static bool add_bake(Context *cx, DeviceScene *scene, const BakedLighting *lighting) {
    SceneStore *store = scene->store;
    if (!array_push(cx, &scene->bakes, retain(lighting))) return false;
    store->has_new_bake = true;
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        const LightmapPage *source = &lighting->pages[i];
        const Page *last = store->pages.count ? &store->pages.at[store->pages.count - 1] : &(Page){0};
        Page page = {.width = source->width,
                     .height = source->height,
                     .scale = source->scale,
                     .first_cell = last->first_cell + last->width * last->height};
        if (!scene_borrow(cx, scene, lighting, source->light, light_size(source), &page.light) ||
            !scene_borrow(cx, scene, lighting, source->direction, direction_size(source), &page.direction) ||
            !array_push(cx, &store->pages, page))
            return false;
    }
    return true;
}

static bool place_lightmap(Context *cx, DeviceScene *scene, const PartSource *source, Part *part) {
    const Lightmap *lightmap = source->lightmap;
    part->bake = NONE;
    part->sides[SIDE_FRONT] = part->sides[SIDE_BACK] = (PageMap){.page = NONE};
    if (!lightmap) return true;
    if (bake_index(scene, lightmap->lighting) == NONE && !add_bake(cx, scene, lightmap->lighting)) return false;
    if (!lightmap->primitives[source->primitive].baked) return true;

    part->bake = bake_index(scene, lightmap->lighting);
    uint32_t first_page = 0;
    for (uint32_t i = 0; i < part->bake; i++) first_page += scene->bakes.at[i]->page_count;
    for (int side = 0; side < SIDES; side++) {
        const Region *region = &lightmap->primitives[source->primitive].sides[side];
        if (!region->lit) continue;
        const LightmapPage *page = &lightmap->lighting->pages[region->page];
        vec2 size = vec2((float)page->width, (float)page->height);
        part->sides[side] = (PageMap){first_page + region->page, pack2(unpack2(region->scale) * size),
                                      pack2(unpack2(region->offset) * size)};
    }
    return true;
}

// Whether `visit(member, size)` is true for each of the arrays of `geometry` that a part has too.
#define VERTEX_ARRAY(visit, member) visit(member, geometry->vertex_count * sizeof *geometry->member)
#define FOR_ALL_ARRAYS(visit)                                                                        \
    (visit(indices, 12 * (size_t)geometry->triangle_count) && VERTEX_ARRAY(visit, positions) &&      \
     VERTEX_ARRAY(visit, normals) && VERTEX_ARRAY(visit, tangents) && VERTEX_ARRAY(visit, colors) && \
     VERTEX_ARRAY(visit, uvs[0]) && VERTEX_ARRAY(visit, uvs[1]) && VERTEX_ARRAY(visit, uvs[2]) &&    \
     VERTEX_ARRAY(visit, uvs[3]) && VERTEX_ARRAY(visit, lightmap_uvs))
_Static_assert(MAX_UV_SETS == 4, "each set is listed");

static bool place_geometry(Context *cx, DeviceScene *scene, const Geometry *geometry, Part *part) {
#define BORROW(member, size) scene_borrow(cx, scene, geometry, geometry->member, size, &part->member)
    return FOR_ALL_ARRAYS(BORROW);
}

bool loans_add_geometry(Context *cx, Loans *loans, const DeviceScene *scene, const Geometry *geometry) {
#define ADD_LOAN(member, size) add_loan(cx, loans, (Loan){geometry, geometry->member, size})
    return residents_find(&scene->store->residents, geometry, pointer_key(geometry->indices)) ||
           FOR_ALL_ARRAYS(ADD_LOAN);
}

static uint32_t mask_of(const PartSource *source, MaterialTraits traits) {
    if (!source->shown || traits.ignored) return 0;
    uint32_t blocks = !source->cast_shadows ? 0 : source->movable ? MASK_BLOCKS : MASK_BLOCKS | MASK_WALLS;
    return MASK_SEEN | blocks | (source->pickable ? MASK_PICKED : 0);
}

TracedPart traced_part_from(const DeviceScene *scene, const PartSource *source, MaterialTraits traits) {
    const Geometry *geometry = source->geometry;
    return (TracedPart){.positions = geometry->positions,
                        .indices = geometry->indices,
                        .vertex_count = geometry->vertex_count,
                        .triangle_count = geometry->triangle_count,
                        .world_from_local = device_scene_place(scene, source->world_from_local),
                        .mask = mask_of(source, traits),
                        .two_sided = traits.two_sided,
                        .movable = source->movable};
}

bool scene_add_parts(Context *cx, DeviceScene *scene, uint32_t count) {
    SceneStore *store = scene->store;
    for (uint32_t i = 0; i < count; i++, scene->part_count++)
        if (!array_push(cx, &store->parts, (Part){.first_emitter = NONE}) ||
            !array_push(cx, &store->states, (PartState){0}) || !array_push(cx, &store->traced, (TracedPart){0}))
            return false;
    return true;
}

static bool vacate(Context *cx, SceneStore *store, uint32_t index) {
    PartState *state = &store->states.at[index];
    store->emitters_changed |= state->glows;
    state->geometry = NULL;
    state->material = NULL;
    state->glows = false;
    buffer_free(&state->vertices);
    return tracers_follow_part(cx, store, index, &(TracedPart){0}, state->kind);
}

bool scene_set_part(Context *cx, DeviceScene *scene, uint32_t index, const PartSource *source) {
    SceneStore *store = scene->store;
    const Geometry *geometry = source->geometry;
    if (!geometry) return vacate(cx, store, index);

    PartState *state = &store->states.at[index];
    Part part = store->parts.at[index];
    bool reshaped = geometry != state->geometry || (state->vertices.device && !source->posture);
    if (reshaped) buffer_free(&state->vertices);
    if ((reshaped && !place_geometry(cx, scene, geometry, &part)) ||
        (source->material != state->material && !scene_use_material(cx, scene, source->material, &part.finish)) ||
        !place_lightmap(cx, scene, source, &part))
        return false;
    MaterialTraits traits = store->materials.at[part.finish].traits;
    TracedPart traced = traced_part_from(scene, source, traits);
    if (source->posture && !scene_pose_part(cx, scene, index, source, &part, &traced)) return false;
    if (traced.mask) {
        Bounds bounds = source->posture ? traced.posed.bounds : geometry->bounds;
        part.place = transform_from(&traced.world_from_local);
        part.flags = (affine_determinant(&traced.world_from_local) < 0 ? PART_MIRRORED : 0) |
                     (source->receive_shadows ? PART_SHADOWED : 0) |
                     (!source->cast_shadows || traits.glass ? PART_HIDDEN_EMITTER : 0);
        scene->bounds = bounds_join(scene->bounds, affine_bounds(&traced.world_from_local, bounds));
        scene->root.flags |= SCENE_HAS_MESHES | (traits.sheer ? SCENE_HAS_SHEER | SCENE_HAS_SHEER_MESHES : 0) |
                             (traits.veil ? SCENE_HAS_VEILS : 0);
    }
    part.entity = source->entity.index;
    part.generation = source->entity.generation;

    bool glows = traced.mask && traits.glows, changed = !same_bits(&part, &store->parts.at[index], sizeof part);
    store->emitters_changed |= glows != state->glows || (glows && changed);
    state->geometry = geometry;
    state->material = source->material;
    state->glows = glows;
    store->parts.at[index] = part;
    store->parts_written += changed;
    return (!changed || table_touch(cx, &store->part_table, index)) &&
           tracers_follow_part(cx, store, index, &traced, traits.sheer ? TRACER_SHEER : TRACER_SOLID);
}
