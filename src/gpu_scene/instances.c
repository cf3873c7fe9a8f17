// Instances: each is a primitive with a transform, a material and its rectangles of a lightmap.
#include "gpu_scene/store.h"

static bool place_lightmap(Context *cx, GpuScene *scene, const InstanceDesc *source, InstanceState *state,
                           GpuInstance *instance) {
    const Lightmap *lightmap = source->lightmap;
    instance->bake = NONE;
    instance->sides[SIDE_FRONT] = instance->sides[SIDE_BACK] = (PageTransform){.page = NONE};
    if (!scene_use_bake(cx, scene, lightmap ? lightmap->lighting : NULL, &state->bake_slot)) return false;
    if (!lightmap || !lightmap->layout->primitives[source->primitive].baked) return true;

    instance->bake = state->bake_slot;
    uint32_t first_page = scene->store->bake_slots.at[state->bake_slot].first_page;
    for (int side = 0; side < SIDES; side++) {
        const AtlasRect *rect = &lightmap->layout->primitives[source->primitive].sides[side];
        if (!rect_is_lit(lightmap->lighting, rect)) continue;
        const LightmapPage *page = &lightmap->lighting->pages[rect->page];
        vec2 size = vec2((float)page->width, (float)page->height);
        instance->sides[side] = (PageTransform){first_page + rect->page, pack2(unpack2(rect->scale) * size),
                                                pack2(unpack2(rect->offset) * size)};
    }
    return true;
}

// Whether `visit(member, size)` is true for each of the arrays of `geometry` that an instance has too.
#define VERTEX_ARRAY(visit, member) visit(member, geometry->vertex_count * sizeof *geometry->member)
#define FOR_ALL_ARRAYS(visit)                                                                        \
    (visit(indices, 12 * (size_t)geometry->triangle_count) && VERTEX_ARRAY(visit, positions) &&      \
     VERTEX_ARRAY(visit, normals) && VERTEX_ARRAY(visit, tangents) && VERTEX_ARRAY(visit, colors) && \
     VERTEX_ARRAY(visit, uvs[0]) && VERTEX_ARRAY(visit, uvs[1]) && VERTEX_ARRAY(visit, uvs[2]) &&    \
     VERTEX_ARRAY(visit, uvs[3]) && VERTEX_ARRAY(visit, lightmap_uvs))
_Static_assert(MAX_UV_SETS == 4, "each set is listed");

static bool place_geometry(Context *cx, GpuScene *scene, const Geometry *geometry, GpuInstance *instance) {
#define BORROW(member, size) scene_borrow(cx, scene, geometry, geometry->member, size, &instance->member)
    return FOR_ALL_ARRAYS(BORROW);
}

bool uploads_add_geometry(Context *cx, Uploads *uploads, const GpuScene *scene, const Geometry *geometry) {
#define ADD_UPLOAD(member, size) uploads_add(cx, uploads, (Upload){geometry, geometry->member, size})
    return asset_cache_find(&scene->store->asset_cache, geometry, pointer_key(geometry->indices)) ||
           FOR_ALL_ARRAYS(ADD_UPLOAD);
}

InstanceDesc instance_desc(const MeshInstance *mesh, const Lightmap *lightmap, uint32_t primitive) {
    const Primitive *drawn = &(lightmap ? lightmap->layout->mesh : mesh->mesh)->primitives[primitive];
    return (InstanceDesc){.geometry = drawn->geometry,
                          .material = mesh->materials[drawn->slot],
                          .lightmap = lightmap,
                          .primitive = primitive,
                          .skin_pose = drawn->geometry->rig ? mesh->skin_pose : NULL,
                          .world_from_local = &mesh->world_from_local,
                          .entity = mesh->entity,
                          .shown = mesh->shown,
                          .movable = mesh->movable,
                          .cast_shadows = mesh->cast_shadows,
                          .receive_shadows = mesh->receive_shadows,
                          .pickable = mesh->pickable,
                          .is_unbaked = mesh->is_unbaked};
}

static uint32_t mask_of(const InstanceDesc *source, MaterialTraits traits) {
    if (!source->shown || traits.ignored) return 0;
    uint32_t blocks = !source->cast_shadows ? 0 : source->movable ? MASK_SHADOW : MASK_SHADOW | MASK_STATIC_SHADOW;
    if (blocks) blocks |= MASK_SHADOW_RAY;
    return (MASK_VISIBLE | blocks | (source->pickable ? MASK_PICKABLE : 0)) & ~traits.hidden_from;
}

