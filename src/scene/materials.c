// Materials and their textures, with mip levels made on the device.
#include "scene/store.h"

#include "asset/lookup.h"

#include "kernels/reduce_texture.h"
#include "kernels/surface.h"

_Static_assert(WRAP_REPEAT == LX_WRAP_REPEAT && WRAP_CLAMP == LX_WRAP_CLAMP && WRAP_MIRROR == LX_WRAP_MIRROR, "wraps");

_Static_assert(MAP_METALLIC_ROUGHNESS == TEXTURE_METALLIC_ROUGHNESS && MAP_NORMAL == TEXTURE_NORMAL &&
                   MAP_OCCLUSION == TEXTURE_OCCLUSION && MAP_EMISSION == TEXTURE_EMISSION &&
                   MAP_SPECULAR == TEXTURE_SPECULAR && MAP_ROLES == TEXTURE_ROLES,
               "maps");

static uint32_t level_texels(const Texture *map, uint32_t level) {
    return level_side(map->width, level) * level_side(map->height, level);
}

// An image has one set of levels for being read as sRGB, and another for being read as data.
static bool place_levels(Context *cx, DeviceScene *scene, const Image *image, bool srgb, Texture *map) {
    if (!scene_borrow(cx, scene, image, image->pixels, image_size(image), &map->pixels)) return false;
    const Buffer *there = residents_find(&scene->store->residents, image, srgb);
    if (there) {
        map->mips = there->address;
        return true;
    }
    uint32_t starts[MAX_TEXTURE_LEVELS] = {0}, end = MAX_TEXTURE_LEVELS;
    for (uint32_t level = 1; level < map->levels; level++) {
        starts[level] = end;
        end += level_texels(map, level);
    }
    Buffer mips;
    bool ok = buffer_create(cx, scene->device, end * sizeof(uint32_t), &mips) &&
              buffer_write(cx, &mips, 0, starts, sizeof starts);
    map->mips = mips.address;
    for (uint32_t level = 1; ok && level < map->levels; level++) {
        ReduceTextureArgs args = {*map, mips.address, level, srgb};
        ok = RUN_KERNEL(cx, scene->device, reduce_texture, &args, level_texels(map, level));
    }
    if (!ok) buffer_free(&mips);
    return ok && residents_add(cx, &scene->store->residents, image, srgb, mips);
}

bool device_scene_place_texture(Context *cx, DeviceScene *scene, const TextureUse *use, bool srgb, Texture *map) {
    *map = texture_from(use);
    map->decode = (float *)scene->store->decode_tables.address + (srgb ? 256 : 0);
    return place_levels(cx, scene, use->image, srgb, map);
}

static bool write_texture(Context *cx, DeviceScene *scene, UsedMaterial *used, TextureRole role) {
    SceneStore *store = scene->store;
    const TextureUse *use = &used->material->textures[role];
    bool srgb = role == TEXTURE_BASE_COLOR || role == TEXTURE_EMISSION || role == TEXTURE_SPECULAR_COLOR;
    Texture map;
    if (!device_scene_place_texture(cx, scene, use, srgb, &map)) return false;
    if (used->textures[role] == NONE) {
        used->textures[role] = (uint32_t)store->textures.count;
        return array_push(cx, &store->textures, map);
    }
    store->textures.at[used->textures[role]] = map;
    return table_touch(cx, &store->texture_table, used->textures[role]);
}

MaterialTraits material_traits(const Material *material) {
    bool veil = material->alpha_mode == LX_ALPHA_BLEND || material->transmission > 0;
    return (MaterialTraits){.sheer = veil || material->alpha_mode == LX_ALPHA_MASK,
                            .veil = veil,
                            .glass = material->transmission > 0,
                            .two_sided = material->double_sided,
                            .ignored = material->role == LX_ROLE_IGNORE,
                            .glows = !material->unlit && largest(unpack3(material->emission_nits)) > 0};
}

