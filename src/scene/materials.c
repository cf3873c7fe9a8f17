// Materials and their textures, with mip levels made on the device.
#include "scene/upload.h"

#include "kernels/reduce_texture.h"
#include "kernels/surface.h"

_Static_assert(WRAP_REPEAT == LX_WRAP_REPEAT && WRAP_CLAMP == LX_WRAP_CLAMP && WRAP_MIRROR == LX_WRAP_MIRROR, "wraps");

_Static_assert(MAP_METALLIC_ROUGHNESS == TEXTURE_METALLIC_ROUGHNESS && MAP_NORMAL == TEXTURE_NORMAL &&
                   MAP_OCCLUSION == TEXTURE_OCCLUSION && MAP_EMISSION == TEXTURE_EMISSION && MAP_ROLES == TEXTURE_ROLES,
               "maps");

typedef struct Materials {
    DeviceScene *scene;
    ARRAY(Finish) finishes;
    ARRAY(Texture) textures;
    Map finish_by_material;
    Map texture_by_image; // The first texture that reads an image as sRGB, and the first that reads it as data.
    Floats decode[2];     // Data, sRGB.
} Materials;

static void materials_free(Materials *materials) {
    array_free(&materials->finishes);
    array_free(&materials->textures);
    map_free(&materials->finish_by_material);
    map_free(&materials->texture_by_image);
}

static bool upload_decode_tables(Context *cx, Materials *materials) {
    float tables[2][256];
    for (int byte = 0; byte < 256; byte++) {
        tables[0][byte] = (float)byte / 255;
        tables[1][byte] = linear_from_srgb((float)byte / 255);
    }
    return scene_upload(cx, materials->scene, tables[0], sizeof tables[0], &materials->decode[0]) &&
           scene_upload(cx, materials->scene, tables[1], sizeof tables[1], &materials->decode[1]);
}

static uint32_t level_texels(const Texture *map, uint32_t level) {
    return level_side(map->width, level) * level_side(map->height, level);
}

static bool upload_levels(Context *cx, DeviceScene *scene, const Image *image, bool srgb, Texture *map) {
    uint32_t starts[MAX_TEXTURE_LEVELS] = {0}, end = MAX_TEXTURE_LEVELS;
    for (uint32_t level = 1; level < map->levels; level++) {
        starts[level] = end;
        end += level_texels(map, level);
    }
    Buffer mips;
    if (!scene_borrow(cx, scene, image->pixels, image_size(image), &map->pixels) ||
        !scene_allocate(cx, scene, end * sizeof(uint32_t), &mips) || !buffer_write(cx, &mips, 0, starts, sizeof starts))
        return false;
    map->mips = mips.address;
    for (uint32_t level = 1; level < map->levels; level++) {
        ReduceTextureArgs args = {*map, level, srgb};
        if (!RUN_KERNEL(cx, scene->device, reduce_texture, &args, level_texels(map, level))) return false;
    }
    return true;
}

static bool add_texture(Context *cx, Materials *materials, const Material *material, TextureRole role,
                        uint32_t *index) {
    const TextureUse *use = &material->textures[role];
    *index = use->image ? (uint32_t)materials->textures.count : NONE;
    if (!use->image) return true;

    bool srgb = role == TEXTURE_BASE_COLOR || role == TEXTURE_EMISSION;
    Texture map = {.decode = materials->decode[srgb],
                   .width = use->image->width,
                   .height = use->image->height,
                   .levels = 32 - (uint32_t)__builtin_clz(use->image->width | use->image->height),
                   .wrap_u = use->wrap_u,
                   .wrap_v = use->wrap_v,
                   .nearest = use->nearest,
                   .uv_set = use->uv_set,
                   .u_row = {use->transform[0][0], use->transform[0][1], use->transform[0][2]},
                   .v_row = {use->transform[1][0], use->transform[1][1], use->transform[1][2]}};
    uint64_t key = pointer_key(use->image) + srgb;
    uint32_t earlier = map_get(&materials->texture_by_image, key);
    if (earlier != MAP_ABSENT) {
        map.pixels = materials->textures.at[earlier].pixels;
        map.mips = materials->textures.at[earlier].mips;
    } else if (!upload_levels(cx, materials->scene, use->image, srgb, &map) ||
               !map_put(cx, &materials->texture_by_image, key, *index)) {
        return false;
    }
    return array_push(cx, &materials->textures, map);
}

static bool add_finish(Context *cx, Materials *materials, const Material *material) {
    vec3 reflectance = unpack3(material->specular_color) * square((material->ior - 1) / (material->ior + 1));
    Finish finish = {
        .base_color = pack4(with_w(unpack3(material->base_color), material->alpha)),
        .emission = material->unlit ? (Float3){0} : material->emission_nits,
        .flags = (material->double_sided ? FINISH_DOUBLE_SIDED : 0) | (material->unlit ? FINISH_UNLIT : 0) |
                 (material->alpha_mode == LX_ALPHA_MASK ? FINISH_CUT_OUT : 0) |
                 (material->alpha_mode == LX_ALPHA_BLEND ? FINISH_BLENDED : 0),
        .metallic = material->metallic,
        .roughness = material->roughness,
        .reflectance = pack3(min3(reflectance, splat3(1)) * material->specular),
        .specular = material->specular,
        .transmission = material->transmission,
        .alpha_cutoff = material->alpha_cutoff,
        .normal_scale = material->normal_scale,
        .occlusion_strength = material->occlusion_strength,
    };
    for (TextureRole role = 0; role < TEXTURE_ROLES; role++) {
        if (!add_texture(cx, materials, material, role, &finish.maps[role])) return false;
        if (finish.maps[role] != NONE) finish.flags |= MAP_BIT(role) << FINISH_MAPS_SHIFT;
    }
    return map_put(cx, &materials->finish_by_material, pointer_key(material), (uint32_t)materials->finishes.count) &&
           array_push(cx, &materials->finishes, finish);
}

bool upload_materials(Context *cx, DeviceScene *scene, const PartSource *sources, Part *parts) {
    SCOPED(materials_free) Materials materials = {.scene = scene};
    if (!upload_decode_tables(cx, &materials)) return false;
    for (uint32_t i = 0; i < scene->part_count; i++) {
        uint64_t key = pointer_key(sources[i].material);
        if (map_get(&materials.finish_by_material, key) == MAP_ABSENT &&
            !add_finish(cx, &materials, sources[i].material))
            return false;
        parts[i].finish = map_get(&materials.finish_by_material, key);
    }
    return UPLOAD_ARRAY(cx, scene, materials.finishes, &scene->root.finishes) &&
           UPLOAD_ARRAY(cx, scene, materials.textures, &scene->root.textures);
}