AccelInstance accel_instance_from(const double origin[3], const InstanceDesc *source, MaterialTraits traits) {
    const Geometry *geometry = source->geometry;
    return (AccelInstance){.positions = geometry->positions,
                           .indices = geometry->indices,
                           .vertex_count = geometry->vertex_count,
                           .triangle_count = geometry->triangle_count,
                           .world_from_local = about_origin(origin, source->world_from_local),
                           .mask = mask_of(source, traits),
                           .two_sided = traits.two_sided,
                           .movable = source->movable,
                           .in_haste = true,
                           .geometry = geometry};
}

bool scene_add_instances(Context *cx, GpuScene *scene, uint32_t count) {
    SceneStore *store = scene->store;
    for (uint32_t i = 0; i < count; i++, scene->instance_count++)
        if (!array_push(cx, &store->instances, (GpuInstance){.first_deformed_emitter = NONE}) ||
            !array_push(cx, &store->states, (InstanceState){.bake_slot = NONE}) ||
            !array_push(cx, &store->traced, (AccelInstance){0}))
            return false;
    return true;
}

bool scene_follow_unbaked(Context *cx, GpuScene *scene, uint32_t index) {
    const InstanceState *state = &scene->store->states.at[index];
    if (!state->is_unbaked) return scene_set_unbaked_instance(cx, scene, index, BOUNDS_EMPTY, false, 0);
    return scene_set_unbaked_instance(cx, scene, index, state->bounds,
                                      has(scene->store->traced.at[index].mask, MASK_SHADOW),
                                      luminance(unpack3(state->material->emission_nits)));
}

// Round an instance that casts shadows, and is emissive or unlit. Else empty.
static Bounds glow_of(const SceneStore *store, uint32_t index) {
    const InstanceState *state = &store->states.at[index];
    bool glows = state->emits || state->unlit;
    return glows && has(store->traced.at[index].mask, MASK_SHADOW) ? state->bounds : BOUNDS_EMPTY;
}

static bool vacate(Context *cx, GpuScene *scene, uint32_t index) {
    SceneStore *store = scene->store;
    InstanceState *state = &store->states.at[index];
    if (state->emits && !scene_note_emitter(cx, store, index)) return false;
    backdrops_note_change(&store->backdrops, state->is_backdrop);
    state->is_backdrop = false;
    state->geometry = NULL;
    state->emits = state->is_refitted = state->is_unbaked = false;
    buffer_free(&state->vertices);
    buffer_free(&state->former_vertices);
    return scene_set_material(cx, scene, index, NULL) && scene_use_bake(cx, scene, NULL, &state->bake_slot) &&
           scene_follow_instance(cx, store, index, &(AccelInstance){0}, state->kind);
}

void scene_note_motion(const GpuScene *scene, const GpuInstance *former, GpuInstance *instance) {
    bool was_there = former->entity == instance->entity && former->generation == instance->generation;
    bool stays = same_bits(&former->scene_from_local, &instance->scene_from_local, sizeof(Transform));
    bool keeps = stays || former->moved_in == scene->frame;
    instance->previous_scene_from_local = keeps ? former->previous_scene_from_local : former->scene_from_local;
    instance->moved_in = !was_there ? 0 : keeps ? former->moved_in : scene->frame;
}

