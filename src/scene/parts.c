// Parts: a primitive, placed, with its material and its share of a lightmap.
#include "scene/store.h"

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
        size_t texels = (size_t)source->width * source->height;
        if (!scene_borrow(cx, scene, lighting, source->light, 8 * texels, &page.light) ||
            !scene_borrow(cx, scene, lighting, source->direction, 4 * texels, &page.direction) ||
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

static bool place_geometry(Context *cx, DeviceScene *scene, const Geometry *geometry, Part *part) {
#define BORROW(member)                                                                                     \
    scene_borrow(cx, scene, geometry, geometry->member, geometry->vertex_count * sizeof *geometry->member, \
                 &part->member)
    for (int set = 0; set < MAX_UV_SETS; set++)
        if (!BORROW(uvs[set])) return false;
    return BORROW(positions) && BORROW(normals) && BORROW(tangents) && BORROW(colors) && BORROW(lightmap_uvs) &&
           scene_borrow(cx, scene, geometry, geometry->indices, 12 * (size_t)geometry->triangle_count, &part->indices);
}

static uint32_t mask_of(const PartSource *source, MaterialTraits traits) {
    if (!source->shown || traits.ignored) return 0;
    uint32_t blocks = !source->cast_shadows ? 0 : source->movable ? MASK_BLOCKS : MASK_BLOCKS | MASK_WALLS;
    return MASK_SEEN | blocks | (source->pickable ? MASK_PICKED : 0);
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
    TracedPart traced = {.positions = geometry->positions,
                         .indices = geometry->indices,
                         .vertex_count = geometry->vertex_count,
                         .triangle_count = geometry->triangle_count,
                         .world_from_local = device_scene_place(scene, source->world_from_local),
                         .mask = mask_of(source, traits),
                         .two_sided = traits.two_sided,
                         .movable = source->movable};
    if (source->posture && !scene_pose_part(cx, scene, index, source, &part, &traced)) return false;
    if (traced.mask) {
        Bounds bounds = source->posture ? traced.posed.bounds : geometry->bounds;
        part.place = transform_from(&traced.world_from_local);
        part.flags = (affine_determinant(&traced.world_from_local) < 0 ? PART_MIRRORED : 0) |
                     (source->receive_shadows ? PART_SHADOWED : 0) |
                     (!source->cast_shadows || traits.glass ? PART_HIDDEN_EMITTER : 0);
        scene->bounds = bounds_join(scene->bounds, affine_bounds(&traced.world_from_local, bounds));
        scene->root.flags |= (traits.sheer ? SCENE_HAS_SHEER : 0) | (traits.veil ? SCENE_HAS_VEILS : 0);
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
