// Materials, and the rows of their textures.
#include "gpu_scene/dfg_tables.h"
#include "gpu_scene/textures.h"
#include "shaders/material/glass.h"

#include "shaders/geometry/surface.h"

static bool write_texture(Context *cx, GpuScene *scene, UsedMaterial *used, TextureRole role) {
    SceneStore *store = scene->store;
    const TextureUse *use = &used->material->textures[role];
    Texture texture;
    if (!gpu_scene_upload_texture(cx, scene, use, role_is_srgb(role), &texture)) return false;
    asset_cache_entry(&store->asset_cache, use->image)->is_in_material = true;
    if (used->textures[role] == NONE) {
        used->textures[role] = (uint32_t)store->textures.count;
        return array_push(cx, &store->textures, texture);
    }
    store->textures.at[used->textures[role]] = texture;
    return table_mark_dirty(cx, &store->texture_table, used->textures[role]);
}

static float bounded_ior(const Material *material) {
    return material->ior == 0 ? MAX_FRESNEL_IOR : minf(material->ior, MAX_FRESNEL_IOR);
}

static bool is_frosted(const Material *material) {
    return material->transmission > 0 && !material->unlit &&
           transmission_alpha(material->roughness, bounded_ior(material), false) > 0;
}

static bool has_layers(const Material *material) {
    return !material->unlit &&
           (material->clearcoat > 0 || largest(unpack3(material->sheen_color)) > 0 || material->anisotropy > 0 ||
            material->iridescence > 0 || material->diffuse_transmission > 0);
}

// An unlit material has no lobes, and paths take it for a matt one.
static bool has_diffuse_lobe_alone(const Material *material) {
    bool reflects = material->specular > 0 || material->metallic > 0 || material->plugin || has_layers(material);
    return material->transmission == 0 && (material->unlit || !reflects);
}

uint32_t kernel_features_of(const Material *material) {
    return (has_layers(material) ? FEATURE_LAYERS : 0) |
           (material_is_thick(material) || is_frosted(material) ? FEATURE_REFRACTION : 0);
}

static Float3 absorption_of(const Material *material) {
    vec3 color = unpack3(material->attenuation_color), absorption = splat3(0);
    for (int i = 0; i < 3 && material->attenuation_distance > 0; i++)
        absorption[i] = minf(-logf(maxf(color[i], 1e-12f)) / material->attenuation_distance, 1e7f);
    return pack3(absorption);
}

static void write_layers(const Material *material, GpuMaterial *row) {
    row->clearcoat = material->clearcoat;
    row->clearcoat_roughness = material->clearcoat_roughness;
    row->clearcoat_normal_scale = material->clearcoat_normal_scale;
    row->sheen_color = material->sheen_color;
    row->sheen_roughness = material->sheen_roughness;
    row->anisotropy = material->anisotropy;
    row->anisotropy_direction = (Float2){cosf(material->anisotropy_radians), sinf(material->anisotropy_radians)};
    row->iridescence = material->iridescence;
    row->film_ior = minf(material->iridescence_ior, MAX_FRESNEL_IOR);
    row->film_min_nm = material->iridescence_min_nm;
    row->film_max_nm = material->iridescence_max_nm;
    row->diffuse_transmission = material->diffuse_transmission;
    row->diffuse_transmission_color = material->diffuse_transmission_color;
}

static uint8_t hidden_from(const Material *material) {
    return (material->hidden_from_camera ? MASK_VISIBLE | MASK_PICKABLE : 0) |
           (material->hidden_from_diffuse ? MASK_SHADOW | MASK_STATIC_SHADOW : 0) |
           (material->hidden_from_shadow ? MASK_SHADOW_RAY : 0);
}

MaterialTraits material_traits(const Material *material) {
    bool transparency = material->alpha_mode == LX_ALPHA_BLEND || material->transmission > 0;
    return (MaterialTraits){.non_opaque = transparency || material->alpha_mode == LX_ALPHA_MASK,
                            .transparency = transparency,
                            .glass = material->transmission > 0,
                            .thick = material_is_thick(material),
                            .frosted = is_frosted(material),
                            .two_sided = material->double_sided || material_is_thick(material),
                            .ignored = material->role == LX_ROLE_IGNORE,
                            .emits = !material->unlit && !material->hidden_from_diffuse &&
                                     largest(unpack3(material->emission_nits)) > 0,
                            .unlit = material->unlit,
                            .hidden_from = hidden_from(material)};
}