static bool write_finish(Context *cx, DeviceScene *scene, uint32_t index) {
    SceneStore *store = scene->store;
    UsedMaterial *used = &store->materials.at[index];
    const Material *material = used->material;
    vec3 reflectance = unpack3(material->specular_color) * square((material->ior - 1) / (material->ior + 1));
    Finish finish = {
        .base_color = pack4(with_w(unpack3(material->base_color), material->alpha)),
        .emission = material->unlit ? (Float3){0} : material->emission_nits,
        .flags = (material->double_sided ? FINISH_DOUBLE_SIDED : 0) | (material->unlit ? FINISH_UNLIT : 0) |
                 (material->alpha_mode == LX_ALPHA_MASK ? FINISH_CUT_OUT : 0) |
                 (material->alpha_mode == LX_ALPHA_BLEND ? FINISH_BLENDED : 0),
        .metallic = material->metallic,
        .roughness = material->roughness,
        .reflectance = pack3(reflectance),
        .specular = material->specular,
        .transmission = material->transmission,
        .alpha_cutoff = material->alpha_cutoff,
        .normal_scale = material->normal_scale,
        .occlusion_strength = material->occlusion_strength,
        .plugin_values = {material->plugin_values.x, material->plugin_values.y, material->plugin_values.z,
                          material->plugin_values.w},
        .plugin = material->plugin,
    };
    for (TextureRole role = 0; role < TEXTURE_ROLES; role++) {
        finish.maps[role] = NONE;
        if (!material->textures[role].image) continue;
        if (!write_texture(cx, scene, used, role)) return false;
        finish.maps[role] = used->textures[role];
        finish.flags |= MAP_BIT(role) << FINISH_MAPS_SHIFT;
    }
    used->edits = material->edits;
    used->traits = material_traits(material);
    store->finishes.at[index] = finish;
    return table_touch(cx, &store->finish_table, index);
}

bool scene_use_material(Context *cx, DeviceScene *scene, const Material *material, uint32_t *finish) {
    SceneStore *store = scene->store;
    *finish = map_get(&store->finish_by_material, pointer_key(material));
    if (*finish != MAP_ABSENT) return true;
    if (store->vacant_finishes.count) {
        *finish = store->vacant_finishes.at[--store->vacant_finishes.count];
    } else {
        *finish = (uint32_t)store->finishes.count;
        UsedMaterial used = {0};
        for (TextureRole role = 0; role < TEXTURE_ROLES; role++) used.textures[role] = NONE;
        if (!array_push(cx, &store->materials, used) || !array_push(cx, &store->finishes, (Finish){0})) return false;
    }
    store->materials.at[*finish].material = retain_in_cache(material);
    return map_put(cx, &store->finish_by_material, pointer_key(material), *finish) && write_finish(cx, scene, *finish);
}

bool scene_refresh_materials(Context *cx, DeviceScene *scene, bool *traits_changed) {
    SceneStore *store = scene->store;
    for (uint32_t i = 0; i < store->materials.count; i++) {
        const UsedMaterial *used = &store->materials.at[i];
        if (!used->material || used->edits == used->material->edits) continue;
        MaterialTraits former = used->traits;
        if (!write_finish(cx, scene, i)) return false;
        *traits_changed |= !same_bits(&former, &used->traits, sizeof former);
        store->emitters_changed |= used->traits.glows;
    }
    return true;
}

bool scene_sweep_materials(Context *cx, DeviceScene *scene) {
    SceneStore *store = scene->store;
    for (uint32_t i = 0; i < store->materials.count; i++) {
        UsedMaterial *used = &store->materials.at[i];
        if (!used->material || !is_only_cached(used->material)) continue;
        if (!array_push(cx, &store->vacant_finishes, i)) return false;
        map_remove(&store->finish_by_material, pointer_key(used->material));
        release_from_cache(TAKE(used->material));
    }
    return true;
}