static bool write_instance(Context *cx, GpuScene *scene, uint32_t index, const InstanceDesc *source) {
    SceneStore *store = scene->store;
    const Geometry *geometry = source->geometry;
    InstanceState *state = &store->states.at[index];
    bool repainted = source->material != state->material;
    if (!scene_set_material(cx, scene, index, source->material)) return false;
    GpuInstance instance = store->instances.at[index];
    bool reshaped = geometry != state->geometry || (state->vertices.device && !source->skin_pose);
    if (reshaped) {
        buffer_free(&state->vertices);
        instance.previous_vertices = NULL;
    }
    if ((reshaped && !place_geometry(cx, scene, geometry, &instance)) ||
        !place_lightmap(cx, scene, source, state, &instance))
        return false;
    MaterialTraits traits = store->used_materials.at[instance.material].traits;
    AccelInstance traced = accel_instance_from(scene->origin, source, traits);
    traced.blas = reshaped ? asset_cache_blas(&store->asset_cache, geometry) : store->traced.at[index].blas;
    if (source->skin_pose && !scene_skin_instance(cx, scene, index, source, &instance, &traced)) return false;
    if (!scene_refit_instance(cx, scene, index, source, &instance, &traced)) return false;
    bool is_new =
        reshaped || repainted || traits.unlit != state->unlit || !traced.mask != !store->traced.at[index].mask;
    if (is_new || state->is_backdrop) backdrops_note_change(&store->backdrops, is_new && state->is_backdrop);
    state->unlit = traits.unlit;
    state->thick = traits.thick;
    if (traits.thick || traits.frosted) device_expect(scene->device, FEATURE_REFRACTION);
    state->shadow_mask = traced.mask & (MASK_SHADOW | MASK_STATIC_SHADOW | MASK_SHADOW_RAY);
    if (state->is_backdrop) traced.mask &= ~state->shadow_mask;
    instance.flags = (instance.flags & ~INSTANCE_THICK) | (traits.thick && source->bounds_solid ? INSTANCE_THICK : 0);
    if (traced.mask) {
        Bounds bounds =
            affine_bounds(&traced.world_from_local, source->skin_pose ? traced.deformed.bounds : geometry->bounds);
        instance.scene_from_local = transform_from(&traced.world_from_local);
        instance.flags = (instance.flags & INSTANCE_THICK) | (traits.frosted ? INSTANCE_FROSTED : 0) |
                         (affine_determinant(&traced.world_from_local) < 0 ? INSTANCE_MIRRORED : 0) |
                         (source->receive_shadows ? INSTANCE_RECEIVES_SHADOWS : 0) |
                         (source->movable ? INSTANCE_MOVABLE : 0) |
                         (!source->cast_shadows || traits.glass ? INSTANCE_HIDDEN_EMITTER : 0);
        store->has_unlit |= traits.unlit;
        if (!traits.unlit) backdrops_note_lit(&store->backdrops, index, bounds);
        if (traits.unlit && !scene_note_unlit(cx, scene, index, bounds, is_new)) return false;
        state->bounds = bounds;
        if (!state->is_backdrop) scene->bounds = bounds_join(scene->bounds, bounds);
        scene->root.flags |= SCENE_HAS_MESHES |
                             (traits.non_opaque ? SCENE_HAS_NON_OPAQUE | SCENE_HAS_NON_OPAQUE_MESHES : 0) |
                             (traits.transparency ? SCENE_HAS_TRANSPARENCY : 0);
    }
    instance.group = source->group;
    instance.entity = source->entity.index;
    instance.generation = source->entity.generation;
    if (store->traced.at[index].mask) scene_note_motion(scene, &store->instances.at[index], &instance);

    bool emits = traced.mask && traits.emits,
         changed = repainted || !same_bits(&instance, &store->instances.at[index], sizeof instance);
    changed |= reshaped;
    bool is_posed_anew = traced.deformed.stamp != store->traced.at[index].deformed.stamp;
    if ((emits != state->emits || (emits && (changed || is_posed_anew))) && !scene_note_emitter(cx, store, index))
        return false;
    state->geometry = geometry;
    state->mesh = source->mesh;
    state->emits = emits;
    state->is_unbaked = traced.mask && source->is_unbaked;
    store->instances.at[index] = instance;
    store->instances_written += changed;
    return (!changed || table_mark_dirty(cx, &store->instance_table, index)) &&
           scene_follow_instance(cx, store, index, &traced, traits.non_opaque ? ACCEL_NON_OPAQUE : ACCEL_OPAQUE);
}

bool scene_set_instance(Context *cx, GpuScene *scene, uint32_t index, const InstanceDesc *source) {
    SceneStore *store = scene->store;
    return bulbs_note_glow(cx, &store->bulbs, glow_of(store, index)) &&
           (source->geometry ? write_instance(cx, scene, index, source) : vacate(cx, scene, index)) &&
           bulbs_note_glow(cx, &store->bulbs, glow_of(store, index)) && scene_follow_unbaked(cx, scene, index);
}