static bool write_material(Context *cx, GpuScene *scene, uint32_t index) {
    SceneStore *store = scene->store;
    UsedMaterial *used = &store->used_materials.at[index];
    const Material *material = used->material;
    vec3 f0 = unpack3(material->specular_color) * f0_from_ior(material->ior);
    GpuMaterial row = {
        .base_color = pack4(with_w(unpack3(material->base_color), material->alpha)),
        .emission = material->unlit ? (Float3){0} : material->emission_nits,
        .flags = (material->double_sided ? MATERIAL_DOUBLE_SIDED : 0) | (material->unlit ? MATERIAL_UNLIT : 0) |
                 (material->alpha_mode == LX_ALPHA_MASK ? MATERIAL_ALPHA_MASK : 0) |
                 (material->alpha_mode == LX_ALPHA_BLEND ? MATERIAL_ALPHA_BLEND : 0) |
                 (has_diffuse_lobe_alone(material) ? MATERIAL_MATT : 0),
        .metallic = material->metallic,
        .roughness = material->roughness,
        .f0 = pack3(f0),
        .specular = material->specular,
        .transmission = material->transmission,
        .alpha_cutoff = material->alpha_cutoff,
        .normal_scale = material->normal_scale,
        .occlusion_strength = material->occlusion_strength,
        .plugin_values = {material->plugin_values.x, material->plugin_values.y, material->plugin_values.z,
                          material->plugin_values.w},
        .plugin = material->plugin,
        .ior = bounded_ior(material),
        .absorption = absorption_of(material),
        .thickness = material_is_thick(material) ? material->thickness : 0,
    };
    if (has_layers(material)) {
        write_layers(material, &row);
        scene->root.flags |= SCENE_HAS_LAYERS;
        device_expect(scene->device, FEATURE_LAYERS);
    }
    store->wants_ggx_dfg |= !has(row.flags, MATERIAL_MATT);
    store->wants_sheen_dfg |= largest(unpack3(row.sheen_color)) > 0;
    store->wants_anisotropic_dfg |= row.anisotropy > 0;
    for (TextureRole role = 0; role < SHADED_TEXTURE_ROLES; role++) {
        row.textures[role] = NONE;
        if (!material->textures[role].image) continue;
        if (!write_texture(cx, scene, used, role)) return false;
        row.textures[role] = used->textures[role];
        row.flags |= TEXTURE_BIT(role) << MATERIAL_TEXTURES_SHIFT;
    }
    used->edits = material->edits;
    used->traits = material_traits(material);
    store->materials.at[index] = row;
    return table_mark_dirty(cx, &store->material_table, index);
}

bool scene_use_material(Context *cx, GpuScene *scene, const Material *material, uint32_t *material_index) {
    SceneStore *store = scene->store;
    *material_index = map_get(&store->index_by_material, pointer_key(material));
    if (*material_index != MAP_ABSENT) return true;
    if (store->vacant_materials.count) {
        *material_index = store->vacant_materials.at[--store->vacant_materials.count];
    } else {
        *material_index = (uint32_t)store->materials.count;
        UsedMaterial used = {.first_user = NONE};
        for (TextureRole role = 0; role < TEXTURE_ROLES; role++) used.textures[role] = NONE;
        if (!array_push(cx, &store->used_materials, used) || !array_push(cx, &store->materials, (GpuMaterial){0}))
            return false;
    }
    store->added_materials++;
    store->used_materials.at[*material_index].material = retain_in_cache(material);
    return map_put(cx, &store->index_by_material, pointer_key(material), *material_index) &&
           write_material(cx, scene, *material_index);
}

bool scene_set_material(Context *cx, GpuScene *scene, uint32_t index, const Material *material) {
    SceneStore *store = scene->store;
    InstanceState *states = store->states.at, *state = &states[index];
    uint32_t *row = &store->instances.at[index].material;
    if (material == state->material) return true;
    if (state->material) {
        *(state->previous_user == NONE ? &store->used_materials.at[*row].first_user
                                       : &states[state->previous_user].next_user) = state->next_user;
        if (state->next_user != NONE) states[state->next_user].previous_user = state->previous_user;
    }
    state->material = material;
    if (!material) return true;
    if (!scene_use_material(cx, scene, material, row)) return false;
    state->previous_user = NONE;
    state->next_user = store->used_materials.at[*row].first_user;
    if (state->next_user != NONE) states[state->next_user].previous_user = index;
    store->used_materials.at[*row].first_user = index;
    return true;
}

bool scene_follow_material(Context *cx, GpuScene *scene, const Material *material) {
    SceneStore *store = scene->store;
    uint32_t row = map_get(&store->index_by_material, pointer_key(material));
    if (row == MAP_ABSENT || store->used_materials.at[row].edits == material->edits) return true;
    const UsedMaterial *used = &store->used_materials.at[row];
    MaterialTraits former = used->traits;
    if (!write_material(cx, scene, row)) return false;
    bool retraced = !same_bits(&former, &used->traits, sizeof former);
    for (uint32_t i = used->first_user; i != NONE && (retraced || used->traits.emits);
         i = store->states.at[i].next_user) {
        if (store->states.at[i].emits && !(scene_note_emitter(cx, store, i) && scene_follow_unbaked(cx, scene, i)))
            return false;
        if (retraced && !array_push(cx, &store->retraced_meshes, store->states.at[i].mesh)) return false;
    }
    return true;
}

bool scene_rewrite_materials_with(Context *cx, GpuScene *scene, const Image *image) {
    SceneStore *store = scene->store;
    for (uint32_t row = 0; row < store->used_materials.count; row++) {
        UsedMaterial *used = &store->used_materials.at[row];
        for (TextureRole role = 0; used->material && role < SHADED_TEXTURE_ROLES; role++)
            if (used->material->textures[role].image == image && !write_texture(cx, scene, used, role)) return false;
    }
    return true;
}

bool scene_sweep_materials(Context *cx, GpuScene *scene, double share) {
    SceneStore *store = scene->store;
    size_t count = store->used_materials.count;
    size_t left = smaller_size(entries_to_sweep(count, share) + 4 * store->added_materials, count);
    for (store->added_materials = 0; left; left--) {
        store->material_cursor = sweep_next(store->material_cursor, count);
        UsedMaterial *used = &store->used_materials.at[store->material_cursor];
        if (!used->material || !is_only_cached(used->material)) continue;
        if (!array_push(cx, &store->vacant_materials, (uint32_t)store->material_cursor)) return false;
        map_remove(&store->index_by_material, pointer_key(used->material));
        release_from_cache(TAKE(used->material));
    }
    return true;
}

void gpu_scene_set_dfg_source(GpuScene *scene, const Image *source) {
    SceneStore *store = scene->store;
    if (source == store->dfg_source) return;
    release(store->dfg_source);
    store->dfg_source = retain(source);
    buffer_free(&store->ggx_dfg);
}

// Those that the materials need, or else `all`.
static bool make_dfg_tables(Context *cx, GpuScene *scene, bool all) {
    SceneStore *store = scene->store;
    if ((all || store->wants_ggx_dfg) && !store->ggx_dfg.address) {
        OWNED Float4 *table = NEW(cx, Float4, GGX_DFG_ENTRIES);
        if (table) fill_ggx_dfg(store->dfg_source, table);
        if (!table || !buffer_upload(cx, scene->device, table, GGX_DFG_ENTRIES * sizeof *table, &store->ggx_dfg))
            return false;
    }
    if ((all || store->wants_sheen_dfg) && !store->sheen_dfg.address) {
        Float4 table[DFG_SLICE_ENTRIES];
        fill_sheen_dfg(table);
        if (!buffer_upload(cx, scene->device, table, sizeof table, &store->sheen_dfg)) return false;
    }
    if ((all || store->wants_anisotropic_dfg) && !store->anisotropic_dfg.address) {
        OWNED Float2 *table = NEW(cx, Float2, ANISOTROPIC_DFG_ENTRIES);
        if (table) fill_anisotropic_dfg(table);
        if (!table ||
            !buffer_upload(cx, scene->device, table, ANISOTROPIC_DFG_ENTRIES * sizeof *table, &store->anisotropic_dfg))
            return false;
    }
    return true;
}

bool gpu_scene_send_all_dfg_tables(Context *cx, GpuScene *scene) { return make_dfg_tables(cx, scene, true); }

// The root has only those that the materials need, since frames tell from them which lobes the scene has.
bool scene_send_dfg_tables(Context *cx, GpuScene *scene) {
    const SceneStore *store = scene->store;
    if (!make_dfg_tables(cx, scene, false)) return false;
    scene->root.dfg = (DfgTables){store->wants_ggx_dfg ? store->ggx_dfg.address : NULL,
                                  store->wants_sheen_dfg ? store->sheen_dfg.address : NULL,
                                  store->wants_anisotropic_dfg ? store->anisotropic_dfg.address : NULL};
    return true;
}
